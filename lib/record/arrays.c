/* Filling the members that are arrays, or ranges of elements. */
#include "column/column.h"
#include "record/fill.h"
#include "tcbmap/array.h"

/* Decoded elements. */
typedef struct fill_buffer {
    tcb_range items;
    tcb_value values[TCB_FILL_BATCH]; /* packed at the member's width */
    uint8_t presence[TCB_FILL_BATCH / 8];
} fill_buffer;

/* Copies one row's elements. Those up to `wanted_end` are decoded along with them, for the rows
 * that follow. */
static tcb_status copy_elements(const tcb_bound_member *bound, tcb_range range, size_t wanted_end,
                                uint8_t *record, fill_buffer *buffer, tcb_error *error)
{
    const tcb_member *member = &bound->member;
    tcb_range *held = &buffer->items;
    for (size_t done = 0, count; done < range.count; done += count) {
        size_t element = range.first + done;
        if (element - held->first >= held->count) {
            *held = (tcb_range){element, TCB_MIN(wanted_end - element, TCB_FILL_BATCH)};
            TCB_TRY(tcb_read(tcb_column_elements(bound->column), member->as, held->first,
                             held->count, buffer->values, buffer->presence, error));
        }
        size_t at = element - held->first;
        count = TCB_MIN(range.count - done, held->count - at);
        memcpy(record + member->value.offset + done * bound->width,
               (const uint8_t *)buffer->values + at * bound->width, count * bound->width);
        if (member->element_presence.size)
            tcb_spread_flags(record + member->element_presence.offset + done, 1, buffer->presence,
                             at, count);
    }
    return TCB_OK;
}

static tcb_status fill_c_arrays(const tcb_bound_member *bound, const tcb_fill_job *job,
                                const tcb_range *ranges, fill_buffer *buffer, tcb_error *error)
{
    const tcb_member *member = &bound->member;
    size_t capacity = member->value.size / bound->width;
    buffer->items = (tcb_range){0};
    for (size_t i = 0; i < job->rows.count; i++) {
        if (ranges[i].count > capacity) {
            return tcb_blame(bound->column,
                             TCB_FAIL(error, TCB_ERR_RANGE,
                                      "row %zu has %zu elements, but the struct has room for %zu",
                                      tcb_selection_row(job->rows, i), ranges[i].count, capacity),
                             error);
        }
        uint8_t *record = job->records + i * job->stride;
        tcb_range last = ranges[job->rows.rows ? i : job->rows.count - 1];
        tcb_clear_member(bound, record);
        TCB_TRY(copy_elements(bound, ranges[i], last.first + last.count, record, buffer, error));
        /* The upper half of a wider length is clear already. */
        if (member->length.size)
            tcb_store_u32(record + member->length.offset, (uint32_t)ranges[i].count);
    }
    return TCB_OK;
}

TCB_NOINLINE tcb_status tcb_fill_arrays(const tcb_bound_member *bound, const tcb_fill_job *job,
                                        tcb_error *error)
{
    const tcb_member *member = &bound->member;
    fill_buffer buffer;
    tcb_range ranges[TCB_FILL_BATCH];
    uint8_t presence[TCB_FILL_BATCH / 8];
    TCB_TRY(tcb_read_selection_arrays(bound->column, job->rows, ranges, presence, error));
    if (member->shape == TCB_SHAPE_ARRAY)
        TCB_TRY(fill_c_arrays(bound, job, ranges, &buffer, error));
    else
        tcb_spread_values(job->records + member->value.offset, job->stride, ranges, job->rows.count,
                          sizeof *ranges);
    if (member->presence.size)
        tcb_spread_flags(job->records + member->presence.offset, job->stride, presence, 0,
                         job->rows.count);
    return TCB_OK;
}

/* Filling structs: a batch of one column is decoded at a time, and spread over the structs. */
#include "column/cell.h"
#include "column/selection.h"
#include "record/record.h"
#include "tcbmap/array.h"

/* Rows. A batch short enough to keep the structs in the first cache loses more by its short reads.
 */
enum { FILL_BATCH = 1024 };

/* The rows to fill from, and the structs to fill. */
typedef struct fill_job {
    tcb_selection rows;
    uint8_t *records;
    size_t stride;
} fill_job;

/* Decoded rows or elements. */
typedef struct fill_buffer {
    tcb_range items;
    tcb_value values[FILL_BATCH]; /* packed at the member's width */
    uint8_t presence[FILL_BATCH / 8];
} fill_buffer;

TCB_INLINE void spread_width(uint8_t *to, size_t stride, const uint8_t *from, size_t count,
                             size_t width)
{
    TCB_UNROLL_BY(4)
    for (size_t i = 0; i < count; i++)
        memcpy(to + i * stride, from + i * width, width);
}

/* A constant width turns each copy into a move, and the structs may still be packed. */
TCB_INLINE void spread_values(uint8_t *to, size_t stride, const void *from, size_t count,
                              size_t width)
{
    if (width == 1)
        spread_width(to, stride, from, count, 1);
    else if (width == 4)
        spread_width(to, stride, from, count, 4);
    else if (width == 8)
        spread_width(to, stride, from, count, 8);
    else
        spread_width(to, stride, from, count, 16);
}

static void spread_flags(uint8_t *to, size_t stride, const uint8_t *bitmap, size_t first,
                         size_t count)
{
    size_t i = 0;
    for (; first % 8 == 0 && i + 8 <= count; i += 8) {
        unsigned byte = bitmap[(first + i) / 8];
        TCB_UNROLL
        for (unsigned bit = 0; bit < 8; bit++)
            to[(i + bit) * stride] = byte >> bit & 1;
    }
    for (; i < count; i++)
        to[i * stride] = tcb_bit(bitmap, first + i);
}

/* Makes a member of one struct absent. */
static void clear_member(const tcb_bound_member *bound, uint8_t *record)
{
    static const tcb_string empty = {"", 0};
    const tcb_member *member = &bound->member;
    memset(record + member->value.offset, 0, member->value.size);
    if (member->as == TCB_AS_STRING && member->shape != TCB_SHAPE_RANGE)
        for (size_t at = 0; at < member->value.size; at += sizeof empty)
            memcpy(record + member->value.offset + at, &empty, sizeof empty);
    if (member->presence.size)
        record[member->presence.offset] = false;
    if (member->length.size)
        memset(record + member->length.offset, 0, member->length.size);
    if (member->element_presence.size)
        memset(record + member->element_presence.offset, 0, member->element_presence.size);
}

/* The texts of scattered rows lie far apart, and here their cache misses overlap. Prefetches would
 * not do: the processor drops them once a few dozen are under way. */
static void touch_texts(const tcb_value *values, size_t count)
{
    TCB_UNROLL_BY(4)
    for (size_t i = 0; i < count; i++) {
        /* An empty string may point just past the table, so `values` is read in its place. That is
         * chosen in arithmetic, since a branch would be hard to predict. */
        uintptr_t distance = (uintptr_t)values[i].string.data - (uintptr_t)values;
        uintptr_t address =
            (uintptr_t)values + (distance & (0 - (uintptr_t) !!values[i].string.size));
        (void)*(const volatile char *)address; /* NOLINT(*-no-int-to-ptr) */
    }
}

static tcb_status fill_scalars(const tcb_bound_member *bound, const fill_job *job,
                               fill_buffer *buffer, tcb_error *error)
{
    const tcb_member *member = &bound->member;
    uint8_t *presence = member->presence.size ? buffer->presence : NULL;
    TCB_TRY(
        tcb_read_selection(bound->column, member->as, job->rows, buffer->values, presence, error));
    if (job->rows.rows && member->as == TCB_AS_STRING)
        touch_texts(buffer->values, job->rows.count);
    spread_values(job->records + member->value.offset, job->stride, buffer->values, job->rows.count,
                  bound->width);
    if (presence)
        spread_flags(job->records + member->presence.offset, job->stride, presence, 0,
                     job->rows.count);
    return TCB_OK;
}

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
            *held = (tcb_range){element, TCB_MIN(wanted_end - element, FILL_BATCH)};
            TCB_TRY(tcb_read(tcb_column_elements(bound->column), member->as, held->first,
                             held->count, buffer->values, buffer->presence, error));
        }
        size_t at = element - held->first;
        count = TCB_MIN(range.count - done, held->count - at);
        memcpy(record + member->value.offset + done * bound->width,
               (const uint8_t *)buffer->values + at * bound->width, count * bound->width);
        if (member->element_presence.size)
            spread_flags(record + member->element_presence.offset + done, 1, buffer->presence, at,
                         count);
    }
    return TCB_OK;
}

static tcb_status fill_c_arrays(const tcb_bound_member *bound, const fill_job *job,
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
        clear_member(bound, record);
        TCB_TRY(copy_elements(bound, ranges[i], last.first + last.count, record, buffer, error));
        /* The upper half of a wider length is clear already. */
        if (member->length.size)
            tcb_store_u32(record + member->length.offset, (uint32_t)ranges[i].count);
    }
    return TCB_OK;
}

static TCB_NOINLINE tcb_status fill_arrays(const tcb_bound_member *bound, const fill_job *job,
                                           fill_buffer *buffer, tcb_error *error)
{
    const tcb_member *member = &bound->member;
    tcb_range ranges[FILL_BATCH];
    uint8_t presence[FILL_BATCH / 8];
    TCB_TRY(tcb_read_selection_arrays(bound->column, job->rows, ranges, presence, error));
    if (member->shape == TCB_SHAPE_ARRAY)
        TCB_TRY(fill_c_arrays(bound, job, ranges, buffer, error));
    else
        spread_values(job->records + member->value.offset, job->stride, ranges, job->rows.count,
                      sizeof *ranges);
    if (member->presence.size)
        spread_flags(job->records + member->presence.offset, job->stride, presence, 0,
                     job->rows.count);
    return TCB_OK;
}

static TCB_NOINLINE tcb_status fill_member(const tcb_bound_member *bound, const fill_job *job,
                                           tcb_error *error)
{
    if (!bound->column) {
        for (size_t i = 0; i < job->rows.count; i++)
            clear_member(bound, job->records + i * job->stride);
        return TCB_OK;
    }
    fill_buffer buffer;
    return bound->member.shape == TCB_SHAPE_SCALAR ? fill_scalars(bound, job, &buffer, error)
                                                   : fill_arrays(bound, job, &buffer, error);
}

static tcb_status fill_records(const tcb_binding *binding, tcb_selection rows, uint8_t *records,
                               tcb_error *error)
{
    size_t stride = binding->struct_size;
    for (size_t done = 0; done < rows.count; done += FILL_BATCH) {
        fill_job job = {tcb_selection_part(rows, done, FILL_BATCH), records + done * stride,
                        stride};
        for (size_t i = 0; i < binding->count; i++)
            TCB_TRY(fill_member(&binding->members[i], &job, error));
    }
    return TCB_OK;
}

/* The reads check too, but a binding may have no column at all. */
TCB_INLINE tcb_status check_fill_rows(const tcb_binding *binding, size_t first, size_t count,
                                      tcb_error *error)
{
    if (TCB_LIKELY(tcb_within(first, count, binding->rows)))
        return TCB_OK;
    return TCB_FAIL(error, TCB_ERR_RANGE, "row %zu is out of range: the table has %zu rows",
                    TCB_MAX(first, binding->rows), binding->rows);
}

tcb_status tcb_fill(const tcb_binding *binding, size_t row, void *record, tcb_error *error)
{
    TCB_TRY(check_fill_rows(binding, row, 1, error));
    const tcb_bound_member *end = binding->members + binding->count;
    const fill_job job = {.rows = {NULL, row, 1}, .records = record};
    if (TCB_UNLIKELY((uintptr_t)record & (binding->alignment - 1)))
        return fill_records(binding, job.rows, record, error);
    /* The members' cache misses overlap even if a branch between two of them is mispredicted. */
    for (const tcb_bound_member *bound = binding->members; bound < end; bound++)
        if (bound->is_cell)
            tcb_cell_prefetch(bound->column, row);
    for (const tcb_bound_member *bound = binding->members; bound < end; bound++) {
        const tcb_member *member = &bound->member;
        if (TCB_UNLIKELY(!bound->is_cell)) {
            TCB_TRY(fill_member(bound, &job, error));
            continue;
        }
        uint8_t *value = job.records + member->value.offset;
        tcb_status status = tcb_get_cell(bound->column, member->as, row, value, error);
        TCB_TRY(status);
        if (member->presence.size)
            job.records[member->presence.offset] = status == TCB_OK;
    }
    return tcb_guard_check(binding->table->guard, TCB_OK, error);
}

tcb_status tcb_fill_range(const tcb_binding *binding, size_t first, size_t count, void *records,
                          tcb_error *error)
{
    TCB_TRY(check_fill_rows(binding, first, count, error));
    return fill_records(binding, (tcb_selection){NULL, first, count}, records, error);
}

tcb_status tcb_fill_rows(const tcb_binding *binding, const uint32_t *rows, size_t count,
                         void *records, tcb_error *error)
{
    if (!tcb_kernels()->all_below((const int32_t *)rows, count, (uint32_t)binding->rows))
        for (size_t i = 0; i < count; i++)
            TCB_TRY(check_fill_rows(binding, rows[i], 1, error));
    return fill_records(binding, (tcb_selection){rows, 0, count}, records, error);
}

/* Filling structs: a batch of one column is decoded at a time, and spread over the structs. */
#include "column/settle.h"
#include "record/record.h"
#include "tcbmap.h"

enum {
    /* Enough for range reads to run at full speed, while the structs stay in the cache from one
     * member to the next. */
    FILL_BATCH = 2048,
    /* An array member has its rows' ranges on the stack as well as its elements. */
    FILL_ARRAY_BATCH = 512
};

/* The rows to fill from, and the structs to fill. */
typedef struct fill_job {
    const uint32_t *rows; /* NULL for the rows from `first` on */
    size_t first;
    size_t count;
    uint8_t *records;
    size_t stride;
} fill_job;

/* Decoded rows or elements. */
typedef struct fill_buffer {
    tcb_range items;
    tcb_value values[FILL_BATCH]; /* packed at the member's width */
    uint8_t presence[FILL_BATCH / 8];
} fill_buffer;

static fill_job fill_job_part(const fill_job *job, size_t done, size_t most)
{
    return (fill_job){job->rows ? job->rows + done : NULL, job->first + done,
                      TCB_MIN(job->count - done, most), job->records + done * job->stride,
                      job->stride};
}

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
    switch (width) {
    case 1: spread_width(to, stride, from, count, 1); break;
    case 4: spread_width(to, stride, from, count, 4); break;
    case 8: spread_width(to, stride, from, count, 8); break;
    default: spread_width(to, stride, from, count, 16); break;
    }
}

static void spread_flags(uint8_t *to, size_t stride, const uint8_t *bitmap, size_t first,
                         size_t count)
{
    for (size_t i = 0; i < count; i++)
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

static tcb_status fill_scalars(const tcb_bound_member *bound, const fill_job *job,
                               fill_buffer *buffer, tcb_error *error)
{
    const tcb_member *member = &bound->member;
    uint8_t *presence = member->presence.size ? buffer->presence : NULL;
    TCB_TRY(job->rows ? tcb_gather(bound->column, member->as, job->rows, job->count, buffer->values,
                                   presence, error)
                      : tcb_read(bound->column, member->as, job->first, job->count, buffer->values,
                                 presence, error));
    spread_values(job->records + member->value.offset, job->stride, buffer->values, job->count,
                  bound->width);
    if (presence)
        spread_flags(job->records + member->presence.offset, job->stride, presence, 0, job->count);
    return TCB_OK;
}

static tcb_status read_element_ranges(const tcb_column *column, const fill_job *job,
                                      tcb_range *ranges, uint8_t *presence, tcb_error *error)
{
    if (job->rows)
        return tcb_gather_arrays(column, job->rows, job->count, ranges, presence, error);
    int32_t offsets[FILL_ARRAY_BATCH + 1];
    TCB_TRY(tcb_read_offsets(column, job->first, job->count, offsets, presence, error));
    for (size_t i = 0; i < job->count; i++)
        ranges[i] = (tcb_range){(size_t)offsets[i],
                                tcb_bit(presence, i) ? (size_t)(offsets[i + 1] - offsets[i]) : 0};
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
    for (size_t i = 0; i < job->count; i++) {
        if (ranges[i].count > capacity) {
            return tcb_blame(bound->column,
                             TCB_FAIL(error, TCB_ERR_RANGE,
                                      "row %zu has %zu elements, but the struct has room for %zu",
                                      job->rows ? job->rows[i] : job->first + i, ranges[i].count,
                                      capacity),
                             error);
        }
        uint8_t *record = job->records + i * job->stride;
        tcb_range last = ranges[job->rows ? i : job->count - 1];
        clear_member(bound, record);
        TCB_TRY(copy_elements(bound, ranges[i], last.first + last.count, record, buffer, error));
        /* The upper half of a wider length is clear already. */
        if (member->length.size)
            tcb_store_u32(record + member->length.offset, (uint32_t)ranges[i].count);
    }
    return TCB_OK;
}

static tcb_status fill_arrays(const tcb_bound_member *bound, const fill_job *whole,
                              fill_buffer *buffer, tcb_error *error)
{
    const tcb_member *member = &bound->member;
    for (size_t done = 0; done < whole->count; done += FILL_ARRAY_BATCH) {
        fill_job job = fill_job_part(whole, done, FILL_ARRAY_BATCH);
        tcb_range ranges[FILL_ARRAY_BATCH];
        uint8_t presence[FILL_ARRAY_BATCH / 8];
        TCB_TRY(read_element_ranges(bound->column, &job, ranges, presence, error));
        if (member->shape == TCB_SHAPE_ARRAY)
            TCB_TRY(fill_c_arrays(bound, &job, ranges, buffer, error));
        else
            spread_values(job.records + member->value.offset, job.stride, ranges, job.count,
                          sizeof *ranges);
        if (member->presence.size)
            spread_flags(job.records + member->presence.offset, job.stride, presence, 0, job.count);
    }
    return TCB_OK;
}

static TCB_NOINLINE tcb_status fill_member(const tcb_bound_member *bound, const fill_job *job,
                                           tcb_error *error)
{
    if (!bound->column) {
        for (size_t i = 0; i < job->count; i++)
            clear_member(bound, job->records + i * job->stride);
        return TCB_OK;
    }
    fill_buffer buffer;
    return bound->member.shape == TCB_SHAPE_SCALAR ? fill_scalars(bound, job, &buffer, error)
                                                   : fill_arrays(bound, job, &buffer, error);
}

static tcb_status fill_records(const tcb_binding *binding, const fill_job *whole, tcb_error *error)
{
    for (size_t done = 0; done < whole->count; done += FILL_BATCH) {
        fill_job job = fill_job_part(whole, done, FILL_BATCH);
        for (size_t i = 0; i < binding->count; i++)
            TCB_TRY(fill_member(&binding->members[i], &job, error));
    }
    return TCB_OK;
}

/* The reads check too, but a binding may have no column at all. */
static tcb_status check_fill_rows(const tcb_binding *binding, size_t first, size_t count,
                                  tcb_error *error)
{
    size_t rows = tcb_row_count(binding->table);
    if (tcb_within(first, count, rows))
        return TCB_OK;
    return TCB_FAIL(error, TCB_ERR_RANGE, "row %zu is out of range: the table has %zu rows",
                    TCB_MAX(first, rows), rows);
}

/* Lets the cache misses of all members overlap, which a seek between two of them would prevent. */
TCB_INLINE void prefetch_row(const tcb_binding *binding, size_t row)
{
    for (size_t i = 0; i < binding->count; i++) {
        const tcb_column *column = binding->members[i].column;
        if (column && row < tcb_settled_rows(column)) {
            TCB_PREFETCH(tcb_address_byte(&column->address, row));
            if (column->raw_presence)
                TCB_PREFETCH(column->raw_presence + row / 8);
        }
    }
}

tcb_status tcb_fill(const tcb_binding *binding, size_t row, void *record, tcb_error *error)
{
    TCB_TRY(check_fill_rows(binding, row, 1, error));
    prefetch_row(binding, row);
    const uint32_t listed = (uint32_t)row;
    const fill_job job = {.rows = &listed, .count = 1, .records = record};
    for (size_t i = 0; i < binding->count; i++) {
        const tcb_bound_member *bound = &binding->members[i];
        const tcb_member *member = &bound->member;
        if (!bound->column || member->shape != TCB_SHAPE_SCALAR) {
            TCB_TRY(fill_member(bound, &job, error));
            continue;
        }
        tcb_value value;
        tcb_status status = tcb_get(bound->column, member->as, row, &value, error);
        TCB_TRY(status);
        spread_values(job.records + member->value.offset, 0, &value, 1, bound->width);
        if (member->presence.size)
            job.records[member->presence.offset] = status == TCB_OK;
    }
    return TCB_OK;
}

tcb_status tcb_fill_range(const tcb_binding *binding, size_t first, size_t count, void *records,
                          tcb_error *error)
{
    TCB_TRY(check_fill_rows(binding, first, count, error));
    return fill_records(binding, &(fill_job){NULL, first, count, records, binding->struct_size},
                        error);
}

tcb_status tcb_fill_rows(const tcb_binding *binding, const uint32_t *rows, size_t count,
                         void *records, tcb_error *error)
{
    for (size_t i = 0; i < count; i++)
        TCB_TRY(check_fill_rows(binding, rows[i], 1, error));
    return fill_records(binding, &(fill_job){rows, 0, count, records, binding->struct_size}, error);
}

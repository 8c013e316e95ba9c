/* Questions about which rows are present. */
#include "tcbmap/presence.h"

#include "column/column.h"
#include "column/selection.h"

static tcb_status bitmap_for(const tcb_column *column, size_t first, size_t count,
                             tcb_bitmap **bitmap, tcb_error *error)
{
    size_t length;
    tcb_status status = tcb_column_bitmap(column, bitmap, &length, error);
    if (status == TCB_OK)
        status = tcb_check_range(column, first, count, length, error);
    return status < 0 ? tcb_column_finish(column, status, error) : TCB_OK;
}

tcb_status tcb_is_present(const tcb_column *column, size_t row, tcb_error *error)
{
    tcb_bitmap *bitmap;
    TCB_TRY(bitmap_for(column, row, 1, &bitmap, error));
    return tcb_column_finish(column, tcb_bitmap_test(bitmap, row, error), error);
}

tcb_status tcb_count_present(const tcb_column *column, size_t first, size_t count, size_t *present,
                             tcb_error *error)
{
    tcb_bitmap *bitmap;
    TCB_TRY(bitmap_for(column, first, count, &bitmap, error));
    return tcb_column_finish(
        column, tcb_bitmap_count_ones(bitmap, first, first + count, present, error), error);
}

tcb_status tcb_read_selection_presence(const tcb_column *column, tcb_selection selection,
                                       uint8_t *presence, tcb_error *error)
{
    tcb_bitmap *bitmap;
    size_t length;
    tcb_status status = tcb_column_bitmap(column, &bitmap, &length, error);
    if (status == TCB_OK)
        status = tcb_check_selection(column, selection, length, error);
    if (status == TCB_OK)
        status = tcb_select_bits(bitmap, selection, presence, error);
    return tcb_column_finish(column, status, error);
}

tcb_status tcb_read_presence(const tcb_column *column, size_t first, size_t count, uint8_t *bitmap,
                             tcb_error *error)
{
    return tcb_read_selection_presence(column, (tcb_selection){NULL, first, count}, bitmap, error);
}

static tcb_status find_row(const tcb_column *column, size_t from, bool present, size_t *row,
                           tcb_error *error)
{
    tcb_bitmap *bitmap;
    size_t length;
    TCB_TRY(tcb_column_bitmap(column, &bitmap, &length, error));
    TCB_TRY(tcb_bitmap_find(bitmap, TCB_MIN(from, length), length, present, row, error));
    return *row < length ? TCB_OK : TCB_END;
}

tcb_status tcb_next_present(const tcb_column *column, size_t from, size_t *row, tcb_error *error)
{
    return tcb_column_finish(column, find_row(column, from, true, row, error), error);
}

tcb_status tcb_next_absent(const tcb_column *column, size_t from, size_t *row, tcb_error *error)
{
    return tcb_column_finish(column, find_row(column, from, false, row, error), error);
}

tcb_status tcb_next_present_run(const tcb_column *column, size_t from, tcb_range *run,
                                tcb_error *error)
{
    *run = (tcb_range){0};
    tcb_status status = tcb_next_present(column, from, &run->first, error);
    if (status != TCB_OK)
        return status;
    size_t end = 0;
    TCB_TRY(tcb_next_absent(column, run->first + 1, &end, error));
    run->count = end - run->first;
    return TCB_OK;
}

static tcb_status list_rows(const tcb_column *column, size_t first, size_t count, bool present,
                            uint32_t *rows, size_t *found, tcb_error *error)
{
    tcb_bitmap *bitmap;
    TCB_TRY(bitmap_for(column, first, count, &bitmap, error));
    const tcb_kernel_table *kernels = tcb_kernels();
    tcb_span span;
    *found = 0;
    for (size_t at = first, end = first + count; at < end; at += span.count) {
        TCB_TRY(tcb_bitmap_span(bitmap, at, end, TCB_SPAN_BITS, &span, error));
        uint32_t *out = rows + *found;
        if (span.bits) {
            *found += kernels->list_bits(span.bits, span.count, present, (uint32_t)at, out);
        } else if (span.present == present) {
            kernels->fill32((int32_t *)out, span.count, 1);
            kernels->prefix_sum((int32_t *)out, span.count, (int32_t)at - 1);
            *found += span.count;
        }
    }
    return TCB_OK;
}

tcb_status tcb_list_present(const tcb_column *column, size_t first, size_t count, uint32_t *rows,
                            size_t *found, tcb_error *error)
{
    return tcb_column_finish(column, list_rows(column, first, count, true, rows, found, error),
                             error);
}

tcb_status tcb_list_absent(const tcb_column *column, size_t first, size_t count, uint32_t *rows,
                           size_t *found, tcb_error *error)
{
    return tcb_column_finish(column, list_rows(column, first, count, false, rows, found, error),
                             error);
}

tcb_status tcb_combine_presence(const tcb_column *column, tcb_bit_op op, size_t first, size_t count,
                                uint8_t *bitmap, tcb_error *error)
{
    if (op != TCB_AND && op != TCB_OR && op != TCB_AND_NOT)
        return TCB_FAIL(error, TCB_ERR_ARGUMENT, "%d is not a bit operation", (int)op);
    tcb_bitmap *stored;
    TCB_TRY(bitmap_for(column, first, count, &stored, error));
    uint8_t bits[TCB_SPAN_BITS / 8];
    for (size_t done = 0, step; done < count; done += step) {
        step = TCB_MIN(count - done, TCB_SPAN_BITS);
        TCB_TRY(tcb_column_finish(column, tcb_bitmap_read(stored, first + done, step, bits, error),
                                  error));
        tcb_kernels()->combine_bits(bitmap + done / 8, bits, tcb_bitmap_size(step), op);
    }
    tcb_clear_padding(bitmap, count);
    return TCB_OK;
}

size_t tcb_bitmap_count(const uint8_t *bitmap, size_t count)
{
    return tcb_kernels()->count_bits(bitmap, count);
}

size_t tcb_bitmap_list(const uint8_t *bitmap, size_t first, size_t count, uint32_t *rows)
{
    return tcb_kernels()->list_bits(bitmap, count, true, (uint32_t)first, rows);
}

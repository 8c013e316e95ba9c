/* Reading the items of one Arrow array, and their validity. */
#include "arrow/export.h"

const tcb_column *tcb_export_column_of(const tcb_export_items *items, size_t index)
{
    if (!items->parts)
        return items->column;
    const tcb_column *column = items->in_part[items->parts[items->selection.first + index]];
    return items->are_elements ? tcb_column_elements(column) : column;
}

/* TCB_OK or TCB_ABSENT. */
static tcb_status read_mixed_item(const tcb_export_items *items, size_t index, bool is_array,
                                  tcb_ctype as, void *out, tcb_error *error)
{
    uint32_t row = items->selection.rows[index];
    if (row != TCB_EXPORT_MISS) {
        const tcb_column *column = tcb_export_column_of(items, index);
        return is_array ? tcb_get_array(column, row, out, error)
                        : tcb_get(column, as, row, out, error);
    }
    if (is_array)
        *(tcb_range *)out = (tcb_range){0};
    else if (as == TCB_AS_STRING)
        *(tcb_string *)out = (tcb_string){"", 0};
    else
        memset(out, 0, tcb_ctype_size(as));
    return TCB_ABSENT;
}

tcb_status tcb_export_read(const tcb_export_items *items, tcb_ctype as, size_t done, size_t count,
                           void *values, tcb_error *error)
{
    tcb_selection part = tcb_subselection(items->selection, done, count);
    uint8_t *validity = items->validity_to_fill ? items->validity_to_fill + done / 8 : NULL;
    bool arrays = tcb_column_type(items->column).array;
    if (!items->parts)
        return arrays ? tcb_read_selection_arrays(items->column, part, values, validity, error)
                      : tcb_read_selection(items->column, as, part, values, validity, error);
    size_t size = arrays ? sizeof(tcb_range) : tcb_ctype_size(as);
    for (size_t i = 0; i < part.count; i++) {
        tcb_status status =
            read_mixed_item(items, done + i, arrays, as, (char *)values + i * size, error);
        TCB_TRY(status);
        if (validity)
            tcb_arrow_append_bit(validity, i, status == TCB_OK);
    }
    return TCB_OK;
}

tcb_status tcb_export_misfit(const tcb_export_column *column, const tcb_export_items *items,
                             size_t index, const char *problem, tcb_error *error)
{
    size_t item = tcb_selection_row(items->selection, index);
    if (!tcb_bit(items->validity, index) || item == TCB_EXPORT_MISS ||
        (items->row_length && !tcb_bit(items->row_validity, index / items->row_length)))
        return TCB_OK;
    return TCB_FAIL(error, TCB_ERR_RANGE, "%s %zu as the Arrow format \"%s\": %s",
                    column->type.array ? "element" : "row", item, column->format, problem);
}

void tcb_export_widen_offsets(void *offsets, size_t count)
{
    while (count--)
        tcb_store_u64((char *)offsets + count * sizeof(int64_t),
                      tcb_load_u32((char *)offsets + count * sizeof(int32_t)));
}

tcb_status tcb_export_start_validity(tcb_export_slice *slice, tcb_export_items *items,
                                     struct ArrowArray *array, tcb_error *error)
{
    tcb_selection rows = items->selection;
    if (!rows.rows && rows.first % 8 == 0) {
        tcb_status lent =
            tcb_borrow_presence(items->column, rows.first, rows.count, &items->validity, error);
        if (lent < 0 || (lent == TCB_OK && tcb_export_may_lend(slice)))
            return lent;
    }
    uint8_t *bitmap;
    TCB_TRY(tcb_export_buffer(slice, array, TCB_ARROW_VALIDITY, tcb_bitmap_size(rows.count),
                              &bitmap, error));
    items->validity = bitmap;
    items->validity_to_fill = rows.rows ? bitmap : NULL;
    return rows.rows ? TCB_OK
                     : tcb_read_presence(items->column, rows.first, rows.count, bitmap, error);
}

void tcb_export_finish_validity(const uint8_t *validity, struct ArrowArray *array)
{
    size_t count = (size_t)array->length;
    array->null_count = validity ? (int64_t)(count - tcb_bitmap_count(validity, count)) : 0;
    array->buffers[TCB_ARROW_VALIDITY] = array->null_count ? validity : NULL;
}

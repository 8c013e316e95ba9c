/* The rows of array columns. */
#include "tcbmap/array.h"

#include "column/column.h"
#include "column/selection.h"

static tcb_status open_arrays(const tcb_column *column, tcb_selection selection,
                              tcb_arrays **arrays, uint8_t *presence, tcb_error *error)
{
    tcb_decoder *decoder;
    TCB_TRY(tcb_column_require(column, error));
    if (!column->type.array && column->type.element != TCB_UNKNOWN)
        return TCB_FAIL(error, TCB_ERR_TYPE, "%s cannot be read as an array",
                        tcb_type_name(column->type).text);
    TCB_TRY(tcb_column_decoder(column, &decoder, error));
    *arrays = &decoder->array->rows;
    TCB_TRY(tcb_check_selection(column, selection, (*arrays)->rows, error));
    return presence ? tcb_select_bits(&decoder->row_bitmap, selection, presence, error) : TCB_OK;
}

tcb_status tcb_read_offsets(const tcb_column *column, size_t first, size_t count, int32_t *offsets,
                            uint8_t *presence, tcb_error *error)
{
    tcb_arrays *arrays;
    tcb_status status =
        open_arrays(column, (tcb_selection){NULL, first, count}, &arrays, presence, error);
    if (status == TCB_OK)
        status = tcb_arrays_offsets(arrays, first, count, offsets, error);
    return tcb_column_finish(column, status, error);
}

static tcb_status get_array_row(const tcb_column *column, size_t row, tcb_range *elements,
                                tcb_error *error)
{
    tcb_arrays *arrays;
    TCB_TRY(open_arrays(column, (tcb_selection){NULL, row, 1}, &arrays, NULL, error));
    TCB_TRY(tcb_arrays_row(arrays, row, elements, error));
    tcb_status status = tcb_bitmap_test(tcb_column_presence(column), row, error);
    elements->count = status == TCB_OK ? elements->count : 0;
    return status;
}

tcb_status tcb_get_array(const tcb_column *column, size_t row, tcb_range *elements,
                         tcb_error *error)
{
    return tcb_column_finish(column, get_array_row(column, row, elements, error), error);
}

static tcb_status read_array_tile(tcb_arrays *arrays, tcb_selection tile, const uint8_t *bits,
                                  tcb_range *elements, tcb_error *error)
{
    int32_t offsets[TCB_TILE + 1];
    if (!tile.rows)
        TCB_TRY(tcb_arrays_offsets(arrays, tile.first, tile.count, offsets, error));
    for (size_t i = 0; i < tile.count; i++) {
        if (tile.rows)
            TCB_TRY(tcb_arrays_row(arrays, tile.rows[i], &elements[i], error));
        else
            elements[i] = (tcb_range){(size_t)offsets[i], (size_t)(offsets[i + 1] - offsets[i])};
        elements[i].count *= tcb_bit(bits, i);
    }
    return TCB_OK;
}

static tcb_status read_selected_arrays(const tcb_column *column, tcb_selection selection,
                                       tcb_range *elements, uint8_t *presence, tcb_error *error)
{
    uint8_t own_bits[TCB_TILE / 8];
    tcb_arrays *arrays;
    TCB_TRY(open_arrays(column, selection, &arrays, NULL, error));
    for (size_t done = 0; done < selection.count; done += TCB_TILE) {
        tcb_selection tile = tcb_subselection(selection, done, TCB_TILE);
        uint8_t *bits = presence ? presence + done / 8 : own_bits;
        TCB_TRY(tcb_select_bits(tcb_column_presence(column), tile, bits, error));
        TCB_TRY(read_array_tile(arrays, tile, bits, elements + done, error));
    }
    return TCB_OK;
}

tcb_status tcb_read_selection_arrays(const tcb_column *column, tcb_selection selection,
                                     tcb_range *elements, uint8_t *presence, tcb_error *error)
{
    return tcb_column_finish(
        column, read_selected_arrays(column, selection, elements, presence, error), error);
}

tcb_status tcb_gather_arrays(const tcb_column *column, const uint32_t *rows, size_t count,
                             tcb_range *elements, uint8_t *presence, tcb_error *error)
{
    return tcb_read_selection_arrays(column, (tcb_selection){rows, 0, count}, elements, presence,
                                     error);
}

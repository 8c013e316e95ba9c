/* Ranges and gathers, of values and of dictionary codes. Here presence meets the values. */
#include "tcbmap/read.h"

#include "codec/convert.h"
#include "column/column.h"
#include "column/selection.h"
#include "tcbmap/view.h"

/* A selection is passed by address or to inline functions: copying one that has just been stored
 * stalls the processor for a tenth of the time that a tile of integers takes. */
typedef tcb_status tile_reader(tcb_values *values, tcb_ctype as, const tcb_selection *tile,
                               void *out, tcb_error *error);

static tcb_status read_own_tile(tcb_values *values, tcb_ctype as, const tcb_selection *tile,
                                void *out, tcb_error *error)
{
    (void)as;
    return tile->rows ? tcb_values_gather(values, tile->rows, tile->count, out, error)
                      : tcb_values_read(values, tile->first, tile->count, out, error);
}

static tcb_status read_promoted_tile(tcb_values *values, tcb_ctype as, const tcb_selection *tile,
                                     void *out, tcb_error *error)
{
    TCB_LINE_ALIGNED union {
        int32_t i32[TCB_TILE];
        float f32[TCB_TILE];
    } own;
    TCB_TRY(read_own_tile(values, as, tile, &own, error));
    tcb_promote(&own, values->ctype, tile->count, as, out);
    return TCB_OK;
}

static tcb_status read_code_tile(tcb_values *values, tcb_ctype as, const tcb_selection *tile,
                                 void *out, tcb_error *error)
{
    (void)as;
    return tile->rows ? tcb_values_gather_codes(values, tile->rows, tile->count, out, error)
                      : tcb_values_codes(values, tile->first, tile->count, out, error);
}

tcb_status tcb_check_selection(const tcb_column *column, tcb_selection selection, size_t length,
                               tcb_error *error)
{
    if (!selection.rows)
        return tcb_check_range(column, selection.first, selection.count, length, error);
    if (tcb_kernels()->all_below((const int32_t *)selection.rows, selection.count,
                                 (uint32_t)length))
        return TCB_OK;
    for (size_t i = 0; i < selection.count; i++)
        TCB_TRY(tcb_check_range(column, selection.rows[i], 1, length, error));
    return TCB_OK;
}

/* A gather passes over absent rows if no more than this share of its rows is present. */
enum { SPARSE_SHARE = 4, SMALLEST_SPARSE_GATHER = 64 };

static bool is_sparse_gather(tcb_selection tile, const uint8_t *bits)
{
    return tile.rows && tile.count >= SMALLEST_SPARSE_GATHER &&
           tcb_kernels()->count_bits(bits, tile.count) <= tile.count / SPARSE_SHARE;
}

/* Reads the present rows to the front of `out`, and moves each to its place from the last. */
static TCB_NOINLINE tcb_status read_present_rows(tcb_values *values, tile_reader *reader,
                                                 tcb_ctype as, const tcb_selection *tile,
                                                 const uint8_t *bits, uint8_t *out,
                                                 tcb_error *error)
{
    uint32_t places[TCB_TILE], rows[TCB_TILE / SPARSE_SHARE];
    size_t count = tcb_kernels()->list_bits(bits, tile->count, true, 0, places);
    size_t size = tcb_ctype_size(as);
    for (size_t i = 0; i < count; i++)
        rows[i] = tile->rows[places[i]];
    TCB_TRY(reader(values, as, &(tcb_selection){rows, 0, count}, out, error));
    for (size_t i = count; i-- && places[i] != i;)
        tcb_copy_value(out + places[i] * size, out + i * size, size);
    return TCB_OK;
}

TCB_INLINE tcb_status read_tiles(const tcb_column *column, tcb_values *values, tile_reader *reader,
                                 tcb_ctype as, tcb_selection selection, uint8_t *out,
                                 uint8_t *presence, tcb_error *error)
{
    uint8_t own_bits[TCB_TILE / 8];
    tcb_bitmap *bitmap = tcb_column_presence(column);
    size_t size = as == values->ctype ? values->size : tcb_ctype_size(as);
    if (!selection.rows) {
        TCB_TRY(tcb_check_range(column, selection.first, selection.count, values->count, error));
        if (!selection.count && selection.first == values->count)
            return tcb_values_check_end(values, error);
    }
    for (size_t done = 0; done < selection.count; done += TCB_TILE) {
        tcb_selection tile = tcb_subselection(selection, done, TCB_TILE);
        uint8_t *bits = presence ? presence + done / 8 : own_bits;
        if (tile.rows)
            TCB_TRY(tcb_check_selection(column, tile, values->count, error));
        if (bitmap->stored || presence)
            TCB_TRY(tcb_select_bits(bitmap, tile, bits, error));
        TCB_TRY(bitmap->stored && is_sparse_gather(tile, bits)
                    ? read_present_rows(values, reader, as, &tile, bits, out + done * size, error)
                    : reader(values, as, &tile, out + done * size, error));
        if (bitmap->stored)
            tcb_kernels()->clear_absent(out + done * size, size, bits, tile.count,
                                        tcb_empty_value(as));
    }
    /* A range checks all its bytes at once, so only the end of a scan is worth a try. */
    if (selection.rows || selection.first + selection.count == values->count)
        tcb_column_try_direct_cells(column, values);
    return TCB_OK;
}

TCB_INLINE tcb_status read_selected_values(const tcb_column *column, tcb_ctype as,
                                           tcb_selection selection, void *out, uint8_t *presence,
                                           tcb_error *error)
{
    tcb_values *values;
    TCB_TRY(tcb_column_values(column, as, &values, error));
    return read_tiles(column, values, as == values->ctype ? read_own_tile : read_promoted_tile, as,
                      selection, out, presence, error);
}

tcb_status tcb_read(const tcb_column *column, tcb_ctype as, size_t first, size_t count,
                    void *values, uint8_t *presence, tcb_error *error)
{
    const tcb_selection range = {NULL, first, count};
    return tcb_column_finish(
        column, read_selected_values(column, as, range, values, presence, error), error);
}

tcb_status tcb_gather(const tcb_column *column, tcb_ctype as, const uint32_t *rows, size_t count,
                      void *values, uint8_t *presence, tcb_error *error)
{
    const tcb_selection list = {rows, 0, count};
    return tcb_column_finish(
        column, read_selected_values(column, as, list, values, presence, error), error);
}

static tcb_status read_selected_codes(const tcb_column *column, tcb_selection selection,
                                      int32_t *codes, uint8_t *presence, tcb_error *error)
{
    tcb_values *values;
    TCB_TRY(tcb_column_require(column, error));
    TCB_TRY(tcb_column_values(column, column->ctype, &values, error));
    if (!tcb_values_have_dictionary(values))
        return TCB_FAIL(error, TCB_ERR_TYPE, "the column is stored as %s, without a dictionary",
                        tcb_encoding_name(values->encoding));
    return read_tiles(column, values, read_code_tile, TCB_AS_I32, selection, (uint8_t *)codes,
                      presence, error);
}

tcb_status tcb_read_selection_codes(const tcb_column *column, tcb_selection selection,
                                    int32_t *codes, uint8_t *presence, tcb_error *error)
{
    return tcb_column_finish(column, read_selected_codes(column, selection, codes, presence, error),
                             error);
}

tcb_status tcb_read_codes(const tcb_column *column, size_t first, size_t count, int32_t *codes,
                          uint8_t *presence, tcb_error *error)
{
    return tcb_read_selection_codes(column, (tcb_selection){NULL, first, count}, codes, presence,
                                    error);
}

/* Ranges of values and of dictionary codes. */
#include "tcbmap/read.h"

#include "codec/convert.h"
#include "column/column.h"
#include "column/selection.h"
#include "tcbmap/view.h"

typedef struct range_reader {
    tcb_values *values;
    tcb_bitmap *presence;
    tcb_ctype as;
    size_t size;
    tcb_position position;
    tcb_status (*next)(struct range_reader *reader, size_t count, void *out, tcb_error *error);
} range_reader;

static tcb_status next_own(range_reader *reader, size_t count, void *out, tcb_error *error)
{
    return tcb_values_next(reader->values, &reader->position, count, out, error);
}

static tcb_status next_promoted(range_reader *reader, size_t count, void *out, tcb_error *error)
{
    TCB_LINE_ALIGNED union {
        int32_t i32[TCB_TILE];
        float f32[TCB_TILE];
    } own;
    TCB_TRY(next_own(reader, count, &own, error));
    tcb_promote(&own, tcb_element_ctype(reader->values->element), count, reader->as, out);
    return TCB_OK;
}

static tcb_status next_codes(range_reader *reader, size_t count, void *out, tcb_error *error)
{
    return tcb_values_next_codes(reader->values, &reader->position, count, out, error);
}

/* `bits` is NULL if all are present. */
static tcb_status read_tiles(range_reader *reader, size_t count, const uint8_t *bits, uint8_t *out,
                             tcb_error *error)
{
    for (size_t done = 0, step; done < count; done += step) {
        step = TCB_MIN(count - done, TCB_TILE);
        uint8_t *tile = out + done * reader->size;
        TCB_TRY(reader->next(reader, step, tile, error));
        if (bits)
            tcb_kernels()->clear_absent(tile, reader->size, bits + done / 8, step,
                                        tcb_empty_value(reader->as));
    }
    return TCB_OK;
}

static tcb_status read_range(range_reader *reader, size_t first, size_t count, uint8_t *out,
                             uint8_t *presence, tcb_error *error)
{
    uint8_t own_bits[TCB_SPAN_BITS / 8];
    bool nullable = reader->presence->stored;
    TCB_TRY(tcb_values_begin(reader->values, first, count, &reader->position, error));
    for (size_t done = 0, step; done < count; done += step) {
        step = TCB_MIN(count - done, TCB_SPAN_BITS);
        uint8_t *bits = presence ? presence + done / 8 : own_bits;
        if (nullable || presence)
            TCB_TRY(tcb_bitmap_read(reader->presence, first + done, step, bits, error));
        TCB_TRY(read_tiles(reader, step, nullable ? bits : NULL, out + done * reader->size, error));
    }
    return tcb_values_end(reader->values, count, &reader->position, error);
}

static tcb_status start_reader(range_reader *reader, const tcb_column *column, tcb_ctype as,
                               size_t first, size_t count, tcb_error *error)
{
    TCB_TRY(tcb_column_values(column, as, &reader->values, error));
    reader->presence = tcb_column_presence(column);
    reader->as = as;
    reader->size = as == column->ctype ? reader->values->size : tcb_ctype_size(as);
    reader->next = as == column->ctype ? next_own : next_promoted;
    return tcb_check_range(column, first, count, reader->values->count, error);
}

tcb_status tcb_read(const tcb_column *column, tcb_ctype as, size_t first, size_t count,
                    void *values, uint8_t *presence, tcb_error *error)
{
    range_reader reader;
    tcb_status status = start_reader(&reader, column, as, first, count, error);
    if (status == TCB_OK)
        status = read_range(&reader, first, count, values, presence, error);
    return tcb_blame(column, status, error);
}

static tcb_status read_codes(const tcb_column *column, size_t first, size_t count, int32_t *codes,
                             uint8_t *presence, tcb_error *error)
{
    range_reader reader;
    TCB_TRY(start_reader(&reader, column, column->ctype, first, count, error));
    if (!reader.values->dictionary)
        return TCB_FAIL(error, TCB_ERR_TYPE, "it is stored as %s, without a dictionary",
                        tcb_encoding_name(reader.values->encoding));
    reader.as = TCB_AS_I32;
    reader.size = sizeof *codes;
    reader.next = next_codes;
    return read_range(&reader, first, count, (uint8_t *)codes, presence, error);
}

tcb_status tcb_read_codes(const tcb_column *column, size_t first, size_t count, int32_t *codes,
                          uint8_t *presence, tcb_error *error)
{
    return tcb_blame(column, read_codes(column, first, count, codes, presence, error), error);
}

tcb_status tcb_read_selection(const tcb_column *column, tcb_ctype as, tcb_selection selection,
                              void *values, uint8_t *presence, tcb_error *error)
{
    if (selection.rows)
        return tcb_gather(column, as, selection.rows, selection.count, values, presence, error);
    return tcb_read(column, as, selection.first, selection.count, values, presence, error);
}

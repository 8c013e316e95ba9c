#include "codec/array/decode.h"

static const tcb_integer_rule offset_rule = {
    .most = TCB_MAX_ROWS,
    .rising = true,
    .fault = "an array length is negative or passes the format's limit of 2^31 - 1 elements"};

static tcb_status open_lengths(tcb_arrays *arrays, tcb_parser *parser, uint32_t rows,
                               uint64_t *total, tcb_error *error)
{
    uint8_t encoding;
    TCB_TRY(tcb_parse_u8(parser, &encoding, error));
    if (encoding != TCB_RAW && encoding != TCB_RLE)
        return tcb_parser_refuse_encoding(parser, encoding, "array lengths", error);
    arrays->has_lengths = true;
    TCB_TRY(tcb_integers_open(&arrays->offsets, parser, TCB_PART_LENGTHS,
                              encoding == TCB_RLE ? TCB_RLE : TCB_VARINT, rows, error));
    /* Seeking adds lengths up with wrapping. Stored points were made from lengths that don't. */
    if (!parser->stored.home)
        TCB_TRY(tcb_integers_verify(&arrays->offsets, offset_rule, error));
    tcb_position end;
    TCB_TRY(tcb_integers_seek(&arrays->offsets, rows, &end, error));
    *total = (uint32_t)end.value;
    parser->in = tcb_block_input(parser->block, end.offset);
    return TCB_OK;
}

tcb_status tcb_arrays_open(tcb_arrays *arrays, tcb_values *elements, tcb_parser *parser,
                           tcb_type type, tcb_encoding encoding, uint32_t rows, tcb_error *error)
{
    arrays->fixed_length = type.fixed_length;
    arrays->has_lengths = false;
    arrays->elements = elements;
    if (encoding == TCB_RAW && !type.fixed_length)
        return tcb_values_open_rows(elements, parser, type.element, rows, error);

    uint8_t inner = TCB_RAW;
    if (encoding == TCB_ARRAY)
        TCB_TRY(tcb_parse_u8(parser, &inner, error));
    if (!tcb_stream_allows(type.element, inner, parser->version))
        return tcb_parser_refuse_encoding(parser, inner, "these array elements", error);
    uint64_t total = (uint64_t)rows * type.fixed_length;
    if (!type.fixed_length)
        TCB_TRY(open_lengths(arrays, parser, rows, &total, error));
    if (total > TCB_MAX_ROWS)
        return tcb_refuse_element_total(&parser->in, error);
    return tcb_values_open(elements, parser, type.element, inner, (uint32_t)total, error);
}

static tcb_status read_running_totals(tcb_integers *offsets, size_t first, size_t count,
                                      int32_t *out, tcb_error *error)
{
    tcb_position position;
    TCB_TRY(tcb_integers_seek(offsets, first, &position, error));
    out[0] = position.value;
    return tcb_integers_read(offsets, &position, count, out + 1, error);
}

tcb_status tcb_arrays_offsets(tcb_arrays *arrays, size_t first, size_t count, int32_t *out,
                              tcb_error *error)
{
    if (arrays->fixed_length) {
        for (size_t i = 0; i <= count; i++)
            out[i] = (int32_t)((first + i) * arrays->fixed_length);
        return TCB_OK;
    }
    const tcb_values *elements = arrays->elements;
    TCB_TRY(arrays->has_lengths ? read_running_totals(&arrays->offsets, first, count, out, error)
                                : tcb_raw_rows_offsets(&elements->rows, first, count, out, error));
    /* Callers index with these, so they are checked again whatever opening found. */
    if (!tcb_never_falls(0, out, count + 1) || (uint32_t)out[count] > elements->count)
        return TCB_FAIL_AT(error, TCB_ERR_CORRUPT, elements->block->origin,
                           "the array lengths do not fit the elements of the block");
    return TCB_OK;
}

#include "codec/array/decode.h"

#include "codec/allowance.h"
#include "codec/codec.h"
#include "codec/direct/direct.h"

static const tcb_integer_rule offset_rule = {
    .most = TCB_MAX_ROWS,
    .rising = true,
    .fault = "an array length is negative or passes the format's limit of 2^31 - 1 elements"};

static const tcb_offsets *direct_offsets(const tcb_arrays *arrays)
{
    return atomic_load_explicit(&arrays->direct, memory_order_acquire);
}

static tcb_status open_stored_offsets(tcb_arrays *arrays, tcb_parser *parser, tcb_error *error)
{
    if (!parser->stored.head.rows.group)
        return TCB_OK;
    arrays->lists = parser->stored.directory;
    atomic_init(&arrays->direct, &arrays->offsets);
    return tcb_offsets_open(&arrays->offsets, parser->stored.head.rows, arrays->rows,
                            &parser->stored.lists, error);
}

static tcb_status open_lengths(tcb_arrays *arrays, tcb_parser *parser, uint64_t *total,
                               tcb_error *error)
{
    uint8_t encoding;
    TCB_TRY(tcb_parse_u8(parser, &encoding, error));
    if (encoding != TCB_RAW && encoding != TCB_RLE)
        return tcb_parser_refuse_encoding(parser, encoding, "array lengths", error);
    arrays->length_encoding = tcb_encoding_name(encoding);
    if (direct_offsets(arrays)) {
        *total = arrays->offsets.total;
        return tcb_input_skip(&parser->in, parser->stored.head.lengths_size, error);
    }
    TCB_TRY(tcb_integers_open(&arrays->lengths, parser, TCB_ROLE_LENGTHS,
                              encoding == TCB_RLE ? TCB_RLE : TCB_VARINT, arrays->rows, error));
    /* Seeking adds lengths up with wrapping. Stored points were made from lengths that don't. */
    if (!parser->stored.home)
        TCB_TRY(tcb_integers_verify(&arrays->lengths, offset_rule, error));
    tcb_position end;
    TCB_TRY(tcb_integers_seek(&arrays->lengths, arrays->rows, &end, error));
    *total = (uint32_t)end.value;
    arrays->lengths_size = end.offset - (uint32_t)parser->in.at;
    parser->in = tcb_block_input(parser->block, end.offset);
    return TCB_OK;
}

tcb_status tcb_arrays_open(tcb_arrays *arrays, tcb_values *elements, tcb_parser *parser,
                           tcb_type type, tcb_encoding encoding, tcb_error *error)
{
    arrays->rows = parser->rows;
    arrays->fixed_length = type.fixed_length;
    arrays->elements = elements;
    elements->in_array = true;
    if (!type.fixed_length)
        TCB_TRY(open_stored_offsets(arrays, parser, error));
    if (encoding == TCB_RAW && !type.fixed_length) {
        TCB_TRY(tcb_values_open_rows(elements, parser, type.element, error));
        if (direct_offsets(arrays) && arrays->offsets.total != elements->count)
            return tcb_refuse_directory(elements, error);
        return TCB_OK;
    }

    uint8_t inner = TCB_RAW;
    if (encoding == TCB_ARRAY)
        TCB_TRY(tcb_parse_u8(parser, &inner, error));
    if (!tcb_stream_allows(type.element, inner, parser->version))
        return tcb_parser_refuse_encoding(parser, inner, "these array elements", error);
    uint64_t total = (uint64_t)arrays->rows * type.fixed_length;
    if (!type.fixed_length)
        TCB_TRY(open_lengths(arrays, parser, &total, error));
    if (total > TCB_MAX_ROWS)
        return tcb_refuse_element_total(&parser->in, error);
    return tcb_values_open(elements, parser, type.element, inner, (uint32_t)total, error);
}

static tcb_status read_running_totals(tcb_integers *lengths, size_t first, size_t count,
                                      int32_t *out, tcb_error *error)
{
    tcb_position position;
    TCB_TRY(tcb_integers_seek(lengths, first, &position, error));
    out[0] = position.value;
    return tcb_integers_read(lengths, &position, count, out + 1, error);
}

static tcb_status read_direct_offsets(const tcb_arrays *arrays, size_t first, size_t count,
                                      int32_t *out, tcb_error *error)
{
    const tcb_offsets offsets = arrays->offsets; /* a copy stays in registers */
    for (size_t i = 0; i <= count; i++)
        out[i] = (int32_t)tcb_offset_at(&offsets, first + i);
    return tcb_offsets_check(&offsets, arrays->lists, first, first + count, error);
}

static tcb_status refuse_offsets(const tcb_arrays *arrays, tcb_error *error)
{
    return TCB_FAIL_AT(error, TCB_ERR_CORRUPT, arrays->elements->block->origin,
                       "the array lengths do not fit the elements of the block");
}

tcb_status tcb_arrays_offsets(tcb_arrays *arrays, size_t first, size_t count, int32_t *out,
                              tcb_error *error)
{
    tcb_values *elements = arrays->elements;
    if (arrays->fixed_length) {
        for (size_t i = 0; i <= count; i++)
            out[i] = (int32_t)((first + i) * arrays->fixed_length);
    } else {
        TCB_TRY(direct_offsets(arrays) ? read_direct_offsets(arrays, first, count, out, error)
                : arrays->length_encoding
                    ? read_running_totals(&arrays->lengths, first, count, out, error)
                    : tcb_raw_rows_offsets(&elements->rows, first, count, out, error));
        /* Callers index with the offsets, and mapped bytes can change, so check on each read. */
        if (!tcb_never_falls(0, out, count + 1) || (uint32_t)out[count] > elements->count)
            return refuse_offsets(arrays, error);
    }
    /* If the last rows have no elements, no read of elements would come to the block's end. */
    return first + count == arrays->rows ? tcb_values_check_end(elements, error) : TCB_OK;
}

tcb_status tcb_arrays_row(tcb_arrays *arrays, size_t row, tcb_range *elements, tcb_error *error)
{
    const tcb_offsets *direct = direct_offsets(arrays);
    if (!direct || row + 1 == arrays->rows) {
        int32_t offsets[2];
        TCB_TRY(tcb_arrays_offsets(arrays, row, 1, offsets, error));
        *elements = (tcb_range){(size_t)offsets[0], (size_t)(offsets[1] - offsets[0])};
        return TCB_OK;
    }
    if (!atomic_load_explicit(&arrays->checked, memory_order_relaxed))
        TCB_TRY(tcb_offsets_check(direct, arrays->lists, row, row + 1, error));
    uint32_t start, size;
    if (!tcb_offsets_span(direct, row, &start, &size))
        return refuse_offsets(arrays, error);
    *elements = (tcb_range){start, size};
    return TCB_OK;
}

static tcb_status measure_rows(void *arrays, tcb_position *position, size_t count, uint32_t *sizes,
                               tcb_error *error)
{
    int32_t offsets[TCB_TILE + 1];
    TCB_TRY(tcb_arrays_offsets(arrays, (size_t)position->item, count, offsets, error));
    for (size_t i = 0; i < count; i++)
        sizes[i] = (uint32_t)(offsets[i + 1] - offsets[i]);
    position->item += count;
    return TCB_OK;
}

static tcb_status list_row_offsets(tcb_arrays *arrays, tcb_lister *lister, tcb_error *error)
{
    const tcb_size_source source = {measure_rows, arrays, 0, arrays->rows};
    lister->writer.head.lengths_size = arrays->lengths_size;
    return tcb_list_offsets(lister, TCB_ROW_OFFSETS, &source, error);
}

tcb_status tcb_arrays_list(tcb_arrays *arrays, tcb_lister *lister, tcb_error *error)
{
    if (arrays->fixed_length || !lister->stored->rows.group)
        return TCB_OK;
    return list_row_offsets(arrays, lister, error);
}

tcb_status tcb_arrays_build_offsets(tcb_arrays *arrays, tcb_offsets *offsets, tcb_arena *arena,
                                    tcb_error *error)
{
    tcb_lister lister;
    tcb_input list;
    tcb_lister_start(&lister, arena->heap, NULL);
    TCB_TRY(
        tcb_lister_keep(&lister, list_row_offsets(arrays, &lister, error), arena, &list, error));
    return tcb_offsets_open(offsets, lister.writer.head.rows, arrays->rows, &list, error);
}

tcb_status tcb_arrays_warm(tcb_arrays *arrays, tcb_arena *arena, tcb_error *error)
{
    if (arrays->fixed_length)
        return TCB_OK;
    tcb_error failure;
    tcb_arena before = *arena;
    tcb_status status;
    if (direct_offsets(arrays)) {
        TCB_TRY(tcb_offsets_check(&arrays->offsets, arrays->lists, 0, arrays->rows, error));
        atomic_store_explicit(&arrays->checked, true, memory_order_relaxed);
        return TCB_OK;
    }
    status = tcb_allowance_check(arena, arrays->elements->block,
                                 (uint64_t)arrays->rows * sizeof(uint16_t), &failure);
    if (status == TCB_OK)
        status = tcb_arrays_build_offsets(arrays, &arrays->offsets, arena, &failure);
    if (status == TCB_OK)
        atomic_store_explicit(&arrays->direct, &arrays->offsets, memory_order_release);
    return tcb_allowance_end(status, &failure, arena, before, error);
}

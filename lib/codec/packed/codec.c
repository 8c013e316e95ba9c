/* The codec of BITPACK. */
#include "codec/codec.h"
#include "codec/convert.h"
#include "codec/direct/direct.h"

static bool has_direct_width(const tcb_packed *packed)
{
    return packed->width <= TCB_WIDEST_DIRECT_FIELD || packed->width == 64;
}

static tcb_status open_packed(tcb_values *values, tcb_parser *parser, tcb_error *error)
{
    tcb_packed *packed = &values->packed;
    TCB_TRY(tcb_packed_open(packed, parser, values->count, error));
    bool raw = packed->bytes.encoding == TCB_RAW;
    values->inner_encoding = tcb_encoding_name(packed->bytes.encoding);
    values->points = tcb_bytes_points(&packed->bytes);
    values->has_runs = !raw && packed->bytes.integers.runs;
    values->described.value = tcb_number_stage(values->ctype);
    values->described.base = (uint64_t)packed->base;
    tcb_set_fields(&values->described, TCB_FIELD_BITS, values->block->data + packed->bytes.start,
                   packed->width, values->count);
    if (raw && has_direct_width(packed) && tcb_input_left(&parser->in) == packed->bytes.count)
        tcb_values_go_direct(values);
    return TCB_OK;
}

/* The stream of bytes seeks for itself, and keeps the bookmark. */
static tcb_status seek_packed(tcb_values *values, size_t item, tcb_position *position,
                              tcb_error *error)
{
    (void)values;
    (void)error;
    *position = (tcb_position){.item = item};
    return TCB_OK;
}

static TCB_NOINLINE tcb_status read_packed_bools(tcb_packed *packed, size_t first, size_t count,
                                                 void *out, tcb_error *error)
{
    TCB_LINE_ALIGNED int32_t numbers[TCB_TILE];
    TCB_TRY(tcb_packed_read(packed, first, count, false, numbers, error));
    tcb_convert_i32(numbers, count, TCB_AS_BOOL, out);
    return TCB_OK;
}

static tcb_status next_packed(tcb_values *values, tcb_position *position, size_t count,
                              bool as_codes, void *out, tcb_error *error)
{
    (void)as_codes;
    size_t first = (size_t)position->item;
    position->item += count;
    if (values->ctype == TCB_AS_BOOL)
        return read_packed_bools(&values->packed, first, count, out, error);
    return tcb_packed_read(&values->packed, first, count, values->ctype == TCB_AS_I64, out, error);
}

static tcb_status end_of_packed(tcb_values *values, const tcb_position *position, uint32_t *offset,
                                tcb_error *error)
{
    (void)position;
    return tcb_bytes_end(&values->packed.bytes, offset, error);
}

/* Each run takes a seek, so they come one at a time. */
static tcb_status next_packed_run(tcb_values *values, tcb_position *position, size_t end,
                                  bool as_codes, tcb_runs *runs, tcb_error *error)
{
    uint64_t equal, first = position->item;
    TCB_TRY(tcb_packed_uniform(&values->packed, (size_t)first, &equal, error));
    if (!equal)
        return TCB_OK;
    TCB_TRY(next_packed(values, position, 1, as_codes, runs->values, error));
    position->item = TCB_MIN(first + equal, end);
    runs->ends[0] = (uint32_t)position->item;
    runs->steps[0] = 0;
    runs->count = 1;
    return TCB_OK;
}

static tcb_status verify_packed(tcb_values *values, tcb_error *error)
{
    return tcb_bytes_verify(&values->packed.bytes, error);
}

static tcb_status warm_packed(tcb_values *values, tcb_arena *arena, tcb_direct *direct,
                              tcb_error *error)
{
    if (!has_direct_width(&values->packed))
        return TCB_ABSENT;
    TCB_TRY(tcb_bytes_warm(&values->packed.bytes, arena, error));
    direct->fields = tcb_bytes_plain(&values->packed.bytes);
    return TCB_OK;
}

const tcb_codec tcb_packed_codec = {.open = open_packed,
                                    .seek = seek_packed,
                                    .next = next_packed,
                                    .end = end_of_packed,
                                    .next_runs = next_packed_run,
                                    .verify = verify_packed,
                                    .warm = warm_packed};

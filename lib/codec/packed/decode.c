#include "codec/packed/decode.h"

tcb_status tcb_packed_open(tcb_packed *packed, tcb_parser *parser, uint32_t count, tcb_error *error)
{
    tcb_input at_width = parser->in;
    uint8_t width;
    TCB_TRY(tcb_parse_u8(parser, &width, error));
    if (width < 1 || width > 64)
        return TCB_MALFORMED(&at_width, error, "bit width %d is outside 1-64", width);
    packed->width = width;
    TCB_TRY(tcb_parse_counter64(parser, &packed->base, error));
    return tcb_bytes_open(&packed->bytes, parser, TCB_ROLE_VALUES,
                          tcb_divide_up((uint64_t)count * width, 8), error);
}

tcb_status tcb_packed_read(tcb_packed *packed, size_t first, size_t count, bool wide, void *out,
                           tcb_error *error)
{
    uint8_t scratch[2 * TCB_TILE];
    bool raw = packed->bytes.encoding == TCB_RAW;
    size_t most = raw ? count : (sizeof scratch - 1) * 8 / packed->width;
    for (size_t done = 0, step; done < count; done += step) {
        step = TCB_MIN(count - done, most);
        uint64_t bit = (uint64_t)(first + done) * packed->width;
        size_t size = (size_t)tcb_divide_up(bit % 8 + (uint64_t)step * packed->width, 8);
        const uint8_t *bytes;
        TCB_TRY(tcb_bytes_get(&packed->bytes, bit / 8, size, scratch, &bytes, error));
        /* With room to load past the last value, a kernel needs no careful tail. */
        size_t room = raw ? (size_t)(packed->bytes.count - bit / 8) : size;
        if (wide)
            tcb_kernels()->unpack64(bytes, room, bit % 8, packed->width, packed->base,
                                    (int64_t *)out + done, step);
        else
            tcb_kernels()->unpack32(bytes, room, bit % 8, packed->width, (int32_t)packed->base,
                                    (int32_t *)out + done, step);
    }
    return TCB_OK;
}

tcb_status tcb_packed_uniform(tcb_packed *packed, size_t first, uint64_t *count, tcb_error *error)
{
    uint64_t bit = (uint64_t)first * packed->width;
    tcb_byte_run run;
    TCB_TRY(tcb_bytes_run(&packed->bytes, bit / 8, &run, error));
    uint64_t bits = tcb_uniform_bits(run);
    *count = bits ? (bits - bit % 8) / packed->width : 0;
    return TCB_OK;
}

#include "codec/bytes/decode.h"

#include "codec/allowance.h"
#include "kernels/kernels.h"

static const tcb_integer_rule byte_rule = {.most = UINT8_MAX,
                                           .fault = "an encoded byte is outside 0-255"};

tcb_status tcb_bytes_open(tcb_byte_stream *stream, tcb_parser *parser, tcb_stream_role role,
                          uint64_t count, tcb_error *error)
{
    uint8_t encoding = TCB_RAW;
    if (parser->version >= TCB_SINCE_SIGNED_HEADER)
        TCB_TRY(tcb_parse_u8(parser, &encoding, error));
    if (encoding != TCB_RAW && !tcb_is_integer_encoding(encoding))
        return tcb_parser_refuse_encoding(parser, encoding, "a byte stream", error);
    stream->block = parser->block;
    stream->count = count;
    stream->start = (uint32_t)parser->in.at;
    stream->encoding = encoding;
    if (encoding != TCB_RAW)
        return tcb_integers_open(&stream->integers, parser, role, encoding, count, error);
    tcb_input in = parser->in;
    return tcb_input_skip(&in, count, error);
}

tcb_status tcb_bytes_end(tcb_byte_stream *stream, uint32_t *end, tcb_error *error)
{
    tcb_position position = {.offset = stream->start + (uint32_t)stream->count};
    if (stream->encoding != TCB_RAW)
        TCB_TRY(tcb_integers_seek(&stream->integers, stream->count, &position, error));
    *end = position.offset;
    return TCB_OK;
}

tcb_status tcb_bytes_decode(tcb_byte_stream *stream, uint64_t first, size_t count, uint8_t *out,
                            tcb_error *error)
{
    TCB_LINE_ALIGNED int32_t wide[TCB_TILE];
    tcb_position position;
    tcb_seek *seek = &stream->integers.seek;
    if (!tcb_seek_resume(seek, first, count, &position))
        TCB_TRY(tcb_integers_seek(&stream->integers, first, &position, error));
    for (size_t done = 0, step; done < count; done += step) {
        step = TCB_MIN(count - done, TCB_TILE);
        tcb_position before = position;
        TCB_TRY(tcb_integers_read(&stream->integers, &position, step, wide, error));
        if (!tcb_kernels()->narrow_bytes(wide, out + done, step))
            return tcb_integers_refuse(&stream->integers, &before, byte_rule.fault, error);
    }
    tcb_seek_bookmark(seek, count, &position);
    return TCB_OK;
}

tcb_status tcb_bytes_warm(tcb_byte_stream *stream, tcb_arena *arena, tcb_error *error)
{
    if (tcb_bytes_plain(stream))
        return TCB_OK;
    uint8_t *decoded;
    TCB_TRY(tcb_allowance_allocate(arena, stream->block, stream->count, &decoded, error));
    TCB_TRY(tcb_bytes_decode(stream, 0, (size_t)stream->count, decoded, error));
    atomic_store_explicit(&stream->decoded, decoded, memory_order_release);
    return TCB_OK;
}

tcb_status tcb_bytes_run(tcb_byte_stream *stream, uint64_t first, tcb_byte_run *run,
                         tcb_error *error)
{
    *run = (tcb_byte_run){0};
    if (stream->encoding == TCB_RAW || !stream->integers.runs)
        return TCB_OK;
    tcb_position position;
    tcb_integer_run numbers;
    TCB_TRY(tcb_integers_seek(&stream->integers, first, &position, error));
    TCB_TRY(tcb_integers_next_run(&stream->integers, &position, stream->count - first, &numbers,
                                  error));
    if (!numbers.step && (uint32_t)numbers.value <= UINT8_MAX)
        *run = (tcb_byte_run){numbers.count, (uint8_t)numbers.value};
    return TCB_OK;
}

tcb_status tcb_bytes_verify(const tcb_byte_stream *stream, tcb_error *error)
{
    if (stream->encoding == TCB_RAW)
        return TCB_OK;
    return tcb_integers_verify(&stream->integers, byte_rule, error);
}

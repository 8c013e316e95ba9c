/* Byte streams, which hold bitmaps and packed bits: the bytes as they are, or as integers. */
#ifndef TCB_CODEC_BYTES_DECODE_H
#define TCB_CODEC_BYTES_DECODE_H

#include "codec/integers/decode.h"

typedef struct tcb_byte_stream {
    tcb_block *block;
    uint64_t count;
    uint32_t start; /* of RAW bytes */
    tcb_encoding encoding;
    tcb_integers integers;          /* unless RAW */
    const uint8_t *_Atomic decoded; /* all of an encoded stream, once it has been warmed */
} tcb_byte_stream;

/* Leaves the parser at the first byte. Before version 106 there is no encoding, only RAW. */
TCB_MUST_CHECK tcb_status tcb_bytes_open(tcb_byte_stream *stream, tcb_parser *parser,
                                         tcb_stream_role role, uint64_t count, tcb_error *error);

/* NULL for RAW bytes, which need none. */
static inline tcb_seek *tcb_bytes_points(tcb_byte_stream *stream)
{
    return stream->encoding == TCB_RAW ? NULL : &stream->integers.seek;
}

/* The offset in the block after the last byte. */
TCB_MUST_CHECK tcb_status tcb_bytes_end(tcb_byte_stream *stream, uint32_t *end, tcb_error *error);

TCB_MUST_CHECK tcb_status tcb_bytes_decode(tcb_byte_stream *stream, uint64_t first, size_t count,
                                           uint8_t *out, tcb_error *error);

/* All the bytes, with their checksums unchecked, or NULL if they would have to be decoded. */
TCB_INLINE const uint8_t *tcb_bytes_plain(const tcb_byte_stream *stream)
{
    return stream->encoding == TCB_RAW
               ? stream->block->data + stream->start
               : atomic_load_explicit(&stream->decoded, memory_order_acquire);
}

/* Makes the bytes plain, within the allowance. Nothing that may fail can follow in the same step of
 * warming. */
TCB_MUST_CHECK tcb_status tcb_bytes_warm(tcb_byte_stream *stream, tcb_arena *arena,
                                         tcb_error *error);

/* Points at bytes [first, first + count): in place if they are plain, else in `scratch`. */
TCB_INLINE tcb_status tcb_bytes_get(tcb_byte_stream *stream, uint64_t first, size_t count,
                                    uint8_t *scratch, const uint8_t **bytes, tcb_error *error)
{
    if (stream->encoding != TCB_RAW) {
        const uint8_t *decoded = tcb_bytes_plain(stream);
        *bytes = decoded ? decoded + (size_t)first : scratch;
        return decoded ? TCB_OK : tcb_bytes_decode(stream, first, count, scratch, error);
    }
    size_t at = stream->start + (size_t)first;
    *bytes = stream->block->data + at;
    return tcb_block_check(stream->block, at, at + count, error);
}

typedef struct tcb_byte_run {
    uint64_t count;
    uint8_t byte;
} tcb_byte_run;

/* The bytes from `first` that the stored runs show to be equal; often none. */
TCB_MUST_CHECK tcb_status tcb_bytes_run(tcb_byte_stream *stream, uint64_t first, tcb_byte_run *run,
                                        tcb_error *error);

/* How many bits of a run are known to be equal. */
static inline uint64_t tcb_uniform_bits(tcb_byte_run run)
{
    return run.byte == 0 || run.byte == UINT8_MAX ? run.count * 8 : 0;
}

TCB_MUST_CHECK tcb_status tcb_bytes_verify(const tcb_byte_stream *stream, tcb_error *error);

#endif

/* Presence bitmaps. All ranges lie within the bitmap. */
#ifndef TCB_CODEC_BITMAP_H
#define TCB_CODEC_BITMAP_H

#include "codec/bytes/decode.h"

typedef struct tcb_bitmap {
    bool stored;         /* if not, every bit is 1 */
    atomic_bool checked; /* the bits are plain, and have all matched their checksums */
    uint32_t count;
    tcb_byte_stream bytes;
} tcb_bitmap;

/* Leaves the parser after the bitmap. */
TCB_MUST_CHECK tcb_status tcb_bitmap_open(tcb_bitmap *bitmap, tcb_parser *parser,
                                          tcb_stream_role role, uint32_t count, tcb_error *error);

/* TCB_OK for a 1 and TCB_ABSENT for a 0. */
TCB_INLINE tcb_status tcb_bitmap_test(tcb_bitmap *bitmap, size_t index, tcb_error *error)
{
    if (!bitmap->stored)
        return TCB_OK;
    uint8_t decoded;
    const uint8_t *byte;
    TCB_TRY(tcb_bytes_get(&bitmap->bytes, index / 8, 1, &decoded, &byte, error));
    return *byte >> index % 8 & 1 ? TCB_OK : TCB_ABSENT;
}

static inline void tcb_clear_padding(uint8_t *bits, size_t count)
{
    if (count % 8)
        bits[count / 8] &= (uint8_t)tcb_low_bits(count % 8);
}

static inline void tcb_fill_present(uint8_t *bits, size_t count)
{
    if (count)
        memset(bits, UINT8_MAX, tcb_bitmap_size(count));
    tcb_clear_padding(bits, count);
}

/* Copies bits to bit 0 of `out`, with zeros for padding. */
TCB_MUST_CHECK tcb_status tcb_bitmap_read(tcb_bitmap *bitmap, size_t first, size_t count,
                                          uint8_t *out, tcb_error *error);

TCB_MUST_CHECK tcb_status tcb_bitmap_gather(tcb_bitmap *bitmap, const uint32_t *rows, size_t count,
                                            uint8_t *out, tcb_error *error);

/* The block's own bytes, or TCB_ABSENT. */
TCB_MUST_CHECK tcb_status tcb_bitmap_lend(tcb_bitmap *bitmap, size_t first, size_t count,
                                          const uint8_t **bits, tcb_error *error);

/* Points at all the bits, unchecked, or sets NULL if all are 1. False if they would have to be
 * decoded. */
static inline bool tcb_bitmap_plain(const tcb_bitmap *bitmap, const uint8_t **bits)
{
    *bits = bitmap->stored ? tcb_bytes_plain(&bitmap->bytes) : NULL;
    return *bits || !bitmap->stored;
}

/* Whether all of a plain bitmap matches its checksums. */
bool tcb_bitmap_finish_checks(tcb_bitmap *bitmap);

/* Decodes an encoded bitmap, unless that would take too much memory. One thread at a time. */
TCB_MUST_CHECK tcb_status tcb_bitmap_warm(tcb_bitmap *bitmap, tcb_arena *arena, tcb_error *error);

enum { TCB_SPAN_BITS = 8 * TCB_TILE };

/* A stretch of a bitmap, in whichever form is cheapest. */
typedef struct tcb_span {
    size_t count;
    const uint8_t *bits; /* from bit 0; NULL if all are equal to `present` */
    bool present;
    tcb_byte_run run; /* with `bits`: the stored run, if any, that the first byte is in */
    uint8_t scratch[TCB_SPAN_BITS / 8];
} tcb_span;

/* The first stretch of [first, end), which is not empty. At most `window` bits, a multiple of 8,
 * are spelled out; a stretch of equal bits may be of any length. The window may pass TCB_SPAN_BITS
 * only from a byte boundary of a plain bitmap, which needs no scratch. */
TCB_MUST_CHECK tcb_status tcb_bitmap_span(tcb_bitmap *bitmap, size_t first, size_t end,
                                          size_t window, tcb_span *span, tcb_error *error);

TCB_MUST_CHECK tcb_status tcb_bitmap_count_ones(tcb_bitmap *bitmap, size_t first, size_t end,
                                                size_t *ones, tcb_error *error);

/* The first bit in [first, end) that equals `wanted`, or `end`. */
TCB_MUST_CHECK tcb_status tcb_bitmap_find(tcb_bitmap *bitmap, size_t first, size_t end, bool wanted,
                                          size_t *index, tcb_error *error);

#endif

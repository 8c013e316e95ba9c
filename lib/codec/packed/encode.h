/* Putting numbers into bits and counters. */
#ifndef TCB_CODEC_PACKED_ENCODE_H
#define TCB_CODEC_PACKED_ENCODE_H

#include "base/counter.h"
#include "tcbmap/types.h"

/* Encoders store whole words, so their output needs this much room past its end. */
enum { TCB_ENCODE_SLACK = 8 };

/* The bits in `number`, which is 0 for 0. */
static inline unsigned tcb_bit_width(uint64_t number)
{
    return number ? 64 - tcb_leading_zeros(number) : 0;
}

static inline uint64_t tcb_packed_size(uint64_t count, unsigned width)
{
    return tcb_divide_up(count * width, 8);
}

/* Start one as {.out = bytes}. A byte is whole once `out` has passed it. */
typedef struct tcb_bit_sink {
    uint8_t *out;
    uint64_t pending;
    unsigned filled; /* below 8 */
} tcb_bit_sink;

/* Packs integers of `size` 4 or 8 bytes, each less `base`, which must leave `width` bits. */
void tcb_pack(tcb_bit_sink *sink, const void *values, size_t size, size_t count, int64_t base,
              unsigned width);

/* Copies `count` bits from bit `first` of `bits` to bit `at` of `out`, and zeroes the rest of the
 * last byte. NULL `bits` are all ones. */
void tcb_copy_bits_to(uint8_t *out, size_t at, const uint8_t *bits, size_t first, size_t count);

/* A counter of `size` bytes, which is at least its shortest. There is no branch, because sizes are
 * hard to predict. */
TCB_INLINE uint8_t *tcb_put_counter_of_size(uint8_t *out, int32_t value, size_t size)
{
    static const uint32_t continuations[] = {0, 0, 0x80, 0x8080, 0x808080, 0x80808080};
    /* Each addition doubles the bits from one place upward, which opens a gap for a top bit. */
    uint64_t word = tcb_zigzag_encode(value);
    word += word & UINT64_MAX << 7;
    word += word & UINT64_MAX << 15;
    word += word & UINT64_MAX << 23;
    word += word & UINT64_MAX << 31;
    tcb_store_u64(out, word | continuations[size]);
    return out + size;
}

static inline unsigned tcb_counter_size(int64_t value)
{
    return (70 - tcb_leading_zeros(tcb_zigzag_encode(value) | 1)) / 7;
}

TCB_INLINE uint8_t *tcb_put_shortest_counter(uint8_t *out, int32_t value)
{
    return tcb_put_counter_of_size(out, value, tcb_counter_size(value));
}

static inline uint64_t tcb_string_raw_size(tcb_string string)
{
    return tcb_counter_size((int64_t)string.size) + (uint64_t)string.size;
}

#endif

/* Steps on one item or one word, which every variant shares. */
#ifndef TCB_KERNELS_SCALAR_H
#define TCB_KERNELS_SCALAR_H

#include "base/counter.h"
#include "kernels/variants.h"

#define TCB_TOP_BITS UINT64_C(0x8080808080808080)

/* Bits [at, at + 64) of a bitmap of `count` bits, XORed with `flip`, and 0 past the end. `at` is a
 * multiple of 8 below `count`. */
TCB_INLINE uint64_t tcb_bitmap_word(const uint8_t *bits, size_t at, size_t count, uint64_t flip)
{
    if (TCB_LIKELY(count - at >= 64))
        return tcb_load_u64(bits + at / 8) ^ flip;
    unsigned width = (unsigned)(count - at);
    return (tcb_bits_at(bits, tcb_bitmap_size(count), at, width) ^ flip) & tcb_low_bits(width);
}

/* What to XOR a bitmap with so that the wanted bits are 1. */
TCB_INLINE uint64_t tcb_flip_for(bool wanted)
{
    return wanted ? 0 : UINT64_MAX;
}

/* Lists first + index for each 1 of `word`, and returns the end of the list. */
TCB_INLINE uint32_t *tcb_list_word(uint64_t word, uint32_t first, uint32_t *out)
{
    for (; word; word &= word - 1)
        *out++ = first + tcb_lowest_bit(word);
    return out;
}

TCB_INLINE void tcb_clear_each(uint64_t word, uint8_t *values, size_t width, const void *empty)
{
    for (; word; word &= word - 1)
        memcpy(values + tcb_lowest_bit(word) * width, empty, width);
}

/* Copies `empty` over the value at each 1 of `word`. A constant width makes each copy one move. */
TCB_INLINE void tcb_clear_word(uint64_t word, uint8_t *values, size_t width, const void *empty)
{
    switch (width) {
    case 1: tcb_clear_each(word, values, 1, empty); break;
    case 4: tcb_clear_each(word, values, 4, empty); break;
    case 8: tcb_clear_each(word, values, 8, empty); break;
    default: tcb_clear_each(word, values, 16, empty); break;
    }
}

/* Reads a run of 1 to `room` items. Returns its size in bytes, or 0 if there is none such. */
TCB_INLINE size_t tcb_run_get(const uint8_t *in, size_t size, uint64_t room, size_t *length,
                              int32_t *value)
{
    int32_t stored;
    size_t head = tcb_counter32_get(in, size, &stored);
    if (TCB_UNLIKELY(head == 0 || stored < 1 || (uint64_t)stored > room))
        return 0;
    size_t tail = tcb_counter32_get(in + head, size - head, value);
    *length = (size_t)stored;
    return TCB_LIKELY(tail) ? head + tail : 0;
}

/* Values may lie in the mapping, at any address. */
TCB_INLINE uint32_t tcb_value_at(const int32_t *values, size_t index)
{
    return tcb_load_u32((const uint8_t *)values + index * sizeof *values);
}

/* Whether a text of at most 32 bytes is ASCII. Overlapping loads take the place of a loop. */
TCB_INLINE bool tcb_is_short_ascii(const uint8_t *text, size_t size)
{
    uint64_t seen = 0;
    if (size > 16)
        seen = tcb_load_u64(text + 8) | tcb_load_u64(text + size - 16);
    if (size >= 8)
        seen |= tcb_load_u64(text) | tcb_load_u64(text + size - 8);
    else if (size >= 4)
        seen = tcb_load_u32(text) | tcb_load_u32(text + size - 4);
    else if (size > 0)
        seen = text[0] | text[size / 2] | text[size - 1];
    return !(seen & TCB_TOP_BITS);
}

TCB_INLINE tcb_progress tcb_progress_add(tcb_progress a, tcb_progress b)
{
    return (tcb_progress){a.bytes + b.bytes, a.items + b.items};
}

/* The low `lane` bits of `value`, in each such lane of a word. */
TCB_INLINE uint64_t tcb_repeat_in_word(unsigned lane, uint64_t value)
{
    return UINT64_MAX / tcb_low_bits(lane) * (value & tcb_low_bits(lane));
}

/* Passes the first `count` numbers, a multiple of 8. */
TCB_INLINE void tcb_drop_numbers(tcb_numbers *numbers, size_t count)
{
    size_t size = count / 8 * numbers->width;
    numbers->bytes += size;
    numbers->size -= size;
    numbers->count -= count;
}

TCB_INLINE void tcb_summary_add(tcb_summary *summary, tcb_summary part)
{
    summary->min = TCB_MIN(summary->min, part.min);
    summary->max = TCB_MAX(summary->max, part.max);
    summary->sum = tcb_wide_add(summary->sum, part.sum);
}

/* The exact sum of numbers of 2 * `half` bits, from their sum wrapped at that width and the sum of
 * their upper halves. There are at most 2^`half` of them. */
TCB_INLINE tcb_wide tcb_unwrap_sum(uint64_t wrapped, uint64_t uppers, unsigned half)
{
    uint64_t lowers = (wrapped - (uppers << half)) & tcb_low_bits(2 * half);
    return tcb_wide_add((tcb_wide){uppers << half, uppers >> (64 - half)}, (tcb_wide){lowers, 0});
}

/* The summarize kernel for a width of 1, where counting is enough. */
TCB_INLINE tcb_summary tcb_summarize_bits(const tcb_numbers *numbers, const uint8_t *bits)
{
    uint64_t ones = 0, zeros = 0;
    size_t count = numbers->count;
    for (size_t at = 0; at < count; at += 64) {
        uint64_t word = tcb_bitmap_word(numbers->bytes, at, count, 0);
        uint64_t present = bits ? tcb_bitmap_word(bits, at, count, 0)
                                : tcb_low_bits((unsigned)TCB_MIN(count - at, 64));
        ones += tcb_ones(word & present);
        zeros |= ~word & present;
    }
    return ones || zeros ? (tcb_summary){!zeros, ones != 0, {ones, 0}} : TCB_EMPTY_SUMMARY;
}

#endif

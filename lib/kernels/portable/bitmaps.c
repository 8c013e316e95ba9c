/* Bitmaps, a word at a time. */
#include "kernels/scalar.h"

size_t tcb_portable_count_bits(const uint8_t *bits, size_t count)
{
    size_t ones = 0;
    for (size_t at = 0; at < count; at += 64)
        ones += tcb_ones(tcb_bitmap_word(bits, at, count, 0));
    return ones;
}

size_t tcb_portable_find_bit(const uint8_t *bits, size_t count, bool wanted)
{
    for (size_t at = 0; at < count; at += 64) {
        uint64_t word = tcb_bitmap_word(bits, at, count, tcb_flip_for(wanted));
        if (word)
            return at + tcb_lowest_bit(word);
    }
    return count;
}

size_t tcb_portable_list_bits(const uint8_t *bits, size_t count, bool wanted, uint32_t first,
                              uint32_t *out)
{
    uint32_t *end = out;
    for (size_t at = 0; at < count; at += 64)
        end = tcb_list_word(tcb_bitmap_word(bits, at, count, tcb_flip_for(wanted)),
                            first + (uint32_t)at, end);
    return (size_t)(end - out);
}

TCB_INLINE uint64_t combine_words(uint64_t a, uint64_t b, tcb_bit_op op)
{
    return op == TCB_AND ? a & b : op == TCB_OR ? a | b : a & ~b;
}

void tcb_portable_combine_bits(uint8_t *into, const uint8_t *from, size_t size, tcb_bit_op op)
{
    size_t at = 0;
    for (; size - at >= 8; at += 8)
        tcb_store_u64(into + at,
                      combine_words(tcb_load_u64(into + at), tcb_load_u64(from + at), op));
    for (; at < size; at++)
        into[at] = (uint8_t)combine_words(into[at], from[at], op);
}

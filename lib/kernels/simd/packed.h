/* What the kernels over packed numbers share. */
#ifndef TCB_KERNELS_SIMD_PACKED_H
#define TCB_KERNELS_SIMD_PACKED_H

#include "kernels/scalar.h"

/* How many whole groups of eight a step can unpack. It reads at most 17 bytes past its group. */
TCB_INLINE size_t tcb_unpack_groups(size_t size, unsigned width, size_t count)
{
    size_t groups = count / 8, usable = size - TCB_MIN(size, 17);
    return TCB_LIKELY((uint64_t)groups * width <= usable) ? groups : usable / width;
}

typedef union tcb_number_tile {
    int32_t words[2048];
    int64_t longs[1024];
} tcb_number_tile;

/* Unpacks as many of the first `count` numbers as fit, and returns how many that is. Widths up to
 * 32 become words, with `word_base` added. */
TCB_INLINE size_t tcb_unpack_tile(const tcb_numbers *numbers, size_t count, int32_t word_base,
                                  tcb_number_tile *tile)
{
    unsigned width = numbers->width;
    count = TCB_MIN(count, width <= 32 ? TCB_COUNT_OF(tile->words) : TCB_COUNT_OF(tile->longs));
    if (width <= 32)
        tcb_simd_unpack32(numbers->bytes, numbers->size, 0, width, word_base, tile->words, count);
    else
        tcb_simd_unpack64(numbers->bytes, numbers->size, 0, width, 0, tile->longs, count);
    return count;
}

#endif

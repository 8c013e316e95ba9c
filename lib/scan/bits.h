/* Ranges of bits, and the bitmaps that callers pass.
 *
 * A caller's bitmap starts at any row. Scans work on aligned ones, whose bit 0 is a row that is a
 * multiple of 8, so that their bytes line up with those of presence bitmaps and packed values. */
#ifndef TCB_SCAN_BITS_H
#define TCB_SCAN_BITS_H

#include "base/heap.h"
#include "kernels/scalar.h"

/* An aligned bitmap of rows [first, end), with padding bits of 0. */
typedef struct tcb_row_bits {
    uint8_t *bits;
    size_t first, end;
} tcb_row_bits;

static inline void tcb_set_bit(uint8_t *bits, size_t index)
{
    bits[index / 8] |= (uint8_t)(1U << index % 8);
}

/* Bits [first, end) of a bitmap that has at least `end`. */
void tcb_set_bits(uint8_t *bits, size_t first, size_t end);
size_t tcb_count_bits(const uint8_t *bits, size_t first, size_t end);
/* The first bit in [first, end) that equals `wanted`, or `end`. */
size_t tcb_find_bit(const uint8_t *bits, size_t first, size_t end, bool wanted);

/* Inverts `count` bits, and clears their padding. */
void tcb_invert_bits(uint8_t *bits, size_t count);

/* An aligned copy of a bitmap of rows [first, first + count), with zeros before and after them. */
TCB_MUST_CHECK tcb_status tcb_align_bits(tcb_arena *arena, const uint8_t *bitmap, size_t first,
                                         size_t count, uint8_t **aligned, tcb_error *error);

/* The reverse, in place. */
void tcb_unalign_bits(uint8_t *aligned, size_t first, size_t count);

#endif

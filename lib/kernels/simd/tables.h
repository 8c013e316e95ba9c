/* Constant tables that both instruction sets use. */
#ifndef TCB_KERNELS_SIMD_TABLES_H
#define TCB_KERNELS_SIMD_TABLES_H

#include <stdint.h>

/* For each byte, the indexes of its 1 bits in rising order, one a byte, then zeros. */
extern const uint64_t tcb_bit_places[256];

/* Byte shuffles that move each counter of one or two bytes into a 16-bit lane. Bits 0-7 of the
 * index say which of eight bytes start a counter, and bit 8 whether the byte after them does. */
extern const uint64_t tcb_short_shuffles[512][2];

static inline const void *tcb_short_shuffle(uint64_t starts, unsigned index)
{
    return tcb_short_shuffles[starts >> index * 8 & 0x1FF];
}

/* UTF-8 checking after Keiser and Lemire. Each bit stands for one way in which two neighbouring
 * bytes can be wrong, and a pair is wrong if a bit is set in all three of its entries: those for
 * the first byte's high and low nibbles and for the second byte's high nibble. Bit 7 marks two
 * continuation bytes, which is right exactly where a lead two or three bytes back asks for it. */
extern const uint8_t tcb_utf8_first_high[16];
extern const uint8_t tcb_utf8_first_low[16];
extern const uint8_t tcb_utf8_second_high[16];

/* Byte `index` of a mask. */
static inline unsigned tcb_mask_byte(uint64_t mask, unsigned index)
{
    return (uint8_t)(mask >> index * 8);
}

#endif

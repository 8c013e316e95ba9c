/* NEON steps over bitmaps. */
#ifndef TCB_KERNELS_ARM_BITMAPS_H
#define TCB_KERNELS_ARM_BITMAPS_H

#include "kernels/arm/neon.h"

enum { TCB_COUNT_BLOCK = 128 };

TCB_STEP size_t tcb_count_blocks(const uint8_t *bits, size_t blocks)
{
    uint64x2_t total = vdupq_n_u64(0);
    for (; blocks > 0; blocks--, bits += TCB_COUNT_BLOCK) {
        uint8x16_t ones = vdupq_n_u8(0);
        TCB_UNROLL
        for (size_t i = 0; i < TCB_COUNT_BLOCK; i += 16)
            ones = vaddq_u8(ones, vcntq_u8(vld1q_u8(bits + i)));
        total = vpadalq_u32(total, vpaddlq_u16(vpaddlq_u8(ones)));
    }
    return (size_t)vaddvq_u64(total);
}

/* Whether any of 512 bits is 1 after XOR with `flip`. */
TCB_STEP bool tcb_any_of_512(const uint8_t *bits, uint64_t flip)
{
    uint8x16_t seen = vdupq_n_u8(0);
    TCB_UNROLL
    for (size_t i = 0; i < 64; i += 16)
        seen = vorrq_u8(seen, veorq_u8(vld1q_u8(bits + i), vdupq_n_u8((uint8_t)flip)));
    return !tcb_is_zero(seen);
}

/* Unlike tcb_lowest_bit(), this accepts 0. */
TCB_STEP unsigned tcb_trailing_zeros(uint64_t word)
{
    return word ? tcb_lowest_bit(word) : 64;
}

/* Lists first + index for each 1 of `word`, into room for 64. */
TCB_STEP void tcb_list_dense_word(uint64_t word, uint32_t first, uint32_t *out)
{
    uint64_t ones = vget_lane_u64(vreinterpret_u64_u8(vcnt_u8(vcreate_u8(word))), 0);
    TCB_UNROLL
    for (unsigned i = 0; i < 8; i++) {
        uint16x8_t places = vmovl_u8(tcb_places_of(tcb_mask_byte(word, i)));
        uint32x4_t base = vdupq_n_u32(first + i * 8);
        vst1q_u32(out, vaddw_u16(base, vget_low_u16(places)));
        vst1q_u32(out + 4, vaddw_high_u16(base, places));
        out += tcb_mask_byte(ones, i);
    }
}

TCB_STEP void tcb_combine_256(uint8_t *into, const uint8_t *from, tcb_bit_op op)
{
    TCB_UNROLL
    for (size_t i = 0; i < 32; i += 16) {
        uint8x16_t a = vld1q_u8(into + i), b = vld1q_u8(from + i);
        vst1q_u8(into + i, op == TCB_AND  ? vandq_u8(a, b)
                           : op == TCB_OR ? vorrq_u8(a, b)
                                          : vbicq_u8(a, b));
    }
}

#endif

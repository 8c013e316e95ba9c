/* NEON steps for counters. */
#ifndef TCB_KERNELS_ARM_VARINTS_H
#define TCB_KERNELS_ARM_VARINTS_H

#include "kernels/arm/neon.h"

TCB_STEP uint8x16_t tcb_weighted_top_bits(const uint8_t *in)
{
    return vandq_u8(vtstq_u8(vld1q_u8(in), vdupq_n_u8(0x80)), tcb_bit_weights());
}

/* The top bit of each of 32 bytes. */
TCB_STEP uint32_t tcb_top_bits(const uint8_t *in)
{
    uint8x16_t sums = vpaddq_u8(tcb_weighted_top_bits(in), tcb_weighted_top_bits(in + 16));
    sums = vpaddq_u8(sums, sums);
    return vgetq_lane_u32(vreinterpretq_u32_u8(vpaddq_u8(sums, sums)), 0);
}

/* The index of the 1 bit that has `n` others below it. There must be one. */
TCB_STEP unsigned tcb_nth_one(uint64_t word, unsigned n)
{
    /* Byte i of `through` counts the 1s of bytes 0 to i, which never reaches its top bit. */
    const uint64_t each = TCB_TOP_BITS >> 7;
    uint64_t through = vget_lane_u64(vreinterpret_u64_u8(vcnt_u8(vcreate_u8(word))), 0) * each;
    unsigned byte = tcb_lowest_bit((through + (0x7F - n) * each) & TCB_TOP_BITS) / 8;
    unsigned within = n - tcb_mask_byte(through << 8, byte);
    return byte * 8 + tcb_mask_byte(tcb_bit_places[tcb_mask_byte(word, byte)], within);
}

/* The low 7 bits of each two bytes as one number. */
TCB_STEP uint16x8_t tcb_join_pairs(uint8x16_t bytes)
{
    uint16x8_t pairs = vreinterpretq_u16_u8(bytes);
    return vsliq_n_u16(pairs, vshrq_n_u16(vandq_u16(pairs, vdupq_n_u16(0x7F00)), 8), 7);
}

TCB_STEP uint32x4_t tcb_join_fours(uint8x16_t bytes)
{
    uint32x4_t pairs = vreinterpretq_u32_u16(tcb_join_pairs(bytes));
    return vsliq_n_u32(pairs, vshrq_n_u32(pairs, 16), 14);
}

TCB_STEP void tcb_store_decoded16(int32_t *out, uint16x8_t zigzag)
{
    int16x8_t values =
        vreinterpretq_s16_u16(veorq_u16(vshrq_n_u16(zigzag, 1), vtstq_u16(zigzag, vdupq_n_u16(1))));
    vst1q_s32(out, vmovl_s16(vget_low_s16(values)));
    vst1q_s32(out + 4, vmovl_high_s16(values));
}

TCB_STEP void tcb_store_decoded32(int32_t *out, uint32x4_t zigzag)
{
    tcb_store_words(out, veorq_u32(vshrq_n_u32(zigzag, 1), vtstq_u32(zigzag, vdupq_n_u32(1))));
}

/* 32 counters of one byte, 16 of two, or 8 of three or four. Reads at most 32 bytes. */
TCB_STEP void tcb_decode_same_width(const uint8_t *in, unsigned width, int32_t *out)
{
    static const uint8_t spread[16] = {0, 1, 2, 16, 3, 4, 5, 16, 6, 7, 8, 16, 9, 10, 11, 16};
    TCB_UNROLL
    for (size_t half = 0; half < 2; half++) {
        uint8x16_t bytes = vld1q_u8(in + half * (width == 3 ? 12 : 16));
        if (width == 1) {
            tcb_store_decoded16(out + half * 16, vmovl_u8(vget_low_u8(bytes)));
            tcb_store_decoded16(out + half * 16 + 8, vmovl_high_u8(bytes));
        } else if (width == 2) {
            tcb_store_decoded16(out + half * 8, tcb_join_pairs(bytes));
        } else {
            bytes = width == 3 ? vqtbl1q_u8(bytes, vld1q_u8(spread)) : bytes;
            tcb_store_decoded32(out + half * 4, tcb_join_fours(bytes));
        }
    }
}

/* The counters of one or two bytes that start in 32 bytes. `starts` covers 33. Reads 40 bytes, and
 * writes at most 32 values. */
TCB_STEP void tcb_decode_short(const uint8_t *in, uint64_t starts, int32_t *out)
{
    TCB_UNROLL
    for (unsigned i = 0; i < 4; i++, in += 8) {
        uint8x16_t pairs = vqtbl1q_u8(vld1q_u8(in), vld1q_u8(tcb_short_shuffle(starts, i)));
        tcb_store_decoded16(out, tcb_join_pairs(pairs));
        out += tcb_ones(tcb_mask_byte(starts, i));
    }
}

/* Lists first + index for each 1 of `mask`, into room for 32. */
TCB_STEP void tcb_list_places(uint32_t mask, uint16_t first, uint16_t *out)
{
    TCB_UNROLL
    for (unsigned i = 0; i < 4; i++) {
        unsigned byte = tcb_mask_byte(mask, i);
        vst1q_u16(out, vaddw_u8(vdupq_n_u16((uint16_t)(first + i * 8)), tcb_places_of(byte)));
        out += tcb_ones(byte);
    }
}

TCB_STEP uint32x4_t tcb_load_two_counters(const uint8_t *in, const uint16_t *at)
{
    return vreinterpretq_u32_u8(vcombine_u8(vld1_u8(in + at[0]), vld1_u8(in + at[1])));
}

/* Returns each counter's fifth byte, in the low byte of its lane, or 0 if it has none. */
TCB_STEP uint32x4_t tcb_decode_four(const uint8_t *in, const uint16_t *at, int32_t *out)
{
    uint32x4_t a = tcb_load_two_counters(in, at), b = tcb_load_two_counters(in, at + 2);
    uint32x4_t head = vuzp1q_u32(a, b);
    /* Subtracting 1 sets the bits below the first end, and only top bits above it. */
    uint32x4_t ends = vbicq_u32(vdupq_n_u32(0x80808080), head);
    uint32x4_t own = vandq_u32(head, vsubq_u32(ends, vdupq_n_u32(1)));
    uint32x4_t fifth = vandq_u32(vuzp2q_u32(a, b), vceqzq_u32(ends));
    tcb_store_decoded32(out, vsliq_n_u32(tcb_join_fours(vreinterpretq_u8_u32(own)), fifth, 28));
    return fifth;
}

/* Eight counters, reading 8 bytes at each offset. Says whether all were well-formed. */
TCB_STEP bool tcb_decode_eight(const uint8_t *in, const uint16_t *at, int32_t *out)
{
    uint32x4_t fifths =
        vorrq_u32(tcb_decode_four(in, at, out), tcb_decode_four(in, at + 4, out + 4));
    return vmaxvq_u32(vandq_u32(fifths, vdupq_n_u32(0xF0))) == 0;
}

TCB_STEP uint32x4_t tcb_prefix_sum_four(const int32_t *values)
{
    uint32x4_t zero = vdupq_n_u32(0), sums = tcb_load_words(values);
    sums = vaddq_u32(sums, vextq_u32(zero, sums, 3));
    return vaddq_u32(sums, vextq_u32(zero, sums, 2));
}

/* The prefix_sum kernel, for a positive multiple of 8 values. */
TCB_STEP void tcb_prefix_sum_eights(int32_t *values, size_t count, int32_t start)
{
    uint32x4_t carry = vdupq_n_u32((uint32_t)start);
    for (size_t i = 0; i < count; i += 8) {
        uint32x4_t low = tcb_prefix_sum_four(values + i);
        uint32x4_t high = vaddq_u32(tcb_prefix_sum_four(values + i + 4), vdupq_laneq_u32(low, 3));
        tcb_store_words(values + i, vaddq_u32(low, carry));
        tcb_store_words(values + i + 4, vaddq_u32(high, carry));
        carry = vaddq_u32(carry, vdupq_laneq_u32(high, 3));
    }
}

#endif

/* NEON steps that test numbers. */
#ifndef TCB_KERNELS_ARM_MATCH_H
#define TCB_KERNELS_ARM_MATCH_H

#include "kernels/arm/neon.h"
#include "kernels/simd/packed.h"

/* A number passes if (number - low) & mask <= span. */
typedef struct tcb_lane_test {
    uint64x2_t low, mask, span;
} tcb_lane_test;

TCB_STEP tcb_lane_test tcb_lane_test_for(unsigned lane, unsigned width, tcb_interval interval)
{
    return (tcb_lane_test){vdupq_n_u64(tcb_repeat_in_word(lane, interval.low)),
                           vdupq_n_u64(tcb_repeat_in_word(lane, tcb_low_bits(width))),
                           vdupq_n_u64(tcb_repeat_in_word(lane, interval.span))};
}

TCB_STEP uint32x4_t tcb_passing_longs(const tcb_lane_test *test, const uint8_t *in, bool reals)
{
    uint64x2_t numbers = vreinterpretq_u64_u8(vld1q_u8(in));
    if (reals)
        numbers = veorq_u64(numbers, vshrq_n_u64(vcltzq_s64(vreinterpretq_s64_u64(numbers)), 1));
    numbers = vandq_u64(vsubq_u64(numbers, test->low), test->mask);
    return vreinterpretq_u32_u64(vcleq_u64(numbers, test->span));
}

/* All 1s in the 32-bit lane of each of four numbers that passes. */
TCB_STEP uint16x8_t tcb_passing_four(const tcb_lane_test *test, const uint8_t *in, unsigned lane,
                                     bool reals)
{
    if (lane == 64)
        return vreinterpretq_u16_u32(vuzp1q_u32(tcb_passing_longs(test, in, reals),
                                                tcb_passing_longs(test, in + 16, reals)));
    uint32x4_t numbers = tcb_load_words(in);
    if (reals)
        numbers = veorq_u32(numbers, vshrq_n_u32(vcltzq_s32(vreinterpretq_s32_u32(numbers)), 1));
    numbers = vandq_u32(vsubq_u32(numbers, vreinterpretq_u32_u64(test->low)),
                        vreinterpretq_u32_u64(test->mask));
    return vreinterpretq_u16_u32(vcleq_u32(numbers, vreinterpretq_u32_u64(test->span)));
}

/* All 1s in the byte of each of sixteen numbers that passes. */
TCB_STEP uint8x16_t tcb_passing_sixteen(const tcb_lane_test *test, const uint8_t *in, unsigned lane,
                                        bool reals)
{
    if (lane == 8)
        return vcleq_u8(vsubq_u8(vld1q_u8(in), vreinterpretq_u8_u64(test->low)),
                        vreinterpretq_u8_u64(test->span));
    uint8x16_t eights[2];
    TCB_UNROLL
    for (size_t i = 0; i < 2; i++, in += lane)
        eights[i] =
            vreinterpretq_u8_u16(vuzp1q_u16(tcb_passing_four(test, in, lane, reals),
                                            tcb_passing_four(test, in + lane / 2, lane, reals)));
    return vuzp1q_u8(eights[0], eights[1]);
}

TCB_STEP uint32_t tcb_match_thirty_two(const tcb_lane_test *test, const uint8_t *in, unsigned lane,
                                       bool reals)
{
    uint8x16_t low = tcb_passing_sixteen(test, in, lane, reals);
    uint8x16_t high = tcb_passing_sixteen(test, in + (size_t)2 * lane, lane, reals);
    uint8x16_t bits =
        vpaddq_u8(vandq_u8(low, tcb_bit_weights()), vandq_u8(high, tcb_bit_weights()));
    bits = vpaddq_u8(bits, bits);
    return vgetq_lane_u32(vreinterpretq_u32_u8(vpaddq_u8(bits, bits)), 0);
}

#endif

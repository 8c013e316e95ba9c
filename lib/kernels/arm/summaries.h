/* NEON steps that summarize numbers. */
#ifndef TCB_KERNELS_ARM_SUMMARIES_H
#define TCB_KERNELS_ARM_SUMMARIES_H

#include "kernels/arm/values.h"
#include "kernels/simd/packed.h"

/* Summarizes a multiple of 32 values, taking `stand_in` for the absent ones. */
TCB_STEP tcb_summary32 tcb_summarize_thirty_twos(const int32_t *values, const uint8_t *bits,
                                                 size_t count, int32_t stand_in)
{
    int32x4_t least = vdupq_n_s32(INT32_MAX), most = vdupq_n_s32(INT32_MIN);
    int64x2_t sums = vdupq_n_s64(0);
    uint32x4_t other = vdupq_n_u32((uint32_t)stand_in);
    for (size_t i = 0; i < count; i += 32) {
        uint32_t word = bits ? tcb_load_u32(bits + i / 8) : 0;
        TCB_UNROLL
        for (unsigned j = 0; j < 8; j++, values += 4) {
            int32x4_t four = vreinterpretq_s32_u32(bits ? tcb_present_or(values, word, j, other)
                                                        : tcb_load_words(values));
            least = vminq_s32(least, four);
            most = vmaxq_s32(most, four);
            sums = vpadalq_s32(sums, four);
        }
    }
    return (tcb_summary32){vminvq_s32(least), vmaxvq_s32(most), vaddvq_s64(sums)};
}

/* All 1s in the 64-bit lanes whose bit, in pair `index` of `bits`, is 1. */
TCB_STEP uint64x2_t tcb_present_two(uint32_t bits, size_t index)
{
    uint64x2_t own = {UINT64_C(1) << index * 2, UINT64_C(2) << index * 2};
    return vtstq_u64(vdupq_n_u64(bits), own);
}

/* Summarizes a multiple of 16 64-bit numbers, each XORed with `flip`. The extremes are kept in four
 * chains, since each step of one waits for a comparison and a selection. */
TCB_STEP tcb_summary tcb_summarize_longs(const uint8_t *in, uint64_t flip, const uint8_t *bits,
                                         size_t count)
{
    const uint64x2_t zeros = vdupq_n_u64(0), ones = vdupq_n_u64(UINT64_MAX);
    uint64x2_t least[4] = {ones, ones, ones, ones}, most[4] = {zeros, zeros, zeros, zeros};
    uint64x2_t sums = zeros, uppers = zeros;
    for (size_t at = 0; at < count; at += 8) {
        TCB_UNROLL
        for (size_t i = 0; i < 4; i++, in += 16) {
            uint64x2_t present = bits ? tcb_present_two(bits[at / 8], i) : ones;
            uint64x2_t values = veorq_u64(vreinterpretq_u64_u8(vld1q_u8(in)), vdupq_n_u64(flip));
            uint64x2_t low = vornq_u64(values, present), high = vandq_u64(values, present);
            sums = vaddq_u64(sums, high);
            uppers = vsraq_n_u64(uppers, high, 32);
            least[i] = vbslq_u64(vcltq_u64(low, least[i]), low, least[i]);
            most[i] = vbslq_u64(vcgtq_u64(high, most[i]), high, most[i]);
        }
    }
    tcb_summary summary = {UINT64_MAX, 0, tcb_unwrap_sum(vaddvq_u64(sums), vaddvq_u64(uppers), 32)};
    TCB_UNROLL
    for (size_t i = 0; i < 4; i++) {
        uint64_t lows[2], highs[2];
        vst1q_u64(lows, least[i]);
        vst1q_u64(highs, most[i]);
        summary.min = TCB_MIN(summary.min, TCB_MIN(lows[0], lows[1]));
        summary.max = TCB_MAX(summary.max, TCB_MAX(highs[0], highs[1]));
    }
    return summary;
}

typedef float64x2_t tcb_reals;
enum { TCB_REAL_LANES = 2 };

TCB_STEP tcb_reals tcb_reals_of(double value)
{
    return vdupq_n_f64(value);
}

TCB_STEP tcb_reals tcb_reals_load(const void *from, unsigned width)
{
    return width == 32 ? vcvt_f64_f32(vreinterpret_f32_u8(vld1_u8(from)))
                       : vreinterpretq_f64_u8(vld1q_u8(from));
}

TCB_STEP void tcb_reals_store(double *to, tcb_reals reals)
{
    vst1q_f64(to, reals);
}

/* Where vector `index` of 32 values has a 0 in `bits`, clears `zeroed` and makes `nan` NaN. */
TCB_STEP void tcb_reals_mask(uint32_t bits, size_t index, tcb_reals *zeroed, tcb_reals *nan)
{
    uint64x2_t present = tcb_present_two(bits, index);
    *zeroed = vreinterpretq_f64_u64(vandq_u64(vreinterpretq_u64_f64(*zeroed), present));
    *nan = vreinterpretq_f64_u64(vornq_u64(vreinterpretq_u64_f64(*nan), present));
}

TCB_STEP tcb_reals tcb_reals_add(tcb_reals a, tcb_reals b)
{
    return vaddq_f64(a, b);
}

/* Both give `b` where `a` is a quiet NaN. */
TCB_STEP tcb_reals tcb_reals_min(tcb_reals a, tcb_reals b)
{
    return vminnmq_f64(a, b);
}

TCB_STEP tcb_reals tcb_reals_max(tcb_reals a, tcb_reals b)
{
    return vmaxnmq_f64(a, b);
}

TCB_STEP double tcb_reals_least(tcb_reals reals)
{
    return vminvq_f64(reals);
}

TCB_STEP double tcb_reals_greatest(tcb_reals reals)
{
    return vmaxvq_f64(reals);
}

#endif

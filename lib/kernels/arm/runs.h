/* NEON steps for runs. */
#ifndef TCB_KERNELS_ARM_RUNS_H
#define TCB_KERNELS_ARM_RUNS_H

#include "kernels/arm/neon.h"

/* `count` is a constant multiple of 8. */
TCB_STEP void tcb_fill_eights(int32_t *out, size_t count, int32_t value)
{
    TCB_UNROLL
    for (size_t i = 0; i < count; i += 4)
        vst1q_s32(out + i, vdupq_n_s32(value));
}

/* Adds up the lengths, and length * value. Says whether every length is at least 1. */
TCB_STEP bool tcb_total_sixteen_runs(const int32_t *pairs, uint64_t *length, int32_t *sum)
{
    uint64x2_t lengths = vdupq_n_u64(0);
    uint32x4_t sums = vdupq_n_u32(0);
    int32x4_t least = vdupq_n_s32(1);
    TCB_UNROLL
    for (size_t i = 0; i < 32; i += 8) {
        uint32x4x2_t four = vld2q_u32((const uint32_t *)pairs + i);
        least = vminq_s32(least, vreinterpretq_s32_u32(four.val[0]));
        lengths = vpadalq_u32(lengths, four.val[0]);
        sums = vmlaq_u32(sums, four.val[0], four.val[1]);
    }
    *length = vaddvq_u64(lengths);
    *sum = (int32_t)vaddvq_u32(sums);
    return vminvq_s32(least) == 1;
}

#endif

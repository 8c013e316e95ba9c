/* AVX2 steps for runs. */
#ifndef TCB_KERNELS_X86_RUNS_H
#define TCB_KERNELS_X86_RUNS_H

#include "kernels/x86/avx2.h"

/* `count` is a constant multiple of 8. */
TCB_STEP void tcb_fill_eights(int32_t *out, size_t count, int32_t value)
{
    TCB_UNROLL
    for (size_t i = 0; i < count; i += 8)
        tcb_store256(out + i, _mm256_set1_epi32(value));
}

/* Adds up the lengths, and length * value. Says whether every length is at least 1. */
TCB_STEP bool tcb_total_sixteen_runs(const int32_t *pairs, uint64_t *length, int32_t *sum)
{
    __m256i lengths = _mm256_setzero_si256(), sums = lengths, least = _mm256_set1_epi32(1);
    TCB_UNROLL
    for (size_t i = 0; i < 32; i += 8) {
        __m256i four = tcb_load256(pairs + i);
        least = _mm256_min_epi32(least, four);
        lengths = _mm256_add_epi64(lengths, _mm256_and_si256(four, _mm256_set1_epi64x(UINT32_MAX)));
        sums = _mm256_add_epi64(sums, _mm256_mul_epu32(four, _mm256_srli_epi64(four, 32)));
    }
    __m256i both = _mm256_add_epi64(_mm256_unpacklo_epi64(lengths, sums),
                                    _mm256_unpackhi_epi64(lengths, sums));
    __m128i totals = _mm_add_epi64(tcb_low_half(both), tcb_high_half(both));
    *length = (uint64_t)_mm_cvtsi128_si64(totals);
    *sum = _mm_extract_epi32(totals, 2);
    return _mm256_testc_si256(_mm256_cmpeq_epi32(least, _mm256_set1_epi32(1)),
                              _mm256_set1_epi64x(UINT32_MAX));
}

#endif

/* AVX2 steps that test numbers. */
#ifndef TCB_KERNELS_X86_MATCH_H
#define TCB_KERNELS_X86_MATCH_H

#include "kernels/x86/unpack.h"

/* A number passes if (number - low) & mask <= span. AVX2 compares only signed lanes, so `low` and
 * `span` have their top bits flipped if the numbers fill their lanes. */
typedef struct tcb_lane_test {
    __m256i low, mask, span;
} tcb_lane_test;

TCB_STEP __m256i tcb_repeat_lane(unsigned lane, uint64_t value)
{
    return _mm256_set1_epi64x((int64_t)tcb_repeat_in_word(lane, value));
}

TCB_STEP tcb_lane_test tcb_lane_test_for(unsigned lane, unsigned width, tcb_interval interval)
{
    uint64_t flip = width == lane ? UINT64_C(1) << (lane - 1) : 0;
    return (tcb_lane_test){tcb_repeat_lane(lane, interval.low ^ flip),
                           tcb_repeat_lane(lane, tcb_low_bits(width)),
                           tcb_repeat_lane(lane, interval.span ^ flip)};
}

/* A bit for each lane of one vector, set if its number fails. */
TCB_STEP uint32_t tcb_failing_lanes(const tcb_lane_test *test, __m256i numbers, unsigned lane,
                                    bool reals)
{
    if (lane == 8)
        return (uint32_t)_mm256_movemask_epi8(
            _mm256_cmpgt_epi8(_mm256_sub_epi8(numbers, test->low), test->span));
    if (lane == 32) {
        if (reals)
            numbers =
                _mm256_xor_si256(numbers, _mm256_srli_epi32(_mm256_srai_epi32(numbers, 31), 1));
        numbers = _mm256_and_si256(_mm256_sub_epi32(numbers, test->low), test->mask);
        return (uint32_t)_mm256_movemask_ps(
            _mm256_castsi256_ps(_mm256_cmpgt_epi32(numbers, test->span)));
    }
    if (reals) {
        __m256i negative = _mm256_cmpgt_epi64(_mm256_setzero_si256(), numbers);
        numbers = _mm256_xor_si256(numbers, _mm256_srli_epi64(negative, 1));
    }
    numbers = _mm256_and_si256(_mm256_sub_epi64(numbers, test->low), test->mask);
    return (uint32_t)_mm256_movemask_pd(
        _mm256_castsi256_pd(_mm256_cmpgt_epi64(numbers, test->span)));
}

TCB_STEP uint32_t tcb_match_thirty_two(const tcb_lane_test *test, const uint8_t *in, unsigned lane,
                                       bool reals)
{
    uint32_t failing = 0;
    TCB_UNROLL
    for (size_t i = 0; i < lane / 8; i++)
        failing |= tcb_failing_lanes(test, tcb_load256(in + i * 32), lane, reals) << i * 256 / lane;
    return ~failing;
}

/* Tests a multiple of 32 numbers of up to TCB_WIDEST_PAIRED bits, in 16-bit lanes. */
TCB_STEP void tcb_match_paired(const uint8_t *in, unsigned width, tcb_interval interval,
                               size_t count, uint8_t *out)
{
    tcb_unpack_shuffle pairs = tcb_shuffle_words(0, 2 * width);
    tcb_lane_test test = tcb_lane_test_for(16, width, interval);
    for (size_t at = 0; at < count; at += 32) {
        __m256i failing[2];
        TCB_UNROLL
        for (size_t i = 0; i < 2; i++, in += (size_t)2 * width) {
            __m256i above = _mm256_sub_epi16(tcb_extract_pairs(&pairs, in, width), test.low);
            failing[i] = _mm256_cmpgt_epi16(_mm256_and_si256(above, test.mask), test.span);
        }
        /* Packing interleaves the halves of its two vectors. */
        __m256i bytes = _mm256_permute4x64_epi64(_mm256_packs_epi16(failing[0], failing[1]), 0xD8);
        tcb_store_u32(out + at / 8, ~(uint32_t)_mm256_movemask_epi8(bytes));
    }
}

/* The match_codes kernel, for a multiple of 8 codes. A small set stays in one register. */
TCB_STEP void tcb_match_eights(const int32_t *codes, size_t count, const uint32_t *set, bool small,
                               uint8_t *out)
{
    __m256i whole = tcb_load256(set), top = _mm256_set1_epi32(31);
    for (size_t at = 0; at < count; at += 8) {
        __m256i eight = tcb_load256(codes + at), index = _mm256_srli_epi32(eight, 5);
        __m256i words = small ? _mm256_permutevar8x32_epi32(whole, index)
                              : _mm256_i32gather_epi32((const int *)set, index, 4);
        __m256i signs = _mm256_sllv_epi32(words, _mm256_andnot_si256(eight, top));
        out[at / 8] = (uint8_t)_mm256_movemask_ps(_mm256_castsi256_ps(signs));
    }
}

#endif

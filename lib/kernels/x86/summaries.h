/* AVX2 steps that summarize numbers. */
#ifndef TCB_KERNELS_X86_SUMMARIES_H
#define TCB_KERNELS_X86_SUMMARIES_H

#include "kernels/x86/unpack.h"
#include "kernels/x86/values.h"

/* All 1s in the lanes whose bit, of the 16 at `bits`, is 0. */
TCB_STEP __m256i tcb_absent_sixteen(const uint8_t *bits)
{
    const __m256i own = _mm256_setr_epi16(1, 2, 4, 8, 16, 32, 64, 128, 256, 512, 1024, 2048, 4096,
                                          8192, 16384, INT16_MIN);
    __m256i word = _mm256_set1_epi16((int16_t)(bits[0] | bits[1] << 8));
    return _mm256_cmpeq_epi16(_mm256_and_si256(word, own), _mm256_setzero_si256());
}

typedef struct tcb_paired_lanes {
    __m256i least, most, sums;
} tcb_paired_lanes;

TCB_STEP void tcb_add_sixty_four(tcb_paired_lanes *lanes, const tcb_unpack_shuffle *shuffle,
                                 const uint8_t *in, unsigned width, const uint8_t *bits)
{
    __m256i sums = _mm256_setzero_si256();
    TCB_UNROLL
    for (size_t i = 0; i < 4; i++) {
        __m256i values = tcb_extract_pairs(shuffle, in + i * 2 * width, width);
        __m256i absent = bits ? tcb_absent_sixteen(bits + i * 2) : _mm256_setzero_si256();
        lanes->least =
            _mm256_min_epu16(lanes->least, bits ? _mm256_or_si256(values, absent) : values);
        values = bits ? _mm256_andnot_si256(absent, values) : values;
        lanes->most = _mm256_max_epu16(lanes->most, values);
        sums = i ? _mm256_add_epi16(sums, values) : values;
    }
    lanes->sums = _mm256_add_epi32(lanes->sums, _mm256_madd_epi16(sums, _mm256_set1_epi16(1)));
}

TCB_STEP uint32_t tcb_least_of_sixteen(__m256i lanes)
{
    __m128i eight = _mm_min_epu16(tcb_low_half(lanes), tcb_high_half(lanes));
    return (uint32_t)_mm_extract_epi16(_mm_minpos_epu16(eight), 0);
}

/* Summarizes a multiple of 64 numbers of up to TCB_WIDEST_PAIRED bits. */
TCB_STEP tcb_summary tcb_summarize_paired(const uint8_t *in, unsigned width, const uint8_t *bits,
                                          size_t count)
{
    const __m256i ones = _mm256_set1_epi8(-1);
    tcb_unpack_shuffle pairs = tcb_shuffle_words(0, 2 * width);
    tcb_paired_lanes lanes = {ones, _mm256_setzero_si256(), _mm256_setzero_si256()};
    for (size_t i = 0; i < count; i += 64, in += (size_t)8 * width) {
        tcb_prefetch_stream(in);
        tcb_prefetch_stream(in + (size_t)4 * width);
        if (TCB_LIKELY(!bits || tcb_load_u64(bits + i / 8) == UINT64_MAX))
            tcb_add_sixty_four(&lanes, &pairs, in, width, NULL);
        else
            tcb_add_sixty_four(&lanes, &pairs, in, width, bits + i / 8);
    }
    tcb_summary summary = {tcb_least_of_sixteen(lanes.least),
                           UINT16_MAX - tcb_least_of_sixteen(_mm256_xor_si256(lanes.most, ones)),
                           {0, 0}};
    uint32_t sums[8];
    tcb_store256(sums, lanes.sums);
    for (size_t i = 0; i < 8; i++)
        summary.sum.low += sums[i];
    return summary.min <= summary.max ? summary : TCB_EMPTY_SUMMARY;
}

/* Eight of the 32 values from `at`, taking `other` for the absent ones. */
TCB_STEP __m256i tcb_eight_of(const int32_t *values, const uint8_t *bits, size_t at, size_t index,
                              __m256i other)
{
    values += at + index * 8;
    return bits ? tcb_present_or(values, tcb_repeat32(bits + at / 8), index, other)
                : tcb_load256(values);
}

/* For each lane, the sum of value >> 16. */
TCB_STEP __m256i tcb_upper_sums(const int32_t *values, const uint8_t *bits, size_t count,
                                __m256i other)
{
    __m256i sums = _mm256_setzero_si256();
    for (size_t i = 0; i < count; i += 32) {
        __m256i parts[4];
        TCB_UNROLL
        for (size_t j = 0; j < 4; j++)
            parts[j] = _mm256_srai_epi32(tcb_eight_of(values, bits, i, j, other), 16);
        sums = _mm256_add_epi32(sums, _mm256_add_epi32(_mm256_add_epi32(parts[0], parts[1]),
                                                       _mm256_add_epi32(parts[2], parts[3])));
    }
    return sums;
}

/* The total of eight sums, each known modulo 2^32 and to lie less than 2^32 above floor * scale. */
TCB_STEP int64_t tcb_unwrap_sums(__m256i wrapped, __m256i floors, uint32_t scale)
{
    uint32_t above[8];
    int32_t below[8];
    tcb_store256(above, _mm256_sub_epi32(wrapped, _mm256_mullo_epi32(
                                                      floors, _mm256_set1_epi32((int32_t)scale))));
    tcb_store256(below, floors);
    int64_t total = 0;
    for (size_t i = 0; i < 8; i++)
        total += (int64_t)below[i] * scale + above[i];
    return total;
}

typedef struct tcb_lanes {
    __m256i least, most, wrapped;
} tcb_lanes;

TCB_STEP void tcb_add_thirty_two(tcb_lanes *lanes, const int32_t *values, const uint8_t *bits,
                                 size_t at, __m256i other)
{
    __m256i a = tcb_eight_of(values, bits, at, 0, other);
    __m256i b = tcb_eight_of(values, bits, at, 1, other);
    __m256i c = tcb_eight_of(values, bits, at, 2, other);
    __m256i d = tcb_eight_of(values, bits, at, 3, other);
    __m256i least = _mm256_min_epi32(_mm256_min_epi32(a, b), _mm256_min_epi32(c, d));
    __m256i most = _mm256_max_epi32(_mm256_max_epi32(a, b), _mm256_max_epi32(c, d));
    __m256i sum = _mm256_add_epi32(_mm256_add_epi32(a, b), _mm256_add_epi32(c, d));
    lanes->least = _mm256_min_epi32(lanes->least, tcb_apart(least));
    lanes->most = _mm256_max_epi32(lanes->most, tcb_apart(most));
    lanes->wrapped = _mm256_add_epi32(lanes->wrapped, tcb_apart(sum));
}

/* Summarizes a multiple of 32 values, at most 65,536, taking `stand_in` for the absent ones. Sums
 * are kept in 32 bits, and only values that lie far apart need a second pass to make them exact. */
TCB_STEP tcb_summary32 tcb_summarize_thirty_twos(const int32_t *values, const uint8_t *bits,
                                                 size_t count, int32_t stand_in)
{
    __m256i other = _mm256_set1_epi32(stand_in);
    tcb_lanes lanes = {_mm256_set1_epi32(INT32_MAX), _mm256_set1_epi32(INT32_MIN),
                       _mm256_setzero_si256()};
    for (size_t i = 0; i < count; i += 32) {
        if (!bits || tcb_load_u32(bits + i / 8) == UINT32_MAX)
            tcb_add_thirty_two(&lanes, values, NULL, i, other);
        else
            tcb_add_thirty_two(&lanes, values, bits, i, other);
    }
    __m256i least = lanes.least, most = lanes.most, wrapped = lanes.wrapped;
    TCB_UNROLL
    for (int round = 0; round < 3; round++) {
        least = _mm256_min_epi32(least, tcb_partner_lanes(least, round));
        most = _mm256_max_epi32(most, tcb_partner_lanes(most, round));
    }
    tcb_summary32 summary = {tcb_first_lane(least), tcb_first_lane(most), 0};
    uint32_t per_lane = (uint32_t)(count / 8);
    if (((int64_t)summary.max - summary.min) * per_lane <= UINT32_MAX)
        summary.sum = tcb_unwrap_sums(wrapped, least, per_lane);
    else
        summary.sum = tcb_unwrap_sums(wrapped, tcb_upper_sums(values, bits, count, other), 1 << 16);
    return summary;
}

/* All 1s in the 64-bit lanes whose bit, in nibble `index` of `bits`, is 0. */
TCB_STEP __m256i tcb_absent_four(uint32_t bits, size_t index)
{
    __m256i own = _mm256_slli_epi64(_mm256_setr_epi64x(1, 2, 4, 8), (int)index * 4);
    return _mm256_cmpeq_epi64(_mm256_and_si256(_mm256_set1_epi32((int32_t)bits), own),
                              _mm256_setzero_si256());
}

/* Summarizes a multiple of 16 64-bit numbers, each XORed with `flip`. AVX2 has only a signed
 * comparison, so the extremes are kept with their top bits flipped, in two chains. */
TCB_STEP tcb_summary tcb_summarize_longs(const uint8_t *in, uint64_t flip, const uint8_t *bits,
                                         size_t count)
{
    const __m256i top = _mm256_set1_epi64x(INT64_MIN), highest = _mm256_set1_epi64x(INT64_MAX);
    __m256i flips = _mm256_set1_epi64x((int64_t)flip), sums = _mm256_setzero_si256(), uppers = sums;
    __m256i least[2] = {highest, highest}, most[2] = {top, top};
    for (size_t at = 0; at < count; at += 8) {
        TCB_UNROLL
        for (size_t i = 0; i < 2; i++, in += 32) {
            __m256i absent = bits ? tcb_absent_four(bits[at / 8], i) : _mm256_setzero_si256();
            __m256i values = _mm256_andnot_si256(absent, _mm256_xor_si256(tcb_load256(in), flips));
            sums = _mm256_add_epi64(sums, values);
            uppers = _mm256_add_epi64(uppers, _mm256_srli_epi64(values, 32));
            __m256i low = _mm256_xor_si256(_mm256_or_si256(values, absent), top);
            __m256i high = _mm256_xor_si256(values, top);
            least[i] = _mm256_blendv_epi8(least[i], low, _mm256_cmpgt_epi64(least[i], low));
            most[i] = _mm256_blendv_epi8(most[i], high, _mm256_cmpgt_epi64(high, most[i]));
        }
    }
    uint64_t lanes[4][4];
    tcb_store256(lanes[2], sums);
    tcb_store256(lanes[3], uppers);
    tcb_summary summary = TCB_EMPTY_SUMMARY;
    for (size_t chain = 0; chain < 2; chain++) {
        tcb_store256(lanes[0], _mm256_xor_si256(least[chain], top));
        tcb_store256(lanes[1], _mm256_xor_si256(most[chain], top));
        for (size_t i = 0; i < 4; i++) {
            tcb_wide sum = chain ? tcb_unwrap_sum(lanes[2][i], lanes[3][i], 32) : (tcb_wide){0, 0};
            tcb_summary_add(&summary, (tcb_summary){lanes[0][i], lanes[1][i], sum});
        }
    }
    return summary;
}

typedef __m256d tcb_reals;
enum { TCB_REAL_LANES = 4 };

TCB_STEP tcb_reals tcb_reals_of(double value)
{
    return _mm256_set1_pd(value);
}

TCB_STEP tcb_reals tcb_reals_load(const void *from, unsigned width)
{
    return width == 32 ? _mm256_cvtps_pd(_mm_loadu_ps(from)) : _mm256_loadu_pd(from);
}

TCB_STEP void tcb_reals_store(double *to, tcb_reals reals)
{
    _mm256_storeu_pd(to, reals);
}

/* Where vector `index` of 32 values has a 0 in `bits`, clears `zeroed` and makes `nan` NaN. */
TCB_STEP void tcb_reals_mask(uint32_t bits, size_t index, tcb_reals *zeroed, tcb_reals *nan)
{
    __m256d absent = _mm256_castsi256_pd(tcb_absent_four(bits, index));
    *zeroed = _mm256_andnot_pd(absent, *zeroed);
    *nan = _mm256_or_pd(absent, *nan);
}

TCB_STEP tcb_reals tcb_reals_add(tcb_reals a, tcb_reals b)
{
    return _mm256_add_pd(a, b);
}

/* Both give `b` where `a` is NaN. */
TCB_STEP tcb_reals tcb_reals_min(tcb_reals a, tcb_reals b)
{
    return _mm256_min_pd(a, b);
}

TCB_STEP tcb_reals tcb_reals_max(tcb_reals a, tcb_reals b)
{
    return _mm256_max_pd(a, b);
}

TCB_STEP double tcb_reals_least(tcb_reals reals)
{
    reals = _mm256_min_pd(reals, _mm256_permute2f128_pd(reals, reals, 1));
    return _mm256_cvtsd_f64(_mm256_min_pd(reals, _mm256_permute_pd(reals, 1)));
}

TCB_STEP double tcb_reals_greatest(tcb_reals reals)
{
    reals = _mm256_max_pd(reals, _mm256_permute2f128_pd(reals, reals, 1));
    return _mm256_cvtsd_f64(_mm256_max_pd(reals, _mm256_permute_pd(reals, 1)));
}

#endif

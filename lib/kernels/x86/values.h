/* AVX2 steps over decoded values. */
#ifndef TCB_KERNELS_X86_VALUES_H
#define TCB_KERNELS_X86_VALUES_H

#include "kernels/x86/avx2.h"

/* Three rounds of combining a vector with this bring all eight lanes together. */
TCB_STEP __m256i tcb_partner_lanes(__m256i vector, int round)
{
    return round == 0   ? _mm256_permute2x128_si256(vector, vector, 1)
           : round == 1 ? _mm256_shuffle_epi32(vector, 0x4E)
                        : _mm256_shuffle_epi32(vector, 0xB1);
}

TCB_STEP int32_t tcb_first_lane(__m256i vector)
{
    return _mm_cvtsi128_si32(tcb_low_half(vector));
}

TCB_STEP __m256i tcb_repeat32(const void *from)
{
    return _mm256_set1_epi32((int32_t)tcb_load_u32(from));
}

/* The unsigned maximum of a multiple of 16 values. */
TCB_STEP uint32_t tcb_largest_of_sixteens(const int32_t *values, size_t count)
{
    __m256i most = _mm256_setzero_si256();
    size_t i = count % 32;
    if (i > 0)
        most = _mm256_max_epu32(tcb_load256(values), tcb_load256(values + 8));
    for (; i < count; i += 32) {
        __m256i a = _mm256_max_epu32(tcb_load256(values + i), tcb_load256(values + i + 8));
        __m256i b = _mm256_max_epu32(tcb_load256(values + i + 16), tcb_load256(values + i + 24));
        most = _mm256_max_epu32(most, _mm256_max_epu32(a, b));
    }
    TCB_UNROLL
    for (int round = 0; round < 3; round++)
        most = _mm256_max_epu32(most, tcb_partner_lanes(most, round));
    return (uint32_t)tcb_first_lane(most);
}

TCB_STEP __m256i tcb_load_two_words(const uint8_t *const *from)
{
    return _mm256_blend_epi32(tcb_repeat32(from[0]), tcb_repeat32(from[1]), 0xAA);
}

TCB_STEP void tcb_gather_eight(const uint8_t *const *from, size_t width, uint8_t *out)
{
    if (width == 4) {
        __m256i low =
            _mm256_blend_epi32(tcb_load_two_words(from), tcb_load_two_words(from + 2), 0xCC);
        __m256i high =
            _mm256_blend_epi32(tcb_load_two_words(from + 4), tcb_load_two_words(from + 6), 0xCC);
        tcb_store256(out, _mm256_blend_epi32(low, high, 0xF0));
    } else if (width == 8) {
        tcb_store256(out, tcb_load_quarters(from[0], from[1], from[2], from[3]));
        tcb_store256(out + 32, tcb_load_quarters(from[4], from[5], from[6], from[7]));
    } else {
        TCB_UNROLL
        for (size_t i = 0; i < 8; i += 2)
            tcb_store256(out + i * 16, tcb_load_halves(from[i], from[i + 1]));
    }
}

/* The narrow_bytes kernel, for a multiple of 32 values. */
TCB_STEP bool tcb_narrow_thirty_twos(const int32_t *values, uint8_t *out, size_t count)
{
    __m256i seen = _mm256_setzero_si256(), low_byte = _mm256_set1_epi32(0xFF);
    for (size_t i = 0; i < count; i += 32) {
        __m256i parts[4];
        TCB_UNROLL
        for (size_t j = 0; j < 4; j++) {
            __m256i eight = tcb_load256(values + i + j * 8);
            seen = _mm256_or_si256(seen, eight);
            parts[j] = _mm256_and_si256(eight, low_byte);
        }
        __m256i bytes = _mm256_packus_epi16(_mm256_packus_epi32(parts[0], parts[1]),
                                            _mm256_packus_epi32(parts[2], parts[3]));
        tcb_store256(out + i,
                     _mm256_permutevar8x32_epi32(bytes, _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7)));
    }
    return _mm256_testc_si256(low_byte, seen);
}

/* Eight values, with `other` where byte `index` of the 32 bits in each lane of `bits` has a 0. */
TCB_STEP __m256i tcb_present_or(const void *values, __m256i bits, size_t index, __m256i other)
{
    __m256i shifts = _mm256_sub_epi32(_mm256_setr_epi32(31, 30, 29, 28, 27, 26, 25, 24),
                                      _mm256_set1_epi32((int)index * 8));
    __m256 signs = _mm256_castsi256_ps(_mm256_sllv_epi32(bits, shifts));
    return _mm256_castps_si256(_mm256_blendv_ps(_mm256_castsi256_ps(other),
                                                _mm256_castsi256_ps(tcb_load256(values)), signs));
}

/* The same for 32 one-byte values. */
TCB_STEP __m256i tcb_present_bytes_or(const void *values, __m256i bits, __m256i other)
{
    const int64_t each = 0x0101010101010101;
    __m256i spread = _mm256_shuffle_epi8(bits, _mm256_setr_epi64x(0, each, 2 * each, 3 * each));
    __m256i own =
        _mm256_and_si256(spread, _mm256_set1_epi64x((int64_t)UINT64_C(0x8040201008040201)));
    return _mm256_blendv_epi8(tcb_load256(values), other,
                              _mm256_cmpeq_epi8(own, _mm256_setzero_si256()));
}

/* The clear_absent kernel, for 64 values of 1 or 4 bytes. */
TCB_STEP void tcb_clear_sixty_four(uint8_t *values, size_t width, const uint8_t *bits,
                                   const uint8_t *empty)
{
    __m256i words[2] = {tcb_repeat32(bits), tcb_repeat32(bits + 4)};
    TCB_UNROLL
    for (size_t i = 0; i < 2 * width; i++, values += 32)
        tcb_store256(values,
                     width == 1
                         ? tcb_present_bytes_or(values, words[i], _mm256_set1_epi8((char)*empty))
                         : tcb_present_or(values, words[i / 4], i % 4, tcb_repeat32(empty)));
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

#endif

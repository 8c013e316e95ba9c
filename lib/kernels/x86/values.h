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

/* The clear_absent kernel, for 64 values of 8 or 16 bytes. Each lane's bit is shifted to its top.
 */
TCB_STEP void tcb_clear_sixty_four_wide(uint8_t *values, size_t width, const uint8_t *bits,
                                        const uint8_t *empty)
{
    __m256d other = _mm256_castsi256_pd(width == 8 ? tcb_repeat64(empty) : tcb_repeat128(empty));
    __m256i tops =
        _mm256_sllv_epi64(tcb_repeat64(bits), width == 8 ? _mm256_setr_epi64x(3, 2, 1, 0)
                                                         : _mm256_setr_epi64x(1, 1, 0, 0));
    TCB_UNROLL
    for (size_t at = 64 * width; at; tops = _mm256_slli_epi64(tops, 32 / (int)width)) {
        at -= 32;
        __m256d held = _mm256_castsi256_pd(tcb_load256(values + at));
        tcb_store256(values + at,
                     _mm256_castpd_si256(_mm256_blendv_pd(other, held, _mm256_castsi256_pd(tops))));
    }
}

/* The same for 64 values of 1 or 4 bytes. */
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

#endif

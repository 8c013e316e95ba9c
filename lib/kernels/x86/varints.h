/* AVX2 steps for counters. */
#ifndef TCB_KERNELS_X86_VARINTS_H
#define TCB_KERNELS_X86_VARINTS_H

#include "kernels/x86/avx2.h"

/* The top bit of each of 32 bytes. */
TCB_STEP uint32_t tcb_top_bits(const uint8_t *in)
{
    return (uint32_t)_mm256_movemask_epi8(tcb_load256(in));
}

/* The index of the 1 bit that has `n` others below it. There must be one. */
TCB_STEP unsigned tcb_nth_one(uint64_t word, unsigned n)
{
    return tcb_lowest_bit(_pdep_u64(UINT64_C(1) << n, word));
}

TCB_STEP __m256i tcb_drop_top_bits(__m256i bytes)
{
    return _mm256_and_si256(bytes, _mm256_set1_epi8(0x7F));
}

/* Each two 7-bit groups as one number: the first plus 128 times the second. */
TCB_STEP __m256i tcb_join_pairs(__m256i groups)
{
    return _mm256_maddubs_epi16(_mm256_set1_epi16(INT16_MIN + 1), groups);
}

TCB_STEP __m256i tcb_join_fours(__m256i bytes)
{
    return _mm256_madd_epi16(tcb_join_pairs(tcb_drop_top_bits(bytes)),
                             _mm256_set1_epi32(1 << 30 | 1));
}

/* The magnitude is (zigzag + 1) / 2, and the sign is the lowest bit. */
TCB_STEP __m256i tcb_zigzag_decode8(__m256i zigzag)
{
    __m256i sign = _mm256_or_si256(_mm256_slli_epi16(zigzag, 7), _mm256_set1_epi8(1));
    return _mm256_sign_epi8(_mm256_avg_epu8(zigzag, _mm256_setzero_si256()), sign);
}

TCB_STEP __m256i tcb_zigzag_decode16(__m256i zigzag)
{
    __m256i sign = _mm256_mullo_epi16(zigzag, _mm256_set1_epi16(INT16_MIN + 1));
    return _mm256_sign_epi16(_mm256_avg_epu16(zigzag, _mm256_setzero_si256()), sign);
}

TCB_STEP __m256i tcb_zigzag_decode32(__m256i zigzag)
{
    __m256i sign = _mm256_srai_epi32(_mm256_slli_epi32(zigzag, 31), 31);
    return _mm256_xor_si256(_mm256_srli_epi32(zigzag, 1), sign);
}

TCB_STEP void tcb_store_widened8(int32_t *out, __m128i values)
{
    tcb_store256(out, _mm256_cvtepi8_epi32(values));
    tcb_store256(out + 8, _mm256_cvtepi8_epi32(_mm_unpackhi_epi64(values, values)));
}

TCB_STEP void tcb_store_widened16(int32_t *out, __m128i values)
{
    tcb_store256(out, _mm256_cvtepi16_epi32(values));
}

/* 32 counters of one byte, 16 of two, or 8 of three or four. Reads at most 32 bytes. */
TCB_STEP void tcb_decode_same_width(const uint8_t *in, unsigned width, int32_t *out)
{
    if (width == 1) {
        __m256i values = tcb_zigzag_decode8(tcb_load256(in));
        tcb_store_widened8(out, tcb_low_half(values));
        tcb_store_widened8(out + 16, tcb_high_half(values));
    } else if (width == 2) {
        __m256i values = tcb_zigzag_decode16(tcb_join_pairs(tcb_drop_top_bits(tcb_load256(in))));
        tcb_store_widened16(out, tcb_low_half(values));
        tcb_store_widened16(out + 8, tcb_high_half(values));
    } else {
        __m256i spread = _mm256_broadcastsi128_si256(
            _mm_setr_epi8(0, 1, 2, -1, 3, 4, 5, -1, 6, 7, 8, -1, 9, 10, 11, -1));
        __m256i bytes = width == 3 ? _mm256_shuffle_epi8(tcb_load_halves(in, in + 12), spread)
                                   : tcb_load256(in);
        tcb_store256(out, tcb_zigzag_decode32(tcb_join_fours(bytes)));
    }
}

/* The counters that start in bytes `index` and `index + 2` of `starts`, one byte to a half. */
TCB_STEP __m256i tcb_short_counters(const uint8_t *in, uint64_t starts, unsigned index)
{
    __m256i shuffle =
        tcb_load_halves(tcb_short_shuffle(starts, index), tcb_short_shuffle(starts, index + 2));
    __m256i groups = tcb_drop_top_bits(tcb_load256(in + (size_t)index * 8));
    return tcb_zigzag_decode16(tcb_join_pairs(_mm256_shuffle_epi8(groups, shuffle)));
}

/* The counters of one or two bytes that start in 32 bytes. `starts` covers 33. Reads 40 bytes, and
 * writes at most 32 values. */
TCB_STEP void tcb_decode_short(const uint8_t *in, uint64_t starts, int32_t *out)
{
    __m256i even = tcb_short_counters(in, starts, 0), odd = tcb_short_counters(in, starts, 1);
    tcb_store_widened16(out, tcb_low_half(even));
    tcb_store_widened16(out + tcb_ones(starts & 0xFF), tcb_low_half(odd));
    tcb_store_widened16(out + tcb_ones(starts & 0xFFFF), tcb_high_half(even));
    tcb_store_widened16(out + tcb_ones(starts & 0xFFFFFF), tcb_high_half(odd));
}

/* Lists first + index for each 1 of `mask`, into room for 32. */
TCB_STEP void tcb_list_places(uint32_t mask, uint16_t first, uint16_t *out)
{
    __m128i base = _mm_set1_epi16((int16_t)first);
    TCB_UNROLL
    for (unsigned i = 0; i < 4; i++) {
        unsigned byte = tcb_mask_byte(mask, i);
        _mm_storeu_si128((void *)out, _mm_add_epi16(base, _mm_cvtepu8_epi16(tcb_places_of(byte))));
        base = _mm_add_epi16(base, _mm_set1_epi16(8));
        out += tcb_ones(byte);
    }
}

/* Eight counters, reading 8 bytes at each offset. Says whether all were well-formed. */
TCB_STEP bool tcb_decode_eight(const uint8_t *in, const uint16_t *at, int32_t *out)
{
    __m256i a = tcb_load_quarters(in + at[0], in + at[1], in + at[4], in + at[5]);
    __m256i b = tcb_load_quarters(in + at[2], in + at[3], in + at[6], in + at[7]);
    __m256i head = tcb_low_words(a, b);
    /* Subtracting 1 sets the bits below the first end, and clears that end's own. */
    __m256i ends = _mm256_andnot_si256(head, _mm256_set1_epi8(INT8_MIN));
    __m256i own = _mm256_add_epi32(ends, _mm256_set1_epi32(-1));
    __m256i has_fifth = _mm256_cmpeq_epi32(ends, _mm256_setzero_si256());
    __m256i fifth = _mm256_and_si256(tcb_high_words(a, b), has_fifth);
    __m256i zigzag =
        _mm256_or_si256(tcb_join_fours(_mm256_and_si256(head, own)), _mm256_slli_epi32(fifth, 28));
    tcb_store256(out, tcb_zigzag_decode32(zigzag));
    return _mm256_testz_si256(fifth, _mm256_set1_epi32(0xF0));
}

/* Given each value plus the one before it, for these eight values and the previous eight, returns
 * each value plus the seven before it. */
TCB_STEP __m256i tcb_sums_of_eight(__m256i twos, __m256i previous)
{
    __m256i back4 = _mm256_permute2x128_si256(previous, twos, 0x21);
    __m256i fours = _mm256_add_epi32(twos, back4);
    __m256i back2 = _mm256_alignr_epi8(fours, _mm256_add_epi32(back4, previous), 8);
    return tcb_apart(_mm256_add_epi32(fours, back2));
}

/* The prefix_sum kernel, for a positive multiple of 8 values. A result is the one eight places back
 * plus the last eight values, so only one addition waits for the step before. Each store comes
 * after the next loads, which need a value that it replaces. */
TCB_STEP void tcb_prefix_sum_eights(int32_t *values, size_t count, int32_t start)
{
    __m256i first = tcb_load256(values);
    __m256i back1 = _mm256_alignr_epi8(first, _mm256_permute2x128_si256(first, first, 0x08), 12);
    __m256i twos = _mm256_add_epi32(first, back1);
    __m256i sums =
        _mm256_add_epi32(_mm256_set1_epi32(start), tcb_sums_of_eight(twos, _mm256_setzero_si256()));
    TCB_UNROLL_BY(4)
    for (size_t i = 8; i < count; i += 8) {
        __m256i next = _mm256_add_epi32(tcb_load256(values + i), tcb_load256(values + i - 1));
        tcb_store256(values + i - 8, sums);
        sums = _mm256_add_epi32(sums, tcb_sums_of_eight(next, twos));
        twos = next;
    }
    tcb_store256(values + count - 8, sums);
}

#endif

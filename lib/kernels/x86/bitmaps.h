/* AVX2 steps over bitmaps. */
#ifndef TCB_KERNELS_X86_BITMAPS_H
#define TCB_KERNELS_X86_BITMAPS_H

#include "kernels/x86/avx2.h"

/* The vector units count 512 bytes of a block while the scalar ones count the rest. */
enum { TCB_COUNT_BLOCK = 512 + 192 };

/* The 1s in each 64-bit lane. */
TCB_STEP __m256i tcb_lane_ones(__m256i bits)
{
    __m256i table =
        _mm256_broadcastsi128_si256(_mm_setr_epi8(0, 1, 1, 2, 1, 2, 2, 3, 1, 2, 2, 3, 2, 3, 3, 4));
    __m256i nibble = _mm256_set1_epi8(0x0F);
    __m256i low = _mm256_shuffle_epi8(table, _mm256_and_si256(bits, nibble));
    __m256i high = _mm256_shuffle_epi8(table, _mm256_and_si256(_mm256_srli_epi16(bits, 4), nibble));
    return _mm256_sad_epu8(_mm256_add_epi8(low, high), _mm256_setzero_si256());
}

/* 256 one-bit adders: adds `a` and `b` to `*digit`, and returns the carries. */
TCB_STEP __m256i tcb_add_bits(__m256i *digit, __m256i a, __m256i b)
{
    __m256i odd = _mm256_xor_si256(a, b);
    __m256i carry = _mm256_or_si256(_mm256_and_si256(a, b), _mm256_and_si256(odd, *digit));
    *digit = _mm256_xor_si256(*digit, odd);
    return carry;
}

/* Adds 128 bytes to the two lowest digits, and the 48 after them to `*ones`. */
TCB_STEP __m256i tcb_count_quarter(__m256i *digits, size_t *ones, const uint8_t *bits)
{
    __m256i a = tcb_add_bits(digits, tcb_load256(bits), tcb_load256(bits + 32));
    __m256i b = tcb_add_bits(digits, tcb_load256(bits + 64), tcb_load256(bits + 96));
    TCB_UNROLL
    for (size_t i = 128; i < TCB_COUNT_BLOCK / 4; i += 8)
        *ones += tcb_ones(tcb_load_u64(bits + i));
    return tcb_add_bits(digits + 1, a, b);
}

TCB_STEP __m256i tcb_count_half(__m256i *digits, size_t *ones, const uint8_t *bits)
{
    __m256i a = tcb_count_quarter(digits, ones, bits);
    return tcb_add_bits(digits + 2, a, tcb_count_quarter(digits, ones, bits + TCB_COUNT_BLOCK / 4));
}

/* Harley and Seal's method: keep a four-digit binary counter for each bit position, and count only
 * what overflows it. */
TCB_STEP size_t tcb_count_blocks(const uint8_t *bits, size_t blocks)
{
    __m256i total = _mm256_setzero_si256(), digits[4] = {total, total, total, total};
    size_t ones = 0;
    for (; blocks > 0; blocks--, bits += TCB_COUNT_BLOCK) {
        __m256i a = tcb_count_half(digits, &ones, bits);
        __m256i b = tcb_count_half(digits, &ones, bits + TCB_COUNT_BLOCK / 2);
        total = _mm256_add_epi64(total, tcb_lane_ones(tcb_add_bits(digits + 3, a, b)));
    }
    TCB_UNROLL
    for (int i = 3; i >= 0; i--)
        total = _mm256_add_epi64(_mm256_slli_epi64(total, 1), tcb_lane_ones(digits[i]));
    __m128i two = _mm_add_epi64(tcb_low_half(total), tcb_high_half(total));
    return ones + (size_t)(_mm_cvtsi128_si64(two) + _mm_extract_epi64(two, 1));
}

/* Whether any of 512 bits is 1 after XOR with `flip`. */
TCB_STEP bool tcb_any_of_512(const uint8_t *bits, uint64_t flip)
{
    __m256i flips = _mm256_set1_epi64x((int64_t)flip);
    return !tcb_is_zero(_mm256_or_si256(_mm256_xor_si256(tcb_load256(bits), flips),
                                        _mm256_xor_si256(tcb_load256(bits + 32), flips)));
}

/* Unlike tcb_lowest_bit(), this accepts 0. */
TCB_STEP unsigned tcb_trailing_zeros(uint64_t word)
{
    return (unsigned)_tzcnt_u64(word);
}

/* Lists first + index for each 1 of `word`, into room for 64. */
TCB_STEP void tcb_list_dense_word(uint64_t word, uint32_t first, uint32_t *out)
{
    __m256i base = _mm256_set1_epi32((int32_t)first);
    TCB_UNROLL
    for (unsigned i = 0; i < 8; i++) {
        unsigned byte = tcb_mask_byte(word, i);
        tcb_store256(out, _mm256_add_epi32(base, _mm256_cvtepu8_epi32(tcb_places_of(byte))));
        base = _mm256_add_epi32(base, _mm256_set1_epi32(8));
        out += tcb_ones(byte);
    }
}

TCB_STEP void tcb_combine_256(uint8_t *into, const uint8_t *from, tcb_bit_op op)
{
    __m256i a = tcb_load256(into), b = tcb_load256(from);
    tcb_store256(into, op == TCB_AND  ? _mm256_and_si256(a, b)
                       : op == TCB_OR ? _mm256_or_si256(a, b)
                                      : _mm256_andnot_si256(b, a));
}

#endif

/* Counting and listing the bits of bitmaps. */
#include "kernels/variants.h"

#ifdef TCB_AVX512
#include "kernels/avx512/avx512.h"

TCB_AVX512 size_t tcb_avx512_count_bits(const uint8_t *bits, size_t count)
{
    size_t size = count / 8;
    /* Loads that cross cache lines would halve the speed. */
    size_t at = TCB_MIN(size, (0 - (uintptr_t)bits) % 64);
    __m512i ones = _mm512_popcnt_epi64(tcb_load_first(bits, at));
    for (; size - at >= 256; at += 256) {
        __m512i four[4];
        TCB_UNROLL
        for (size_t i = 0; i < 4; i++)
            four[i] = _mm512_popcnt_epi64(_mm512_loadu_si512(bits + at + i * 64));
        __m512i sum = _mm512_add_epi64(_mm512_add_epi64(four[0], four[1]),
                                       _mm512_add_epi64(four[2], four[3]));
        TCB_OPAQUE_VECTOR(sum);
        ones = _mm512_add_epi64(ones, sum);
    }
    for (; at < size; at += 64)
        ones = _mm512_add_epi64(ones, _mm512_popcnt_epi64(tcb_load_first(bits + at, size - at)));
    size_t last = count % 8 ? tcb_ones(_bzhi_u64(bits[size], count % 8)) : 0;
    return (size_t)_mm512_reduce_add_epi64(ones) + last;
}

/* Lists the 1s of a word into room for 64. */
TCB_WIDE_STEP uint32_t *list_wide_word(uint64_t word, uint32_t first, uint32_t *out)
{
    __m512i places = _mm512_maskz_compress_epi8(word, tcb_byte_indexes());
    __m512i base = _mm512_set1_epi32((int32_t)first);
    unsigned ones = tcb_ones(word);
    TCB_UNROLL
    for (unsigned i = 0; i < 64; i += 16) {
        if (i == 16 && ones <= 16)
            break;
        __m512i sixteen = _mm512_cvtepu8_epi32(_mm512_castsi512_si128(places));
        _mm512_storeu_si512(out + i, _mm512_add_epi32(sixteen, base));
        places = _mm512_alignr_epi32(places, places, 4);
    }
    return out + ones;
}

TCB_AVX512 size_t tcb_avx512_list_bits(const uint8_t *bits, size_t count, bool wanted,
                                       uint32_t first, uint32_t *out)
{
    uint64_t flip = tcb_flip_for(wanted);
    uint32_t *end = out;
    size_t at = 0;
    for (; count - at >= 512; at += 512) {
        if (!_mm512_cmpneq_epi64_mask(_mm512_loadu_si512(bits + at / 8), tcb_repeat512(64, flip)))
            continue;
        for (size_t i = at; i < at + 512; i += 64)
            end = list_wide_word(tcb_load_u64(bits + i / 8) ^ flip, first + (uint32_t)i, end);
    }
    return (size_t)(end - out) +
           tcb_simd_list_bits(bits + at / 8, count - at, wanted, first + (uint32_t)at, end);
}

#endif

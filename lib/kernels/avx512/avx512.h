/* What the AVX-512 kernels share: packed numbers brought into lanes of 8, 16, 32 or 64 bits. The
 * lane size is a constant wherever these are inlined, so their choices cost nothing. */
#ifndef TCB_KERNELS_AVX512_AVX512_H
#define TCB_KERNELS_AVX512_AVX512_H

#include "kernels/x86/avx2.h"

/* As in avx2.h. */
#if defined(__clang__) && defined(_MSC_VER)
/* clang-format off */
#include <avx512fintrin.h>
#include <avx512vlintrin.h>
#include <avx512bwintrin.h>
#include <avx512dqintrin.h>
#include <avx512vbmiintrin.h>
#include <avx512vbmi2intrin.h>
#include <avx512vpopcntdqintrin.h>
/* clang-format on */
#endif

#define TCB_WIDE_STEP TCB_INLINE TCB_AVX512

TCB_WIDE_STEP __m512i tcb_repeat512(unsigned lane, uint64_t value)
{
    return _mm512_set1_epi64((int64_t)tcb_repeat_in_word(lane, value));
}

/* Byte i holds i. */
TCB_WIDE_STEP __m512i tcb_byte_indexes(void)
{
    const int64_t first = 0x0706050403020100, next = 0x0808080808080808;
    return _mm512_setr_epi64(first, first + next, first + 2 * next, first + 3 * next,
                             first + 4 * next, first + 5 * next, first + 6 * next,
                             first + 7 * next);
}

/* The first `size` bytes of 64, and zeros. The others are not touched. */
TCB_WIDE_STEP __m512i tcb_load_first(const void *from, size_t size)
{
    return _mm512_maskz_loadu_epi8(_bzhi_u64(UINT64_MAX, (unsigned)TCB_MIN(size, 64)), from);
}

/* Whether the numbers for each 64 bits of lanes lie within 8 bytes, given where the first starts.
 */
TCB_WIDE_STEP bool tcb_fits_lanes(unsigned lane, unsigned bit, unsigned width)
{
    unsigned bits = 64 / lane * width, stride = 1U << tcb_lowest_bit(bits | 8);
    return width <= lane && (bit | (8 - stride)) + bits <= 64;
}

/* One permutation brings each 64 bits of lanes their 8 bytes, and one shift then cuts every byte of
 * the lanes out of those. */
typedef struct tcb_spreader {
    __m512i bytes, shifts;
} tcb_spreader;

TCB_WIDE_STEP tcb_spreader tcb_spreader_for(unsigned lane, unsigned bit, unsigned width)
{
    uint64_t shifts = 0;
    TCB_UNROLL
    for (unsigned i = 0; i < 8; i++)
        shifts |= (uint64_t)(i / (lane / 8) * width + i % (lane / 8) * 8) << i * 8;
    __m512i at = _mm512_mullo_epi16(_mm512_setr_epi64(0, 1, 2, 3, 4, 5, 6, 7),
                                    _mm512_set1_epi64((int64_t)(64 / lane) * width));
    at = _mm512_add_epi64(at, _mm512_set1_epi64(bit));
    __m512i lowest = _mm512_and_si512(tcb_byte_indexes(), _mm512_set1_epi8(8));
    __m512i bytes = _mm512_shuffle_epi8(_mm512_srli_epi64(at, 3), lowest);
    __m512i bits = _mm512_shuffle_epi8(_mm512_and_si512(at, _mm512_set1_epi64(7)), lowest);
    return (tcb_spreader){_mm512_add_epi8(bytes, _mm512_set1_epi64(0x0706050403020100)),
                          _mm512_add_epi8(bits, _mm512_set1_epi64((int64_t)shifts))};
}

/* Each lane gets its number, with other bits above it. */
TCB_WIDE_STEP __m512i tcb_spread(const tcb_spreader *spreader, __m512i packed)
{
    return _mm512_multishift_epi64_epi8(spreader->shifts,
                                        _mm512_permutexvar_epi8(spreader->bytes, packed));
}

/* How many of `count` numbers lie in whole vectors that can each be loaded as 64 of `size` bytes.
 */
TCB_WIDE_STEP size_t tcb_loadable(size_t size, size_t count, unsigned lane, unsigned width)
{
    size_t step = (size_t)(64 / lane) * width, vectors = count / (512 / lane);
    if (TCB_UNLIKELY(vectors * step + 64 > size))
        vectors = size < 64 ? 0 : TCB_MIN(vectors, (size - 64) / step + 1);
    return vectors * (512 / lane);
}

#endif

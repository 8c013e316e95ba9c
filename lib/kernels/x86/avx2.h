/* Short names for what all the AVX2 steps need. */
#ifndef TCB_KERNELS_X86_AVX2_H
#define TCB_KERNELS_X86_AVX2_H

#include <immintrin.h>
/* For Microsoft's ABI, Clang before 19 leaves out whatever the command line does not enable. */
#if defined(__clang__) && defined(_MSC_VER)
/* clang-format off */
#include <smmintrin.h>
#include <avxintrin.h>
#include <avx2intrin.h>
#include <bmiintrin.h>
#include <bmi2intrin.h>
/* clang-format on */
#endif

#include "kernels/scalar.h"
#include "kernels/simd/tables.h"

TCB_STEP __m256i tcb_load256(const void *from)
{
    return _mm256_loadu_si256(from);
}

TCB_STEP void tcb_store256(void *to, __m256i vector)
{
    _mm256_storeu_si256(to, vector);
}

/* A checksum reads each chunk in one burst, and the processor's own prefetching stops at every
 * page. So a decoder, which has time to spare, asks for the chunks to come. The address may lie
 * past the input, so it is computed as an integer. */
TCB_STEP void tcb_prefetch_stream(const uint8_t *in)
{
    TCB_PREFETCH_TO_L2((const void *)((uintptr_t)in + 12288)); /* NOLINT(*-no-int-to-ptr) */
}

/* 16 bytes from each of two places. */
TCB_STEP __m256i tcb_load_halves(const void *low, const void *high)
{
    return _mm256_inserti128_si256(_mm256_castsi128_si256(_mm_loadu_si128(low)),
                                   _mm_loadu_si128(high), 1);
}

TCB_STEP __m256i tcb_repeat128(const void *from)
{
    return _mm256_broadcastsi128_si256(_mm_loadu_si128(from));
}

TCB_STEP __m256i tcb_repeat64(const void *from)
{
    return _mm256_set1_epi64x((int64_t)tcb_load_u64(from));
}

/* 8 bytes from each of four places. Broadcasts and blends beat the gather instruction on AMD, and
 * on Intel under its Downfall microcode. */
TCB_STEP __m256i tcb_load_quarters(const void *a, const void *b, const void *c, const void *d)
{
    return _mm256_blend_epi32(_mm256_blend_epi32(tcb_repeat64(a), tcb_repeat64(b), 0x0C),
                              _mm256_blend_epi32(tcb_repeat64(c), tcb_repeat64(d), 0xC0), 0xF0);
}

TCB_STEP __m128i tcb_low_half(__m256i vector)
{
    return _mm256_castsi256_si128(vector);
}

TCB_STEP __m128i tcb_high_half(__m256i vector)
{
    return _mm256_extracti128_si256(vector, 1);
}

/* Within each half, the low or the high 32 bits of a's two 64-bit lanes and then of b's. */
TCB_STEP __m256i tcb_low_words(__m256i a, __m256i b)
{
    return _mm256_castps_si256(
        _mm256_shuffle_ps(_mm256_castsi256_ps(a), _mm256_castsi256_ps(b), 0x88));
}

TCB_STEP __m256i tcb_high_words(__m256i a, __m256i b)
{
    return _mm256_castps_si256(
        _mm256_shuffle_ps(_mm256_castsi256_ps(a), _mm256_castsi256_ps(b), 0xDD));
}

/* Keeps the compiler from regrouping what made `vector` into a loop's running total, where each
 * operation would wait for the one before. */
TCB_STEP __m256i tcb_apart(__m256i vector)
{
    TCB_OPAQUE_VECTOR(vector);
    return vector;
}

TCB_STEP bool tcb_is_zero(__m256i vector)
{
    return _mm256_testz_si256(vector, vector);
}

TCB_STEP __m128i tcb_places_of(unsigned byte)
{
    return _mm_loadl_epi64((const void *)&tcb_bit_places[byte]);
}

#endif

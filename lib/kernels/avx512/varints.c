/* Counters of one and two bytes, from a window of 64 bytes at a time. Longer ones, and the last
 * bytes of a stream, go to the AVX2 kernel. */
#include "kernels/scalar.h"

#ifdef TCB_AVX512
#include "kernels/avx512/avx512.h"

enum { WIDE_WINDOW = 64, FEW_FOR_WIDE_WINDOW = 16 };

/* The counters that start in a window, in order, as 16-bit values. */
typedef struct window_values {
    __m512i halves[2];
} window_values;

TCB_WIDE_STEP __m512i unzigzag_words(__m512i zigzags)
{
    __m512i signs = _mm512_srai_epi16(_mm512_slli_epi16(zigzags, 15), 15);
    return _mm512_xor_si512(_mm512_srli_epi16(zigzags, 1), signs);
}

/* `more` has the top bits of `bytes`, and `next` is the window one byte on. */
TCB_WIDE_STEP window_values decode_window(__m512i bytes, __m512i next, uint64_t more,
                                          uint64_t starts)
{
    __m512i lows =
        _mm512_maskz_compress_epi8(starts, _mm512_and_si512(bytes, _mm512_set1_epi8(0x7F)));
    __m512i highs = _mm512_maskz_compress_epi8(starts, _mm512_maskz_mov_epi8(more, next));
    /* Word i takes byte i of each, and weighs them by 1 and 128. */
    __m512i places = _mm512_cvtepu8_epi16(_mm512_castsi512_si256(tcb_byte_indexes()));
    __m512i pairs = _mm512_add_epi16(_mm512_mullo_epi16(places, _mm512_set1_epi16(0x0101)),
                                     _mm512_set1_epi16(WIDE_WINDOW << 8));
    window_values values;
    TCB_UNROLL
    for (int half = 0; half < 2; half++) {
        __m512i order = _mm512_add_epi8(pairs, _mm512_set1_epi8((char)(half * 32)));
        values.halves[half] = unzigzag_words(_mm512_maddubs_epi16(
            tcb_repeat512(16, 0x8001), _mm512_permutex2var_epi8(lows, order, highs)));
    }
    return values;
}

TCB_WIDE_STEP __m512i sixteen_of(const window_values *values, size_t quarter)
{
    __m512i half = values->halves[quarter / 2];
    return _mm512_cvtepi16_epi32(quarter % 2 ? _mm512_extracti64x4_epi64(half, 1)
                                             : _mm512_castsi512_si256(half));
}

TCB_AVX512 TCB_NOINLINE static tcb_progress decode_windows(const uint8_t *in, size_t size,
                                                           int32_t *out, size_t count)
{
    tcb_progress done = {0, 0};
    uint64_t carry = 0; /* whether the window's first byte ends a counter of the window before */
    for (; size - done.bytes > WIDE_WINDOW; done.bytes += WIDE_WINDOW) {
        tcb_prefetch_stream(in + done.bytes);
        __m512i bytes = _mm512_loadu_si512(in + done.bytes);
        __m512i next = _mm512_loadu_si512(in + done.bytes + 1);
        uint64_t more = _mm512_movepi8_mask(bytes), starts = ~(more << 1 | carry);
        if (more & _mm512_movepi8_mask(next))
            break;
        window_values values = decode_window(bytes, next, more, starts);
        size_t found = tcb_ones(starts), left = count - done.items;
        int32_t *to = out + done.items;
        if (TCB_LIKELY(left > WIDE_WINDOW)) {
            TCB_UNROLL
            for (size_t i = 0; i < 4; i++)
                if (i < 2 || found > 32)
                    _mm512_storeu_si512(to + i * 16, sixteen_of(&values, i));
        } else {
            uint64_t room = _bzhi_u64(UINT64_MAX, (unsigned)left);
            TCB_UNROLL
            for (size_t i = 0; i < 4; i++)
                if (i * 16 < left)
                    _mm512_mask_storeu_epi32(to + i * 16, (__mmask16)(room >> i * 16),
                                             sixteen_of(&values, i));
            if (found >= left) {
                unsigned last = tcb_lowest_bit(_pdep_u64(UINT64_C(1) << (left - 1), starts));
                return (tcb_progress){done.bytes + last + 1 + (more >> last & 1), count};
            }
        }
        done.items += found;
        carry = more >> 63;
    }
    done.bytes += (size_t)carry;
    return tcb_progress_add(done, tcb_simd_decode_varints(in + done.bytes, size - done.bytes,
                                                          out + done.items, count - done.items));
}

tcb_progress tcb_avx512_decode_varints(const uint8_t *in, size_t size, int32_t *out, size_t count)
{
    return count < FEW_FOR_WIDE_WINDOW ? tcb_simd_decode_varints(in, size, out, count)
                                       : decode_windows(in, size, out, count);
}

#endif

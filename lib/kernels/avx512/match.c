/* Testing numbers against an interval, in the narrowest lanes that hold them. */
#include "kernels/variants.h"

#ifdef TCB_AVX512
#include "kernels/avx512/avx512.h"

typedef struct vector_test {
    tcb_spreader spreader;
    __m512i low, mask, span;
} vector_test;

TCB_WIDE_STEP uint64_t match_vector(const vector_test *test, __m512i packed, unsigned lane,
                                    bool reals)
{
    __m512i numbers = reals ? packed : tcb_spread(&test->spreader, packed);
    if (reals) {
        __m512i flips = lane == 32 ? _mm512_srli_epi32(_mm512_srai_epi32(numbers, 31), 1)
                                   : _mm512_srli_epi64(_mm512_srai_epi64(numbers, 63), 1);
        numbers = _mm512_xor_si512(numbers, flips);
    }
    __m512i above = lane == 8    ? _mm512_sub_epi8(numbers, test->low)
                    : lane == 16 ? _mm512_sub_epi16(numbers, test->low)
                    : lane == 32 ? _mm512_sub_epi32(numbers, test->low)
                                 : _mm512_sub_epi64(numbers, test->low);
    above = _mm512_and_si512(above, test->mask);
    return lane == 8    ? _mm512_cmple_epu8_mask(above, test->span)
           : lane == 16 ? _mm512_cmple_epu16_mask(above, test->span)
           : lane == 32 ? _mm512_cmple_epu32_mask(above, test->span)
                        : _mm512_cmple_epu64_mask(above, test->span);
}

TCB_WIDE_STEP void match_vectors(tcb_numbers numbers, unsigned lane, bool reals,
                                 tcb_interval interval, uint8_t *out)
{
    vector_test test = {tcb_spreader_for(lane, 0, numbers.width), tcb_repeat512(lane, interval.low),
                        tcb_repeat512(lane, tcb_low_bits(numbers.width)),
                        tcb_repeat512(lane, interval.span)};
    size_t lanes = 512 / lane, step = lanes / 8 * numbers.width, at = 0, done = 0;
    size_t body = tcb_loadable(numbers.size, numbers.count, lane, numbers.width);
    for (; done < body; done += lanes, at += step, out += lanes / 8) {
        uint64_t bits = match_vector(&test, _mm512_loadu_si512(numbers.bytes + at), lane, reals);
        memcpy(out, &bits, lanes / 8);
    }
    for (; done < numbers.count; done += lanes, at += step, out += lanes / 8) {
        unsigned count = (unsigned)TCB_MIN(numbers.count - done, lanes);
        __m512i packed = tcb_load_first(numbers.bytes + at, numbers.size - at);
        uint64_t bits = _bzhi_u64(match_vector(&test, packed, lane, reals), count);
        memcpy(out, &bits, tcb_bitmap_size(count));
    }
}

TCB_AVX512 void tcb_avx512_match(const tcb_numbers *numbers, tcb_interval interval, uint8_t *out)
{
    unsigned width = numbers->width;
    if (numbers->kind == TCB_REALS && width == 32)
        match_vectors(*numbers, 32, true, interval, out);
    else if (numbers->kind == TCB_REALS)
        match_vectors(*numbers, 64, true, interval, out);
    else if (width <= 8)
        match_vectors(*numbers, 8, false, interval, out);
    else if (width <= 16)
        match_vectors(*numbers, 16, false, interval, out);
    else if (tcb_fits_lanes(32, 0, width))
        match_vectors(*numbers, 32, false, interval, out);
    else if (tcb_fits_lanes(64, 0, width))
        match_vectors(*numbers, 64, false, interval, out);
    else
        tcb_simd_match(numbers, interval, out);
}

#endif

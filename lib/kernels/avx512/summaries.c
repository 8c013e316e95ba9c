/* The least, the greatest and the sum of numbers, in the narrowest lanes that hold them. */
#include "kernels/reals.h"

#ifdef TCB_AVX512
#include "kernels/avx512/avx512.h"

/* Lanes of 32 and 64 bits keep a wrapped sum and the sum of their upper halves. Narrower ones are
 * summed into wider lanes, which TCB_MOST_NUMBERS cannot overflow. */
typedef struct lane_totals {
    __m512i least, most, sums, uppers;
} lane_totals;

/* `numbers` is 0 in the lanes that are not `present`. */
TCB_WIDE_STEP void add_vector(lane_totals *totals, __m512i numbers, uint64_t present, unsigned lane)
{
    __m512i least = totals->least, most = totals->most, sums = totals->sums;
    if (lane == 8) {
        totals->least = _mm512_mask_min_epu8(least, present, least, numbers);
        totals->most = _mm512_max_epu8(most, numbers);
        totals->sums = _mm512_add_epi64(sums, _mm512_sad_epu8(numbers, _mm512_setzero_si512()));
    } else if (lane == 16) {
        totals->least = _mm512_mask_min_epu16(least, (__mmask32)present, least, numbers);
        totals->most = _mm512_max_epu16(most, numbers);
        totals->sums = _mm512_add_epi32(sums, _mm512_madd_epi16(numbers, _mm512_set1_epi16(1)));
    } else if (lane == 32) {
        totals->least = _mm512_mask_min_epu32(least, (__mmask16)present, least, numbers);
        totals->most = _mm512_max_epu32(most, numbers);
        totals->sums = _mm512_add_epi32(sums, numbers);
        totals->uppers = _mm512_add_epi32(totals->uppers, _mm512_srli_epi32(numbers, 16));
    } else {
        totals->least = _mm512_mask_min_epu64(least, (__mmask8)present, least, numbers);
        totals->most = _mm512_max_epu64(most, numbers);
        totals->sums = _mm512_add_epi64(sums, numbers);
        totals->uppers = _mm512_add_epi64(totals->uppers, _mm512_srli_epi64(numbers, 32));
    }
}

/* (numbers & mask) ^ flip in the lanes that are `present`, and 0 in the others. */
TCB_WIDE_STEP __m512i clean_lanes(__m512i numbers, __m512i mask, __m512i flip, uint64_t present,
                                  unsigned lane)
{
    enum { A_AND_B_XOR_C = (0xF0 & 0xCC) ^ 0xAA };
    if (lane == 8)
        return _mm512_maskz_mov_epi8(present, _mm512_and_si512(numbers, mask));
    if (lane == 16)
        return _mm512_maskz_mov_epi16((__mmask32)present, _mm512_and_si512(numbers, mask));
    if (lane == 32)
        return _mm512_maskz_ternarylogic_epi32((__mmask16)present, numbers, mask, flip,
                                               A_AND_B_XOR_C);
    return _mm512_maskz_ternarylogic_epi64((__mmask8)present, numbers, mask, flip, A_AND_B_XOR_C);
}

TCB_WIDE_STEP uint64_t sum_of_words(__m512i words)
{
    __m512i lows = _mm512_maskz_mov_epi32(0x5555, words);
    return (uint64_t)_mm512_reduce_add_epi64(_mm512_add_epi64(lows, _mm512_srli_epi64(words, 32)));
}

TCB_WIDE_STEP tcb_summary reduce_lanes(lane_totals totals, unsigned lane)
{
    __m512i least = totals.least, most = totals.most;
    if (lane == 64) {
        uint64_t sums[8], uppers[8];
        _mm512_storeu_si512(sums, totals.sums);
        _mm512_storeu_si512(uppers, totals.uppers);
        for (size_t i = 1; i < 8; i++) {
            sums[0] += sums[i];
            uppers[0] += uppers[i];
        }
        return (tcb_summary){_mm512_reduce_min_epu64(least), _mm512_reduce_max_epu64(most),
                             tcb_unwrap_sum(sums[0], uppers[0], 32)};
    }
    /* These leave the extreme of each 32 bits at their top, where it decides their order. */
    if (lane == 8) {
        least = _mm512_min_epu8(least, _mm512_rol_epi32(least, 8));
        most = _mm512_max_epu8(most, _mm512_rol_epi32(most, 8));
    }
    if (lane <= 16) {
        least = _mm512_min_epu16(least, _mm512_rol_epi32(least, 16));
        most = _mm512_max_epu16(most, _mm512_rol_epi32(most, 16));
    }
    __m512i lowers = _mm512_sub_epi32(totals.sums, _mm512_slli_epi32(totals.uppers, 16));
    tcb_summary summary = {_mm512_reduce_min_epu32(least) >> (32 - lane),
                           _mm512_reduce_max_epu32(most) >> (32 - lane),
                           {sum_of_words(lowers) + (sum_of_words(totals.uppers) << 16), 0}};
    return summary.min <= summary.max ? summary : TCB_EMPTY_SUMMARY;
}

/* The bits of `count` numbers from index `at`, a multiple of 8. */
TCB_WIDE_STEP uint64_t present_lanes(const uint8_t *bits, size_t at, size_t count)
{
    uint64_t present = UINT64_MAX;
    if (bits) {
        present = 0;
        memcpy(&present, bits + at / 8, tcb_bitmap_size(count));
    }
    return present;
}

TCB_WIDE_STEP tcb_summary summarize_vectors(const tcb_numbers *numbers, unsigned lane,
                                            bool fills_lane, const uint8_t *bits)
{
    const uint8_t *in = numbers->bytes;
    unsigned width = numbers->width;
    tcb_spreader spreader = tcb_spreader_for(lane, 0, width);
    __m512i mask = tcb_repeat512(lane, tcb_low_bits(width)), zeros = _mm512_setzero_si512();
    __m512i flip = tcb_repeat512(lane, tcb_sign_flip(numbers));
    lane_totals totals = {_mm512_set1_epi8(-1), zeros, zeros, zeros};
    size_t lanes = 512 / lane, step = lanes / 8 * width, at = 0, done = 0;
    size_t body = tcb_loadable(numbers->size, numbers->count, lane, width);
    /* The next call's bytes are fetched now, or their checksums would wait for memory. There may be
     * none, so the address is an integer. A bitmap is checked a whole chunk ahead of its use. */
    enum { BITS_AHEAD = 6144 };
    uintptr_t next = (uintptr_t)in + numbers->count / 8 * width;
    TCB_UNROLL_BY(2)
    for (; done < body; done += lanes, at += step) {
        TCB_PREFETCH((const void *)(next + at)); /* NOLINT(*-no-int-to-ptr) */
        if (bits)                                /* NOLINTNEXTLINE(*-no-int-to-ptr) */
            TCB_PREFETCH((const void *)((uintptr_t)bits + done / 8 + BITS_AHEAD));
        uint64_t present = present_lanes(bits, done, lanes);
        __m512i packed = _mm512_loadu_si512(in + at);
        __m512i spread = fills_lane ? packed : tcb_spread(&spreader, packed);
        add_vector(&totals, clean_lanes(spread, mask, flip, present, lane), present, lane);
    }
    for (; done < numbers->count; done += lanes, at += step) {
        size_t count = TCB_MIN(numbers->count - done, lanes);
        uint64_t present = _bzhi_u64(present_lanes(bits, done, count), (unsigned)count);
        __m512i spread = tcb_spread(&spreader, tcb_load_first(in + at, numbers->size - at));
        add_vector(&totals, clean_lanes(spread, mask, flip, present, lane), present, lane);
    }
    return reduce_lanes(totals, lane);
}

TCB_WIDE_STEP tcb_summary summarize_in_lanes(const tcb_numbers *numbers, unsigned lane,
                                             const uint8_t *bits)
{
    if (lane >= 32 && numbers->width == lane)
        return bits ? summarize_vectors(numbers, lane, true, bits)
                    : summarize_vectors(numbers, lane, true, NULL);
    return bits ? summarize_vectors(numbers, lane, false, bits)
                : summarize_vectors(numbers, lane, false, NULL);
}

TCB_AVX512 tcb_summary tcb_avx512_summarize(const tcb_numbers *numbers, const uint8_t *bits)
{
    unsigned width = numbers->width;
    if (width > 1 && width <= 8)
        return summarize_in_lanes(numbers, 8, bits);
    /* Lanes of 16 bits are summed as signed. */
    if (width > 8 && width <= 15)
        return summarize_in_lanes(numbers, 16, bits);
    if (width > 15 && tcb_fits_lanes(32, 0, width))
        return summarize_in_lanes(numbers, 32, bits);
    if (width > 15 && tcb_fits_lanes(64, 0, width))
        return summarize_in_lanes(numbers, 64, bits);
    return tcb_simd_summarize(numbers, bits);
}

TCB_WIDE_STEP void fill_wide_real_lanes(tcb_real_lanes *lanes, const uint8_t *in, unsigned width,
                                        const uint8_t *bits, size_t count)
{
    /* With three operations a load, the processor alone keeps too few loads in flight. */
    enum { VECTORS = TCB_SUM_LANES / 8, AHEAD = 2048 };
    __m512d sums[VECTORS], least[VECTORS], most[VECTORS];
    TCB_UNROLL
    for (size_t i = 0; i < VECTORS; i++) {
        sums[i] = _mm512_setzero_pd();
        least[i] = _mm512_set1_pd(INFINITY);
        most[i] = _mm512_set1_pd(-INFINITY);
    }
    for (size_t at = 0; at < count; at += TCB_SUM_LANES) {
        TCB_UNROLL
        for (size_t i = 0; i < VECTORS; i++, in += width) {
            TCB_PREFETCH((const void *)((uintptr_t)in + AHEAD)); /* NOLINT(*-no-int-to-ptr) */
            __mmask8 present = bits ? bits[at / 8 + i] : UINT8_MAX;
            __m512d values = width == 32 ? _mm512_cvtps_pd(_mm256_castsi256_ps(tcb_load256(in)))
                                         : _mm512_loadu_pd(in);
            /* Keeps `values` in a register; the compiler would load it for each use. */
            TCB_OPAQUE_VECTOR(values);
            sums[i] = _mm512_mask_add_pd(sums[i], present, sums[i], values);
            least[i] = _mm512_mask_min_pd(least[i], present, least[i], values);
            most[i] = _mm512_mask_max_pd(most[i], present, most[i], values);
        }
    }
    TCB_UNROLL
    for (size_t i = 0; i < VECTORS; i++) {
        _mm512_storeu_pd(lanes->sums + i * 8, sums[i]);
        least[0] = _mm512_min_pd(least[0], least[i]);
        most[0] = _mm512_max_pd(most[0], most[i]);
    }
    lanes->min = _mm512_reduce_min_pd(least[0]);
    lanes->max = _mm512_reduce_max_pd(most[0]);
}

TCB_AVX512 tcb_real_summary tcb_avx512_summarize_reals(const tcb_numbers *reals,
                                                       const uint8_t *bits)
{
    tcb_real_lanes lanes;
    size_t body = reals->count - reals->count % TCB_SUM_LANES;
    if (reals->width == 32)
        fill_wide_real_lanes(&lanes, reals->bytes, 32, bits, body);
    else if (bits)
        fill_wide_real_lanes(&lanes, reals->bytes, 64, bits, body);
    else
        fill_wide_real_lanes(&lanes, reals->bytes, 64, NULL, body);
    return tcb_finish_reals(&lanes, reals, bits, body);
}

#endif

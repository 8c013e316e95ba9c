/* The least, the greatest and the sum of numbers. */
#include "kernels/reals.h"

#if defined(TCB_AVX2)
#include "kernels/x86/summaries.h"
#elif defined(TCB_NEON)
#include "kernels/arm/summaries.h"
#endif

#ifdef TCB_SIMD

/* Few enough for partial sums in 32 bits, and for a second pass to find them in the cache. */
enum { SUMMARY_CHUNK = 4096 };

/* An absent value is replaced by a present one, which leaves the extremes alone and is taken out of
 * the sum afterwards. That costs one blend where masking would cost three. */
TCB_STEP tcb_summary32 summarize_present(const int32_t *values, const uint8_t *bits, size_t count)
{
    size_t first = tcb_simd_find_bit(bits, count, true);
    if (first == count)
        return (tcb_summary32){INT32_MAX, INT32_MIN, 0};
    int32_t stand_in = (int32_t)tcb_value_at(values, first);
    tcb_summary32 part = tcb_summarize_thirty_twos(values, bits, count, stand_in);
    part.sum -= stand_in * (int64_t)(count - tcb_simd_count_bits(bits, count));
    return part;
}

TCB_SIMD void tcb_simd_summarize32(const int32_t *values, const uint8_t *bits, size_t count,
                                   tcb_summary32 *summary)
{
    size_t body = count - count % 32;
    for (size_t at = 0; at < body; at += SUMMARY_CHUNK) {
        size_t chunk = TCB_MIN(body - at, SUMMARY_CHUNK);
        tcb_summary32 part = bits ? summarize_present(values + at, bits + at / 8, chunk)
                                  : tcb_summarize_thirty_twos(values + at, NULL, chunk, 0);
        summary->min = TCB_MIN(summary->min, part.min);
        summary->max = TCB_MAX(summary->max, part.max);
        summary->sum += part.sum;
    }
    tcb_portable_summarize32(values + body, bits ? bits + body / 8 : NULL, count - body, summary);
}

/* The summary of `words`, each of which is a number less 2^31. */
TCB_STEP tcb_summary summarize_words(const void *words, const uint8_t *bits, size_t count)
{
    tcb_summary32 part = {INT32_MAX, INT32_MIN, 0};
    tcb_simd_summarize32(words, bits, count, &part);
    size_t present = bits ? tcb_simd_count_bits(bits, count) : count;
    if (!present)
        return TCB_EMPTY_SUMMARY;
    const int64_t bias = -(int64_t)INT32_MIN;
    return (tcb_summary){(uint64_t)(part.min + bias),
                         (uint64_t)(part.max + bias),
                         {(uint64_t)(part.sum + bias * (int64_t)present), 0}};
}

/* Summarizes a multiple of 64 numbers, and at least 64, from the start. Returns how many. */
TCB_STEP size_t summarize_some(const tcb_numbers *numbers, const uint8_t *bits, tcb_summary *part)
{
    TCB_LINE_ALIGNED tcb_number_tile tile;
    size_t count = numbers->count / 64 * 64;
    const void *words = numbers->bytes;
    unsigned width = numbers->width;
#ifdef TCB_WIDEST_PAIRED
    size_t paired = tcb_unpack_groups(numbers->size, width, count) / 8 * 64;
    if (width <= TCB_WIDEST_PAIRED && paired) {
        *part = tcb_summarize_paired(numbers->bytes, width, bits, paired);
        return paired;
    }
#endif
    if (width != 64 && numbers->kind != TCB_SIGNED) {
        count = tcb_unpack_tile(numbers, count, INT32_MIN, &tile);
        words = &tile;
    }
    *part = width <= 32 ? summarize_words(words, bits, count)
            : bits      ? tcb_summarize_longs(words, tcb_sign_flip(numbers), bits, count)
                        : tcb_summarize_longs(words, tcb_sign_flip(numbers), NULL, count);
    return count;
}

TCB_SIMD tcb_summary tcb_simd_summarize(const tcb_numbers *numbers, const uint8_t *bits)
{
    if (numbers->width == 1)
        return tcb_summarize_bits(numbers, bits);
    tcb_summary summary = TCB_EMPTY_SUMMARY, part;
    tcb_numbers rest = *numbers;
    while (rest.count >= 64) {
        size_t done = summarize_some(&rest, bits, &part);
        tcb_summary_add(&summary, part);
        tcb_drop_numbers(&rest, done);
        bits = bits ? bits + done / 8 : NULL;
    }
    tcb_summary_add(&summary, tcb_portable_summarize(&rest, bits));
    return summary;
}

enum { REAL_VECTORS = TCB_SUM_LANES / TCB_REAL_LANES };

/* An absent value is 0 to the sum and NaN to the extremes, whose steps pass over NaN. */
TCB_STEP void add_real_lanes(tcb_reals *sums, tcb_reals *extremes, const uint8_t *in,
                             unsigned width, const uint8_t *bits)
{
    TCB_UNROLL
    for (size_t i = 0; i < REAL_VECTORS; i++) {
        tcb_reals values = tcb_reals_load(in + i * TCB_REAL_LANES * (width / 8), width);
        tcb_reals addend = values;
        if (bits)
            tcb_reals_mask(tcb_load_u32(bits), i, &addend, &values);
        sums[i] = tcb_reals_add(sums[i], addend);
        extremes[i % 2] = tcb_reals_min(values, extremes[i % 2]);
        extremes[2 + i % 2] = tcb_reals_max(values, extremes[2 + i % 2]);
    }
}

TCB_STEP void fill_real_lanes(tcb_real_lanes *lanes, const uint8_t *in, unsigned width,
                              const uint8_t *bits, size_t count)
{
    tcb_reals sums[REAL_VECTORS], extremes[4];
    TCB_UNROLL
    for (size_t i = 0; i < REAL_VECTORS; i++)
        sums[i] = tcb_reals_of(0);
    extremes[0] = extremes[1] = tcb_reals_of(INFINITY);
    extremes[2] = extremes[3] = tcb_reals_of(-INFINITY);
    for (size_t at = 0; at < count; at += TCB_SUM_LANES, in += (size_t)TCB_SUM_LANES * width / 8) {
        if (!bits || tcb_load_u32(bits + at / 8) == UINT32_MAX)
            add_real_lanes(sums, extremes, in, width, NULL);
        else
            add_real_lanes(sums, extremes, in, width, bits + at / 8);
    }
    TCB_UNROLL
    for (size_t i = 0; i < REAL_VECTORS; i++)
        tcb_reals_store(lanes->sums + i * TCB_REAL_LANES, sums[i]);
    lanes->min = tcb_reals_least(tcb_reals_min(extremes[0], extremes[1]));
    lanes->max = tcb_reals_greatest(tcb_reals_max(extremes[2], extremes[3]));
}

TCB_SIMD tcb_real_summary tcb_simd_summarize_reals(const tcb_numbers *reals, const uint8_t *bits)
{
    tcb_real_lanes lanes;
    size_t body = reals->count - reals->count % TCB_SUM_LANES;
    if (reals->width == 32)
        fill_real_lanes(&lanes, reals->bytes, 32, bits, body);
    else
        fill_real_lanes(&lanes, reals->bytes, 64, bits, body);
    return tcb_finish_reals(&lanes, reals, bits, body);
}

#endif

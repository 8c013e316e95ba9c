#include "scan/aggregate.h"

#include <math.h>

#include "scan/bits.h"

#define TWO_TO_THE_64 18446744073709551616.0

static tcb_value integer_value(tcb_ctype ctype, uint64_t bits)
{
    return ctype == TCB_AS_BOOL  ? (tcb_value){.boolean = bits}
           : ctype == TCB_AS_I32 ? (tcb_value){.i32 = (int32_t)bits}
                                 : (tcb_value){.i64 = (int64_t)bits};
}

static tcb_value real_value(tcb_ctype ctype, double value)
{
    return ctype == TCB_AS_F32 ? (tcb_value){.f32 = (float)value} : (tcb_value){.f64 = value};
}

/* The summary is of `stats->present` numbers, which are ordinals once the batch's base is added. */
static void set_integers(tcb_stats *stats, const tcb_batch *batch, bool is_unsigned,
                         tcb_summary summary)
{
    uint64_t zero = is_unsigned ? 0 : TCB_ORDINAL_OF_ZERO, offset = batch->base - zero;
    tcb_wide offsets = tcb_wide_product(offset, stats->present);
    if (batch->base < zero)
        offsets.high -= stats->present;
    tcb_wide sum = tcb_wide_add(summary.sum, offsets);
    stats->has_bounds = summary.min <= summary.max;
    stats->min = integer_value(batch->ctype, summary.min + offset);
    stats->max = integer_value(batch->ctype, summary.max + offset);
    stats->sum = (int64_t)sum.low;
    stats->sum_high = (int64_t)sum.high;
}

static void set_reals(tcb_stats *stats, tcb_ctype ctype, tcb_real_summary summary)
{
    stats->has_bounds = summary.min <= summary.max;
    stats->min = real_value(ctype, summary.min);
    stats->max = real_value(ctype, summary.max);
    stats->real_sum = summary.sum;
}

static void aggregate_batch(tcb_stats *stats, const tcb_batch *batch, const uint8_t *bits,
                            bool is_unsigned)
{
    const tcb_numbers *numbers = &batch->numbers;
    if (tcb_is_text(batch->ctype)) {
        stats->has_bounds = tcb_text_extremes(batch, bits, &stats->min, &stats->max);
    } else if (tcb_is_real(batch->ctype)) {
        tcb_real_summary summary;
        tcb_summarize_without_nans(numbers, bits, &summary);
        set_reals(stats, batch->ctype, summary);
    } else {
        set_integers(stats, batch, is_unsigned, tcb_kernels()->summarize(numbers, bits));
    }
}

/* Gives each run its weight, which is how many of its rows are wanted, and a bit if any is. */
static void weigh_runs(const tcb_piece *piece, uint32_t *weights, uint8_t *weighty)
{
    const tcb_runs *runs = piece->runs;
    size_t start = piece->first;
    memset(weighty, piece->wanted ? 0 : UINT8_MAX, tcb_bitmap_size(runs->count));
    for (size_t i = 0; i < runs->count; start = runs->ends[i++]) {
        weights[i] = runs->ends[i] - (uint32_t)start;
        if (!piece->wanted)
            continue;
        weights[i] = (uint32_t)tcb_count_bits(piece->wanted, start - piece->first,
                                              runs->ends[i] - piece->first);
        if (weights[i])
            tcb_set_bit(weighty, i);
    }
}

static double weighted_real_sum(const tcb_numbers *reals, const uint32_t *weights)
{
    double sum = 0;
    for (size_t i = 0; i < reals->count; i++) {
        double value = tcb_load_real(reals->bytes + i * (reals->width / 8), reals->width);
        if (weights[i] && !isnan(value))
            sum += value * weights[i];
    }
    return sum;
}

/* The weights add up to less than 2^31, so the products of each half fit 64 bits together. */
TCB_INLINE tcb_wide weighted_sum(const tcb_numbers *numbers, size_t size, const uint32_t *weights)
{
    uint64_t flip = tcb_sign_flip(numbers), lowers = 0, uppers = 0;
    for (size_t i = 0; i < numbers->count; i++) {
        uint64_t number = 0;
        memcpy(&number, numbers->bytes + i * size, size);
        number ^= flip;
        lowers += (number & UINT32_MAX) * weights[i];
        uppers += size == 8 ? (number >> 32) * weights[i] : 0;
    }
    return tcb_wide_add((tcb_wide){uppers << 32, uppers >> 32}, (tcb_wide){lowers, 0});
}

/* A run with a step is a sequence, all of whose rows are wanted. Its first value is counted. */
static void add_sequences(tcb_summary *summary, const tcb_piece *piece, const uint32_t *weights)
{
    const tcb_runs *runs = piece->runs;
    if (tcb_kernels()->all_below(runs->steps, runs->count, 1))
        return;
    for (size_t i = 0; i < runs->count; i++) {
        if (!runs->steps[i])
            continue;
        int64_t rise = (int64_t)runs->steps[i] * (weights[i] - 1);
        uint64_t last = tcb_batch_ordinal(&piece->batch, i) - piece->batch.base + (uint64_t)rise;
        int64_t more = rise * weights[i] / 2;
        tcb_summary_add(summary,
                        (tcb_summary){last, last, {(uint64_t)more, more < 0 ? UINT64_MAX : 0}});
    }
}

static void aggregate_runs(tcb_stats *stats, const tcb_piece *piece, bool is_unsigned)
{
    const tcb_batch *batch = &piece->batch;
    const tcb_numbers *numbers = &batch->numbers;
    uint32_t weights[TCB_RUN_BATCH];
    uint8_t weighty[TCB_RUN_BATCH / 8];
    weigh_runs(piece, weights, weighty);
    if (tcb_is_text(batch->ctype) || tcb_is_real(batch->ctype)) {
        aggregate_batch(stats, batch, weighty, is_unsigned);
        stats->real_sum = tcb_is_real(batch->ctype) ? weighted_real_sum(numbers, weights) : 0;
        return;
    }
    tcb_summary summary = tcb_kernels()->summarize(numbers, weighty);
    summary.sum = numbers->width == 8    ? weighted_sum(numbers, 1, weights)
                  : numbers->width == 32 ? weighted_sum(numbers, 4, weights)
                                         : weighted_sum(numbers, 8, weights);
    if (batch->ctype == TCB_AS_I32)
        add_sequences(&summary, piece, weights);
    set_integers(stats, batch, is_unsigned, summary);
}

static size_t count_wanted(const tcb_piece *piece)
{
    return piece->wanted ? tcb_kernels()->count_bits(piece->wanted, piece->count) : piece->count;
}

tcb_stats tcb_aggregate(const tcb_piece *piece, bool is_unsigned)
{
    tcb_stats stats = {.present = count_wanted(piece)};
    switch (piece->form) {
    case TCB_PIECE_ROWS: aggregate_batch(&stats, &piece->batch, piece->wanted, is_unsigned); break;
    case TCB_PIECE_PICKED: aggregate_batch(&stats, &piece->batch, NULL, is_unsigned); break;
    case TCB_PIECE_RUNS: aggregate_runs(&stats, piece, is_unsigned); break;
    }
    return stats;
}

size_t tcb_mark_used(const tcb_piece *piece, uint8_t *used)
{
    const int32_t *codes = (const void *)piece->batch.numbers.bytes;
    size_t count = piece->batch.numbers.count;
    const uint8_t *bits = piece->wanted;
    uint32_t weights[TCB_RUN_BATCH];
    uint8_t weighty[TCB_RUN_BATCH / 8];
    if (bits && piece->form == TCB_PIECE_RUNS) {
        weigh_runs(piece, weights, weighty);
        bits = weighty;
    }
    for (size_t i = 0; !bits && i < count; i++)
        used[codes[i]] = 1;
    for (size_t at = 0; bits && at < count; at += 64)
        for (uint64_t left = tcb_bitmap_word(bits, at, count, 0); left; left &= left - 1)
            used[codes[at + tcb_lowest_bit(left)]] = 1;
    return count_wanted(piece);
}

static bool value_is_less(tcb_ctype ctype, bool is_unsigned, const tcb_value *a, const tcb_value *b)
{
    switch (ctype) {
    case TCB_AS_BOOL: return a->boolean < b->boolean;
    case TCB_AS_I32: return a->i32 < b->i32;
    case TCB_AS_I64: return is_unsigned ? (uint64_t)a->i64 < (uint64_t)b->i64 : a->i64 < b->i64;
    case TCB_AS_F32: return a->f32 < b->f32;
    case TCB_AS_F64: return a->f64 < b->f64;
    case TCB_AS_STRING:
    case TCB_AS_UUID: break;
    }
    return tcb_compare_texts(ctype, a, b) < 0;
}

void tcb_stats_add(tcb_type type, tcb_stats *total, const tcb_stats *part)
{
    tcb_ctype ctype = tcb_element_ctype(type.element);
    bool is_unsigned = type.logical == TCB_UINT64;
    total->present += part->present;
    total->absent += part->absent;
    if (!part->has_bounds)
        return;
    if (!total->has_bounds || value_is_less(ctype, is_unsigned, &part->min, &total->min))
        total->min = part->min;
    if (!total->has_bounds || value_is_less(ctype, is_unsigned, &total->max, &part->max))
        total->max = part->max;
    total->has_bounds = true;
    if (tcb_is_real(ctype)) {
        total->real_sum += part->real_sum;
        return;
    }
    tcb_wide sum = tcb_wide_add((tcb_wide){(uint64_t)total->sum, (uint64_t)total->sum_high},
                                (tcb_wide){(uint64_t)part->sum, (uint64_t)part->sum_high});
    total->sum = (int64_t)sum.low;
    total->sum_high = (int64_t)sum.high;
    total->sum_overflows = total->sum_high != (total->sum < 0 ? -1 : 0);
    total->real_sum = total->sum_overflows
                          ? (double)total->sum_high * TWO_TO_THE_64 + (double)sum.low
                          : (double)total->sum;
}

/* Sizing the integer encodings without writing them. */
#include "codec/integers/encode.h"
#include "kernels/kernels.h"

enum {
    /* Loops over a group have a fixed length, so compilers vectorise them. A run whose length
     * takes more than a byte has 64 values, so it covers a group in which no run starts. */
    TALLY_GROUP = 32,
    /* A group's three sums share one word. */
    TALLY_FIELD_BITS = 10,
    TALLY_FIELD_MASK = (1 << TALLY_FIELD_BITS) - 1
};

typedef struct open_tally {
    tcb_int_tally sums;
    int32_t last;
    uint64_t run; /* the last run's length, up to date between batches and in a long run */
    bool in_long_run;
} open_tally;

/* Room for the value before a batch, and for padding its last group. */
typedef struct tally_batch {
    int32_t values[1 + TCB_ENCODE_BATCH + TALLY_GROUP];
} tally_batch;

TCB_INLINE int32_t counter32_size(int32_t value)
{
    int32_t magnitude = value < 0 ? ~value : value;
    return 1 + (magnitude >= 1 << 6) + (magnitude >= 1 << 13) + (magnitude >= 1 << 20) +
           (magnitude >= 1 << 27);
}

/* Returns the number of runs that start in the group. */
static uint32_t tally_group(tcb_int_tally *sums, const int32_t *group)
{
    int32_t fields = 0;
    for (int i = 0; i < TALLY_GROUP; i++) {
        int32_t size = counter32_size(group[i]);
        int32_t as_run = (size | 1 << TALLY_FIELD_BITS) << TALLY_FIELD_BITS;
        fields += size + (as_run & -(group[i] != group[i - 1]));
    }
    uint32_t starts = (uint32_t)fields >> 2 * TALLY_FIELD_BITS;
    sums->counter_bytes += (uint32_t)fields & TALLY_FIELD_MASK;
    sums->run_bytes += starts + ((uint32_t)fields >> TALLY_FIELD_BITS & TALLY_FIELD_MASK);
    sums->runs += starts;
    return starts;
}

/* The length of a run that starts within `values` and reaches `end`. */
static size_t run_ending_at(const int32_t *values, size_t end)
{
    size_t start = end - 1;
    while (values[start] == (values - 1)[start])
        start--;
    return end - start;
}

static void end_long_run(open_tally *tally, size_t more)
{
    /* A longer run than a counter32 can count makes the encoding too large to be chosen. */
    uint64_t run = tally->run + more;
    tally->sums.run_bytes += run > TCB_MAX_ROWS ? run : tcb_counter_size((int64_t)run) - 1;
    tally->in_long_run = false;
}

static void tally_values(open_tally *tally, int32_t *values, size_t count)
{
    if (!count)
        return;
    values[-1] = tally->sums.runs ? tally->last : ~values[0];
    tally->last = values[count - 1];
    size_t padding = (0 - count) % TALLY_GROUP;
    for (size_t i = 0; i < padding; i++)
        values[count + i] = tally->last;

    for (size_t at = 0; at < count; at += TALLY_GROUP) {
        if (!tally_group(&tally->sums, values + at)) {
            if (!tally->in_long_run && at)
                tally->run = run_ending_at(values, at);
            tally->in_long_run = true;
            tally->run += TCB_MIN(count - at, TALLY_GROUP);
        } else if (tally->in_long_run) {
            size_t more = 0;
            while (values[at + more] == (values - 1)[at])
                more++;
            end_long_run(tally, more);
        }
    }
    if (!tally->in_long_run)
        tally->run = run_ending_at(values, count);
    tally->sums.counter_bytes -= padding * tcb_counter_size(tally->last);
}

static tcb_int_tally close_tally(open_tally *tally)
{
    if (tally->in_long_run)
        end_long_run(tally, 0);
    return tally->sums;
}

/* `values` has just been tallied, so it is padded and follows the value before it. */
static void take_differences(int32_t *restrict out, const int32_t *restrict values, size_t count)
{
    for (size_t at = 0; at < count; at += TALLY_GROUP, out += TALLY_GROUP, values += TALLY_GROUP)
        for (int i = 0; i < TALLY_GROUP; i++)
            out[i] = (int32_t)((uint32_t)values[i] - (uint32_t)values[i - 1]);
}

tcb_int_shape tcb_measure_ints(const tcb_ints *ints, bool with_differences)
{
    if (!ints->count)
        return (tcb_int_shape){0};
    tally_batch batch, steps;
    int32_t *values = batch.values + 1;
    open_tally of_values = {0}, of_steps = {0};
    tcb_summary32 range = {INT32_MAX, INT32_MIN, 0};
    for (uint64_t first = 0; first < ints->count; first += TCB_ENCODE_BATCH) {
        size_t count = (size_t)TCB_MIN(ints->count - first, TCB_ENCODE_BATCH);
        ints->read(ints, first, count, values);
        tcb_kernels()->summarize32(values, NULL, count, &range);
        tally_values(&of_values, values, count);
        if (!with_differences)
            continue;
        /* The first value has no difference, and is stored as it is. */
        size_t skipped = first == 0;
        if (skipped)
            of_steps.sums.counter_bytes = of_steps.sums.run_bytes = tcb_counter_size(values[0]);
        take_differences(steps.values + 1, values, count);
        tally_values(&of_steps, steps.values + 1 + skipped, count - skipped);
    }
    return (tcb_int_shape){ints->count, range.min, range.max, close_tally(&of_values),
                           close_tally(&of_steps)};
}

static tcb_choice as_counters(const tcb_int_tally *tally, uint64_t count, unsigned cost,
                              tcb_seek_rate rate)
{
    return (tcb_choice){.size = tally->counter_bytes,
                        .seek_size = tcb_seek_estimate(count, rate),
                        .cost = TCB_COST_FIRST_USE + count * cost};
}

static tcb_choice as_runs(const tcb_int_tally *tally, uint64_t count, unsigned cost)
{
    uint64_t for_runs = TCB_MIN(tally->runs * TCB_COST_RUN, count * TCB_COST_IN_SHORT_RUN);
    return (tcb_choice){.size = tally->run_bytes,
                        .seek_size = tcb_seek_estimate(tally->runs, TCB_SEEK_RUNS),
                        .cost = TCB_COST_FIRST_USE + count * cost + for_runs};
}

static void offer_varints(tcb_menu *menu, tcb_choice outer, const tcb_int_shape *shape)
{
    size_t longest = TCB_MAX(tcb_counter_size(shape->min), tcb_counter_size(shape->max));
    tcb_choice even = {.size = shape->count * longest,
                       .cost = shape->count * TCB_COST_EVEN_COUNTER};
    if (even.size != shape->values.counter_bytes) {
        tcb_choice shortest =
            as_counters(&shape->values, shape->count, TCB_COST_COUNTER, TCB_SEEK_COUNTERS);
        tcb_menu_offer(menu, tcb_choice_with(outer, shortest));
    }
    outer.counter_size = (uint8_t)longest;
    tcb_menu_offer(menu, tcb_choice_with(outer, even));
}

void tcb_offer_ints(tcb_menu *menu, tcb_choice outer, const tcb_int_shape *shape,
                    tcb_encoding encoding)
{
    outer.inner = (uint8_t)encoding;
    tcb_choice ints;
    switch (encoding) {
    case TCB_VARINT: offer_varints(menu, outer, shape); return;
    case TCB_DELTA:
        ints = as_counters(&shape->differences, shape->count, TCB_COST_DIFFERENCE,
                           TCB_SEEK_DIFFERENCES);
        break;
    case TCB_RLE: ints = as_runs(&shape->values, shape->count, TCB_COST_IN_RUN); break;
    default: ints = as_runs(&shape->differences, shape->count, TCB_COST_IN_RUN + 1); break;
    }
    tcb_menu_offer(menu, tcb_choice_with(outer, ints));
}

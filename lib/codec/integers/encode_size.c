/* Sizing the integer encodings without writing them. */
#include "codec/integers/encode.h"

enum {
    /* Loops over a group have a fixed length, so compilers vectorise them. A run whose length
     * takes more than a byte has 64 values, so it covers a group in which no run starts. */
    TOTALS_GROUP = 32,
    /* A group's three sums share one word. */
    TOTALS_FIELD_BITS = 10,
    TOTALS_FIELD_MASK = (1 << TOTALS_FIELD_BITS) - 1
};

typedef struct open_totals {
    tcb_int_totals sums;
    int32_t last;
    uint64_t run; /* the last run's length, up to date between frames and in a long run */
    bool in_long_run;
} open_totals;

/* Room for the value before a frame, and for padding its last group. */
typedef struct padded_frame {
    int32_t values[1 + TCB_FRAME_VALUES + TOTALS_GROUP];
} padded_frame;

TCB_INLINE int32_t counter32_size(int32_t value)
{
    int32_t magnitude = value < 0 ? ~value : value;
    return 1 + (magnitude >= 1 << 6) + (magnitude >= 1 << 13) + (magnitude >= 1 << 20) +
           (magnitude >= 1 << 27);
}

/* Returns the number of runs that start in the group. */
static uint32_t add_group(tcb_int_totals *sums, const int32_t *group)
{
    int32_t fields = 0;
    for (int i = 0; i < TOTALS_GROUP; i++) {
        int32_t size = counter32_size(group[i]);
        int32_t as_run = (size | 1 << TOTALS_FIELD_BITS) << TOTALS_FIELD_BITS;
        fields += size + (as_run & -(group[i] != group[i - 1]));
    }
    uint32_t starts = (uint32_t)fields >> 2 * TOTALS_FIELD_BITS;
    sums->counter_bytes += (uint32_t)fields & TOTALS_FIELD_MASK;
    sums->run_bytes += starts + ((uint32_t)fields >> TOTALS_FIELD_BITS & TOTALS_FIELD_MASK);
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

static void end_long_run(open_totals *totals, size_t more)
{
    /* A longer run than a counter32 can count makes the encoding too large to be chosen. */
    uint64_t run = totals->run + more;
    totals->sums.run_bytes += run > TCB_MAX_ROWS ? run : tcb_counter_size((int64_t)run) - 1;
    totals->in_long_run = false;
}

static void add_to_totals(open_totals *totals, int32_t *values, size_t count)
{
    if (!count)
        return;
    values[-1] = totals->sums.runs ? totals->last : ~values[0];
    totals->last = values[count - 1];
    size_t padding = (0 - count) % TOTALS_GROUP;
    for (size_t i = 0; i < padding; i++)
        values[count + i] = totals->last;

    for (size_t at = 0; at < count; at += TOTALS_GROUP) {
        if (!add_group(&totals->sums, values + at)) {
            if (!totals->in_long_run && at)
                totals->run = run_ending_at(values, at);
            totals->in_long_run = true;
            totals->run += TCB_MIN(count - at, TOTALS_GROUP);
        } else if (totals->in_long_run) {
            size_t more = 0;
            while (values[at + more] == (values - 1)[at])
                more++;
            end_long_run(totals, more);
        }
    }
    if (!totals->in_long_run)
        totals->run = run_ending_at(values, count);
    totals->sums.counter_bytes -= padding * tcb_counter_size(totals->last);
}

static tcb_int_totals close_totals(open_totals *totals)
{
    if (totals->in_long_run)
        end_long_run(totals, 0);
    return totals->sums;
}

/* `values` has just been added to totals, so it is padded and follows the value before it. */
static void take_differences(int32_t *restrict out, const int32_t *restrict values, size_t count)
{
    for (size_t at = 0; at < count; at += TOTALS_GROUP, out += TOTALS_GROUP, values += TOTALS_GROUP)
        for (int i = 0; i < TOTALS_GROUP; i++)
            out[i] = (int32_t)((uint32_t)values[i] - (uint32_t)values[i - 1]);
}

typedef struct int_measurement {
    open_totals values;
    open_totals differences;
    bool with_differences;
} int_measurement;

static tcb_status measure_frame(void *context, const tcb_frame *frame, tcb_error *error)
{
    (void)error;
    int_measurement *so_far = context;
    padded_frame padded, steps;
    int32_t *values = memcpy(padded.values + 1, frame->values, frame->count * sizeof *values);
    /* The first value has no difference, and is stored as it is. */
    size_t skipped = !so_far->values.sums.runs;
    add_to_totals(&so_far->values, values, frame->count);
    if (!so_far->with_differences)
        return TCB_OK;
    tcb_int_totals *sums = &so_far->differences.sums;
    if (skipped)
        sums->counter_bytes = sums->run_bytes = tcb_counter_size(values[0]);
    take_differences(steps.values + 1, values, frame->count);
    add_to_totals(&so_far->differences, steps.values + 1 + skipped, frame->count - skipped);
    return TCB_OK;
}

tcb_status tcb_measure_ints(const tcb_list *ints, bool with_differences, tcb_int_sizes *sizes,
                            tcb_error *error)
{
    int_measurement found = {.with_differences = with_differences};
    TCB_TRY(tcb_list_visit(ints, measure_frame, &found, error));
    *sizes = (tcb_int_sizes){ints, close_totals(&found.values), close_totals(&found.differences)};
    return TCB_OK;
}

tcb_status tcb_offer_ints(tcb_candidates *candidates, tcb_candidate outer,
                          const tcb_int_sizes *sizes, tcb_encoding encoding, tcb_error *error)
{
    const tcb_int_totals *totals =
        tcb_has_differences(encoding) ? &sizes->differences : &sizes->values;
    tcb_candidate shortest = outer;
    shortest.ints = (tcb_int_form){.encoding = encoding};
    shortest.size += tcb_has_runs(encoding) ? totals->run_bytes : totals->counter_bytes;
    tcb_offer(candidates, shortest);
    if (!candidates->complete || tcb_has_differences(encoding))
        return TCB_OK;
    TCB_TRY(tcb_use_even_counters(&outer, sizes->ints, encoding, error));
    if (outer.size != shortest.size)
        tcb_offer(candidates, outer);
    return TCB_OK;
}

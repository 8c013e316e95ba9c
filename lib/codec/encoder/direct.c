/* Choosing encodings for the default layout. Only those that can be addressed are considered, and
 * one that adds a step to each read must save a good share of the bytes. Numbers are held to more
 * than strings, because they are scanned at a few hundredths of a nanosecond each. */
#include "codec/encoder/stream.h"

enum {
    /* One load of 8 bytes reaches a value of this many bits wherever it starts. */
    WIDEST_DIRECT_PACKING = 57,
    /* Summing a run costs as much as summing about this many packed numbers. */
    SHORTEST_NUMBER_RUNS = 40,
    /* Flat fields of this many bytes stay in the second cache. */
    CACHED_FIELDS = 256 << 10,
    /* A dictionary this small is built as quickly as it is estimated. */
    SMALL_DICTIONARY = 1 << 13,
    /* These bound the memory for building a dictionary, whatever the size of the table. */
    MOST_ENTRIES = 1 << 20,
    MOST_ENTRY_TEXT = 32 << 20,
    OFFSET_SIZE = 2
};

/* A candidate, and the bytes that it takes with its directory. */
typedef struct direct_form {
    tcb_candidate candidate;
    uint64_t cost;
} direct_form;

/* Lengths are taken to need two bytes. */
static uint64_t cost_of_runs(uint64_t count, uint64_t runs, unsigned value_width)
{
    uint64_t directory = tcb_runs_are_long((uint32_t)count, (uint32_t)runs)
                             ? (count / TCB_UPPER_RANK_ITEMS + runs) * TCB_RANK_SIZE
                             : (count / TCB_RANK_ITEMS + 1) * TCB_RANK_SIZE;
    return runs * (value_width + 2) + (runs > 1 ? directory : 0);
}

static bool runs_pay(const tcb_list *ints, uint64_t other_cost)
{
    uint64_t runs = ints->end.summary.runs;
    return 2 * cost_of_runs(ints->end.count, runs, tcb_widest_counter(ints)) <= other_cost;
}

/* A cell takes three times as long through runs as from cached fields. Saving a byte a row or less
 * is not worth that, but a constant is as quick as any field. */
static bool flat_is_cheap(const tcb_list *ints, unsigned bits)
{
    return ints->end.summary.runs > 1 && bits <= 8 && ints->end.count * bits / 8 <= CACHED_FIELDS;
}

static bool has_long_runs(const tcb_list *numbers)
{
    return numbers->end.count / SHORTEST_NUMBER_RUNS >= numbers->end.summary.runs;
}

/* The least that the codes of a dictionary cost. */
static uint64_t cost_of_codes(uint64_t count, uint64_t runs, uint64_t entries)
{
    unsigned width = tcb_counter_size((int64_t)entries - 1);
    uint64_t in_runs = cost_of_runs(count, runs, width);
    return 2 * in_runs <= count * width ? in_runs : count * width;
}

static tcb_status check_progression(void *context, const tcb_frame *frame, tcb_error *error)
{
    (void)error;
    int64_t *next_and_step = context;
    const int32_t *values = frame->values;
    bool holds = true;
    for (size_t i = 0; i < frame->count; i++)
        holds &= values[i] == next_and_step[0] + (int64_t)i * next_and_step[1];
    next_and_step[0] += (int64_t)frame->count * next_and_step[1];
    return holds ? TCB_OK : TCB_ABSENT;
}

/* An arithmetic progression is its first value and one run of differences. TCB_ABSENT for any
 * other list. */
static tcb_status use_progression(tcb_candidate *candidate, const tcb_list *ints, tcb_error *error)
{
    const tcb_list_summary *all = &ints->end.summary;
    int64_t steps = (int64_t)ints->end.count - 1;
    int64_t first = all->last == all->max ? all->min : all->max;
    if (steps < 2 || all->runs != ints->end.count || (all->last - first) % steps)
        return TCB_ABSENT;
    int64_t step = (all->last - first) / steps;
    tcb_status status = tcb_list_visit(ints, check_progression, (int64_t[]){first, step}, error);
    if (status == TCB_OK) {
        candidate->ints = (tcb_int_form){.encoding = TCB_DELTA_RLE};
        candidate->size +=
            tcb_counter_size(first) + tcb_counter_size(steps) + tcb_counter_size(step);
    }
    return status;
}

/* Adds the integers of WHOLE or the codes of a dictionary to what comes before them. */
static tcb_status add_direct_ints(direct_form *form, const tcb_list *ints, bool may_be_flat,
                                  tcb_error *error)
{
    uint64_t count = ints->end.count, flat = count * tcb_widest_counter(ints);
    bool in_runs =
        runs_pay(ints, flat) && !(may_be_flat && flat_is_cheap(ints, 8 * tcb_widest_counter(ints)));
    form->cost +=
        form->candidate.size +
        (in_runs ? cost_of_runs(count, ints->end.summary.runs, tcb_widest_counter(ints)) : flat);
    return tcb_use_even_counters(&form->candidate, ints, in_runs ? TCB_RLE : TCB_VARINT, error);
}

/* TCB_ABSENT if the stream has more distinct values than the limits allow. */
static tcb_status make_dictionary(tcb_stream *stream, uint64_t most_entries, direct_form *form,
                                  tcb_error *error)
{
    tcb_distinct *distinct = &stream->distinct;
    tcb_status status =
        tcb_find_distinct(distinct, stream->values, most_entries, MOST_ENTRY_TEXT, error);
    if (status != TCB_OK)
        return status;
    bool has_offsets = stream->element == TCB_STRING && distinct->count > TCB_FEW_ENTRIES;
    *form = (direct_form){tcb_dictionary_candidate(distinct),
                          has_offsets ? (uint64_t)distinct->count * OFFSET_SIZE : 0};
    TCB_TRY(add_direct_ints(form, &distinct->codes, stream->element == TCB_STRING, error));
    if (form->candidate.ints.encoding == TCB_RLE)
        form->candidate.encoding = TCB_DICT_RLE;
    return TCB_OK;
}

/* One field for each value: packed bits, unless they save less than an eighth of RAW. */
static tcb_status choose_flat(const tcb_stream *stream, tcb_candidate *choice, tcb_error *error)
{
    *choice = tcb_raw_candidate(stream);
    tcb_candidate narrower = {.encoding = TCB_VARINT};
    if (tcb_stream_may_use(stream, TCB_BITPACK) &&
        tcb_packed_width(stream->values) <= WIDEST_DIRECT_PACKING)
        narrower = tcb_bitpack_candidate(stream->values);
    else if (tcb_stream_may_use(stream, TCB_VARINT))
        TCB_TRY(tcb_use_even_counters(&narrower, stream->values, TCB_VARINT, error));
    else
        return TCB_OK;
    if (narrower.size <= choice->size - choice->size / 8)
        *choice = narrower;
    return TCB_OK;
}

static tcb_status choose_for_ints(tcb_stream *stream, tcb_candidate *choice, tcb_error *error)
{
    tcb_candidate other = {.encoding = TCB_DELTA_RLE};
    tcb_status status = tcb_stream_may_use(stream, TCB_DELTA_RLE)
                            ? use_progression(&other, stream->values, error)
                            : TCB_ABSENT;
    if (status != TCB_ABSENT) {
        *choice = other;
        return status;
    }
    TCB_TRY(choose_flat(stream, choice, error));
    if (!has_long_runs(stream->values) || !runs_pay(stream->values, choice->size) ||
        (choice->encoding == TCB_BITPACK &&
         flat_is_cheap(stream->values, tcb_packed_width(stream->values))))
        return TCB_OK;
    *choice = (tcb_candidate){.encoding = TCB_RLE};
    return tcb_use_even_counters(choice, stream->values, TCB_RLE, error);
}

/* TCB_ABSENT unless every float is an integer. */
static tcb_status make_whole(tcb_stream *stream, direct_form *form, tcb_error *error)
{
    tcb_status status =
        tcb_stream_may_use(stream, TCB_WHOLE) ? tcb_find_whole_numbers(stream, error) : TCB_ABSENT;
    if (status != TCB_OK)
        return status;
    *form = (direct_form){.candidate = {.encoding = TCB_WHOLE, .size = 1}};
    return add_direct_ints(form, &stream->wholes, false, error);
}

/* Bigints and floats have runs only by way of WHOLE or a dictionary. */
static tcb_status choose_for_numbers(tcb_stream *stream, tcb_candidate *choice, tcb_error *error)
{
    TCB_TRY(choose_flat(stream, choice, error));
    if (!has_long_runs(stream->values))
        return TCB_OK;
    direct_form form;
    tcb_status status = make_whole(stream, &form, error);
    if (status == TCB_ABSENT)
        status = make_dictionary(stream, MOST_ENTRIES, &form, error);
    if (status == TCB_OK && form.candidate.ints.encoding == TCB_RLE &&
        2 * form.cost <= choice->size)
        *choice = form.candidate;
    return TCB_MIN(status, TCB_OK);
}

/* Building a large dictionary is slow, so it is tried only if an estimate says that it pays. */
static tcb_status make_large_dictionary(tcb_stream *stream, uint64_t limit, direct_form *form,
                                        tcb_error *error)
{
    tcb_distinct_estimate found;
    tcb_status status = tcb_estimate_distinct(stream->values, MOST_ENTRIES,
                                              TCB_MIN(limit, MOST_ENTRY_TEXT), &found, error);
    if (status != TCB_OK)
        return status;
    uint64_t cost = found.text + found.count * (1 + OFFSET_SIZE) +
                    cost_of_codes(stream->values->end.count, found.runs, found.count);
    if (cost > limit)
        return TCB_ABSENT;
    TCB_TRY(tcb_pool_reserve(&stream->distinct.strings, found.count, error));
    return make_dictionary(stream, MOST_ENTRIES, form, error);
}

static tcb_status choose_for_strings(tcb_stream *stream, tcb_candidate *choice, tcb_error *error)
{
    *choice = tcb_raw_candidate(stream);
    uint64_t limit = (choice->size + stream->values->end.count * OFFSET_SIZE) * 3 / 4;
    direct_form form;
    tcb_status status = make_dictionary(stream, SMALL_DICTIONARY, &form, error);
    if (status == TCB_ABSENT)
        status = make_large_dictionary(stream, limit, &form, error);
    if (status == TCB_OK && form.cost <= limit)
        *choice = form.candidate;
    return TCB_MIN(status, TCB_OK);
}

tcb_status tcb_choose_direct(tcb_stream *stream, tcb_candidate *choice, tcb_error *error)
{
    *choice = tcb_raw_candidate(stream);
    if (!stream->values->end.count)
        return TCB_OK;
    switch (stream->element) {
    case TCB_ENUM:
    case TCB_BOOL:
    case TCB_INT: return choose_for_ints(stream, choice, error);
    case TCB_BIGINT:
    case TCB_FLOAT:
    case TCB_DOUBLE: return choose_for_numbers(stream, choice, error);
    case TCB_STRING: return choose_for_strings(stream, choice, error);
    case TCB_UUID:
    case TCB_UNKNOWN: break;
    }
    return TCB_OK;
}

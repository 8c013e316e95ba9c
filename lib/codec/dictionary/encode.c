/* The dictionary encodings: DICT, DICT_FRONT and DICT_SEG. In each family, the encoding whose codes
 * are runs has the next number. */
#include "codec/encoder/stream.h"

enum {
    /* Codes from here on take at least three bytes. */
    SHORT_CODES = 1 << 13,
    /* A reader spells a compressed dictionary out in memory, of which it allows itself 64 times the
     * file by default. Half of that is left for everything else. */
    MOST_EXPANSION = 32,
    HARMLESS_TEXT = 1 << 16
};

static tcb_status offer_family(tcb_candidates *candidates, tcb_candidate entries,
                               const tcb_int_sizes *codes, tcb_error *error)
{
    TCB_TRY(tcb_offer_ints(candidates, entries, codes, TCB_VARINT, error));
    entries.encoding++;
    return tcb_offer_ints(candidates, entries, codes, TCB_RLE, error);
}

/* With more entries than this, a dictionary of numbers needs over `limit` bytes. */
static uint64_t most_number_entries(const tcb_list *values, uint64_t limit)
{
    uint64_t least_codes = TCB_MIN(values->end.count, 2 * values->end.summary.runs);
    return SHORT_CODES + (limit - TCB_MIN(limit, least_codes)) / (values->width + 2);
}

tcb_candidate tcb_dictionary_candidate(const tcb_distinct *distinct)
{
    return (tcb_candidate){.encoding = TCB_DICT,
                           .size = tcb_counter_size(distinct->count) + distinct->raw_size};
}

static tcb_status offer_plain(tcb_stream *stream, tcb_candidates *candidates, tcb_error *error)
{
    /* The other families need the strings, whatever the size of this one. */
    uint64_t most = stream->element == TCB_STRING
                        ? UINT64_MAX
                        : most_number_entries(stream->values, tcb_size_to_beat(candidates));
    tcb_status status =
        tcb_find_distinct(&stream->distinct, stream->values, most, UINT64_MAX, error);
    if (status != TCB_OK)
        return TCB_MIN(status, TCB_OK);
    TCB_TRY(tcb_measure_ints(&stream->distinct.codes, false, &stream->code_sizes, error));
    return offer_family(candidates, tcb_dictionary_candidate(&stream->distinct),
                        &stream->code_sizes, error);
}

static tcb_status write_string_entries(const tcb_stream *stream, tcb_block_output *out,
                                       tcb_error *error)
{
    const tcb_pool *pool = &stream->distinct.strings;
    bool with_offsets = out->lists && pool->count > TCB_FEW_ENTRIES;
    if (with_offsets)
        tcb_begin_string_offsets(out, stream->values);
    TCB_TRY(tcb_write_strings(out, tcb_pool_entries(pool), pool->count, with_offsets, error));
    return with_offsets ? tcb_end_offsets(out, error) : TCB_OK;
}

static tcb_status write_plain(const tcb_stream *stream, const tcb_candidate *choice,
                              tcb_block_output *out, tcb_error *error)
{
    const tcb_distinct *distinct = &stream->distinct;
    TCB_TRY(tcb_write_counter_field(out, distinct->count, error));
    TCB_TRY(stream->element == TCB_STRING ? write_string_entries(stream, out, error)
                                          : tcb_spool_append(out->block, distinct->numbers.data,
                                                             distinct->numbers.size, error));
    return tcb_write_ints(out, &distinct->codes, choice->ints, error);
}

const tcb_encoder tcb_dictionary_encoder = {TCB_DICT, offer_plain, write_plain};

static bool expands_too_far(const tcb_stream *stream, uint64_t entries_size)
{
    uint64_t text = stream->distinct.raw_size;
    return !stream->as_exporter && text > HARMLESS_TEXT && text / MOST_EXPANSION > entries_size;
}

static tcb_status offer_front_coded(tcb_stream *stream, tcb_candidates *candidates,
                                    tcb_error *error)
{
    tcb_front_list *sorted = &stream->sorted;
    TCB_TRY(tcb_front_list_build(sorted, &stream->distinct.strings, &stream->arena, error));
    if (expands_too_far(stream, sorted->size))
        return TCB_OK;
    tcb_int_sizes places;
    TCB_TRY(tcb_front_list_places(sorted, &stream->distinct.codes, &stream->places, error));
    TCB_TRY(tcb_measure_ints(&stream->places, false, &places, error));
    tcb_candidate entries = {.encoding = TCB_DICT_FRONT, .size = sorted->size};
    return offer_family(candidates, entries, &places, error);
}

static tcb_status write_front_coded(const tcb_stream *stream, const tcb_candidate *choice,
                                    tcb_block_output *out, tcb_error *error)
{
    TCB_TRY(tcb_write_front_list(out, &stream->sorted, error));
    return tcb_write_ints(out, &stream->places, choice->ints, error);
}

const tcb_encoder tcb_front_encoder = {TCB_DICT_FRONT, offer_front_coded, write_front_coded};

static tcb_status offer_segmented(tcb_stream *stream, tcb_candidates *candidates, tcb_error *error)
{
    tcb_segments *segments = &stream->segments;
    const tcb_int_totals *codes = &stream->code_sizes.values;
    uint64_t limit = tcb_size_to_beat(candidates);
    limit -= TCB_MIN(limit, TCB_MIN(codes->counter_bytes, codes->run_bytes));
    tcb_status status =
        tcb_segments_build(segments, &stream->distinct.strings, limit, &stream->arena, error);
    if (status != TCB_OK || expands_too_far(stream, segments->size))
        return TCB_MIN(status, TCB_OK);
    tcb_candidate entries = {.encoding = TCB_DICT_SEG, .size = segments->size};
    return offer_family(candidates, entries, &stream->code_sizes, error);
}

static tcb_status write_segmented(const tcb_stream *stream, const tcb_candidate *choice,
                                  tcb_block_output *out, tcb_error *error)
{
    TCB_TRY(tcb_write_segments(out, &stream->segments, error));
    return tcb_write_ints(out, &stream->distinct.codes, choice->ints, error);
}

const tcb_encoder tcb_segments_encoder = {TCB_DICT_SEG, offer_segmented, write_segmented};

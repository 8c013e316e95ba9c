/* The codecs whose items are counters: integers themselves, WHOLE, and the codes of dictionaries.
 * They differ in what comes before the counters and in the value stage. */
#include "codec/codec.h"
#include "codec/direct/direct.h"
#include "codec/integers/direct.h"

static tcb_status open_counters(tcb_values *values, tcb_parser *parser, tcb_encoding encoding,
                                tcb_error *error)
{
    values->has_runs = encoding == TCB_RLE || encoding == TCB_DELTA_RLE;
    tcb_status status = tcb_counters_open_stored(values, parser, encoding, error);
    if (status != TCB_ABSENT)
        return status;
    TCB_TRY(tcb_integers_open(&values->integers, parser, TCB_ROLE_VALUES, encoding, values->count,
                              error));
    values->has_counters = true;
    values->points = &values->integers.seek;
    tcb_counters_find_single_run(values);
    return TCB_OK;
}

static tcb_status open_integers(tcb_values *values, tcb_parser *parser, tcb_error *error)
{
    values->described.value = tcb_number_stage(values->ctype);
    return open_counters(values, parser,
                         values->encoding == TCB_RAW ? TCB_VARINT : values->encoding, error);
}

static tcb_status open_whole(tcb_values *values, tcb_parser *parser, tcb_error *error)
{
    uint8_t inner;
    TCB_TRY(tcb_parse_u8(parser, &inner, error));
    if (!tcb_is_integer_encoding(inner))
        return tcb_parser_refuse_encoding(parser, inner, "whole numbers", error);
    values->inner_encoding = tcb_encoding_name(inner);
    values->described.value = tcb_number_stage(values->ctype);
    return open_counters(values, parser, inner, error);
}

static bool has_plain_strings(const tcb_values *values)
{
    return values->element == TCB_STRING &&
           (values->encoding == TCB_DICT || values->encoding == TCB_DICT_RLE);
}

static tcb_status open_coded(tcb_values *values, tcb_parser *parser, tcb_error *error)
{
    tcb_encoding encoding = values->encoding;
    values->has_codes = true;
    if (has_plain_strings(values) && parser->stored.head.items.group) {
        uint32_t entries;
        TCB_TRY(tcb_parse_count(parser, &entries, error));
        TCB_TRY(tcb_spans_open(values, parser, TCB_VALUE_TEXT, entries, error));
    } else {
        TCB_TRY(tcb_dictionary_open(&values->dictionary, parser, values->element, encoding, error));
        values->in_memory = values->dictionary->text;
        tcb_describe_array(&values->described, values->ctype, values->dictionary->entries,
                           values->dictionary->count);
    }
    bool flat = encoding == TCB_DICT || encoding == TCB_DICT_FRONT || encoding == TCB_DICT_SEG;
    return open_counters(values, parser, flat ? TCB_VARINT : TCB_RLE, error);
}

static tcb_status seek_counter(tcb_values *values, size_t item, tcb_position *position,
                               tcb_error *error)
{
    return tcb_integers_seek(&values->integers, item, position, error);
}

/* Kept apart so that a read of plain integers needs no tile on the stack. */
static TCB_NOINLINE tcb_status next_converted(tcb_values *values, tcb_position *position,
                                              size_t count, void *out, tcb_error *error)
{
    TCB_LINE_ALIGNED int32_t numbers[TCB_TILE];
    uint32_t from = position->offset;
    TCB_TRY(tcb_integers_read(&values->integers, position, count, numbers, error));
    TCB_TRY(tcb_check_codes(values, numbers, count, from, error));
    return tcb_values_of_numbers(values, &values->described, numbers, count, true, out, error);
}

static tcb_status next_counters(tcb_values *values, tcb_position *position, size_t count,
                                bool as_codes, void *out, tcb_error *error)
{
    if (!as_codes && values->described.value != TCB_VALUE_I32)
        return next_converted(values, position, count, out, error);
    uint32_t from = position->offset;
    TCB_TRY(tcb_integers_read(&values->integers, position, count, out, error));
    return tcb_check_codes(values, out, count, from, error);
}

static tcb_status next_counter_runs(tcb_values *values, tcb_position *position, size_t end,
                                    bool as_codes, tcb_runs *runs, tcb_error *error)
{
    int32_t numbers[TCB_RUN_BATCH];
    uint32_t from = position->offset;
    size_t count = 0;
    for (; count < TCB_RUN_BATCH && position->item < end; count++) {
        tcb_position after = *position;
        tcb_integer_run run;
        TCB_TRY(tcb_integers_next_run(&values->integers, &after, end - after.item, &run, error));
        if (run.step && values->element != TCB_INT)
            break;
        *position = after;
        numbers[count] = run.value;
        runs->ends[count] = (uint32_t)after.item;
        runs->steps[count] = run.step;
    }
    runs->count = count;
    TCB_TRY(tcb_check_codes(values, numbers, count, from, error));
    if (!as_codes)
        return tcb_values_of_numbers(values, &values->described, numbers, count, true, runs->values,
                                     error);
    memcpy(runs->values, numbers, count * sizeof *numbers);
    return TCB_OK;
}

static tcb_status verify_counters(tcb_values *values, tcb_error *error)
{
    tcb_integer_rule rule = {.most = UINT32_MAX, .fault = TCB_CODE_FAULT};
    if (values->has_codes) {
        TCB_TRY(tcb_dictionary_build_all(values->dictionary, error));
        if (values->count && !values->dictionary->count)
            return tcb_integers_refuse(&values->integers, &values->integers.seek.start, rule.fault,
                                       error);
        rule.most = values->dictionary->count - 1;
    }
    return tcb_integers_verify(&values->integers, rule, error);
}

static tcb_status list_coded(tcb_values *values, tcb_lister *lister, tcb_error *error)
{
    const tcb_dictionary *dictionary = values->dictionary;
    tcb_status status = TCB_OK;
    if (has_plain_strings(values) && lister->stored->items.group)
        status = tcb_list_strings(lister, values->block, dictionary->seek.start.offset,
                                  dictionary->count, error);
    return status == TCB_OK ? tcb_counters_list(values, lister, error) : status;
}

#define COUNTER_CODEC(opener, lister)                                                              \
    {                                                                                              \
        .open = (opener), .seek = seek_counter, .next = next_counters, .bookmarks = true,          \
        .next_runs = next_counter_runs, .verify = verify_counters, .list = (lister),               \
        .warm = tcb_counters_warm                                                                  \
    }

const tcb_codec tcb_integers_codec = COUNTER_CODEC(open_integers, tcb_counters_list);
const tcb_codec tcb_whole_codec = COUNTER_CODEC(open_whole, tcb_counters_list);
const tcb_codec tcb_dictionary_codec = COUNTER_CODEC(open_coded, list_coded);

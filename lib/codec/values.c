#include "codec/values.h"

#include "codec/convert.h"
#include "codec/raw/decode.h"

enum { STRINGS_PER_POINT = 32 }; /* this is part of the stored format */

static const char code_fault[] = "an index is outside the dictionary";

static tcb_status check_block_end(const tcb_values *values, size_t end, tcb_error *error)
{
    tcb_input in = tcb_block_input(values->block, end);
    if (tcb_input_left(&in))
        return TCB_MALFORMED(&in, error, "the block goes on after its last value");
    return TCB_OK;
}

static tcb_status open_integer_form(tcb_values *values, tcb_parser *parser, tcb_encoding encoding,
                                    tcb_error *error)
{
    values->form = TCB_FORM_INTEGERS;
    values->start = (uint32_t)parser->in.at;
    return tcb_integers_open(&values->integers, parser, TCB_PART_VALUES, encoding, values->count,
                             error);
}

static tcb_status open_raw_form(tcb_values *values, tcb_parser *parser, tcb_error *error)
{
    if (values->element == TCB_ENUM)
        return open_integer_form(values, parser, TCB_VARINT, error);
    if (values->element == TCB_STRING) {
        values->form = TCB_FORM_STRINGS;
        size_t most = TCB_MIN(values->count, tcb_input_left(&parser->in));
        return tcb_seek_open(&values->strings, parser, TCB_PART_VALUES, TCB_POINT_OFFSET,
                             STRINGS_PER_POINT, most / STRINGS_PER_POINT, error);
    }
    values->form = TCB_FORM_FIXED;
    return tcb_raw_skip(&parser->in, values->element, values->count, error);
}

static void describe_values(tcb_values *values, const tcb_parser *parser, tcb_element element,
                            tcb_encoding encoding)
{
    values->block = parser->block;
    values->start = (uint32_t)parser->in.at;
    values->size = (uint32_t)tcb_ctype_size(tcb_element_ctype(element));
    values->ctype = tcb_element_ctype(element);
    values->element = element;
    values->encoding = encoding;
    values->dictionary = NULL;
}

tcb_status tcb_values_open(tcb_values *values, tcb_parser *parser, tcb_element element,
                           tcb_encoding encoding, uint32_t count, tcb_error *error)
{
    describe_values(values, parser, element, encoding);
    values->count = count;
    if (encoding == TCB_RAW)
        return open_raw_form(values, parser, error);
    if (tcb_is_integer_encoding(encoding))
        return open_integer_form(values, parser, encoding, error);
    if (encoding == TCB_BITPACK) {
        values->form = TCB_FORM_PACKED;
        return tcb_packed_open(&values->packed, parser, count, error);
    }
    if (encoding == TCB_WHOLE) {
        uint8_t inner;
        TCB_TRY(tcb_parse_u8(parser, &inner, error));
        if (!tcb_is_integer_encoding(inner))
            return tcb_parser_refuse_encoding(parser, inner, "whole numbers", error);
        values->inner = inner;
        return open_integer_form(values, parser, inner, error);
    }
    TCB_TRY(tcb_dictionary_open(&values->dictionary, parser, element, encoding, error));
    bool flat = encoding == TCB_DICT || encoding == TCB_DICT_FRONT || encoding == TCB_DICT_SEG;
    return open_integer_form(values, parser, flat ? TCB_VARINT : TCB_RLE, error);
}

tcb_status tcb_values_open_rows(tcb_values *values, tcb_parser *parser, tcb_element element,
                                uint32_t rows, tcb_error *error)
{
    describe_values(values, parser, element, TCB_RAW);
    values->form = TCB_FORM_ROWS;
    TCB_TRY(tcb_raw_rows_open(&values->rows, parser, element, rows, error));
    values->count = values->rows.elements;
    return check_block_end(values, parser->in.at, error);
}

tcb_seek *tcb_values_points(tcb_values *values)
{
    switch (values->form) {
    case TCB_FORM_PACKED: return tcb_bytes_points(&values->packed.bytes);
    case TCB_FORM_INTEGERS: return values->integers.stride ? NULL : &values->integers.seek;
    case TCB_FORM_STRINGS: return &values->strings;
    case TCB_FORM_ROWS: return &values->rows.seek;
    default: return NULL;
    }
}

/* Reads RAW values, or passes them if `out` is NULL. */
static tcb_status take_raw(const tcb_values *values, tcb_position *position, size_t count,
                           void *out, tcb_error *error)
{
    tcb_input in = tcb_block_input(values->block, position->offset);
    TCB_TRY(out ? tcb_raw_read(&in, values->element, count, out, error)
                : tcb_raw_skip(&in, values->element, count, error));
    TCB_TRY(tcb_block_check(values->block, position->offset, in.at, error));
    position->offset = (uint32_t)in.at;
    position->item += count;
    return TCB_OK;
}

static tcb_status hop_strings(const void *values, tcb_position *position, tcb_error *error)
{
    return take_raw(values, position, STRINGS_PER_POINT, NULL, error);
}

/* Packed values leave their bookmark to the stream of their bytes. */
static tcb_seek *bookmarked_points(tcb_values *values)
{
    return values->form == TCB_FORM_PACKED ? NULL : tcb_values_points(values);
}

tcb_status tcb_values_begin(tcb_values *values, size_t first, size_t count, tcb_position *position,
                            tcb_error *error)
{
    tcb_seek *bookmarked = bookmarked_points(values);
    if (bookmarked && tcb_seek_resume(bookmarked, first, count, position))
        return TCB_OK;
    switch (values->form) {
    case TCB_FORM_INTEGERS: return tcb_integers_seek(&values->integers, first, position, error);
    case TCB_FORM_ROWS: return tcb_raw_rows_seek(&values->rows, first, position, error);
    case TCB_FORM_STRINGS:
        TCB_TRY(tcb_seek_find(&values->strings, first, hop_strings, values, position, error));
        return take_raw(values, position, (size_t)(first - position->item), NULL, error);
    case TCB_FORM_PACKED: *position = (tcb_position){.item = first}; return TCB_OK;
    default:
        *position =
            (tcb_position){.offset = values->start + (uint32_t)first * values->size, .item = first};
        return TCB_OK;
    }
}

tcb_status tcb_values_end(tcb_values *values, size_t count, const tcb_position *position,
                          tcb_error *error)
{
    if (position->item < values->count) {
        tcb_seek *bookmarked = bookmarked_points(values);
        if (bookmarked)
            tcb_seek_bookmark(bookmarked, count, position);
        return TCB_OK;
    }
    /* Opening checked the end of these; empty rows may follow their last element. */
    if (values->form == TCB_FORM_ROWS)
        return TCB_OK;
    uint32_t end = position->offset;
    if (values->form == TCB_FORM_PACKED)
        TCB_TRY(tcb_bytes_end(&values->packed.bytes, &end, error));
    return check_block_end(values, end, error);
}

static bool is_int32_form(const tcb_values *values)
{
    return values->element == TCB_INT || values->element == TCB_ENUM;
}

/* Turns decoded integers, which for a dictionary are valid codes, into values. */
static tcb_status from_integers(const tcb_values *values, const int32_t *numbers, size_t count,
                                void *out, tcb_error *error)
{
    tcb_dictionary *dictionary = values->dictionary;
    if (dictionary) {
        TCB_TRY(tcb_dictionary_build_for(dictionary, numbers, count, error));
        tcb_kernels()->gather(dictionary->entries, dictionary->width, numbers, out, count);
    } else if (is_int32_form(values)) {
        memcpy(out, numbers, count * sizeof *numbers);
    } else {
        tcb_convert_i32(numbers, count, tcb_element_ctype(values->element), out);
    }
    return TCB_OK;
}

tcb_status tcb_values_next_codes(tcb_values *values, tcb_position *position, size_t count,
                                 int32_t *codes, tcb_error *error)
{
    tcb_position before = *position;
    TCB_TRY(tcb_integers_read(&values->integers, position, count, codes, error));
    if (values->dictionary && !tcb_kernels()->all_below(codes, count, values->dictionary->count))
        return tcb_integers_refuse(&values->integers, &before, code_fault, error);
    return TCB_OK;
}

/* Kept apart so that the other forms need no tile on the stack. */
static TCB_NOINLINE tcb_status next_through_integers(tcb_values *values, tcb_position *position,
                                                     size_t count, void *out, tcb_error *error)
{
    TCB_LINE_ALIGNED int32_t numbers[TCB_TILE];
    if (values->form == TCB_FORM_PACKED) {
        TCB_TRY(
            tcb_packed_read(&values->packed, (size_t)position->item, count, false, numbers, error));
        position->item += count;
    } else {
        TCB_TRY(tcb_values_next_codes(values, position, count, numbers, error));
    }
    return from_integers(values, numbers, count, out, error);
}

tcb_status tcb_values_next(tcb_values *values, tcb_position *position, size_t count, void *out,
                           tcb_error *error)
{
    switch (values->form) {
    case TCB_FORM_ROWS: return tcb_raw_rows_read(&values->rows, position, count, out, error);
    case TCB_FORM_INTEGERS:
        if (is_int32_form(values))
            return tcb_integers_read(&values->integers, position, count, out, error);
        return next_through_integers(values, position, count, out, error);
    case TCB_FORM_PACKED:
        if (values->element == TCB_BOOL)
            return next_through_integers(values, position, count, out, error);
        position->item += count;
        return tcb_packed_read(&values->packed, (size_t)position->item - count, count,
                               values->element == TCB_BIGINT, out, error);
    default: return take_raw(values, position, count, out, error);
    }
}

static tcb_status next_packed_run(tcb_values *values, tcb_position *position, size_t most,
                                  tcb_value_run *run, tcb_error *error)
{
    uint64_t equal;
    TCB_TRY(tcb_packed_uniform(&values->packed, (size_t)position->item, &equal, error));
    if (!equal)
        return TCB_ABSENT;
    run->count = (size_t)TCB_MIN(equal, most);
    TCB_TRY(tcb_values_next(values, position, 1, &run->value, error));
    position->item += run->count - 1;
    return TCB_OK;
}

tcb_status tcb_values_next_run(tcb_values *values, tcb_position *position, size_t most,
                               tcb_value_run *run, tcb_error *error)
{
    *run = (tcb_value_run){0};
    if (!tcb_values_have_runs(values))
        return TCB_ABSENT;
    if (values->form == TCB_FORM_PACKED)
        return next_packed_run(values, position, most, run, error);

    tcb_position after = *position;
    tcb_integer_run numbers;
    TCB_TRY(tcb_integers_next_run(&values->integers, &after, most, &numbers, error));
    if (numbers.step && values->element != TCB_INT)
        return TCB_ABSENT;
    if (values->dictionary && (uint32_t)numbers.value >= values->dictionary->count)
        return tcb_integers_refuse(&values->integers, position, code_fault, error);
    *position = after;
    run->count = (size_t)numbers.count;
    run->step = numbers.step;
    return from_integers(values, &numbers.value, 1, &run->value, error);
}

static tcb_status verify_raw(tcb_values *values, tcb_error *error)
{
    tcb_value tile[TCB_TILE / 4];
    tcb_position position;
    TCB_TRY(tcb_values_begin(values, 0, 0, &position, error));
    while (position.item < values->count) {
        size_t count = (size_t)TCB_MIN(values->count - position.item, TCB_COUNT_OF(tile));
        TCB_TRY(tcb_values_next(values, &position, count, tile, error));
    }
    return TCB_OK;
}

static tcb_status verify_integer_form(tcb_values *values, tcb_error *error)
{
    tcb_integer_rule rule = {.most = UINT32_MAX, .fault = code_fault};
    if (values->dictionary) {
        TCB_TRY(tcb_dictionary_build_all(values->dictionary, error));
        if (values->count && !values->dictionary->count)
            return tcb_integers_refuse(&values->integers, &values->integers.seek.start, code_fault,
                                       error);
        rule.most = values->dictionary->count - 1;
    }
    return tcb_integers_verify(&values->integers, rule, error);
}

tcb_status tcb_values_verify(tcb_values *values, tcb_error *error)
{
    if (values->form == TCB_FORM_INTEGERS)
        TCB_TRY(verify_integer_form(values, error));
    else if (values->form == TCB_FORM_PACKED)
        TCB_TRY(tcb_bytes_verify(&values->packed.bytes, error));
    else if (!tcb_raw_width(values->element))
        TCB_TRY(verify_raw(values, error));
    tcb_position end;
    TCB_TRY(tcb_values_begin(values, values->count, 0, &end, error));
    return tcb_values_end(values, 0, &end, error);
}

static tcb_status read_steps(tcb_values *values, size_t first, size_t count, bool codes, void *out,
                             tcb_error *error)
{
    tcb_position position;
    TCB_TRY(tcb_values_begin(values, first, count, &position, error));
    for (size_t done = 0, step; done < count; done += step) {
        step = TCB_MIN(count - done, TCB_TILE);
        TCB_TRY(codes ? tcb_values_next_codes(values, &position, step, (int32_t *)out + done, error)
                      : tcb_values_next(values, &position, step, (char *)out + done * values->size,
                                        error));
    }
    return tcb_values_end(values, count, &position, error);
}

tcb_status tcb_values_read(tcb_values *values, size_t first, size_t count, void *out,
                           tcb_error *error)
{
    return read_steps(values, first, count, false, out, error);
}

tcb_status tcb_values_codes(tcb_values *values, size_t first, size_t count, int32_t *codes,
                            tcb_error *error)
{
    return read_steps(values, first, count, true, codes, error);
}

tcb_status tcb_values_gather(tcb_values *values, const uint32_t *rows, size_t count, void *out,
                             tcb_error *error)
{
    for (size_t i = 0; i < count; i++)
        TCB_TRY(tcb_values_read(values, rows[i], 1, (char *)out + i * values->size, error));
    return TCB_OK;
}

tcb_status tcb_values_lend(tcb_values *values, size_t first, size_t count, const uint8_t **bytes,
                           tcb_error *error)
{
    if (values->form != TCB_FORM_FIXED)
        return TCB_ABSENT;
    size_t start = values->start + first * values->size;
    *bytes = values->block->data + start;
    if (first + count == values->count)
        TCB_TRY(check_block_end(values, start + count * values->size, error));
    return tcb_block_check(values->block, start, start + count * values->size, error);
}

tcb_status tcb_values_fields(tcb_values *values, size_t first, size_t count, tcb_fields *fields,
                             tcb_error *error)
{
    tcb_packed *packed = &values->packed;
    if (values->form != TCB_FORM_PACKED || packed->bytes.encoding != TCB_RAW)
        return TCB_ABSENT;
    uint64_t bit = (uint64_t)first * packed->width;
    *fields = (tcb_fields){
        NULL, (size_t)(packed->bytes.count - bit / 8), bit % 8, packed->width, packed->base, false};
    if (first + count == values->count)
        TCB_TRY(check_block_end(values, packed->bytes.start + (size_t)packed->bytes.count, error));
    return tcb_bytes_get(&packed->bytes, bit / 8,
                         (size_t)tcb_divide_up(bit % 8 + (uint64_t)count * packed->width, 8), NULL,
                         &fields->bytes, error);
}

size_t tcb_values_entry_count(const tcb_values *values)
{
    return values->dictionary->count;
}

tcb_status tcb_values_entries(tcb_values *values, size_t first, size_t count, void *out,
                              tcb_error *error)
{
    TCB_TRY(tcb_dictionary_build_all(values->dictionary, error));
    memcpy(out, values->dictionary->entries + first * values->size, count * values->size);
    return TCB_OK;
}

tcb_status tcb_values_runs(tcb_values *values, size_t first, size_t end, bool as_codes,
                           tcb_runs *runs, tcb_error *error)
{
    tcb_position position;
    TCB_TRY(tcb_values_begin(values, first, 0, &position, error));
    for (runs->count = 0; runs->count < TCB_RUN_BATCH && position.item < end; runs->count++) {
        tcb_value_run run;
        tcb_status status =
            tcb_values_next_run(values, &position, end - (size_t)position.item, &run, error);
        TCB_TRY(status);
        if (status == TCB_ABSENT)
            break;
        runs->ends[runs->count] = (uint32_t)position.item;
        runs->steps[runs->count] = run.step;
        size_t size = as_codes ? sizeof position.step : values->size;
        memcpy((char *)runs->values + runs->count * size,
               as_codes ? (void *)&position.step : &run.value, size);
    }
    return runs->count ? tcb_values_end(values, 0, &position, error) : TCB_ABSENT;
}

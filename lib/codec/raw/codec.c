/* The codecs of RAW streams: values of a fixed width, strings, and the elements of variable arrays.
 */
#include "codec/codec.h"
#include "codec/direct/direct.h"
#include "codec/raw/decode.h"

enum { STRINGS_PER_POINT = 32 }; /* this is part of the stored format */

/* Reads the next values, or passes them if `out` is NULL. */
static tcb_status next_raw(tcb_values *values, tcb_position *position, size_t count, bool as_codes,
                           void *out, tcb_error *error)
{
    (void)as_codes;
    tcb_input in = tcb_block_input(values->block, position->offset);
    TCB_TRY(out ? tcb_raw_read(&in, values->element, count, out, error)
                : tcb_raw_skip(&in, values->element, count, error));
    TCB_TRY(tcb_block_check(values->block, position->offset, in.at, error));
    position->offset = (uint32_t)in.at;
    position->item += count;
    return TCB_OK;
}

static tcb_status verify_by_reading(tcb_values *values, tcb_error *error)
{
    tcb_value tile[TCB_TILE / 4];
    tcb_position position;
    TCB_TRY(values->codec->seek(values, 0, &position, error));
    while (position.item < values->count) {
        size_t count = (size_t)TCB_MIN(values->count - position.item, TCB_COUNT_OF(tile));
        TCB_TRY(values->codec->next(values, &position, count, false, tile, error));
    }
    return TCB_OK;
}

static tcb_status open_fixed(tcb_values *values, tcb_parser *parser, tcb_error *error)
{
    tcb_describe_array(&values->described, values->ctype, tcb_input_next(&parser->in),
                       values->count);
    TCB_TRY(tcb_raw_skip(&parser->in, values->element, values->count, error));
    if (!tcb_input_left(&parser->in))
        tcb_values_go_direct(values);
    return TCB_OK;
}

static tcb_status seek_fixed(tcb_values *values, size_t item, tcb_position *position,
                             tcb_error *error)
{
    (void)error;
    *position =
        (tcb_position){.offset = values->start + (uint32_t)item * values->size, .item = item};
    return TCB_OK;
}

static tcb_status lend_fixed(tcb_values *values, size_t first, size_t count, const uint8_t **bytes,
                             tcb_error *error)
{
    if (first + count == values->count)
        TCB_TRY(tcb_values_check_end(values, error));
    *bytes = values->block->data + values->start + first * values->size;
    return tcb_block_check_at(values->block, *bytes, count * values->size, error);
}

const tcb_codec tcb_fixed_codec = {
    .open = open_fixed, .seek = seek_fixed, .next = next_raw, .lend = lend_fixed};

static tcb_status open_strings(tcb_values *values, tcb_parser *parser, tcb_error *error)
{
    if (parser->stored.head.items.group) {
        TCB_TRY(tcb_spans_open(values, parser, TCB_VALUE_TEXT, values->count, error));
        tcb_values_go_direct(values);
        return tcb_check_block_end(values->block, parser->in.at, error);
    }
    size_t most = TCB_MIN(values->count, tcb_input_left(&parser->in));
    values->points = &values->strings;
    return tcb_seek_open(&values->strings, parser, TCB_ROLE_VALUES, TCB_POINT_OFFSET,
                         STRINGS_PER_POINT, most / STRINGS_PER_POINT, error);
}

static tcb_status hop_strings(void *values, tcb_position *position, tcb_error *error)
{
    return next_raw(values, position, STRINGS_PER_POINT, false, NULL, error);
}

static tcb_status seek_string(tcb_values *values, size_t item, tcb_position *position,
                              tcb_error *error)
{
    TCB_TRY(tcb_seek_find(&values->strings, item, hop_strings, values, position, error));
    return next_raw(values, position, (size_t)(item - position->item), false, NULL, error);
}

static tcb_status list_strings(tcb_values *values, tcb_lister *lister, tcb_error *error)
{
    if (!lister->stored->items.group)
        return TCB_OK;
    return tcb_list_strings(lister, values->block, values->start, values->count, error);
}

static tcb_status warm_strings(tcb_values *values, tcb_arena *arena, tcb_direct *direct,
                               tcb_error *error)
{
    TCB_TRY(verify_by_reading(values, error));
    *direct = (tcb_direct){.value = TCB_VALUE_TEXT,
                           .entries = values->block->data + values->start,
                           .entry_count = values->count};
    tcb_lister lister;
    tcb_lister_start(&lister, arena->heap, NULL);
    tcb_status status =
        tcb_list_strings(&lister, values->block, values->start, values->count, error);
    tcb_input list;
    status = tcb_lister_keep(&lister, status, arena, &list, error);
    if (status != TCB_OK)
        return status;
    return tcb_offsets_open(&direct->offsets, lister.writer.head.items, values->count, &list,
                            error);
}

const tcb_codec tcb_strings_codec = {.open = open_strings,
                                     .seek = seek_string,
                                     .next = next_raw,
                                     .bookmarks = true,
                                     .verify = verify_by_reading,
                                     .list = list_strings,
                                     .warm = warm_strings};

static tcb_status open_rows(tcb_values *values, tcb_parser *parser, tcb_error *error)
{
    const tcb_directory_head *head = &parser->stored.head;
    if (values->element == TCB_UUID && head->rows.group && head->items.group) {
        values->count = head->rows.total;
        tcb_values_go_direct(values);
        return tcb_spans_open(values, parser, TCB_VALUE_UUID, values->count, error);
    }
    TCB_TRY(tcb_raw_rows_open(&values->rows, parser, values->element, parser->rows, error));
    values->count = values->rows.elements;
    values->points = &values->rows.seek;
    return tcb_check_block_end(values->block, parser->in.at, error);
}

static tcb_status seek_in_rows(tcb_values *values, size_t item, tcb_position *position,
                               tcb_error *error)
{
    return tcb_raw_rows_seek(&values->rows, item, position, error);
}

static tcb_status next_in_rows(tcb_values *values, tcb_position *position, size_t count,
                               bool as_codes, void *out, tcb_error *error)
{
    (void)as_codes;
    return tcb_raw_rows_read(&values->rows, position, count, out, error);
}

/* Empty rows may follow the last element. Opening walked those, and checked the end. */
static tcb_status end_of_rows(tcb_values *values, const tcb_position *position, uint32_t *offset,
                              tcb_error *error)
{
    (void)position;
    (void)error;
    *offset = values->block->size;
    return TCB_OK;
}

static tcb_status verify_rows(tcb_values *values, tcb_error *error)
{
    return tcb_raw_width(values->element) ? TCB_OK : verify_by_reading(values, error);
}

static tcb_status measure_elements(void *rows, tcb_position *position, size_t count,
                                   uint32_t *sizes, tcb_error *error)
{
    for (size_t i = 0; i < count; i++) {
        uint32_t before = position->offset;
        TCB_TRY(tcb_raw_rows_read(rows, position, 1, NULL, error));
        sizes[i] = position->offset - before;
    }
    return TCB_OK;
}

static tcb_status list_elements(tcb_values *values, tcb_lister *lister, tcb_error *error)
{
    if (values->element != TCB_UUID || !lister->stored->items.group)
        return TCB_OK;
    const tcb_size_source source = {measure_elements, &values->rows, values->start, values->count};
    return tcb_list_offsets(lister, TCB_ITEM_OFFSETS, &source, error);
}

const tcb_codec tcb_rows_codec = {.open = open_rows,
                                  .seek = seek_in_rows,
                                  .next = next_in_rows,
                                  .end = end_of_rows,
                                  .bookmarks = true,
                                  .verify = verify_rows,
                                  .list = list_elements};

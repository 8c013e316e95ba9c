#include "support/digests.h"

#include <errno.h>
#include <stdlib.h>
#include <tcbmap/arrow.h>

#include "base/arith.h"
#include "base/error.h"
#include "base/hash.h"

/* Rows can share one long string, so only its ends are hashed, and much text is not copied. */
enum { HASHED_END = 128, MOST_COPIED_TEXT = 1 << 23, RECORD_ELEMENTS = 4 };

static void digest_bytes(test_errand *errand, const void *bytes, size_t size)
{
    errand->digest = tcb_hash(bytes, size, errand->digest);
}

void test_digest_number(test_errand *errand, uint64_t number)
{
    digest_bytes(errand, &number, sizeof number);
}

static void digest_item(test_errand *errand, tcb_ctype as, const void *value, bool present)
{
    test_digest_number(errand, present);
    if (present && as != TCB_AS_STRING) {
        digest_bytes(errand, value, tcb_ctype_size(as));
    } else if (present) {
        const tcb_string *text = value;
        size_t end = TCB_MIN(text->size, HASHED_END);
        test_digest_number(errand, text->size);
        digest_bytes(errand, text->data, end);
        digest_bytes(errand, text->data + text->size - end, end);
    }
}

static void digest_items(test_errand *errand, const test_reading *items, tcb_range range)
{
    if (!tcb_within(range.first, range.count, items->rows.count)) {
        errand->breach = "an array lies outside the elements";
        return;
    }
    for (size_t i = range.first; i < range.first + range.count; i++)
        digest_item(errand, items->as, items->values + i * items->size,
                    tcb_bit(items->presence, i));
}

void test_digest_cells(test_errand *errand, const test_reading *rows, const test_reading *elements)
{
    if (!rows->arrays) {
        digest_items(errand, rows, rows->rows);
        return;
    }
    const tcb_range *arrays = (const void *)rows->values;
    for (size_t row = 0; row < rows->rows.count; row++) {
        bool present = tcb_bit(rows->presence, row);
        test_digest_number(errand, present ? arrays[row].count + 1 : 0);
        if (present)
            digest_items(errand, elements, arrays[row]);
    }
}

static tcb_status read_handle(test_errand *errand, const tcb_column *column, test_way way,
                              test_reading *reading)
{
    size_t length;
    TCB_TRY(tcb_column_length(column, &length, &errand->error));
    *reading = test_reading_start(column, test_own_ctype(column), (tcb_range){0, length});
    tcb_status status = test_read(reading, way, &errand->random, &errand->error);
    if (status == TCB_ABSENT)
        status = test_read(reading, BY_RANGE, &errand->random, &errand->error);
    if (reading->breach)
        errand->breach = reading->breach;
    return status;
}

static tcb_status route_by_way(test_errand *errand, const tcb_column *column, test_way way)
{
    test_reading rows = {0}, elements = {0};
    tcb_status status = read_handle(errand, column, way, &rows);
    if (status == TCB_OK && rows.arrays)
        status = read_handle(errand, tcb_column_elements(column), way, &elements);
    if (status == TCB_OK)
        test_digest_cells(errand, &rows, &elements);
    test_reading_free(&rows);
    test_reading_free(&elements);
    return status;
}

typedef struct any_record {
    tcb_value values[RECORD_ELEMENTS]; /* room for as many of any C type, without gaps */
    size_t length;
    bool present;
    bool flags[RECORD_ELEMENTS];
} any_record;

static tcb_member member_for(const tcb_column *column)
{
    tcb_type type = tcb_column_type(column);
    tcb_member member = {.tag = tcb_column_tag(column),
                         .as = tcb_element_ctype(type.element),
                         .presence = TCB_PLACE(any_record, present)};
    member.value.size = tcb_ctype_size(member.as);
    if (type.array) {
        member.shape = TCB_SHAPE_ARRAY;
        member.value.size *= RECORD_ELEMENTS;
        member.length = (tcb_place)TCB_PLACE(any_record, length);
        member.element_presence = (tcb_place)TCB_PLACE(any_record, flags);
    }
    return member;
}

/* The first rows as a range, the next one alone and the rest from a list. */
static tcb_status fill_records(test_errand *errand, const tcb_binding *binding, size_t count,
                               any_record *records)
{
    size_t ranged = test_random_below(&errand->random, count + 1);
    TCB_TRY(tcb_fill_range(binding, 0, ranged, records, &errand->error));
    if (ranged == count)
        return TCB_OK;
    TCB_TRY(tcb_fill(binding, ranged, records + ranged, &errand->error));
    size_t first = ranged + 1;
    uint32_t *rows = test_junk((count - first) * sizeof *rows);
    for (size_t row = first; row < count; row++)
        rows[row - first] = (uint32_t)row;
    tcb_status status =
        tcb_fill_rows(binding, rows, count - first, records + first, &errand->error);
    free(rows);
    return status;
}

static void digest_record(test_errand *errand, const tcb_member *member, const any_record *record)
{
    if (member->shape == TCB_SHAPE_SCALAR) {
        digest_item(errand, member->as, record->values, record->present);
        return;
    }
    const uint8_t *values = (const uint8_t *)record->values;
    test_digest_number(errand, record->present ? record->length + 1 : 0);
    for (size_t i = 0; i < record->length; i++)
        digest_item(errand, member->as, values + i * tcb_ctype_size(member->as), record->flags[i]);
}

static tcb_status route_by_records(test_errand *errand, const tcb_column *column)
{
    const tcb_table *table = tcb_column_table(column);
    tcb_member member = member_for(column);
    tcb_binding *binding;
    if (tcb_column_type(column).fixed_length > RECORD_ELEMENTS)
        return TCB_ABSENT;
    TCB_TRY(tcb_bind(table, &member, 1, sizeof(any_record), &binding, &errand->error));
    any_record *records = test_junk(tcb_row_count(table) * sizeof *records);
    tcb_status status = fill_records(errand, binding, tcb_row_count(table), records);
    for (size_t row = 0; status == TCB_OK && row < tcb_row_count(table); row++)
        digest_record(errand, &member, &records[row]);
    free(records);
    tcb_binding_close(binding);
    return status == TCB_ERR_RANGE && member.shape == TCB_SHAPE_ARRAY ? TCB_ABSENT : status;
}

static tcb_status append_directly(test_errand *errand, const tcb_column *column, tcb_writer *writer)
{
    tcb_field field = {.type = tcb_column_type(column)};
    TCB_TRY(tcb_writer_add_column(writer, &field, &errand->error));
    return tcb_append_from(writer, 0, column, 0, tcb_row_count(tcb_column_table(column)),
                           &errand->error);
}

static tcb_status append_through_arrow(test_errand *errand, const tcb_column *column,
                                       tcb_writer *writer)
{
    size_t rows = tcb_row_count(tcb_column_table(column));
    tcb_arrow_options options = {.columns = &column,
                                 .column_count = 1,
                                 .times = TCB_ARROW_TICKS,
                                 .allocator = errand->allocator};
    options.strings = (tcb_arrow_strings)test_random_below(&errand->random, 3);
    options.batch_rows = 1 + rows / (1 + test_random_below(&errand->random, 3));
    struct ArrowArrayStream stream;
    TCB_TRY(tcb_arrow_export(tcb_column_table(column), &options, &stream, &errand->error));
    tcb_status status = tcb_arrow_import(
        writer, &stream, &(tcb_arrow_import_options){.allocator = errand->allocator},
        &errand->error);
    stream.release(&stream);
    int code = status == TCB_ERR_IO ? errand->error.system_error : 0;
    return code == ENOMEM ? TCB_ERR_MEMORY : code == EIO ? TCB_ERR_CORRUPT : status;
}

static tcb_status digest_written(test_errand *errand, tcb_writer *writer)
{
    const uint8_t *bytes;
    size_t size;
    tcb_table *copy;
    TCB_TRY(tcb_writer_finish_memory(writer, &bytes, &size, &errand->error));
    TCB_TRY(tcb_open_memory(bytes, size, NULL, &copy, &errand->error));
    tcb_status status = route_by_way(errand, tcb_column_at(copy, 0), BY_RANGE);
    tcb_close(copy);
    return status;
}

static tcb_status route_by_copy(test_errand *errand, const tcb_column *column, unsigned route)
{
    const tcb_column *items = tcb_column_elements(column) ? tcb_column_elements(column) : column;
    size_t count;
    tcb_string text = {0};
    TCB_TRY(tcb_column_length(items, &count, &errand->error));
    if (test_own_ctype(items) == TCB_AS_STRING)
        TCB_TRY(tcb_column_text(items, &text, &errand->error));
    if (tcb_size_mul(text.size, count) > MOST_COPIED_TEXT)
        return TCB_ABSENT;

    tcb_writer_options options = {.allocator = errand->allocator};
    options.layout = (tcb_layout)test_random_below(&errand->random, TCB_LAYOUT_RAW + 1);
    tcb_writer *writer;
    TCB_TRY(tcb_writer_open(&options, &writer, &errand->error));
    tcb_status status =
        (route == BY_ARROW ? append_through_arrow : append_directly)(errand, column, writer);
    if (status == TCB_OK)
        status = digest_written(errand, writer);
    tcb_writer_close(writer);
    return status;
}

static tcb_status digest_presence(test_errand *errand, const tcb_column *column)
{
    size_t length, found = 0;
    TCB_TRY(tcb_column_length(column, &length, &errand->error));
    uint32_t *rows = test_junk(length * sizeof *rows);
    tcb_status status = tcb_list_absent(column, 0, length, rows, &found, &errand->error);
    if (status == TCB_OK)
        digest_bytes(errand, rows, found * sizeof *rows);
    free(rows);
    TCB_TRY(status);
    TCB_TRY(tcb_count_present(column, length / 2, length - length / 2, &found, &errand->error));
    test_digest_number(errand, found);

    tcb_range run = {0, 0};
    for (size_t from = 0;; from = run.first + run.count) {
        status = tcb_next_present_run(column, from, &run, &errand->error);
        if (status != TCB_OK)
            return status == TCB_END ? TCB_OK : status;
        if (run.first < from || !tcb_within(run.first, run.count, length)) {
            errand->breach = "a run of present rows is out of place";
            return TCB_OK;
        }
        digest_bytes(errand, &run, sizeof run);
    }
}

static tcb_status digest_stats(test_errand *errand, const tcb_column *column)
{
    tcb_stats stats;
    TCB_TRY(tcb_column_stats(column, &stats, &errand->error));
    test_digest_number(errand, stats.present);
    test_digest_number(errand, (uint64_t)stats.sum);
    digest_item(errand, test_own_ctype(column), &stats.min, stats.has_bounds);
    digest_item(errand, test_own_ctype(column), &stats.max, stats.has_bounds);
    return TCB_OK;
}

static tcb_status warm_and_verify(test_errand *errand, const tcb_column *column)
{
    TCB_TRY(tcb_column_warm(column, &errand->error));
    return tcb_column_verify(column, &errand->error);
}

static tcb_status check_length(test_errand *errand, const tcb_column *column)
{
    size_t length;
    TCB_TRY(tcb_column_length(column, &length, &errand->error));
    return length <= errand->most ? TCB_OK
                                  : TCB_FAIL(&errand->error, TCB_ERR_LIMIT, "too long to digest");
}

static tcb_status with_elements(test_errand *errand, const tcb_column *column,
                                tcb_status (*work)(test_errand *errand, const tcb_column *column))
{
    TCB_TRY(work(errand, column));
    return tcb_column_elements(column) ? work(errand, tcb_column_elements(column)) : TCB_OK;
}

static tcb_status follow_route(test_errand *errand, const tcb_column *column, unsigned route)
{
    switch (route) {
    case BY_RECORDS: return route_by_records(errand, column);
    case BY_WRITER:
    case BY_ARROW: return route_by_copy(errand, column, route);
    case BY_PRESENCE: return with_elements(errand, column, digest_presence);
    case BY_STATS: return with_elements(errand, column, digest_stats);
    case BY_KEYS: return with_elements(errand, column, test_look_up_keys);
    case BY_WARMING: return warm_and_verify(errand, column);
    default: return route_by_way(errand, column, (test_way)route);
    }
}

tcb_status test_take_route(test_errand *errand, const tcb_column *column, unsigned route)
{
    errand->digest = 0;
    TCB_TRY(with_elements(errand, column, check_length));
    tcb_status status = follow_route(errand, column, route);
    return status == TCB_ABSENT ? follow_route(errand, column, BY_RANGE) : status;
}

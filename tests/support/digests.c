#include "support/digests.h"

#include <errno.h>
#include <stdlib.h>
#include <tcbmap/arrow.h>

#include "base/arith.h"
#include "base/error.h"
#include "base/hash.h"

/* Rows can share one long string, so only its ends are hashed, and much text is not copied. */
enum { HASHED_END = 128, MOST_COPIED_TEXT = 1 << 23, RECORD_ELEMENTS = 4 };

static void digest_bytes(test_digester *digester, const void *bytes, size_t size)
{
    digester->digest = tcb_hash(bytes, size, digester->digest);
}

void test_digest_number(test_digester *digester, uint64_t number)
{
    digest_bytes(digester, &number, sizeof number);
}

static void digest_item(test_digester *digester, tcb_ctype as, const void *value, bool present)
{
    test_digest_number(digester, present);
    if (present && as != TCB_AS_STRING) {
        digest_bytes(digester, value, tcb_ctype_size(as));
    } else if (present) {
        const tcb_string *text = value;
        size_t end = TCB_MIN(text->size, HASHED_END);
        test_digest_number(digester, text->size);
        digest_bytes(digester, text->data, end);
        digest_bytes(digester, text->data + text->size - end, end);
    }
}

static void digest_items(test_digester *digester, const test_reading *items, tcb_range range)
{
    if (!tcb_within(range.first, range.count, items->rows.count)) {
        digester->breach = "an array lies outside the elements";
        return;
    }
    for (size_t i = range.first; i < range.first + range.count; i++)
        digest_item(digester, items->as, items->values + i * items->size,
                    tcb_bit(items->presence, i));
}

void test_digest_cells(test_digester *digester, const test_reading *rows,
                       const test_reading *elements)
{
    if (!rows->arrays) {
        digest_items(digester, rows, rows->rows);
        return;
    }
    const tcb_range *arrays = (const void *)rows->values;
    for (size_t row = 0; row < rows->rows.count; row++) {
        bool present = tcb_bit(rows->presence, row);
        test_digest_number(digester, present ? arrays[row].count + 1 : 0);
        if (present)
            digest_items(digester, elements, arrays[row]);
    }
}

static tcb_status read_handle(test_digester *digester, const tcb_column *column,
                              test_access_path path, test_reading *reading)
{
    size_t length;
    TCB_TRY(tcb_column_length(column, &length, &digester->error));
    *reading = test_reading_start(column, test_own_ctype(column), (tcb_range){0, length});
    tcb_status status = test_read(reading, path, &digester->random, &digester->error);
    if (status == TCB_ABSENT)
        status = test_read(reading, BY_RANGE, &digester->random, &digester->error);
    if (reading->breach)
        digester->breach = reading->breach;
    return status;
}

static tcb_status path_by_way(test_digester *digester, const tcb_column *column,
                              test_access_path path)
{
    test_reading rows = {0}, elements = {0};
    tcb_status status = read_handle(digester, column, path, &rows);
    if (status == TCB_OK && rows.arrays)
        status = read_handle(digester, tcb_column_elements(column), path, &elements);
    if (status == TCB_OK)
        test_digest_cells(digester, &rows, &elements);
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
static tcb_status fill_records(test_digester *digester, const tcb_binding *binding, size_t count,
                               any_record *records)
{
    size_t ranged = test_random_below(&digester->random, count + 1);
    TCB_TRY(tcb_fill_range(binding, 0, ranged, records, &digester->error));
    if (ranged == count)
        return TCB_OK;
    TCB_TRY(tcb_fill(binding, ranged, records + ranged, &digester->error));
    size_t first = ranged + 1;
    uint32_t *rows = test_junk((count - first) * sizeof *rows);
    for (size_t row = first; row < count; row++)
        rows[row - first] = (uint32_t)row;
    tcb_status status =
        tcb_fill_rows(binding, rows, count - first, records + first, &digester->error);
    free(rows);
    return status;
}

static void digest_record(test_digester *digester, const tcb_member *member,
                          const any_record *record)
{
    if (member->shape == TCB_SHAPE_SCALAR) {
        digest_item(digester, member->as, record->values, record->present);
        return;
    }
    const uint8_t *values = (const uint8_t *)record->values;
    test_digest_number(digester, record->present ? record->length + 1 : 0);
    for (size_t i = 0; i < record->length; i++)
        digest_item(digester, member->as, values + i * tcb_ctype_size(member->as),
                    record->flags[i]);
}

static tcb_status path_by_records(test_digester *digester, const tcb_column *column)
{
    const tcb_table *table = tcb_column_table(column);
    tcb_member member = member_for(column);
    tcb_binding *binding;
    if (tcb_column_type(column).fixed_length > RECORD_ELEMENTS)
        return TCB_ABSENT;
    TCB_TRY(tcb_bind(table, &member, 1, sizeof(any_record), &binding, &digester->error));
    any_record *records = test_junk(tcb_row_count(table) * sizeof *records);
    tcb_status status = fill_records(digester, binding, tcb_row_count(table), records);
    for (size_t row = 0; status == TCB_OK && row < tcb_row_count(table); row++)
        digest_record(digester, &member, &records[row]);
    free(records);
    tcb_binding_close(binding);
    return status == TCB_ERR_RANGE && member.shape == TCB_SHAPE_ARRAY ? TCB_ABSENT : status;
}

static tcb_status append_directly(test_digester *digester, const tcb_column *column,
                                  tcb_writer *writer)
{
    tcb_field field = {.type = tcb_column_type(column)};
    TCB_TRY(tcb_writer_add_column(writer, &field, &digester->error));
    return tcb_append_from(writer, 0, column, 0, tcb_row_count(tcb_column_table(column)),
                           &digester->error);
}

static tcb_status append_through_arrow(test_digester *digester, const tcb_column *column,
                                       tcb_writer *writer)
{
    size_t rows = tcb_row_count(tcb_column_table(column));
    tcb_arrow_options options = {.columns = &column,
                                 .column_count = 1,
                                 .times = TCB_ARROW_TICKS,
                                 .allocator = digester->allocator};
    options.strings = (tcb_arrow_strings)test_random_below(&digester->random, 3);
    options.batch_rows = 1 + rows / (1 + test_random_below(&digester->random, 3));
    struct ArrowArrayStream stream;
    TCB_TRY(tcb_arrow_export(tcb_column_table(column), &options, &stream, &digester->error));
    tcb_status status = tcb_arrow_import(
        writer, &stream, &(tcb_arrow_import_options){.allocator = digester->allocator},
        &digester->error);
    stream.release(&stream);
    int code = status == TCB_ERR_IO ? digester->error.system_error : 0;
    return code == ENOMEM ? TCB_ERR_MEMORY : code == EIO ? TCB_ERR_CORRUPT : status;
}

static tcb_status digest_written(test_digester *digester, tcb_writer *writer)
{
    const uint8_t *bytes;
    size_t size;
    tcb_table *copy;
    TCB_TRY(tcb_writer_finish_memory(writer, &bytes, &size, &digester->error));
    TCB_TRY(tcb_open_memory(bytes, size, NULL, &copy, &digester->error));
    tcb_status status = path_by_way(digester, tcb_column_at(copy, 0), BY_RANGE);
    tcb_close(copy);
    return status;
}

static tcb_status path_by_copy(test_digester *digester, const tcb_column *column, unsigned path)
{
    const tcb_column *items = tcb_column_elements(column) ? tcb_column_elements(column) : column;
    size_t count;
    tcb_string text = {0};
    TCB_TRY(tcb_column_length(items, &count, &digester->error));
    if (test_own_ctype(items) == TCB_AS_STRING)
        TCB_TRY(tcb_column_text(items, &text, &digester->error));
    if (tcb_size_mul(text.size, count) > MOST_COPIED_TEXT)
        return TCB_ABSENT;

    tcb_writer_options options = {.allocator = digester->allocator};
    options.layout = (tcb_layout)test_random_below(&digester->random, TCB_LAYOUT_RAW + 1);
    tcb_writer *writer;
    TCB_TRY(tcb_writer_open(&options, &writer, &digester->error));
    tcb_status status =
        (path == BY_ARROW ? append_through_arrow : append_directly)(digester, column, writer);
    if (status == TCB_OK)
        status = digest_written(digester, writer);
    tcb_writer_close(writer);
    return status;
}

static tcb_status digest_presence(test_digester *digester, const tcb_column *column)
{
    size_t length, found = 0;
    TCB_TRY(tcb_column_length(column, &length, &digester->error));
    uint32_t *rows = test_junk(length * sizeof *rows);
    tcb_status status = tcb_list_absent(column, 0, length, rows, &found, &digester->error);
    if (status == TCB_OK)
        digest_bytes(digester, rows, found * sizeof *rows);
    free(rows);
    TCB_TRY(status);
    TCB_TRY(tcb_count_present(column, length / 2, length - length / 2, &found, &digester->error));
    test_digest_number(digester, found);

    tcb_range run = {0, 0};
    for (size_t from = 0;; from = run.first + run.count) {
        status = tcb_next_present_run(column, from, &run, &digester->error);
        if (status != TCB_OK)
            return status == TCB_END ? TCB_OK : status;
        if (run.first < from || !tcb_within(run.first, run.count, length)) {
            digester->breach = "a run of present rows is out of place";
            return TCB_OK;
        }
        digest_bytes(digester, &run, sizeof run);
    }
}

static tcb_status digest_stats(test_digester *digester, const tcb_column *column)
{
    tcb_stats stats;
    TCB_TRY(tcb_column_stats(column, &stats, &digester->error));
    test_digest_number(digester, stats.present);
    test_digest_number(digester, (uint64_t)stats.sum);
    digest_item(digester, test_own_ctype(column), &stats.min, stats.has_bounds);
    digest_item(digester, test_own_ctype(column), &stats.max, stats.has_bounds);
    return TCB_OK;
}

static tcb_status warm_and_verify(test_digester *digester, const tcb_column *column)
{
    TCB_TRY(tcb_column_warm(column, &digester->error));
    return tcb_column_verify(column, &digester->error);
}

static tcb_status check_length(test_digester *digester, const tcb_column *column)
{
    size_t length;
    TCB_TRY(tcb_column_length(column, &length, &digester->error));
    return length <= digester->most
               ? TCB_OK
               : TCB_FAIL(&digester->error, TCB_ERR_LIMIT, "too long to digest");
}

static tcb_status with_elements(test_digester *digester, const tcb_column *column,
                                tcb_status (*work)(test_digester *digester,
                                                   const tcb_column *column))
{
    TCB_TRY(work(digester, column));
    return tcb_column_elements(column) ? work(digester, tcb_column_elements(column)) : TCB_OK;
}

static tcb_status follow_path(test_digester *digester, const tcb_column *column, unsigned path)
{
    switch (path) {
    case BY_RECORDS: return path_by_records(digester, column);
    case BY_WRITER:
    case BY_ARROW: return path_by_copy(digester, column, path);
    case BY_PRESENCE: return with_elements(digester, column, digest_presence);
    case BY_STATS: return with_elements(digester, column, digest_stats);
    case BY_KEYS: return with_elements(digester, column, test_look_up_keys);
    case BY_WARMING: return warm_and_verify(digester, column);
    default: return path_by_way(digester, column, (test_access_path)path);
    }
}

tcb_status test_digest_by(test_digester *digester, const tcb_column *column, unsigned path)
{
    digester->digest = 0;
    TCB_TRY(with_elements(digester, column, check_length));
    tcb_status status = follow_path(digester, column, path);
    return status == TCB_ABSENT ? follow_path(digester, column, BY_RANGE) : status;
}

/* Every call that reads a stale table says so, whatever was in use before and whatever the bytes
 * have become. */
#include <fcntl.h>
#include <stdio.h>
#include <tcbmap/arrow.h>
#include <unistd.h>

#include "guard/cases.h"

enum { ROWS = 10000, BATCH = 64 };
enum { SEQUENCE, SCATTERED, RUNS, WORDS, NAMES, LISTS, COLUMNS };

static void append_row(tcb_writer *writer, int32_t row)
{
    char name[16];
    int32_t scattered = row * 7919 % ROWS, list[] = {row, 1, 2};
    double run = row - row % 100 + 0.5;
    tcb_string word = {&"abcdef"[row % 5], 2};
    tcb_string text = {name, (size_t)snprintf(name, sizeof name, "name %d", (int)scattered)};
    const tcb_cell cells[] = {
        {.values = &row},  {.values = &scattered}, {.values = row % 300 ? &run : NULL},
        {.values = &word}, {.values = &text},      {.values = list, .count = (size_t)row % 4}};
    assert_ok(tcb_append_row(writer, cells, COLUMNS, &test_error));
}

static void put_varied_table(tcb_layout layout)
{
    static const tcb_field fields[] = {{"sequence", 0, {.element = TCB_INT}},
                                       {"scattered", 0, {.element = TCB_INT}},
                                       {"runs", 0, {.element = TCB_DOUBLE, .nullable = true}},
                                       {"words", 0, {.element = TCB_STRING}},
                                       {"names", 0, {.element = TCB_STRING}},
                                       {"lists", 0, {.element = TCB_INT, .array = true}}};
    tcb_writer *writer;
    assert_ok(tcb_writer_open(&(tcb_writer_options){.layout = layout}, &writer, &test_error));
    for (size_t i = 0; i < COLUMNS; i++)
        assert_ok(tcb_writer_add_column(writer, &fields[i], &test_error));
    for (int32_t row = 0; row < ROWS; row++)
        append_row(writer, row);
    assert_ok(tcb_writer_add_index(writer, &(size_t){SCATTERED}, 1, &test_error));
    assert_ok(tcb_writer_add_index(writer, &(size_t){NAMES}, 1, &test_error));
    assert_ok(tcb_writer_finish(writer, "live.tcb", &test_error));
    tcb_writer_close(writer);
}

/* The calls below are made on a whole table too, which shows that they are well formed. */
static bool is_stale;
static char missed[4096];

static void note_outcome(const char *call, tcb_status status)
{
    size_t size = strcspn(call, "(");
    if (is_stale ? status != TCB_ERR_STALE : status < 0)
        (void)snprintf(missed + strlen(missed), sizeof missed - strlen(missed), "%.*s %d; ",
                       (int)size, call, status);
}

#define CALL(call) note_outcome(#call, call)

static const uint32_t some_rows[BATCH] = {5, ROWS - 1, ROWS / 2};

static struct {
    tcb_value values[BATCH];
    uint8_t bits[ROWS / 8 + 1];
    uint32_t rows[BATCH];
    int32_t numbers[BATCH + 1];
    tcb_range ranges[BATCH];
    const uint8_t *lent;
    size_t count;
} out;

static void read_presence(const tcb_column *column, tcb_error *error)
{
    CALL(tcb_is_present(column, 5, error));
    CALL(tcb_count_present(column, 1, BATCH, &out.count, error));
    CALL(tcb_next_present(column, 5, &out.count, error));
    CALL(tcb_next_absent(column, 5, &out.count, error));
    CALL(tcb_next_present_run(column, 5, out.ranges, error));
    CALL(tcb_list_present(column, 0, BATCH, out.rows, &out.count, error));
    CALL(tcb_list_absent(column, 0, BATCH, out.rows, &out.count, error));
    CALL(tcb_read_presence(column, 0, BATCH, out.bits, error));
    CALL(tcb_combine_presence(column, TCB_AND, 0, BATCH, out.bits, error));
    CALL(tcb_borrow_presence(column, 0, BATCH, &out.lent, error));
    CALL(tcb_column_verify(column, error));
}

static void read_values(const tcb_column *column, tcb_error *error)
{
    tcb_ctype as = tcb_element_ctype(tcb_column_type(column).element);
    tcb_view view;
    tcb_stats stats;
    CALL(tcb_get(column, as, 5, out.values, error));
    CALL(tcb_get(column, as, 0, out.values, error));
    for (size_t row = 0; row <= 5 && (as == TCB_AS_STRING || as == TCB_AS_I32); row += 5)
        CALL(as == TCB_AS_STRING ? tcb_get_string(column, row, &out.values->string, error)
                                 : tcb_get_i32(column, row, out.numbers, error));
    CALL(tcb_read(column, as, 0, BATCH, out.values, out.bits, error));
    CALL(tcb_gather(column, as, some_rows, 3, out.values, out.bits, error));
    CALL(tcb_gather(column, as, some_rows, BATCH, out.values, out.bits, error));
    CALL(tcb_column_view(column, as, &view, error));
    CALL(tcb_column_stats(column, &stats, error));
    CALL(tcb_range_stats(column, 1, BATCH, NULL, &stats, error));
    CALL(tcb_column_dictionary(column, &view, error));
    if (is_stale || tcb_column_dictionary(column, &view, error) == TCB_OK)
        CALL(tcb_read_codes(column, 0, BATCH, out.numbers, out.bits, error));
    CALL(as == TCB_AS_STRING ? tcb_column_text(column, &out.values->string, error)
                             : tcb_borrow_values(column, 0, BATCH, &out.lent, error));
    const tcb_condition above = {.op = TCB_GREATER,
                                 .value = as == TCB_AS_STRING ? tcb_key_string((tcb_string){"c", 1})
                                                              : tcb_key_int(50)};
    CALL(tcb_filter(column, &above, TCB_AND, 0, ROWS, out.bits, error));
    CALL(tcb_filter_all(&column, &above, 1, 0, ROWS, out.bits, error));
    CALL(tcb_column_warm(column, error));
}

static void read_arrays(const tcb_column *column, tcb_error *error)
{
    tcb_stats stats;
    CALL(tcb_get_array(column, 5, out.ranges, error));
    CALL(tcb_gather_arrays(column, some_rows, BATCH, out.ranges, out.bits, error));
    CALL(tcb_read_offsets(column, 0, BATCH, out.numbers, out.bits, error));
    CALL(tcb_element_stats(column, 0, BATCH, NULL, &stats, error));
    CALL(tcb_get_i32(tcb_column_elements(column), 5, out.numbers, error));
}

/* What is made while the table is whole, and used afterwards. */
typedef struct handles {
    const tcb_index *indexes[NAMES + 1];
    tcb_matches matches[NAMES + 1];
    tcb_binding *binding;
    tcb_cursor *cursor;
    struct ArrowArrayStream stream;
} handles;

static void search(const tcb_column *column, const tcb_index *index, const tcb_matches *earlier,
                   tcb_error *error)
{
    static const tcb_value zeros[BATCH];
    tcb_ctype as = tcb_element_ctype(tcb_column_type(column).element);
    const tcb_key key =
        as == TCB_AS_STRING ? tcb_key_string((tcb_string){"name 5", 6}) : (tcb_key){as, zeros[0]};
    const tcb_key_column keys = {as, &key.value};
    tcb_matches matches;
    CALL(tcb_find(column, key, &out.count, error));
    if (as != TCB_AS_F64)
        CALL(as == TCB_AS_STRING ? tcb_find_string(column, "name 5", &out.count, error)
                                 : tcb_find_int(column, 5, &out.count, error));
    if (!index)
        return;
    CALL(tcb_index_find(index, &key, 1, &matches, error));
    CALL(tcb_index_range(index, &key, 1, NULL, 0, &matches, error));
    CALL(tcb_index_at_or_below(index, &key, 1, &matches, error));
    CALL(tcb_index_at_or_above(index, &key, 1, &matches, error));
    CALL(tcb_index_find_many(index, &keys, 1, 1, out.rows, NULL, error));
    CALL(tcb_index_at_or_below_many(index, &keys, 1, 1, out.rows, NULL, error));
    CALL(tcb_index_at_or_above_many(index, &keys, 1, 1, out.rows, NULL, error));
    CALL(tcb_matches_read(earlier, 0, BATCH, out.rows, error));
    CALL(tcb_index_warm(index, error));
}

typedef struct record {
    int32_t scattered;
    tcb_string names;
} record;

static void make_handles(const tcb_table *table, handles *made)
{
    static const tcb_member members[] = {{TCB_MEMBER(record, scattered, TCB_AS_I32)},
                                         {TCB_MEMBER(record, names, TCB_AS_STRING)}};
    for (size_t i = 0; i <= NAMES; i++) {
        const tcb_column *column = tcb_column_at(table, i);
        assert_ok(tcb_index_on(&column, 1, &made->indexes[i], &test_error));
        assert_ok(
            tcb_index_range(made->indexes[i], NULL, 0, NULL, 0, &made->matches[i], &test_error));
    }
    assert_ok(tcb_bind(table, members, 2, sizeof(record), &made->binding, &test_error));
    assert_ok(
        tcb_cursor_open(tcb_column_at(table, SCATTERED), TCB_AS_I32, &made->cursor, &test_error));
    assert_ok(tcb_arrow_export(table, &(tcb_arrow_options){.batch_rows = 100}, &made->stream,
                               &test_error));
}

static void use_handles(handles *made, tcb_error *error)
{
    record records[BATCH];
    tcb_run run;
    struct ArrowArray batch = {0};
    CALL(tcb_fill(made->binding, 5, records, error));
    CALL(tcb_fill_range(made->binding, 0, BATCH, records, error));
    CALL(tcb_fill_rows(made->binding, some_rows, BATCH, records, error));
    CALL(tcb_cursor_next(made->cursor, out.values, error));
    CALL(tcb_cursor_next_run(made->cursor, &run, error));
    CALL(made->stream.get_next(&made->stream, &batch) ? TCB_ERR_STALE : TCB_OK);
    if (batch.release)
        batch.release(&batch);
}

static void make_every_call(const tcb_table *table, handles *made)
{
    tcb_error *error = &test_error;
    for (size_t i = 0; i < COLUMNS; i++) {
        const tcb_column *column = tcb_column_at(table, i);
        read_presence(column, error);
        (i == LISTS ? read_arrays : read_values)(column, error);
        if (i != LISTS)
            search(column, made->indexes[i], &made->matches[i], error);
    }
    if (made->binding)
        use_handles(made, error);
    tcb_writer *writer;
    assert_ok(tcb_writer_open(NULL, &writer, error));
    CALL(tcb_writer_add_table(writer, table, error));
    tcb_writer_close(writer);
    CALL(tcb_table_warm(table, error));
    CALL(tcb_verify(table, error));
    CALL(tcb_verify_known(table, error));
    ck_assert_msg(!*missed, "%s: %s", is_stale ? "stale" : "whole", missed);
}

static void overwrite_with_noise(uint64_t seed)
{
    test_random random = test_random_start(seed);
    tcb_bytes bytes = test_file_bytes("live.tcb");
    for (size_t i = 0; i < bytes.size; i++)
        ((uint8_t *)bytes.data)[i] = (uint8_t)test_random_below(&random, 256);
    int fd = open("live.tcb", O_WRONLY);
    require(write(fd, bytes.data, bytes.size) == (ssize_t)bytes.size && close(fd) == 0);
}

START_TEST(every_read_of_a_stale_table_fails)
{
    enum { UNUSED, WITH_HANDLES, WARM, USES };
    put_varied_table((tcb_layout)(_i / 2 / USES));
    tcb_table *table = open_unleased("live.tcb");
    handles made = {0};
    is_stale = false;
    if (_i / 2 % USES != UNUSED)
        make_handles(table, &made);
    if (_i / 2 % USES == WARM)
        make_every_call(table, &made);
    if (_i % 2)
        overwrite_with_noise((uint64_t)_i);
    else
        require(truncate("live.tcb", 0) == 0);
    is_stale = true;
    make_every_call(table, &made);
    if (made.stream.release)
        made.stream.release(&made.stream);
    tcb_cursor_close(made.cursor);
    tcb_binding_close(made.binding);
    tcb_close(table);
}
END_TEST

TCase *calls_case(void)
{
    TCase *tests = test_case_with_scratch("calls");
    tcase_add_loop_test(tests, every_read_of_a_stale_table_fails, 0, 18);
    return tests;
}

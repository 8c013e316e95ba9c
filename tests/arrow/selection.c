/* Conditions, misses, threads, requested types and reserved options. */
#include <errno.h>

#include "arrow/fixture.h"
#include "base/compiler.h"

enum { LONG_ROWS = 600000, WORD_COUNT = 7 };

/* Long enough for several threads: "n" is a shuffled number, and "s" a word or absent. */
static tcb_table *long_table(void)
{
    static const char text[] = "words of all lengths, inline or not";
    static int32_t numbers[LONG_ROWS];
    static tcb_string words[LONG_ROWS];
    static uint8_t presence[LONG_ROWS / 8];
    for (size_t i = 0; i < LONG_ROWS; i++) {
        numbers[i] = (int32_t)(i * 4099 % LONG_ROWS);
        words[i] = (tcb_string){text, 5 * (i % WORD_COUNT)};
        presence[i / 8] = (uint8_t)(i / 8);
    }
    tcb_writer *writer;
    assert_ok(tcb_writer_open(NULL, &writer, &test_error));
    tcb_field n = {.name = "n", .type = {.element = TCB_INT}};
    tcb_field s = {.name = "s", .type = {.element = TCB_STRING, .nullable = true}};
    assert_ok(tcb_writer_add_column(writer, &n, &test_error));
    assert_ok(tcb_writer_add_column(writer, &s, &test_error));
    assert_ok(tcb_append(writer, 0, TCB_AS_I32, numbers, LONG_ROWS, NULL, &test_error));
    assert_ok(tcb_append(writer, 1, TCB_AS_STRING, words, LONG_ROWS, presence, &test_error));
    return finish_and_open(writer);
}

/* Exports with `options`, and requires the listed rows. Returns the number of batches. */
static size_t require_rows(const tcb_table *table, tcb_arrow_options options, const uint32_t *rows,
                           size_t count)
{
    struct ArrowArrayStream stream;
    assert_ok(tcb_arrow_export(table, &options, &stream, &test_error));
    options.row_list = rows;
    options.row_list_count = count;
    return require_stream_equals(&stream, table, &options);
}

START_TEST(threads_share_the_rows_and_keep_their_order)
{
    tcb_table *table = long_table();
    struct ArrowArrayStream stream;
    tcb_arrow_options options = {
        .rows = &(tcb_range){3, 200000}, .strings = TCB_ARROW_VIEWS, .threads = 3};
    assert_ok(tcb_arrow_export(table, &options, &stream, &test_error));
    ck_assert_uint_eq(require_stream_equals(&stream, table, &options), 3);

    static uint32_t matches[LONG_ROWS];
    size_t count = 0;
    for (size_t i = 0; i < LONG_ROWS; i++)
        if (i * 4099 % LONG_ROWS < 3000)
            matches[count++] = (uint32_t)i;
    const tcb_column *n = tcb_column_at(table, 0);
    tcb_condition small = {.op = TCB_LESS, .value = tcb_key_int(3000)};
    options = (tcb_arrow_options){.where = &(tcb_arrow_where){&n, &small, 1}, .threads = 2};
    ck_assert_uint_eq(require_rows(table, options, matches, count), 8);
    /* Slices grow while matches are rare, and no batch passes its limit. */
    options.batch_rows = 500;
    ck_assert_uint_lt(require_rows(table, options, matches, count), 50);
    tcb_close(table);
}
END_TEST

START_TEST(conditions_choose_among_the_rows_given)
{
    tcb_string words[] = {{"ab", 2}, {"b", 1}, {"abc", 3}, {"c", 1}, {"ab", 2}};
    tcb_table *table = table_of((tcb_type){.element = TCB_STRING}, words, TCB_COUNT_OF(words));
    const tcb_column *column = tcb_column_at(table, 0);
    char text[] = "ab";
    tcb_key list[] = {tcb_key_string((tcb_string){text, 2}), tcb_key_string(words[3])};
    tcb_condition condition = {.op = TCB_IN, .list = list, .list_count = 2};
    tcb_arrow_options options = {.where = &(tcb_arrow_where){&column, &condition, 1}};
    options.row_list = (uint32_t[]){4, 2, TCB_NO_ROW32, 3, 4};
    options.row_list_count = 5;
    require_rows(table, options, (uint32_t[]){4, 3, 4}, 3);

    /* The export has its own copy of the constants. */
    struct ArrowArrayStream stream;
    options.row_list = NULL;
    options.rows = &(tcb_range){1, 4};
    assert_ok(tcb_arrow_export(table, &options, &stream, &test_error));
    text[0] = 'x';
    list[1] = list[0];
    require_stream_equals(
        &stream, table, &(tcb_arrow_options){.row_list = (uint32_t[]){3, 4}, .row_list_count = 2});

    list[0] = tcb_key_int(1);
    assert_status(tcb_arrow_export(table, &options, &stream, &test_error), TCB_ERR_TYPE);
    column = NULL;
    assert_status(tcb_arrow_export(table, &options, &stream, &test_error), TCB_ERR_NOT_FOUND);
    tcb_close(table);
}
END_TEST

START_TEST(a_miss_is_a_row_of_nulls)
{
    test_random random = test_random_start(30);
    size_t row_count = _i ? 50 : 0;
    tcb_table *table = random_table(&random, row_count, TCB_LAYOUT_FAST);
    uint32_t rows[40];
    for (size_t i = 0; i < TCB_COUNT_OF(rows); i++)
        rows[i] =
            row_count && i % 3 ? (uint32_t)test_random_below(&random, row_count) : TCB_NO_ROW32;
    for (tcb_arrow_strings form = TCB_ARROW_UTF8; form <= TCB_ARROW_DICTIONARY; form++) {
        tcb_arrow_options options = {.row_list = rows,
                                     .row_list_count = TCB_COUNT_OF(rows),
                                     .strings = form,
                                     .batch_rows = 17};
        require_rows(table, options, rows, TCB_COUNT_OF(rows));
    }
    tcb_close(table);
}
END_TEST

START_TEST(a_requested_type_is_given_if_it_means_the_same)
{
    static const struct {
        const char *requested, *given;
        int code;
    } cases[] = {{"s", "s", 0}, {"l", "l", 0},      {"g", "g", 0},      {"u", "i", 0},
                 {"f", "i", 0}, {"c", "c", EINVAL}, {"L", "L", EINVAL}, {"I", "I", EINVAL}};
    tcb_table *table = table_of((tcb_type){.element = TCB_INT}, (int32_t[]){-1, 128}, 2);
    struct ArrowSchema field = {.format = cases[_i].requested};
    struct ArrowSchema *fields[] = {&field};
    struct ArrowSchema requested = {"+s", .n_children = 1, .children = fields};
    tcb_arrow_options options = {.requested_schema = &requested};
    struct ArrowArrayStream stream;
    struct ArrowSchema schema;
    struct ArrowArray batch;
    assert_ok(tcb_arrow_export(table, &options, &stream, &test_error));
    ck_assert_int_eq(stream.get_schema(&stream, &schema), 0);
    ck_assert_str_eq(schema.children[0]->format, cases[_i].given);
    ck_assert_int_eq(stream.get_next(&stream, &batch), cases[_i].code);
    if (batch.release)
        batch.release(&batch);
    schema.release(&schema);
    stream.release(&stream);
    requested.n_children = 0;
    assert_status(tcb_arrow_export(table, &options, &stream, &test_error), TCB_ERR_ARGUMENT);
    tcb_close(table);
}
END_TEST

START_TEST(reserved_options_must_be_zero)
{
    tcb_table *table = table_of((tcb_type){.element = TCB_INT}, (int32_t[]){1}, 1);
    struct ArrowArrayStream stream;
    tcb_writer *writer;
    tcb_arrow_options exporting = {.reserved = {0, 1}};
    assert_fails(tcb_arrow_export(table, &exporting, &stream, &test_error), TCB_ERR_ARGUMENT,
                 "reserved");
    assert_ok(tcb_arrow_export(table, NULL, &stream, &test_error));
    assert_ok(tcb_writer_open(NULL, &writer, &test_error));
    tcb_arrow_import_options importing = {.reserved = {0, 1}};
    assert_fails(tcb_arrow_import(writer, &stream, &importing, &test_error), TCB_ERR_ARGUMENT,
                 "reserved");
    tcb_writer_close(writer);
    stream.release(&stream);
    tcb_close(table);
}
END_TEST

TCase *selection_case(void)
{
    TCase *cases = tcase_create("selection");
    tcase_add_test(cases, threads_share_the_rows_and_keep_their_order);
    tcase_add_test(cases, conditions_choose_among_the_rows_given);
    tcase_add_loop_test(cases, a_miss_is_a_row_of_nulls, 0, 2);
    tcase_add_loop_test(cases, a_requested_type_is_given_if_it_means_the_same, 0, 8);
    tcase_add_test(cases, reserved_options_must_be_zero);
    return cases;
}

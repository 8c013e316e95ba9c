#include <errno.h>
#include <tcbmap/pages.h>

#include "arrow/fixture.h"
#include "base/compiler.h"
#include "support/counting_allocator.h"

static size_t check_export(const tcb_table *table, tcb_arrow_options options)
{
    struct ArrowArrayStream stream;
    assert_ok(tcb_arrow_export(table, &options, &stream, &test_error));
    return require_stream_equals(&stream, table, &options);
}

/* The first column of the first batch, moved out of all that it came from. */
static struct ArrowArray first_array(const tcb_table *table, tcb_arrow_options options)
{
    struct ArrowArrayStream stream;
    struct ArrowArray batch;
    assert_ok(tcb_arrow_export(table, &options, &stream, &test_error));
    ck_assert_int_eq(stream.get_next(&stream, &batch), 0);
    struct ArrowArray child = *batch.children[0];
    batch.children[0]->release = NULL;
    stream.release(&stream);
    batch.release(&batch);
    return child;
}

static void require_failing_stream(const tcb_table *table, int code, const char *words)
{
    struct ArrowArrayStream stream;
    struct ArrowArray batch;
    assert_ok(tcb_arrow_export(table, NULL, &stream, &test_error));
    for (int attempt = 0; attempt < 2; attempt++) {
        ck_assert_int_eq(stream.get_next(&stream, &batch), code);
        const char *message = stream.get_last_error(&stream);
        ck_assert_msg(strstr(message, words), "message: %s", message);
    }
    stream.release(&stream);
}

static tcb_table *open_literal(const uint8_t *bytes, size_t size, const char *schema_text)
{
    tcb_schema *schema;
    tcb_table *table;
    assert_ok(tcb_schema_parse(schema_text, strlen(schema_text), NULL, &schema, &test_error));
    assert_ok(tcb_open_memory(bytes, size, &(tcb_options){.schema = schema}, &table, &test_error));
    tcb_schema_free(schema);
    return table;
}

START_TEST(random_tables_equal_the_getters)
{
    test_random random = test_random_start((uint64_t)_i);
    tcb_table *table = random_table(&random, 2200, (tcb_layout)_i);
    uint32_t list[100];
    for (size_t i = 0; i < TCB_COUNT_OF(list); i++)
        list[i] = (uint32_t)test_random_below(&random, 2200);
    for (tcb_arrow_strings form = TCB_ARROW_UTF8; form <= TCB_ARROW_DICTIONARY; form++) {
        ck_assert_uint_eq(check_export(table, (tcb_arrow_options){.strings = form}), 1);
        tcb_arrow_options from_row_5 = {.strings = form,
                                        .times = TCB_ARROW_TICKS,
                                        .rows = &(tcb_range){5, 2190},
                                        .batch_rows = 2049};
        ck_assert_uint_eq(check_export(table, from_row_5), 2);
        check_export(table, (tcb_arrow_options){.strings = form,
                                                .row_list = list,
                                                .row_list_count = TCB_COUNT_OF(list),
                                                .batch_rows = 33});
        tcb_arrow_options row_by_row = {
            .strings = form, .rows = &(tcb_range){2180, 20}, .batch_bytes = 1};
        ck_assert_uint_eq(check_export(table, row_by_row), 20);
    }
    const tcb_column *columns[] = {tcb_column_at(table, 50), tcb_column_at(table, 3)};
    check_export(table, (tcb_arrow_options){.columns = columns, .column_count = 2});
    check_export(table, (tcb_arrow_options){.columns = columns, .column_count = 0});
    tcb_close(table);
}
END_TEST

START_TEST(a_table_without_rows_has_its_schema)
{
    test_random random = test_random_start(3);
    tcb_table *table = random_table(&random, 0, TCB_LAYOUT_FAST);
    ck_assert_uint_eq(check_export(table, (tcb_arrow_options){.strings = TCB_ARROW_DICTIONARY}), 0);
    tcb_close(table);
}
END_TEST

START_TEST(a_uuid_is_in_text_order)
{
    /* 00112233-4455-6677-8899-aabbccddeeff */
    tcb_uuid stored = {{0x33, 0x22, 0x11, 0x00, 0x55, 0x44, 0x77, 0x66, 0x88, 0x99, 0xAA, 0xBB,
                        0xCC, 0xDD, 0xEE, 0xFF}};
    tcb_table *table = table_of((tcb_type){.element = TCB_UUID}, &stored, 1);
    struct ArrowArray array = first_array(table, (tcb_arrow_options){0});
    ck_assert_mem_eq(array.buffers[1],
                     "\x00\x11\x22\x33\x44\x55\x66\x77\x88\x99\xAA\xBB\xCC\xDD\xEE\xFF", 16);
    ck_assert_uint_eq((uintptr_t)array.buffers[1] % 64, 0);
    array.release(&array);
    tcb_close(table);
}
END_TEST

START_TEST(a_time_loses_a_digit_only_on_request)
{
    static const struct {
        tcb_logical logical;
        int64_t ticks[2], truncated[2];
    } cases[] = {{TCB_DATETIME, {0, TCB_UNIX_EPOCH_TICKS - 1}, {INT64_C(-62135596800000000), -1}},
                 {TCB_TIMESPAN, {20, -19}, {2, -1}}};
    tcb_type type = {.element = TCB_BIGINT, .logical = cases[_i].logical};
    tcb_table *table = table_of(type, cases[_i].ticks, 2);
    require_failing_stream(table, EINVAL, "(x): row 1");
    struct ArrowArray cut = first_array(table, (tcb_arrow_options){.times = TCB_ARROW_TRUNCATE});
    struct ArrowArray ticks = first_array(table, (tcb_arrow_options){.times = TCB_ARROW_TICKS});
    ck_assert_mem_eq(cut.buffers[1], cases[_i].truncated, sizeof cases[_i].truncated);
    ck_assert_mem_eq(ticks.buffers[1], cases[_i].ticks, sizeof cases[_i].ticks);
    cut.release(&cut);
    ticks.release(&ticks);
    tcb_close(table);
}
END_TEST

START_TEST(a_borrowed_child_outlives_everything)
{
    static const double values[] = {1.5, -2.25, 1e300};
    tcb_table *table = table_of((tcb_type){.element = TCB_DOUBLE}, values, 3);
    const uint8_t *stored;
    assert_ok(tcb_borrow_values(tcb_column_at(table, 0), 0, 3, &stored, &test_error));
    test_allocations allocations = {0};
    tcb_allocator allocator = test_counting_allocator(&allocations);
    struct ArrowArray array = first_array(table, (tcb_arrow_options){.allocator = &allocator});
    tcb_close(table);
    ck_assert_ptr_eq(array.buffers[1], stored);
    for (size_t i = 0; i < 3; i++)
        ck_assert(((const double *)array.buffers[1])[i] == values[i]);
    array.release(&array);
    ck_assert_uint_eq(allocations.held, 0);
}
END_TEST

START_TEST(batches_are_cut_by_their_text)
{
    static char text[1000];
    tcb_string strings[64];
    for (size_t i = 0; i < TCB_COUNT_OF(strings); i++)
        strings[i] = (tcb_string){text, sizeof text};
    tcb_table *table = table_of((tcb_type){.element = TCB_STRING}, strings, 64);
    tcb_arrow_options options = {.batch_bytes = 9000};
    ck_assert_uint_eq(check_export(table, options), 8);
    options.strings = TCB_ARROW_VIEWS;
    ck_assert_uint_eq(check_export(table, options), 1);
    tcb_close(table);
}
END_TEST

START_TEST(what_absent_rows_store_is_left_out)
{
    /* clang-format off */
    static const uint8_t bytes[] = {
        103, 0, 0, 0, 0, 6, 4,
        2, 0x62, 0, 0, 20, 0, 0, 0,
        4, 0x53, 0, 2, 25, 0, 0, 0,
        5, /* [1], absent over [7, 8], [2] */
        2, 1, 0, 0, 0,   4, 7, 0, 0, 0, 8, 0, 0, 0,   2, 2, 0, 0, 0,
        5, /* [10], absent over a time that has no microsecond, [20] */
        10, 0, 0, 0, 0, 0, 0, 0,   3, 0, 0, 0, 0, 0, 0, 0,   20, 0, 0, 0, 0, 0, 0, 0};
    /* clang-format on */
    tcb_table *table = open_literal(bytes, sizeof bytes, "a int[]?\nb timespan[1]?");
    check_export(table, (tcb_arrow_options){0});
    tcb_close(table);
}
END_TEST

START_TEST(damage_is_an_error_and_stays_one)
{
    /* Three VARINT rows, of which the last is cut short. */
    static const uint8_t bytes[] = {103, 0, 0, 0, 0, 6, 2, 2, 2, 1, 2, 3, 0, 0, 0, 2, 4, 0x80};
    tcb_table *table = open_literal(bytes, sizeof bytes, "broken int");
    require_failing_stream(table, EIO, "broken");
    tcb_close(table);
}
END_TEST

START_TEST(a_row_that_expands_without_bound_is_refused)
{
    /* clang-format off */
    static const uint8_t bytes[] = {
        'T', 'C', 'B', 0, 106, [38] = 'T', 'C', 'B', 0, 2, 2,
        2, 0x22, 9, 0, 13, 0, 0, 0,
        3, 0, 0xFE, 0xFF, 0xFF, 0xFF, 0x0F, /* one row of 2^31 - 1 elements */
        0xFE, 0xFF, 0xFF, 0xFF, 0x0F, 2};   /* in one run */
    /* clang-format on */
    tcb_table *table = open_literal(bytes, sizeof bytes, "huge int[]");
    require_failing_stream(table, ENOMEM, "(huge): row 0 needs more than the memory limit");
    tcb_close(table);
}
END_TEST

START_TEST(wrong_options_are_refused)
{
    tcb_table *table = table_of((tcb_type){.element = TCB_INT}, (int32_t[]){1, 2}, 2);
    tcb_table *other = table_of((tcb_type){.element = TCB_INT}, (int32_t[]){1, 2}, 2);
    const tcb_column *columns[] = {tcb_column_at(other, 0), NULL};
    const struct {
        tcb_arrow_options options;
        tcb_status status;
    } cases[] = {
        {{.rows = &(tcb_range){1, 2}}, TCB_ERR_RANGE},
        {{.rows = &(tcb_range){1, SIZE_MAX}}, TCB_ERR_RANGE},
        {{.row_list = (uint32_t[]){2}, .row_list_count = 1}, TCB_ERR_RANGE},
        {{.rows = &(tcb_range){0, 1}, .row_list = (uint32_t[]){0}}, TCB_ERR_ARGUMENT},
        {{.columns = columns, .column_count = 1}, TCB_ERR_ARGUMENT},
        {{.columns = columns + 1, .column_count = 1}, TCB_ERR_NOT_FOUND},
    };
    for (size_t i = 0; i < TCB_COUNT_OF(cases); i++) {
        struct ArrowArrayStream stream;
        assert_status(tcb_arrow_export(table, &cases[i].options, &stream, &test_error),
                      cases[i].status);
        require(!stream.release);
    }
    tcb_close(table);
    tcb_close(other);
}
END_TEST

START_TEST(huge_pages_hold_a_large_batch)
{
    enum { ROWS = 150000 };
    static bool values[ROWS];
    static tcb_uuid uuids[ROWS];
    for (size_t i = 0; i < ROWS; i++)
        values[i] = (uuids[i].bytes[i % 16] = (uint8_t)i) % 3;
    tcb_table *table = _i ? table_of((tcb_type){.element = TCB_UUID}, uuids, ROWS)
                          : table_of((tcb_type){.element = TCB_BOOL}, values, ROWS);
    check_export(table, (tcb_arrow_options){.allocator = tcb_huge_page_allocator()});
    tcb_close(table);
}
END_TEST

TCase *export_case(void)
{
    TCase *cases = tcase_create("export");
    tcase_add_loop_test(cases, random_tables_equal_the_getters, 0, TCB_LAYOUT_RAW + 1);
    tcase_add_test(cases, a_table_without_rows_has_its_schema);
    tcase_add_test(cases, a_uuid_is_in_text_order);
    tcase_add_loop_test(cases, a_time_loses_a_digit_only_on_request, 0, 2);
    tcase_add_test(cases, a_borrowed_child_outlives_everything);
    tcase_add_test(cases, batches_are_cut_by_their_text);
    tcase_add_test(cases, what_absent_rows_store_is_left_out);
    tcase_add_test(cases, damage_is_an_error_and_stays_one);
    tcase_add_test(cases, a_row_that_expands_without_bound_is_refused);
    tcase_add_test(cases, wrong_options_are_refused);
    tcase_add_loop_test(cases, huge_pages_hold_a_large_batch, 0, 2);
    return cases;
}

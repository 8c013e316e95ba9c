/* What conditions mean, and which are refused. */
#include <math.h>

#include "scan/sample.h"

/* Rows as text: '1' for each that meets the condition. */
static const char *rows_meeting(const tcb_table *table, tcb_condition condition)
{
    static char text[17];
    uint8_t bits[2];
    const tcb_column *column = tcb_column_at(table, 0);
    size_t rows = tcb_row_count(table);
    assert_ok(tcb_filter_all(&column, &condition, 1, 0, rows, bits, &test_error));
    for (size_t i = 0; i < rows; i++)
        text[i] = tcb_bit(bits, i) ? '1' : '0';
    text[rows] = '\0';
    return text;
}

#define WHERE(operator, kind, constant, ...)                                                       \
    ((tcb_condition){.op = (operator), .value = tcb_key_##kind(constant), __VA_ARGS__})
#define assert_meet(expected, condition) ck_assert_str_eq(rows_meeting(table, condition), expected)

static tcb_table *table_of(tcb_type type, const void *values, size_t rows, const uint8_t *presence)
{
    type.nullable = presence;
    sample_column column = {.type = type, .rows = rows, .values = values, .presence = presence};
    return sample_table(&column, 1, (tcb_writer_options){0});
}

static tcb_string text_of(const char *text)
{
    return (tcb_string){text, strlen(text)};
}

START_TEST(an_absent_value_meets_no_condition)
{
    tcb_table *table =
        table_of((tcb_type){.element = TCB_INT}, (int32_t[]){0, 0, 5}, 3, (uint8_t[]){0x5});
    assert_meet("100", WHERE(TCB_EQUAL, int, 0, ));
    assert_meet("101", WHERE(TCB_NOT_EQUAL, int, 1, ));
    assert_meet("000", ((tcb_condition){.op = TCB_IN}));
    tcb_close(table);
}
END_TEST

START_TEST(integers_compare_exactly_with_what_they_cannot_hold)
{
    const int64_t odd = (INT64_C(1) << 53) + 1;
    tcb_table *table = table_of((tcb_type){.element = TCB_BIGINT},
                                (int64_t[]){INT64_MIN, 2, 3, odd, INT64_MAX}, 5, NULL);
    assert_meet("11000", WHERE(TCB_LESS, real, 2.5, ));
    assert_meet("00000", WHERE(TCB_EQUAL, real, 2.5, ));
    assert_meet("11111", WHERE(TCB_NOT_EQUAL, real, 2.5, ));
    assert_meet("00011", WHERE(TCB_GREATER, real, 0x1p53, ));
    assert_meet("11111", WHERE(TCB_LESS, real, 0x1p63, ));
    assert_meet("11111", WHERE(TCB_LESS, real, NAN, ));
    assert_meet("00000", WHERE(TCB_GREATER_OR_EQUAL, int, INT64_MAX, .remainder = 1));
    assert_meet("10000", WHERE(TCB_LESS_OR_EQUAL, int, 2, .remainder = -1));
    tcb_close(table);
}
END_TEST

START_TEST(reals_compare_as_keys_do)
{
    tcb_table *table = table_of((tcb_type){.element = TCB_FLOAT},
                                (float[]){-NAN, -INFINITY, -0.0F, 0, 0.1F, INFINITY, NAN}, 7, NULL);
    assert_meet("0011000", WHERE(TCB_EQUAL, int, 0, ));
    assert_meet("0000000", WHERE(TCB_EQUAL, real, 0.1, ));
    assert_meet("1000111", WHERE(TCB_GREATER, real, 0.1, ));
    assert_meet("1000001", WHERE(TCB_EQUAL, real, NAN, ));
    assert_meet("1000001", WHERE(TCB_GREATER, real, INFINITY, ));
    assert_meet("0111100", WHERE(TCB_LESS, real, 1e300, ));
    tcb_close(table);
}
END_TEST

START_TEST(a_uint64_is_unsigned)
{
    tcb_type type = {.element = TCB_BIGINT, .logical = TCB_UINT64};
    tcb_table *table = table_of(type, (uint64_t[]){1, UINT64_MAX, UINT64_C(1) << 63}, 3, NULL);
    assert_meet("011", WHERE(TCB_GREATER, int, INT64_MAX, ));
    assert_meet("010", WHERE(TCB_EQUAL, int, -1, ));
    assert_meet("111", WHERE(TCB_GREATER, real, -1, ));
    tcb_stats stats;
    assert_ok(tcb_column_stats(tcb_column_at(table, 0), &stats, &test_error));
    ck_assert(stats.min.i64 == 1 && stats.max.i64 == -1);
    ck_assert(stats.sum_high == 1 && stats.sum == INT64_MIN && stats.sum_overflows);
    tcb_close(table);
}
END_TEST

START_TEST(a_date_is_its_midnight)
{
    const int64_t day = TCB_TICKS_PER_DAY;
    tcb_type type = {.element = TCB_BIGINT, .logical = TCB_DATE};
    tcb_table *table = table_of(type, (int64_t[]){day, 2 * day, 3 * day}, 3, NULL);
    assert_meet("110", WHERE(TCB_LESS, int, 2 * day + 1, ));
    assert_meet("000", WHERE(TCB_EQUAL, int, 2 * day + 1, ));
    tcb_close(table);
}
END_TEST

START_TEST(strings_compare_by_bytes)
{
    tcb_string values[] = {text_of(""), text_of("ab"), text_of("abc"), text_of("b"), text_of("é")};
    tcb_table *table = table_of((tcb_type){.element = TCB_STRING}, values, 5, NULL);
    assert_meet("01100", WHERE(TCB_STARTS_WITH, string, text_of("ab"), ));
    assert_meet("11111", WHERE(TCB_STARTS_WITH, string, ((tcb_string){NULL, 0}), ));
    assert_meet("00001", WHERE(TCB_GREATER, string, text_of("z"), ));
    assert_meet("00110",
                WHERE(TCB_BETWEEN, string, text_of("abb"), .high = tcb_key_string(text_of("b"))));
    tcb_close(table);
}
END_TEST

static tcb_status try_filter(const tcb_column *column, tcb_condition condition, size_t count)
{
    return tcb_filter(column, &condition, TCB_AND, 0, count, (uint8_t[]){0xFF}, &test_error);
}

START_TEST(a_condition_that_does_not_fit_is_refused)
{
    sample_column columns[] = {
        {.type = {.element = TCB_INT}, .rows = 1, .values = (int32_t[]){1}},
        {.type = {.element = TCB_BIGINT, .logical = TCB_DECIMAL, .precision = 9, .scale = 2},
         .rows = 1,
         .values = (int64_t[]){1}},
        {.type = {.element = TCB_INT, .array = true},
         .rows = 1,
         .values = (int32_t[]){1},
         .offsets = (int32_t[]){0, 1}}};
    tcb_table *table = sample_table(columns, 3, (tcb_writer_options){0});
    const tcb_column *number = tcb_column_at(table, 0), *array = tcb_column_at(table, 2);
    tcb_condition one = WHERE(TCB_EQUAL, int, 1, );
    assert_fails(try_filter(number, WHERE(TCB_EQUAL, string, text_of("1"), ), 0), TCB_ERR_TYPE,
                 "(c1): int cannot be compared with a string");
    assert_fails(try_filter(tcb_column_at(table, 1), WHERE(TCB_LESS, real, 9.99, ), 1),
                 TCB_ERR_TYPE, "decimal(9,2) cannot be compared with a real");
    assert_fails(try_filter(number, WHERE(TCB_STARTS_WITH, int, 1, ), 1), TCB_ERR_TYPE,
                 "no prefix");
    assert_fails(try_filter(number, WHERE(TCB_CONTAINS, int, 1, ), 1), TCB_ERR_TYPE,
                 "not an array");
    assert_fails(try_filter(array, one, 1), TCB_ERR_TYPE, "containing");
    assert_ok(try_filter(tcb_column_elements(array), one, 1));
    assert_status(try_filter(number, one, 2), TCB_ERR_RANGE);
    assert_status(try_filter(number, WHERE((tcb_operator)77, int, 1, ), 1), TCB_ERR_ARGUMENT);
    assert_status(try_filter(number, WHERE(TCB_LESS, int, 1, .reserved[1] = 1), 1),
                  TCB_ERR_ARGUMENT);
    assert_status(try_filter(number, WHERE(TCB_LESS, int, 1, .remainder = 2), 1), TCB_ERR_ARGUMENT);
    assert_status(try_filter(number, WHERE(TCB_IN, int, 1, .list_count = 1), 1), TCB_ERR_ARGUMENT);
    assert_status(tcb_filter(number, &one, (tcb_bit_op)3, 0, 0, NULL, &test_error),
                  TCB_ERR_ARGUMENT);
    tcb_stats stats;
    assert_status(tcb_range_stats(number, 1, 1, NULL, &stats, &test_error), TCB_ERR_RANGE);
    assert_status(tcb_element_stats(number, 0, 1, NULL, &stats, &test_error), TCB_ERR_TYPE);
    tcb_close(table);
}
END_TEST

START_TEST(a_misspelt_column_is_not_found)
{
    tcb_stats stats;
    assert_status(try_filter(NULL, WHERE(TCB_EQUAL, int, 1, ), 1), TCB_ERR_NOT_FOUND);
    assert_status(tcb_column_stats(NULL, &stats, &test_error), TCB_ERR_NOT_FOUND);
    assert_status(tcb_range_stats(NULL, 0, 0, NULL, &stats, &test_error), TCB_ERR_NOT_FOUND);
    assert_status(tcb_element_stats(NULL, 0, 0, NULL, &stats, &test_error), TCB_ERR_NOT_FOUND);
}
END_TEST

START_TEST(an_array_has_counts_of_the_selected_rows)
{
    sample_column column = {.type = {.element = TCB_INT, .array = true, .nullable = true},
                            .rows = 4,
                            .values = (int32_t[]){1, 2, 3},
                            .presence = (uint8_t[]){0xB},
                            .offsets = (int32_t[]){0, 1, 3, 3, 3}};
    tcb_table *table = sample_table(&column, 1, (tcb_writer_options){0});
    tcb_stats stats;
    assert_ok(
        tcb_range_stats(tcb_column_at(table, 0), 1, 3, (uint8_t[]){0x3}, &stats, &test_error));
    ck_assert(stats.present == 1 && stats.absent == 1 && !stats.has_bounds);
    tcb_close(table);
}
END_TEST

TCase *examples_case(void)
{
    TCase *tests = tcase_create("examples");
    tcase_add_test(tests, an_absent_value_meets_no_condition);
    tcase_add_test(tests, integers_compare_exactly_with_what_they_cannot_hold);
    tcase_add_test(tests, reals_compare_as_keys_do);
    tcase_add_test(tests, a_uint64_is_unsigned);
    tcase_add_test(tests, a_date_is_its_midnight);
    tcase_add_test(tests, strings_compare_by_bytes);
    tcase_add_test(tests, a_condition_that_does_not_fit_is_refused);
    tcase_add_test(tests, a_misspelt_column_is_not_found);
    tcase_add_test(tests, an_array_has_counts_of_the_selected_rows);
    return tests;
}

/* Lookups whose answers can be read off the page. */
#include <math.h>

#include "keys/fixture.h"

static tcb_status int_range(const tcb_index *index, int64_t low, int64_t high, tcb_matches *matches)
{
    return tcb_index_range(index, KEY(int, low), 1, KEY(int, high), 1, matches, &test_error);
}

START_TEST(ranges_and_nearest_keys)
{
    tcb_table *table = fixture_table(TCB_INT, (int32_t[]){9, 19, 19, 29}, 4, _i);
    const tcb_index *index = fixture_index(table);
    tcb_matches matches;
    assert_no_rows(int_range(index, 2, 2, &matches));
    assert_no_rows(int_range(index, 10, 18, &matches));
    assert_no_rows(int_range(index, 30, 99, &matches));
    assert_no_rows(int_range(index, 29, 9, &matches));
    assert_rows(int_range(index, 19, 19, &matches), 1, 2);
    assert_rows(int_range(index, INT64_MIN, INT64_MAX, &matches), 0, 1, 2, 3);
    assert_no_rows(tcb_index_at_or_below(index, KEY(int, 8), 1, &matches, &test_error));
    assert_rows(tcb_index_at_or_below(index, KEY(int, 28), 1, &matches, &test_error), 1, 2);
    assert_rows(tcb_index_at_or_above(index, KEY(int, 20), 1, &matches, &test_error), 3);
    assert_no_rows(tcb_index_at_or_above(index, KEY(int, 30), 1, &matches, &test_error));
    assert_fails(tcb_index_check_unique(index, NULL, &test_error), TCB_ERR_DUPLICATE,
                 "rows 1 and 2");
    tcb_close(table);
}
END_TEST

/* Dense keys at both ends of the type, with a gap that is too long to step across. */
START_TEST(nearest_keys_cross_gaps_but_never_wrap)
{
    enum { COUNT = 200, GAP = 100 };
    const int64_t starts[] = {INT64_MIN, INT64_MAX - (COUNT - 1 + GAP)};
    for (size_t end = 0; end < 2; end++) {
        int64_t keys[COUNT];
        for (int64_t row = 0; row < COUNT; row++)
            keys[row] = starts[end] + row + (row < COUNT / 2 ? 0 : GAP);
        tcb_table *table = fixture_table(TCB_BIGINT, keys, COUNT, _i);
        const tcb_index *index = fixture_index(table);
        tcb_matches matches;
        for (int64_t key = keys[COUNT / 2 - 1] + 1; key < keys[COUNT / 2]; key++) {
            assert_rows(tcb_index_at_or_below(index, KEY(int, key), 1, &matches, NULL),
                        COUNT / 2 - 1);
            assert_rows(tcb_index_at_or_above(index, KEY(int, key), 1, &matches, NULL), COUNT / 2);
        }
        assert_rows(tcb_index_at_or_above(index, KEY(int, INT64_MIN), 1, &matches, NULL), 0);
        assert_rows(tcb_index_at_or_below(index, KEY(int, INT64_MAX), 1, &matches, NULL),
                    COUNT - 1);
        assert_no_rows(end ? tcb_index_at_or_below(index, KEY(int, INT64_MIN), 1, &matches, NULL)
                           : tcb_index_at_or_above(index, KEY(int, INT64_MAX), 1, &matches, NULL));
        tcb_close(table);
    }
}
END_TEST

START_TEST(one_call_finds_an_id)
{
    tcb_table *table = fixture_table(TCB_INT, (int32_t[]){70, -3, 500, -3}, 4, _i);
    const tcb_column *id = tcb_column_at(table, 0);
    size_t row;
    assert_ok(tcb_find_int(id, -3, &row, &test_error));
    ck_assert_uint_eq(row, 1);
    assert_status(tcb_find_int(id, 70 + (INT64_C(1) << 32), &row, &test_error), TCB_ABSENT);
    ck_assert_uint_eq(row, TCB_NO_ROW);
    assert_fails(tcb_find_string(id, "70", &row, &test_error), TCB_ERR_TYPE, "column 1");
    assert_status(tcb_find_int(tcb_column_by_name(table, "typo"), 70, &row, &test_error),
                  TCB_ERR_NOT_FOUND);
    tcb_close(table);
}
END_TEST

START_TEST(strings_compare_by_bytes_then_length)
{
    const tcb_string names[] = {{"a\0", 2}, {"\xC3\xA9", 2}, {"a", 1}, {"", 0}, {"Z", 1}};
    tcb_table *table = fixture_table(TCB_STRING, names, TCB_COUNT_OF(names), _i);
    tcb_matches matches;
    size_t row;
    assert_rows(tcb_index_range(fixture_index(table), NULL, 0, NULL, 0, &matches, &test_error), 3,
                4, 2, 0, 1);
    assert_ok(tcb_find_string(tcb_column_at(table, 0), "a", &row, &test_error));
    ck_assert_uint_eq(row, 2);
    assert_status(tcb_find_int(tcb_column_at(table, 0), 1, &row, &test_error), TCB_ERR_TYPE);
    tcb_close(table);
}
END_TEST

START_TEST(zeros_are_one_key_and_so_are_nans)
{
    const float values[] = {NAN, 0.0F, INFINITY, -0.0F, -NAN, 0.1F, -INFINITY};
    tcb_table *table = fixture_table(TCB_FLOAT, values, TCB_COUNT_OF(values), _i);
    const tcb_index *index = fixture_index(table);
    tcb_matches matches;
    assert_rows(tcb_index_find(index, KEY(real, -0.0), 1, &matches, &test_error), 1, 3);
    assert_rows(tcb_index_find(index, KEY(real, NAN), 1, &matches, &test_error), 0, 4);
    assert_rows(tcb_index_find(index, KEY(real, values[5]), 1, &matches, &test_error), 5);
    assert_no_rows(tcb_index_find(index, KEY(real, 0.1), 1, &matches, &test_error));
    assert_rows(tcb_index_range(index, NULL, 0, NULL, 0, &matches, &test_error), 6, 1, 3, 5, 2, 0,
                4);
    tcb_close(table);
}
END_TEST

START_TEST(elements_are_keys_but_arrays_are_not)
{
    tcb_writer *writer;
    assert_ok(tcb_writer_open(NULL, &writer, &test_error));
    assert_ok(tcb_writer_add_column(
        writer, &(tcb_field){.type = {.element = TCB_INT, .array = true}}, &test_error));
    assert_ok(tcb_append_arrays(writer, 0, TCB_AS_I32, (int32_t[]){0, 2, 3}, 2, NULL,
                                (int32_t[]){8, 1, 5}, NULL, &test_error));
    tcb_table *table = fixture_open(test_finish(writer));
    const tcb_column *column = tcb_column_at(table, 0);
    size_t element;
    assert_fails(tcb_find_int(column, 5, &element, &test_error), TCB_ERR_TYPE, "int[]");
    assert_ok(tcb_find_int(tcb_column_elements(column), 5, &element, &test_error));
    ck_assert_uint_eq(element, 2);
    tcb_close(table);
}
END_TEST

START_TEST(wrong_calls_are_refused)
{
    tcb_table *one = fixture_table(TCB_INT, (int32_t[]){1}, 1, LAZY);
    tcb_table *other = fixture_table(TCB_INT, (int32_t[]){1}, 1, LAZY);
    const tcb_column *columns[TCB_MAX_KEY_COLUMNS + 1] = {tcb_column_at(one, 0),
                                                          tcb_column_at(other, 0)};
    const tcb_key key[] = {tcb_key_int(1), tcb_key_int(1)};
    const tcb_index *index;
    tcb_matches matches;
    assert_status(tcb_index_on(columns, 0, &index, &test_error), TCB_ERR_ARGUMENT);
    assert_fails(tcb_index_on(columns, 2, &index, &test_error), TCB_ERR_ARGUMENT, "one table");
    assert_fails(tcb_index_on(columns, TCB_COUNT_OF(columns), &index, &test_error), TCB_ERR_LIMIT,
                 "limit of 16");
    index = fixture_index(one);
    assert_status(tcb_index_find(index, key, 0, &matches, &test_error), TCB_ERR_ARGUMENT);
    assert_status(tcb_index_find(index, key, 2, &matches, &test_error), TCB_ERR_ARGUMENT);
    assert_status(tcb_index_range(index, key, 1, KEY(bool, true), 1, &matches, &test_error),
                  TCB_ERR_TYPE);
    tcb_close(one);
    tcb_close(other);
}
END_TEST

TCase *examples_case(void)
{
    TCase *tests = tcase_create("examples");
    tcase_add_loop_test(tests, ranges_and_nearest_keys, 0, INDEX_KINDS);
    tcase_add_loop_test(tests, nearest_keys_cross_gaps_but_never_wrap, 0, INDEX_KINDS);
    tcase_add_loop_test(tests, one_call_finds_an_id, 0, INDEX_KINDS);
    tcase_add_loop_test(tests, strings_compare_by_bytes_then_length, 0, INDEX_KINDS);
    tcase_add_loop_test(tests, zeros_are_one_key_and_so_are_nans, 0, INDEX_KINDS);
    tcase_add_test(tests, elements_are_keys_but_arrays_are_not);
    tcase_add_test(tests, wrong_calls_are_refused);
    return tests;
}

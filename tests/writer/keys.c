/* Sorting the rows, and refusing a repeated key. */
#include <stdlib.h>

#include "keys/format.h"
#include "writer/model.h"

enum { KEY_PARTS = 2 };

static const model_table *compared;

static int compare_rows(const void *a, const void *b)
{
    size_t first = *(const size_t *)a, second = *(const size_t *)b;
    for (size_t i = 0; i < KEY_PARTS; i++) {
        const model_column *column = &compared->columns[i];
        tcb_key_type key = {0};
        tcb_key_type_add(&key, 1, column->field.type);
        size_t width = tcb_ctype_size(key.parts->ctype);
        bool has_first = tcb_bit(column->presence, first);
        int order = tcb_bit(column->presence, second) - has_first;
        if (!order && has_first)
            order = tcb_key_part_compare(key.parts, column->values + first * width, key.parts,
                                         column->values + second * width);
        if (order)
            return order;
    }
    return first < second ? -1 : 1;
}

/* The table that results from appending the rows one by one in sorted order. */
static tcb_bytes sorted_by_qsort(const model_table *table, const tcb_table *unsorted,
                                 tcb_writer *writer)
{
    size_t *order = calloc(table->rows + 1, sizeof *order);
    require(order);
    for (size_t row = 0; row < table->rows; row++)
        order[row] = row;
    compared = table;
    qsort(order, table->rows, sizeof *order, compare_rows);
    for (size_t i = 0; i < table->count; i++) {
        assert_ok(tcb_writer_add_column(writer, &table->columns[i].field, &test_error));
        for (size_t at = 0; at < table->rows; at++)
            assert_ok(
                tcb_append_from(writer, i, tcb_column_at(unsorted, i), order[at], 1, &test_error));
    }
    free(order);
    return finish(writer);
}

START_TEST(sorting_agrees_with_qsort)
{
    test_random random = test_random_start(850 + (uint64_t)_i);
    for (int round = 0; round < 25; round++) {
        model_table table = {.rows = test_random_below(&random, round % 5 ? 1200 : 3)};
        while (table.count < 5) {
            tcb_type type = model_random_type(&random, 106);
            if (table.count < KEY_PARTS)
                type = (tcb_type){type.element, type.logical, .nullable = type.nullable};
            model_add_column(&table, &random, type);
        }
        tcb_writer *writer, *by_hand = open_writer((tcb_writer_options){0});
        tcb_writer_options options = {.memory_limit = (uint64_t)_i};
        tcb_table *unsorted = open_bytes(model_bytes(&table, &options, &random, &writer));
        assert_ok(tcb_writer_sort_by(writer, (size_t[]){0, 1}, KEY_PARTS, &test_error));
        ck_assert(same_bytes(finish(writer), sorted_by_qsort(&table, unsorted, by_hand)));
        tcb_close(unsorted);
        tcb_writer_close(by_hand);
        tcb_writer_close(writer);
        model_free(&table);
    }
}
END_TEST

START_TEST(a_uint64_sorts_unsigned)
{
    int64_t values[] = {-1, 5, INT64_MIN, 0};
    tcb_writer *writer = open_writer((tcb_writer_options){0});
    declare(writer, "n", (tcb_type){.element = TCB_BIGINT, .logical = TCB_UINT64});
    assert_ok(tcb_append(writer, 0, TCB_AS_I64, values, 4, NULL, &test_error));
    assert_ok(tcb_writer_sort_by(writer, (size_t[]){0}, 1, &test_error));
    tcb_table *table = open_bytes(finish(writer));
    assert_ok(tcb_read_i64(tcb_column_at(table, 0), 0, 4, values, NULL, &test_error));
    ck_assert(values[0] == 0 && values[1] == 5 && values[2] == INT64_MIN && values[3] == -1);
    tcb_close(table);
    tcb_writer_close(writer);
}
END_TEST

START_TEST(a_repeated_key_is_refused_by_the_rows_as_appended)
{
    const tcb_string names[] = {{"b", 1}, {"", 0}, {"a", 1}, {"", 0}, {"b", 1}};
    tcb_writer *writer = open_writer((tcb_writer_options){.bare = _i});
    declare(writer, "name", (tcb_type){TCB_STRING, .nullable = true});
    assert_ok(tcb_writer_add_unique(writer, (size_t[]){0}, 1, &test_error));
    assert_ok(tcb_writer_sort_by(writer, (size_t[]){0}, 1, &test_error));
    assert_ok(tcb_append(writer, 0, TCB_AS_STRING, names, 4, &(uint8_t){5}, &test_error));
    tcb_table *table = open_bytes(finish(writer));
    const tcb_constraint *constraints;
    size_t count;
    assert_ok(tcb_table_constraints(table, &constraints, &count, &test_error));
    ck_assert(_i ? !count : count == 1 && constraints->kind == TCB_CONSTRAINT_UNIQUE);
    tcb_close(table);

    tcb_bytes bytes;
    assert_ok(tcb_append(writer, 0, TCB_AS_STRING, names + 4, 1, NULL, &test_error));
    assert_fails(tcb_writer_finish_memory(writer, &bytes.data, &bytes.size, &test_error),
                 TCB_ERR_DUPLICATE, "(name): rows 0 and 4 have the same key");
    tcb_writer_close(writer);
}
END_TEST

TCase *keys_case(void)
{
    TCase *tests = tcase_create("keys");
    tcase_add_loop_test(tests, sorting_agrees_with_qsort, 0, 2);
    tcase_add_test(tests, a_uint64_sorts_unsigned);
    tcase_add_loop_test(tests, a_repeated_key_is_refused_by_the_rows_as_appended, 0, 2);
    return tests;
}

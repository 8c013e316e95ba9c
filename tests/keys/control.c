/* What indexes cost: memory, its limit and its failure, warming, and threads. */
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

#include "keys/build.h"
#include "keys/fixture.h"
#include "keys/format.h"
#include "support/counting_allocator.h"

enum { ROWS = 5000, THREADS = 8 };

static int32_t ids[ROWS];
static tcb_string names[ROWS];

/* Unique ids and names, in no order. */
static test_file write_items(int kind)
{
    static char texts[ROWS][16];
    for (size_t row = 0; row < ROWS; row++) {
        ids[row] = (int32_t)(row * row * 7 + row) ^ 0x5555555;
        int size = snprintf(texts[row], sizeof texts[row], "item%d", (int)ids[row]);
        names[row] = (tcb_string){texts[row], (size_t)size};
    }
    const fixture_column columns[] = {{TCB_INT, ids, NULL}, {TCB_STRING, names, NULL}};
    return fixture_write(columns, 2, ROWS, kind, TCB_LAYOUT_SMALL);
}

static bool finds_every_item(const tcb_index *index)
{
    for (size_t row = 0; row < ROWS; row++) {
        const tcb_key key[] = {tcb_key_int(ids[row]), tcb_key_string(names[row])};
        tcb_matches exact, nearest;
        if (tcb_index_find(index, key, 2, &exact, NULL) != TCB_OK || exact.row != row ||
            tcb_index_at_or_above(index, key, 1, &nearest, NULL) != TCB_OK || nearest.row != row)
            return false;
    }
    return true;
}

static test_allocations allocations;

static tcb_table *open_metered(test_file file, uint64_t limit)
{
    tcb_allocator allocator = test_counting_allocator(&allocations);
    tcb_table *table;
    assert_ok(tcb_open_memory(file.bytes, file.size,
                              &(tcb_options){.allocator = &allocator, .memory_limit = limit},
                              &table, &test_error));
    return table;
}

START_TEST(warm_lookups_allocate_nothing)
{
    test_file file = write_items(_i);
    tcb_table *table = open_metered(file, 0);
    assert_ok(tcb_index_warm(fixture_index(table), &test_error));
    size_t requests = allocations.requests;
    require(finds_every_item(fixture_index(table)));
    ck_assert_uint_eq(allocations.requests, requests);
    tcb_close(table);
    free(file.bytes);
}
END_TEST

START_TEST(a_failed_allocation_leaks_nothing_and_can_be_retried)
{
    test_file file = write_items(_i);
    tcb_status status = TCB_ERR_MEMORY;
    for (size_t nth = 1; status != TCB_OK; nth++) {
        tcb_table *table = open_metered(file, 0);
        const tcb_column *columns[] = {tcb_column_at(table, 0), tcb_column_at(table, 1)};
        const tcb_index *index;
        allocations.refused = allocations.requests + nth;
        status = tcb_index_on(columns, 2, &index, &test_error);
        assert_status(status, allocations.requests < allocations.refused ? TCB_OK : TCB_ERR_MEMORY);
        allocations.refused = 0;
        assert_ok(tcb_index_check_unique(fixture_index(table), NULL, &test_error));
        tcb_close(table);
        ck_assert_uint_eq(allocations.held, 0);
    }
    free(file.bytes);
}
END_TEST

START_TEST(only_a_lazy_index_needs_memory)
{
    test_file file = write_items(_i);
    tcb_table *table = open_metered(file, UINT64_C(4) * ROWS);
    const tcb_column *columns[] = {tcb_column_at(table, 0), tcb_column_at(table, 1)};
    const tcb_index *index;
    if (_i == LAZY)
        assert_fails(tcb_index_on(columns, 2, &index, &test_error), TCB_ERR_LIMIT, "memory limit");
    else
        assert_ok(tcb_index_on(columns, 2, &index, &test_error));
    tcb_close(table);
    free(file.bytes);
}
END_TEST

/* Version 103 with 2^31 - 1 rows in one DELTA_RLE int column: `first`, then steps of `step`. */
static tcb_table *open_longest_sequence(uint8_t zigzag_first, uint8_t zigzag_step)
{
    /* clang-format off */
    const uint8_t bytes[] = {
        103, 0, 0, 0, 0, 0xFE, 0xFF, 0xFF, 0xFF, 0x0F, 2,
        2, TCB_INT, 4, 2, 7, 0, 0, 0,
        zigzag_first, 0xFC, 0xFF, 0xFF, 0xFF, 0x0F, zigzag_step};
    /* clang-format on */
    tcb_table *table;
    assert_ok(tcb_open_memory(bytes, sizeof bytes,
                              &(tcb_options){.mode = TCB_MODE_COPY, .memory_limit = 1 << 20},
                              &table, &test_error));
    return table;
}

START_TEST(a_sequence_needs_no_index)
{
    tcb_table *up = open_longest_sequence(0, 2), *down = open_longest_sequence(0, 1);
    tcb_table *sevens = open_longest_sequence(14, 0);
    tcb_matches matches;
    assert_rows(tcb_index_at_or_below(fixture_index(up), KEY(int, INT64_MAX), 1, &matches, NULL),
                TCB_MAX_ROWS - 1);
    assert_rows(tcb_index_find(fixture_index(down), KEY(int, -2000000000), 1, &matches, NULL),
                2000000000);
    assert_rows(tcb_index_range(fixture_index(down), KEY(int, -2), 1, NULL, 0, &matches, NULL), 2,
                1, 0);
    assert_ok(tcb_index_find(fixture_index(sevens), KEY(int, 7), 1, &matches, NULL));
    ck_assert_uint_eq(matches.count, TCB_MAX_ROWS);
    ck_assert_uint_eq(tcb_index_describe(fixture_index(up)).bytes, 0);
    tcb_close(up);
    tcb_close(down);
    tcb_close(sevens);
}
END_TEST

START_TEST(a_sequence_that_wraps_is_not_one)
{
    tcb_table *table = open_longest_sequence(0, 6);
    size_t row;
    assert_fails(tcb_find_int(tcb_column_at(table, 0), 3, &row, &test_error), TCB_ERR_LIMIT,
                 "limit");
    tcb_close(table);
}
END_TEST

enum { LONG_ROWS = 200000, LONG_TEXT = 64 << 20 };

/* The key is the row's number and a string that is, by turns, empty and all of `text`. */
static tcb_status read_long_keys(const void *text, size_t part, void *values, uint8_t *presence,
                                 tcb_error *error)
{
    (void)presence, (void)error;
    for (int32_t row = 0; row < LONG_ROWS; row++) {
        if (part)
            ((tcb_string *)values)[row] = (tcb_string){text, row % 2 ? LONG_TEXT : 0};
        else
            ((int32_t *)values)[row] = row;
    }
    return TCB_OK;
}

/* Reading the string once for each of its rows would come to 6 TB. */
START_TEST(a_long_string_in_many_keys_is_not_read_for_each)
{
    char *text = calloc(1, LONG_TEXT);
    require(text);
    tcb_key_source source = {.rows = LONG_ROWS, .read = read_long_keys, .context = text};
    tcb_key_type_add(&source.type, 1, (tcb_type){.element = TCB_INT});
    tcb_key_type_add(&source.type, 2, (tcb_type){.element = TCB_STRING});
    tcb_heap heap;
    tcb_heap_init(&heap, NULL, TCB_NO_LIMIT);
    tcb_buffer block = {.heap = &heap};
    assert_ok(tcb_key_index_build(&source, &block, 1, &(size_t){0}, &test_error));
    tcb_key_head head;
    tcb_input in = {.data = block.data, .size = tcb_key_head_size(2)};
    assert_ok(tcb_key_head_read(&in, block.size, &head, &test_error));
    ck_assert_uint_eq(head.distinct, LONG_ROWS);
    tcb_buffer_release(&block);
    free(text);
}
END_TEST

static atomic_int starters;

/* Gives the index if all went well. */
static void *race_for_index(void *table)
{
    const tcb_column *columns[] = {tcb_column_at(table, 0), tcb_column_at(table, 1)};
    const tcb_index *index;
    size_t row;
    for (starters++; starters < THREADS;)
        sched_yield();
    if (tcb_index_on(columns, 2, &index, NULL) != TCB_OK ||
        tcb_find_int(columns[0], ids[77], &row, NULL) != TCB_OK || row != 77)
        return NULL;
    return finds_every_item(index) ? (void *)index : NULL;
}

START_TEST(threads_share_one_first_use)
{
    tcb_table *table = fixture_open(write_items(_i));
    pthread_t threads[THREADS];
    starters = 0;
    for (size_t i = 0; i < THREADS; i++)
        require(pthread_create(&threads[i], NULL, race_for_index, table) == 0);
    for (size_t i = 0; i < THREADS; i++) {
        void *index;
        require(pthread_join(threads[i], &index) == 0);
        ck_assert_ptr_eq(index, fixture_index(table));
    }
    tcb_close(table);
}
END_TEST

TCase *control_case(void)
{
    TCase *tests = tcase_create("control");
    tcase_add_loop_test(tests, warm_lookups_allocate_nothing, 0, INDEX_KINDS);
    tcase_add_loop_test(tests, a_failed_allocation_leaks_nothing_and_can_be_retried, 0,
                        INDEX_KINDS);
    tcase_add_loop_test(tests, only_a_lazy_index_needs_memory, 0, INDEX_KINDS);
    tcase_add_test(tests, a_sequence_needs_no_index);
    tcase_add_test(tests, a_sequence_that_wraps_is_not_one);
    tcase_add_test(tests, a_long_string_in_many_keys_is_not_read_for_each);
    tcase_add_loop_test(tests, threads_share_one_first_use, 0, INDEX_KINDS);
    return tests;
}

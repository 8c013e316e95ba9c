/* Keys whose rows are sorted already, which get a search tree and no map. */
#include <stdlib.h>

#include "column/cell.h"
#include "keys/fixture.h"
#include "keys/index.h"

enum { ROWS = 70000, PROBES = 500 };
enum { UNIQUE, REPEATING, WITH_GAPS, DESCENDING, SHAPES };

static int64_t keys[ROWS];
static uint8_t presence[ROWS / 8];
static uint32_t sorted[ROWS]; /* the rows that have a key, in key order */
static size_t present;

/* The keys reach both ends of the range, whose ordinals are those that pad the tree. */
static void draw_sorted_keys(test_random *random, int shape)
{
    int64_t key = -50000;
    present = 0;
    memset(presence, 0, sizeof presence);
    for (uint32_t i = 0; i < ROWS; i++) {
        uint32_t row = shape == DESCENDING ? ROWS - 1 - i : i;
        key += (int64_t)test_random_below(random, 4) + (shape != REPEATING);
        keys[row] = !i ? INT64_MIN : i == ROWS - 1 ? INT64_MAX : key;
        if (shape != WITH_GAPS || (i / 1000 != 7 && test_random_below(random, 9))) {
            presence[row / 8] |= (uint8_t)(1 << row % 8);
            sorted[present++] = row;
        }
    }
}

/* How many of the sorted rows are below `key`, or at it too. */
static size_t count_before(int64_t key, bool inclusive)
{
    size_t low = 0, high = present;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (keys[sorted[middle]] < key || (inclusive && keys[sorted[middle]] == key))
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static void require_rows_of(tcb_status status, const tcb_matches *matches, int64_t key)
{
    size_t first = count_before(key, false);
    require_matches(status, matches, sorted + first, count_before(key, true) - first);
}

static void check_sorted_lookups(const tcb_index *index, const tcb_key *probe)
{
    int64_t key = probe->value.i64;
    size_t below = count_before(key, true), above = count_before(key, false);
    tcb_matches matches;
    require_rows_of(tcb_index_find(index, probe, 1, &matches, &test_error), &matches, key);
    require_rows_of(tcb_index_at_or_below(index, probe, 1, &matches, &test_error), &matches,
                    below ? keys[sorted[below - 1]] : key);
    require_rows_of(tcb_index_at_or_above(index, probe, 1, &matches, &test_error), &matches,
                    above < present ? keys[sorted[above]] : key);
}

START_TEST(sorted_keys_are_found_by_the_tree)
{
    int shape = _i / INDEX_KINDS;
    test_random random = test_random_start((uint64_t)_i);
    draw_sorted_keys(&random, shape);
    tcb_table *table = fixture_open(fixture_write(&(fixture_column){TCB_BIGINT, keys, presence}, 1,
                                                  ROWS, _i % INDEX_KINDS, TCB_LAYOUT_FAST));
    const tcb_index *index = fixture_index(table);
    require(index->head.map == TCB_MAP_NONE);
    require(tcb_index_describe(index).bytes < (shape == WITH_GAPS ? 46U : 6U) * ROWS / 10);

    tcb_key probes[PROBES] = {tcb_key_int(INT64_MIN), tcb_key_int(INT64_MIN + 1),
                              tcb_key_int(INT64_MAX), tcb_key_int(INT64_MAX - 1)};
    for (size_t i = 4; i < PROBES; i++)
        probes[i] = tcb_key_int(keys[1 + test_random_below(&random, ROWS - 2)] + (int64_t)i % 2);
    for (size_t i = 0; i < PROBES; i++)
        check_sorted_lookups(index, &probes[i]);
    require_batches_agree(index, probes, 1, PROBES);

    size_t clash[2], first = 0;
    while (first + 1 < present && keys[sorted[first]] != keys[sorted[first + 1]])
        first++;
    assert_status(tcb_index_check_unique(index, clash, &test_error),
                  shape == REPEATING ? TCB_ERR_DUPLICATE : TCB_OK);
    require(shape != REPEATING || (clash[0] == sorted[first] && clash[1] == sorted[first + 1]));
    assert_ok(tcb_verify(table, &test_error));
    tcb_close(table);
}
END_TEST

/* Such a column is searched without the general cell reader. The last probes fall in the stretch
 * that is cut short by the end. */
START_TEST(a_warm_column_without_gaps_is_searched_in_place)
{
    static int32_t narrow[ROWS];
    bool is_int = _i % 2;
    test_random random = test_random_start(20 + (uint64_t)_i);
    draw_sorted_keys(&random, _i / 2 ? REPEATING : UNIQUE);
    keys[0] = INT32_MIN;
    present = ROWS - 5;
    for (size_t row = 0; row < present; row++)
        narrow[row] = (int32_t)keys[row];
    tcb_table *table = is_int ? fixture_table(TCB_INT, narrow, present, STORED)
                              : fixture_table(TCB_BIGINT, keys, present, STORED);
    const tcb_column *column = tcb_column_at(table, 0);
    assert_ok(tcb_column_warm(column, &test_error));
    require(tcb_plain_rows(column, column->ctype) > present - TCB_KEY_SAMPLE_INTERVAL);
    for (size_t i = 0; i < PROBES; i++) {
        size_t row = i < PROBES - 40 ? test_random_below(&random, present) : present - (PROBES - i);
        check_sorted_lookups(fixture_index(table), KEY(int, keys[row] + (int64_t)i % 3 - 1));
    }
    tcb_close(table);
}
END_TEST

START_TEST(a_damaged_tree_is_noticed_by_each_lookup)
{
    test_random random = test_random_start(2);
    draw_sorted_keys(&random, UNIQUE);
    test_file file =
        fixture_write(&(fixture_column){TCB_BIGINT, keys, NULL}, 1, ROWS, STORED, TCB_LAYOUT_FAST);
    tcb_table *table;
    assert_ok(tcb_open_memory(file.bytes, file.size, NULL, &table, &test_error));
    const tcb_index *index = fixture_index(table);
    file.bytes[index->block->origin + index->at.levels[index->at.height - 1]] ^= 1;
    tcb_matches matches;
    uint32_t rows[PROBES];
    assert_status(tcb_index_find(index, KEY(int, keys[1]), 1, &matches, &test_error),
                  TCB_ERR_CORRUPT);
    assert_status(tcb_index_find_many(index, &(tcb_key_column){TCB_AS_I64, keys}, 1, PROBES, rows,
                                      NULL, &test_error),
                  TCB_ERR_CORRUPT);
    tcb_close(table);
    free(file.bytes);
}
END_TEST

/* At this rate, the default limit of 1 GiB serves 500 million rows. */
START_TEST(sorted_keys_need_under_two_bytes_a_row)
{
    test_random random = test_random_start(1);
    draw_sorted_keys(&random, _i);
    test_file file =
        fixture_write(&(fixture_column){TCB_BIGINT, keys, NULL}, 1, ROWS, LAZY, TCB_LAYOUT_RAW);
    tcb_table *table;
    size_t row;
    assert_ok(tcb_open_memory(file.bytes, file.size,
                              &(tcb_options){.memory_limit = UINT64_C(2) * ROWS}, &table,
                              &test_error));
    assert_ok(tcb_find_int(tcb_column_at(table, 0), keys[ROWS / 3], &row, &test_error));
    require(keys[row] == keys[ROWS / 3]);
    tcb_close(table);
    free(file.bytes);
}
END_TEST

TCase *sorted_case(void)
{
    TCase *tests = tcase_create("sorted");
    tcase_add_loop_test(tests, sorted_keys_are_found_by_the_tree, 0, SHAPES * INDEX_KINDS);
    tcase_add_loop_test(tests, sorted_keys_need_under_two_bytes_a_row, 0, SHAPES);
    tcase_add_loop_test(tests, a_warm_column_without_gaps_is_searched_in_place, 0, 4);
    tcase_add_test(tests, a_damaged_tree_is_noticed_by_each_lookup);
    return tests;
}

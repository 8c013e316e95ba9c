/* Random tables through every version, layout and encoding. */
#include "writer/model.h"
#include "writer/writer.h"

static const uint32_t versions[] = {103, 106, 107};

/* Sizes around the batches, chunks and seek intervals. */
static size_t random_row_count(test_random *random)
{
    static const size_t edges[] = {0, 1, 2, 8, 63, 64, 65, 128, 129, 1023, 1024, 1025, 2049};
    if (!test_random_below(random, 60))
        return 16384 + test_random_below(random, 3);
    return test_random_below(random, 2) ? edges[test_random_below(random, TCB_COUNT_OF(edges))]
                                        : test_random_below(random, 1500);
}

static void make_table(model_table *table, test_random *random, uint32_t version, size_t columns)
{
    *table = (model_table){.rows = random_row_count(random)};
    while (table->count < columns)
        model_add_column(table, random, model_random_type(random, version));
}

START_TEST(every_layout_reads_back)
{
    test_random random = test_random_start(100 + (uint64_t)_i);
    for (int round = 0; round < 12; round++) {
        tcb_writer_options options = {
            .version = versions[_i % 3], .layout = (tcb_layout)(_i / 3), .bare = round % 3 == 0};
        model_table table;
        make_table(&table, &random, options.version, 6);
        tcb_writer *writer, *again;
        tcb_bytes bytes = model_bytes(&table, &options, &random, &writer);
        model_check(&table, bytes, &random);
        ck_assert_msg(same_bytes(bytes, model_bytes(&table, &options, &random, &again)),
                      "other appends gave other bytes");
        tcb_writer_close(again);
        tcb_writer_close(writer);
        model_free(&table);
    }
}
END_TEST

/* Takes choice number `turn` from each list, and notes what it took. */
typedef struct rotation {
    size_t turn;
    size_t most_candidates;
    bool taken[TCB_ENCODING_COUNT][TCB_DELTA_RLE + 1];
} rotation;

static size_t pick_in_turn(void *context, const tcb_candidates *candidates)
{
    rotation *state = context;
    size_t index = state->turn % candidates->count;
    state->most_candidates = TCB_MAX(state->most_candidates, candidates->count);
    state->taken[candidates->items[index].encoding][candidates->items[index].ints.encoding] = true;
    return index;
}

static void force_each_encoding(rotation *state, test_random *random, uint32_t version, int round)
{
    model_table table = {.rows = TCB_MIN(random_row_count(random), 1100)};
    tcb_type type = model_random_type(random, version);
    type.element = (tcb_element)(round % TCB_UNKNOWN);
    type.logical = TCB_PLAIN;
    model_add_column(&table, random, type);
    tcb_writer *writer =
        open_writer((tcb_writer_options){.version = version, .bare = round % 5 == 0});
    assert_ok(model_write(&table, writer, random));
    writer->rules.pick = pick_in_turn;
    writer->rules.pick_context = state;
    state->most_candidates = 1;
    for (state->turn = 0; state->turn < state->most_candidates; state->turn++)
        model_check(&table, finish(writer), random);
    tcb_writer_close(writer);
    model_free(&table);
}

START_TEST(every_encoding_reads_back)
{
    test_random random = test_random_start(200 + (uint64_t)_i);
    rotation state = {0};
    for (int round = 0; round < 120; round++)
        force_each_encoding(&state, &random, versions[_i], round);

    bool all_encodings = versions[_i] != 103;
    for (unsigned encoding = 0; encoding < TCB_ENCODING_COUNT; encoding++) {
        int forms = 0;
        for (unsigned inner = 0; inner <= TCB_DELTA_RLE; inner++)
            forms += state.taken[encoding][inner];
        int least = encoding == TCB_BITPACK ? 5 : encoding == TCB_WHOLE ? 4 : encoding != TCB_ARRAY;
        ck_assert_msg(encoding < TCB_ARRAY || all_encodings ? forms >= least : !forms,
                      "%s was written in %d forms", tcb_encoding_name(encoding), forms);
    }
}
END_TEST

static size_t pick_smallest(void *context, const tcb_candidates *candidates)
{
    (void)context;
    return tcb_smallest(candidates);
}

static void expect_smallest_of_all(tcb_writer *writer)
{
    tcb_bytes usual = finish(writer);
    writer->rules.pick = pick_smallest;
    ck_assert(same_bytes(usual, finish(writer)));
    tcb_writer_close(writer);
}

START_TEST(giving_up_early_never_misses_the_smallest)
{
    test_random random = test_random_start(300);
    for (int round = 0; round < 60; round++) {
        model_table table;
        make_table(&table, &random, 106, 8);
        tcb_writer *writer = open_writer((tcb_writer_options){.layout = TCB_LAYOUT_SMALL});
        assert_ok(model_write(&table, writer, &random));
        expect_smallest_of_all(writer);
        model_free(&table);
    }
}
END_TEST

/* Either side of where a dictionary too large for the cache stops paying. */
START_TEST(large_dictionaries_are_judged_rightly)
{
    enum { ROWS = 110000 };
    static double values[ROWS];
    size_t distinct = _i ? 100000 : 68000;
    for (size_t i = 0; i < ROWS; i++)
        values[i] = (double)(i % distinct) + 0.5;
    tcb_writer *writer = open_writer((tcb_writer_options){.layout = TCB_LAYOUT_SMALL});
    declare(writer, "x", (tcb_type){.element = TCB_DOUBLE});
    assert_ok(tcb_append(writer, 0, TCB_AS_F64, values, ROWS, NULL, &test_error));
    tcb_table *table = open_bytes(finish(writer));
    tcb_encodings encodings;
    assert_ok(tcb_column_encodings(tcb_column_at(table, 0), &encodings, &test_error));
    ck_assert_str_eq(encodings.block, _i ? "RAW" : "DICT");
    tcb_close(table);
    expect_smallest_of_all(writer);
}
END_TEST

START_TEST(a_copy_has_the_same_bytes)
{
    test_random random = test_random_start(400 + (uint64_t)_i);
    tcb_writer_options options = {.version = versions[_i]};
    for (int round = 0; round < 10; round++) {
        model_table table;
        make_table(&table, &random, options.version, 6);
        tcb_writer *writer, *whole = open_writer(options), *halves = open_writer(options);
        tcb_bytes bytes = model_bytes(&table, &options, &random, &writer);
        tcb_table *source = open_bytes(bytes);
        assert_ok(tcb_writer_add_table(whole, source, &test_error));
        for (size_t i = 0, half = table.rows / 2; i < table.count; i++) {
            const tcb_column *column = tcb_column_at(source, i);
            assert_ok(tcb_writer_add_column(halves, &table.columns[i].field, &test_error));
            assert_ok(tcb_append_from(halves, i, column, 0, half, &test_error));
            assert_status(tcb_append_from(halves, i, column, 1, table.rows, &test_error),
                          TCB_ERR_RANGE);
            assert_ok(tcb_append_from(halves, i, column, half, table.rows - half, &test_error));
        }
        tcb_close(source);
        ck_assert(same_bytes(finish(whole), bytes) && same_bytes(finish(halves), bytes));
        tcb_writer_close(halves);
        tcb_writer_close(whole);
        tcb_writer_close(writer);
        model_free(&table);
    }
}
END_TEST

START_TEST(rows_need_no_columns)
{
    tcb_writer *writer = open_writer((tcb_writer_options){0});
    tcb_writer *copy = open_writer((tcb_writer_options){0});
    for (int row = 0; row < 3; row++)
        assert_ok(tcb_append_row(writer, NULL, 0, &test_error));
    tcb_table *table = open_bytes(finish(writer));
    ck_assert_uint_eq(tcb_row_count(table), 3);
    assert_ok(tcb_writer_add_table(copy, table, &test_error));
    ck_assert(same_bytes(finish(copy), finish(writer)));
    tcb_close(table);
    tcb_writer_close(copy);
    tcb_writer_close(writer);
}
END_TEST

TCase *round_trip_case(void)
{
    TCase *tests = tcase_create("round trips");
    tcase_add_loop_test(tests, every_layout_reads_back, 0, 9);
    tcase_add_loop_test(tests, every_encoding_reads_back, 0, 3);
    tcase_add_test(tests, giving_up_early_never_misses_the_smallest);
    tcase_add_loop_test(tests, large_dictionaries_are_judged_rightly, 0, 2);
    tcase_add_loop_test(tests, a_copy_has_the_same_bytes, 0, 3);
    tcase_add_test(tests, rows_need_no_columns);
    return tests;
}

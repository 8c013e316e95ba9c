/* What each layout promises. */
#include <stdio.h>
#include <stdlib.h>

#include "base/arith.h"
#include "support/counting_allocator.h"
#include "support/scratch.h"
#include "writer/model.h"

static tcb_encodings encodings_of(const tcb_table *table, const char *name)
{
    tcb_encodings encodings;
    assert_ok(tcb_column_encodings(tcb_column_by_name(table, name), &encodings, &test_error));
    return encodings;
}

START_TEST(fast_is_addressed_by_row_and_keeps_long_runs)
{
    enum { ROWS = 30000, WORDS = 100 };
    tcb_writer *writer = open_writer((tcb_writer_options){0});
    declare(writer, "noise", (tcb_type){.element = TCB_BIGINT});
    declare(writer, "delay", (tcb_type){TCB_INT, .nullable = true});
    declare(writer, "word", (tcb_type){.element = TCB_STRING});
    declare(writer, "day", (tcb_type){.element = TCB_INT});
    declare(writer, "date", (tcb_type){.element = TCB_INT});
    test_random random = test_random_start(601);
    for (int32_t row = 0; row < ROWS; row++) {
        char text[16];
        uint64_t noise = test_random_next(&random);
        int32_t delay = (int32_t)(noise % (row % 50 ? 60 : 2000)), day = row / 1000;
        int32_t date = 20270101 + day * 100;
        tcb_string word = {text, (size_t)sprintf(text, "word%d", (int)(noise % WORDS))};
        const tcb_cell cells[] = {{.values = &noise},
                                  {.values = row % 1000 < 990 ? &delay : NULL},
                                  {.values = &word},
                                  {.values = &day},
                                  {.values = &date}};
        assert_ok(tcb_append_row(writer, cells, TCB_COUNT_OF(cells), &test_error));
    }
    tcb_table *table = open_bytes(finish(writer));
    ck_assert_str_eq(encodings_of(table, "noise").block, "RAW");
    ck_assert_str_eq(encodings_of(table, "delay").block, "BITPACK");
    ck_assert_str_eq(encodings_of(table, "delay").inner, "RAW");
    ck_assert_str_eq(encodings_of(table, "delay").row_bitmap, "RAW");
    ck_assert_str_eq(encodings_of(table, "word").block, "DICT");
    ck_assert_uint_gt(tcb_column_extent(tcb_column_by_name(table, "word")).count, (size_t)2 * ROWS);
    ck_assert_str_eq(encodings_of(table, "day").block, "BITPACK");
    ck_assert_str_eq(encodings_of(table, "date").block, "RLE");
    tcb_close(table);
    tcb_writer_close(writer);
}
END_TEST

START_TEST(raw_views_are_aligned_pointers_into_the_file)
{
    test_random random = test_random_start(602);
    for (int round = 0; round < 30; round++) {
        model_table model = {.rows = 1 + test_random_below(&random, round % 2 ? 20 : 2000)};
        while (model.count < MODEL_MOST_COLUMNS)
            model_add_column(&model, &random, model_random_type(&random, 106));
        tcb_writer *writer;
        tcb_writer_options options = {.layout = TCB_LAYOUT_RAW};
        tcb_bytes bytes = model_bytes(&model, &options, &random, &writer);
        tcb_table *table = open_bytes(bytes);
        for (size_t i = 0; i < model.count; i++) {
            const tcb_column *column = tcb_column_at(table, i);
            tcb_type type = tcb_column_type(column);
            if (type.element < TCB_INT || type.element > TCB_DOUBLE)
                continue;
            tcb_view view;
            assert_ok(tcb_column_view(type.array ? tcb_column_elements(column) : column,
                                      tcb_element_ctype(type.element), &view, &test_error));
            size_t size = view.count * tcb_ctype_size(view.ctype);
            require(!size || (view.borrowed && view.values));
            require(size < 4096 || (view.bytes - bytes.data) % 64 == 0);
        }
        tcb_close(table);
        tcb_writer_close(writer);
        model_free(&model);
    }
}
END_TEST

/* A reader spells out a front-coded dictionary, within a limit that grows with the file. */
START_TEST(only_a_bare_file_hides_long_strings_behind_a_shared_prefix)
{
    enum { LENGTH = 4000, ROWS = 500 };
    static char text[LENGTH + 8];
    memset(text, 'x', LENGTH);
    tcb_writer_options options = {.layout = _i ? TCB_LAYOUT_SMALL : TCB_LAYOUT_FAST,
                                  .bare = _i == 2};
    tcb_writer *writer = open_writer(options);
    declare(writer, "s", (tcb_type){.element = TCB_STRING});
    for (int row = 0; row < ROWS; row++) {
        tcb_string string = {text, LENGTH + (size_t)sprintf(text + LENGTH, "%d", row)};
        assert_ok(tcb_append(writer, 0, TCB_AS_STRING, &string, 1, NULL, &test_error));
    }
    ck_assert_int_eq(finish(writer).size * 64 < (size_t)LENGTH * ROWS, options.bare);
    tcb_writer_close(writer);
}
END_TEST

enum { KIND_ROWS = 40000 };

/* Kinds of column, by the distinct values among their rows and the length of a run. */
static const struct {
    tcb_element element;
    size_t distinct;
    size_t run;
    const char *encoding;
} kinds[] = {{TCB_INT, KIND_ROWS, 1, "BITPACK"},   {TCB_INT, 1000, 10, "BITPACK"},
             {TCB_INT, 1000, 100, "RLE"},          {TCB_BOOL, 2, 1, "BITPACK"},
             {TCB_BIGINT, 100, 1, "RAW"},          {TCB_BIGINT, 100, 100, "DICT_RLE"},
             {TCB_DOUBLE, 50, 1, "RAW"},           {TCB_DOUBLE, KIND_ROWS, 100, "DICT_RLE"},
             {TCB_STRING, 1000000, 1, "RAW"},      {TCB_STRING, 12000, 1, "DICT"},
             {TCB_STRING, 1000000, 20, "DICT_RLE"}};

START_TEST(fast_suits_each_kind_of_column)
{
    tcb_element element = kinds[_i].element;
    tcb_writer *writer = open_writer((tcb_writer_options){0});
    declare(writer, "x", (tcb_type){.element = element});
    test_random random = test_random_start(605);
    char text[32];
    tcb_value value;
    for (size_t row = 0, drawn = 0; row < KIND_ROWS; row++) {
        drawn = row % kinds[_i].run ? drawn : test_random_below(&random, kinds[_i].distinct);
        value.i64 = (int64_t)(element <= TCB_INT ? drawn : drawn * UINT64_C(0x9E3779B97F4A7C15));
        if (element == TCB_STRING)
            value.string = (tcb_string){text, (size_t)sprintf(text, "%020zu", drawn)};
        assert_ok(tcb_append_row(writer, &(tcb_cell){.values = &value}, 1, &test_error));
    }
    tcb_table *table = open_bytes(finish(writer));
    ck_assert_str_eq(encodings_of(table, "x").block, kinds[_i].encoding);
    assert_ok(tcb_verify(table, &test_error));
    tcb_close(table);
    tcb_writer_close(writer);
}
END_TEST

/* A read that walked from the start would meet the damage. */
START_TEST(small_has_seek_points)
{
    static int32_t values[KIND_ROWS];
    test_random random = test_random_start(606);
    for (size_t row = 0; row < KIND_ROWS; row++)
        values[row] = (int32_t)test_random_below(&random, row % 100 ? 50 : 1000000);
    tcb_writer *writer = open_writer((tcb_writer_options){.layout = TCB_LAYOUT_SMALL});
    declare(writer, "x", (tcb_type){.element = TCB_INT});
    assert_ok(tcb_append(writer, 0, TCB_AS_I32, values, KIND_ROWS, NULL, &test_error));
    test_file file = test_finish(writer);
    file.bytes[file.size / 2] ^= 1;
    tcb_table *table = open_bytes((tcb_bytes){file.bytes, file.size});
    ck_assert_str_eq(encodings_of(table, "x").block, "VARINT");
    int32_t last;
    assert_ok(tcb_get_i32(tcb_column_at(table, 0), KIND_ROWS - 1, &last, &test_error));
    ck_assert_int_eq(last, values[KIND_ROWS - 1]);
    assert_status(tcb_verify(table, &test_error), TCB_ERR_CORRUPT);
    tcb_close(table);
    free(file.bytes);
}
END_TEST

START_TEST(held_memory_is_below_the_typed_column)
{
    enum { BATCH = 1000, BATCHES = 1000 };
    test_allocations allocations = {0};
    tcb_allocator allocator = test_counting_allocator(&allocations);
    tcb_writer *writer = open_writer((tcb_writer_options){.allocator = &allocator});
    declare(writer, "n", (tcb_type){.element = TCB_INT});
    int32_t values[BATCH];
    for (int32_t i = 0; i < BATCH; i++)
        values[i] = i;
    for (int i = 0; i < BATCHES; i++)
        assert_ok(tcb_append(writer, 0, TCB_AS_I32, values, BATCH, NULL, &test_error));
    ck_assert_uint_lt(allocations.held, sizeof values * BATCHES / 2);
    tcb_writer_close(writer);
    ck_assert_uint_eq(allocations.held, 0);
}
END_TEST

/* The writer holds these packed, and in a bare file they follow the bitmap at an odd offset. */
START_TEST(many_floats_go_into_an_unaligned_block)
{
    enum { ROWS = 40000 };
    static float values[ROWS], read[ROWS];
    for (int i = 0; i < ROWS; i++)
        values[i] = (float)i + 0.5F;
    tcb_writer *writer = open_writer((tcb_writer_options){.layout = TCB_LAYOUT_RAW, .bare = true});
    declare(writer, "x", (tcb_type){.element = TCB_FLOAT, .nullable = true});
    assert_ok(tcb_append(writer, 0, TCB_AS_F32, values, ROWS, NULL, &test_error));
    tcb_table *table = open_bytes(finish(writer));
    assert_ok(tcb_read_f32(tcb_column_at(table, 0), 0, ROWS, read, NULL, &test_error));
    ck_assert_mem_eq(read, values, sizeof values);
    tcb_close(table);
    tcb_writer_close(writer);
}
END_TEST

TCase *layouts_case(void)
{
    TCase *tests = tcase_create("layouts");
    tcase_add_test(tests, fast_is_addressed_by_row_and_keeps_long_runs);
    tcase_add_test(tests, raw_views_are_aligned_pointers_into_the_file);
    tcase_add_test(tests, many_floats_go_into_an_unaligned_block);
    tcase_add_loop_test(tests, only_a_bare_file_hides_long_strings_behind_a_shared_prefix, 0, 3);
    tcase_add_loop_test(tests, fast_suits_each_kind_of_column, 0, TCB_COUNT_OF(kinds));
    tcase_add_test(tests, small_has_seek_points);
    tcase_add_test(tests, held_memory_is_below_the_typed_column);
    return tests;
}

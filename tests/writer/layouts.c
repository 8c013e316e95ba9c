/* What each layout promises. */
#include <stdio.h>
#include <stdlib.h>

#include "base/arith.h"
#include "support/counting_allocator.h"
#include "writer/model.h"

static const tcb_writer_options exporter = {.layout = TCB_LAYOUT_SMALL, .bare = true};

START_TEST(fast_stays_within_a_quarter_of_the_exporter)
{
    test_random random = test_random_start(600);
    for (int large = 0; large < 20;) {
        model_table table = {.rows = 4000 + test_random_below(&random, 20000)};
        for (size_t count = 1 + test_random_below(&random, 5); count--;)
            model_add_column(&table, &random, model_random_type(&random, 106));
        tcb_writer *small, *fast;
        size_t exported = model_bytes(&table, &exporter, &random, &small).size;
        size_t size = model_bytes(&table, &(tcb_writer_options){0}, &random, &fast).size;
        ck_assert_uint_le(size, TCB_MAX(exported + exported / 4, 64000));
        large += size > 64000;
        tcb_writer_close(fast);
        tcb_writer_close(small);
        model_free(&table);
    }
}
END_TEST

enum { CONSTANT, COUNTING, SORTED_WORDS, LONG_RUNS, MOSTLY_ABSENT, SHORT_ARRAYS, SHAPES };

static void append_shape(tcb_writer *writer, size_t column, int shape, int32_t rows)
{
    char name[32], text[32];
    (void)sprintf(name, "column%zu", column);
    declare(writer, name,
            (tcb_type){.element = shape == SORTED_WORDS ? TCB_STRING : TCB_INT,
                       .nullable = shape == MOSTLY_ABSENT,
                       .array = shape == SHORT_ARRAYS});
    test_random random = test_random_start(604 + column);
    for (int32_t row = 0, value = 7; row < rows; row++) {
        uint8_t present = shape != MOSTLY_ABSENT || test_random_below(&random, 100) == 0;
        if (shape == COUNTING)
            value = row;
        else if (shape != CONSTANT && (shape != LONG_RUNS || row % 40 == 0))
            value = (int32_t)test_random_below(&random, 100000);
        if (shape == SORTED_WORDS) {
            tcb_string word = {text, (size_t)sprintf(text, "item/%07d", (int)row)};
            assert_ok(tcb_append(writer, column, TCB_AS_STRING, &word, 1, NULL, &test_error));
        } else if (shape == SHORT_ARRAYS) {
            const int32_t offsets[] = {0, value % 9 == 0};
            assert_ok(tcb_append_arrays(writer, column, TCB_AS_I32, offsets, 1, NULL, &value, NULL,
                                        &test_error));
        } else {
            assert_ok(tcb_append(writer, column, TCB_AS_I32, &value, 1, &present, &test_error));
        }
    }
}

START_TEST(awkward_shapes_stay_within_a_quarter)
{
    static const struct {
        int shape;
        int32_t rows;
        size_t columns;
    } tables[] = {
        {CONSTANT, 100000, 3},       {COUNTING, 100000, 3},       {SORTED_WORDS, 50000, 1},
        {SORTED_WORDS, 100, 1000},   {LONG_RUNS, 700000, 1},      {LONG_RUNS, 1000, 1000},
        {MOSTLY_ABSENT, 1500000, 1}, {MOSTLY_ABSENT, 1000, 1000}, {SHORT_ARRAYS, 120000, 1}};
    size_t sizes[2];
    for (int fast = 0; fast <= 1; fast++) {
        tcb_writer *writer = open_writer(fast ? (tcb_writer_options){0} : exporter);
        for (size_t i = 0; i < tables[_i].columns; i++)
            append_shape(writer, i, tables[_i].shape, tables[_i].rows);
        sizes[fast] = finish(writer).size;
        tcb_writer_close(writer);
    }
    ck_assert_uint_le(sizes[1], TCB_MAX(sizes[0] + sizes[0] / 4, 64000));
}
END_TEST

/* The names take all but a little of the quarter, so the seek points have to go. */
START_TEST(size_wins_over_seek_points)
{
    enum { ROWS = 40000 };
    static int32_t values[ROWS];
    static char name[ROWS];
    for (int32_t i = 0; i < ROWS; i++)
        values[i] = i / 2 % 2 ? 0 : 1 << (i % 5 * 7);
    size_t sizes[2];
    for (int fast = 0; fast <= 1; fast++) {
        tcb_writer *writer = open_writer(fast ? (tcb_writer_options){0} : exporter);
        declare(writer, name, (tcb_type){.element = TCB_INT});
        assert_ok(tcb_append(writer, 0, TCB_AS_I32, values, ROWS, NULL, &test_error));
        tcb_bytes bytes = finish(writer);
        sizes[fast] = bytes.size;
        memset(name, 'n', sizes[0] / 4 - 300);
        tcb_table *table = open_bytes(bytes);
        assert_ok(tcb_verify(table, &test_error));
        tcb_close(table);
        tcb_writer_close(writer);
    }
    ck_assert_uint_gt(sizes[0], 64000);
    ck_assert_uint_le(sizes[1], sizes[0] + sizes[0] / 4);
}
END_TEST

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
    test_random random = test_random_start(601);
    for (int32_t row = 0; row < ROWS; row++) {
        char text[16];
        uint64_t noise = test_random_next(&random);
        int32_t delay = (int32_t)(noise % (row % 50 ? 60 : 2000)), day = row / 1000;
        tcb_string word = {text, (size_t)sprintf(text, "word%d", (int)(noise % WORDS))};
        const tcb_cell cells[] = {{.values = &noise},
                                  {.values = row % 1000 < 990 ? &delay : NULL},
                                  {.values = &word},
                                  {.values = &day}};
        assert_ok(tcb_append_row(writer, cells, TCB_COUNT_OF(cells), &test_error));
    }
    tcb_table *table = open_bytes(finish(writer));
    ck_assert_str_eq(encodings_of(table, "noise").block, "RAW");
    ck_assert_str_eq(encodings_of(table, "delay").block, "BITPACK");
    ck_assert_str_eq(encodings_of(table, "delay").inner, "RAW");
    ck_assert_str_eq(encodings_of(table, "delay").row_bitmap, "RAW");
    ck_assert_str_eq(encodings_of(table, "word").block, "DICT");
    ck_assert_uint_gt(tcb_column_extent(tcb_column_by_name(table, "word")).count, (size_t)2 * ROWS);
    ck_assert_str_eq(encodings_of(table, "day").block, "RLE");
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

START_TEST(a_short_table_is_not_bloated)
{
    test_random random = test_random_start(603);
    model_table model = {.rows = 10};
    while (model.count < 8)
        model_add_column(&model, &random, model_random_type(&random, 106));
    tcb_writer *small, *fast;
    size_t exported = model_bytes(&model, &exporter, &random, &small).size;
    size_t size = model_bytes(&model, &(tcb_writer_options){0}, &random, &fast).size;
    size_t extensions = 43 + model.count * (14 + strlen(model.columns[0].name));
    ck_assert_uint_le(size, exported + exported / 4 + extensions + 64);
    tcb_writer_close(fast);
    tcb_writer_close(small);
    model_free(&model);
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
    tcase_add_test(tests, fast_stays_within_a_quarter_of_the_exporter);
    tcase_add_loop_test(tests, awkward_shapes_stay_within_a_quarter, 0, 9);
    tcase_add_test(tests, size_wins_over_seek_points);
    tcase_add_test(tests, fast_is_addressed_by_row_and_keeps_long_runs);
    tcase_add_test(tests, raw_views_are_aligned_pointers_into_the_file);
    tcase_add_test(tests, many_floats_go_into_an_unaligned_block);
    tcase_add_test(tests, a_short_table_is_not_bloated);
    tcase_add_test(tests, held_memory_is_below_the_typed_column);
    return tests;
}

/* Tables in parts, appending to them, and long arrays. */
#include "arrow/fixture.h"
#include "base/compiler.h"
#include "support/scratch.h"

enum { ROWS = 60, PART_ROWS = 25 };

static tcb_dataset *write_in_parts(const tcb_table *table)
{
    tcb_writer *writer;
    tcb_dataset *dataset;
    assert_ok(tcb_writer_open(&(tcb_writer_options){.part_rows = PART_ROWS}, &writer, &test_error));
    assert_ok(tcb_writer_add_table(writer, table, &test_error));
    assert_ok(tcb_writer_finish(writer, "t.tcb", &test_error));
    tcb_writer_close(writer);
    assert_ok(tcb_dataset_open("t.tcb", NULL, &dataset, &test_error));
    ck_assert_uint_eq(tcb_dataset_part_count(dataset), 3);
    return dataset;
}

/* Floats and ints in arrays of 20, fixed or not, with some rows and elements absent. */
static tcb_table *long_array_table(test_random *random, tcb_layout layout)
{
    enum { LENGTH = 20, COUNT = ROWS * LENGTH };
    int32_t offsets[ROWS + 1];
    int32_t ints[COUNT];
    float floats[COUNT];
    uint8_t presence[COUNT / 8];
    for (size_t i = 0; i < COUNT; i++) {
        ints[i] = (int32_t)test_random_below(random, 1000);
        floats[i] = (float)ints[i] / 7;
        presence[i / 8] = (uint8_t)(i / 8 % 5 == 1 ? 0xE7 : 0xFF);
    }
    for (int32_t row = 0; row <= ROWS; row++)
        offsets[row] = row * LENGTH;
    tcb_writer *writer;
    assert_ok(tcb_writer_open(&(tcb_writer_options){.layout = layout}, &writer, &test_error));
    for (size_t i = 0; i < 2; i++) {
        tcb_type type = {i ? TCB_INT : TCB_FLOAT, .nullable = true, .array = true,
                         .element_nullable = true, .fixed_length = i ? 0 : LENGTH};
        assert_ok(tcb_writer_add_column(writer, &(tcb_field){.type = type}, &test_error));
        assert_ok(tcb_append_arrays(writer, i, tcb_element_ctype(type.element), offsets, ROWS,
                                    presence, i ? (void *)ints : floats, presence, &test_error));
    }
    return finish_and_open(writer);
}

START_TEST(parts_export_as_the_whole_table)
{
    test_random random = test_random_start(40 + (uint64_t)_i);
    tcb_table *table = _i ? long_array_table(&random, TCB_LAYOUT_FAST)
                          : random_table(&random, ROWS, TCB_LAYOUT_FAST);
    tcb_dataset *dataset = write_in_parts(table);
    uint64_t list[50];
    uint32_t short_list[TCB_COUNT_OF(list)];
    for (size_t i = 0; i < TCB_COUNT_OF(list); i++) {
        list[i] = i % 7 ? test_random_below(&random, ROWS) : UINT64_MAX;
        short_list[i] = (uint32_t)list[i];
    }
    struct ArrowArrayStream stream;
    for (tcb_arrow_strings form = TCB_ARROW_UTF8; form <= TCB_ARROW_DICTIONARY; form++) {
        tcb_arrow_options options = {.strings = form};
        tcb_dataset_rows rows = {.first = 20, .count = 35};
        assert_ok(tcb_arrow_export_dataset(dataset, &rows, &options, &stream, &test_error));
        tcb_arrow_options same = {.rows = &(tcb_range){20, 35}};
        ck_assert_uint_eq(require_stream_equals(&stream, table, &same), 3);

        rows = (tcb_dataset_rows){.list = list, .count = TCB_COUNT_OF(list)};
        assert_ok(tcb_arrow_export_dataset(dataset, &rows, &options, &stream, &test_error));
        same = (tcb_arrow_options){.row_list = short_list, .row_list_count = TCB_COUNT_OF(list)};
        ck_assert_uint_eq(require_stream_equals(&stream, table, &same), 1);
    }
    tcb_dataset_close(dataset);
    tcb_close(table);
}
END_TEST

START_TEST(long_arrays_of_listed_rows)
{
    test_random random = test_random_start(50);
    tcb_table *table = long_array_table(&random, (tcb_layout)_i);
    uint32_t list[100];
    for (size_t i = 0; i < TCB_COUNT_OF(list); i++)
        list[i] = (uint32_t)test_random_below(&random, ROWS);
    struct ArrowArrayStream stream;
    tcb_arrow_options options = {.row_list = list, .row_list_count = TCB_COUNT_OF(list)};
    assert_ok(tcb_arrow_export(table, &options, &stream, &test_error));
    require_stream_equals(&stream, table, &options);
    tcb_close(table);
}
END_TEST

/* On success, `*copy` is what `source` became. */
static tcb_status import_table(const tcb_table *source, tcb_arrow_import_options options,
                               tcb_table **copy)
{
    struct ArrowArrayStream stream;
    tcb_writer *writer;
    assert_ok(tcb_arrow_export(source, NULL, &stream, &test_error));
    assert_ok(tcb_writer_open(NULL, &writer, &test_error));
    tcb_status status = tcb_arrow_import(writer, &stream, &options, &test_error);
    stream.release(&stream);
    if (status == TCB_OK)
        *copy = finish_and_open(writer);
    else
        tcb_writer_close(writer);
    return status;
}

START_TEST(an_import_takes_the_columns_of_the_table_that_it_extends)
{
    test_random random = test_random_start(60);
    tcb_table *model = table_of((tcb_type){.element = TCB_INT}, (int32_t[]){1}, 1);
    tcb_type wide = {.element = TCB_BIGINT, .nullable = true};
    tcb_table *sources[] = {table_of(wide, (int64_t[]){-7}, 1),
                            table_of(wide, (int64_t[]){INT64_C(1) << 31}, 1),
                            random_table(&random, 0, TCB_LAYOUT_FAST)};
    tcb_arrow_import_options options = {.like = model};
    tcb_table *copy = NULL;
    int32_t value;
    assert_ok(import_table(sources[0], options, &copy));
    require(strcmp(tcb_type_name(tcb_column_type(tcb_column_at(copy, 0))).text, "int") == 0);
    assert_ok(tcb_get_i32(tcb_column_at(copy, 0), 0, &value, &test_error));
    ck_assert_int_eq(value, -7);
    tcb_close(copy);
    assert_fails(import_table(sources[1], options, &copy), TCB_ERR_RANGE, "(x): row 0");
    assert_fails(import_table(sources[2], options, &copy), TCB_ERR_SCHEMA,
                 "lacks the column \"x\"");
    for (size_t i = 0; i < TCB_COUNT_OF(sources); i++)
        tcb_close(sources[i]);
    tcb_close(model);
}
END_TEST

START_TEST(indexes_are_kept_on_request)
{
    test_random random = test_random_start(70);
    tcb_table *plain = random_table(&random, 5, TCB_LAYOUT_FAST);
    tcb_writer *writer;
    assert_ok(tcb_writer_open(NULL, &writer, &test_error));
    assert_ok(tcb_writer_add_table(writer, plain, &test_error));
    assert_ok(tcb_writer_add_index(writer, (size_t[]){17, 0}, 2, &test_error));
    tcb_table *indexed = finish_and_open(writer);
    tcb_table *copy = NULL;
    const tcb_index *index;
    assert_ok(import_table(indexed, (tcb_arrow_import_options){.keep_indexes = _i}, &copy));
    assert_status(tcb_stored_index(copy, 0, &index, &test_error), _i ? TCB_OK : TCB_END);
    if (_i) {
        tcb_index_info info = tcb_index_describe(index);
        require(info.column_count == 2 && info.columns[0] == tcb_column_at(copy, 17));
    }
    tcb_close(copy);
    tcb_close(indexed);
    tcb_close(plain);
}
END_TEST

TCase *parts_case(void)
{
    TCase *cases = test_case_with_scratch("parts");
    tcase_add_loop_test(cases, parts_export_as_the_whole_table, 0, 2);
    tcase_add_loop_test(cases, long_arrays_of_listed_rows, 0, TCB_LAYOUT_RAW + 1);
    tcase_add_test(cases, an_import_takes_the_columns_of_the_table_that_it_extends);
    tcase_add_loop_test(cases, indexes_are_kept_on_request, 0, 2);
    return cases;
}

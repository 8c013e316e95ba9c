/* What the writer refuses, and that a refusal changes nothing. */
#include <stdio.h>
#include <stdlib.h>

#include "base/arith.h"
#include "support/counting_allocator.h"
#include "writer/model.h"

static const tcb_type plain_int = {.element = TCB_INT};

static tcb_status try_options(tcb_writer_options options)
{
    tcb_writer *writer;
    tcb_status status = tcb_writer_open(&options, &writer, &test_error);
    ck_assert((status == TCB_OK) == (writer != NULL));
    tcb_writer_close(writer);
    return status;
}

START_TEST(bad_options)
{
    static const uint8_t key[TCB_KEY_SIZE];
    static const tcb_crypto crypto;
    assert_fails(try_options((tcb_writer_options){.version = 102}), TCB_ERR_UNSUPPORTED, "102");
    assert_fails(try_options((tcb_writer_options){.layout = 9}), TCB_ERR_ARGUMENT, "layout");
    assert_fails(try_options((tcb_writer_options){.reserved[4] = 1}), TCB_ERR_ARGUMENT, "reserved");
    assert_fails(try_options((tcb_writer_options){.reserved_byte = 1}), TCB_ERR_ARGUMENT,
                 "reserved");
    assert_fails(try_options((tcb_writer_options){.mac_key = key}), TCB_ERR_UNSUPPORTED, "crypto");
    assert_fails(try_options((tcb_writer_options){103, .crypto = &crypto, .encryption_key = key}),
                 TCB_ERR_UNSUPPORTED, "103 cannot be encrypted");
}
END_TEST

static tcb_status try_column(tcb_writer *writer, const char *name, int32_t tag, tcb_type type)
{
    return tcb_writer_add_column(writer, &(tcb_field){name, tag, type}, &test_error);
}

START_TEST(bad_columns)
{
    tcb_writer *writer = open_writer((tcb_writer_options){.version = 103});
    assert_ok(try_column(writer, "a", 2, plain_int));
    assert_fails(try_column(writer, "b", 0, plain_int), TCB_ERR_SCHEMA, "tag is repeated");
    assert_fails(try_column(writer, "a", 7, plain_int), TCB_ERR_SCHEMA, "name is repeated");
    assert_fails(try_column(writer, "b", -1, plain_int), TCB_ERR_SCHEMA, "negative");
    assert_fails(try_column(writer, "b", 0x7FFF0000, plain_int), TCB_ERR_SCHEMA, "extensions");
    assert_fails(try_column(writer, "\xC0\x80", 7, plain_int), TCB_ERR_SCHEMA, "UTF-8");
    ck_assert_ptr_null(strchr(test_error.message, '\xC0'));
    assert_fails(try_column(writer, "b", 7, (tcb_type){.element = TCB_UNKNOWN}), TCB_ERR_SCHEMA,
                 "type");
    assert_fails(try_column(writer, "b", 7, (tcb_type){.array = true, .element_nullable = true}),
                 TCB_ERR_UNSUPPORTED, "column 7 (b): version 103 cannot hold absent elements");
    assert_ok(try_column(writer, "b", 7, plain_int));

    assert_ok(tcb_append(writer, 0, TCB_AS_I32, &(int32_t){1}, 1, NULL, &test_error));
    assert_fails(tcb_writer_finish(writer, "unused", &test_error), TCB_ERR_ARGUMENT,
                 "(b): it has 0 rows");
    tcb_writer_close(writer);
}
END_TEST

START_TEST(too_many_columns)
{
    tcb_writer *writer = open_writer((tcb_writer_options){0});
    for (int i = 0; i < TCB_MAX_DESCRIPTORS; i++)
        declare(writer, NULL, (tcb_type){.element = TCB_UUID});
    assert_fails(try_column(writer, NULL, 0, plain_int), TCB_ERR_LIMIT, "limit of 131072");
    assert_fails(tcb_writer_finish(writer, "unused", &test_error), TCB_ERR_LIMIT,
                 "extensions included");
    tcb_writer_close(writer);
}
END_TEST

static tcb_status try_arrays(tcb_writer *writer, int32_t middle, int32_t end, uint8_t element_bits)
{
    return tcb_append_arrays(writer, 1, TCB_AS_I32, (int32_t[]){0, middle, end}, 2, NULL,
                             (int32_t[]){1, 2, 3, 4}, &element_bits, &test_error);
}

START_TEST(bad_appends)
{
    const int32_t values[2] = {0};
    tcb_writer *writer = open_writer((tcb_writer_options){.version = _i ? 107 : 106});
    declare(writer, "n", plain_int);
    declare(writer, "pair", (tcb_type){TCB_INT, .array = true, .fixed_length = 2});
    tcb_bytes before = finish(writer);
    assert_fails(tcb_append(writer, 2, TCB_AS_I32, values, 1, NULL, &test_error), TCB_ERR_RANGE,
                 "no column 2");
    assert_fails(tcb_append(writer, 0, TCB_AS_F32, values, 1, NULL, &test_error), TCB_ERR_TYPE,
                 "(n): int cannot be appended as float");
    assert_fails(tcb_append(writer, 1, TCB_AS_I32, values, 1, NULL, &test_error), TCB_ERR_TYPE,
                 "int[2] cannot");
    assert_fails(tcb_append(writer, 0, TCB_AS_I32, values, 2, &(uint8_t){1}, &test_error),
                 TCB_ERR_TYPE, "row 1 is absent");
    assert_fails(tcb_append(writer, 0, TCB_AS_I32, values, (size_t)1 << 31, NULL, &test_error),
                 TCB_ERR_LIMIT, "limit of 2147483647 rows");
    assert_fails(try_arrays(writer, 2, 3, 0xF), TCB_ERR_TYPE, "row 1 has 1 elements");
    assert_fails(try_arrays(writer, 2, 1, 0xF), TCB_ERR_ARGUMENT, "offsets of row 1");
    assert_fails(try_arrays(writer, 2, 4, 0x7), TCB_ERR_TYPE, "an element of row 1 is absent");
    const tcb_cell cells[] = {{.values = values}, {.values = NULL}};
    assert_fails(tcb_append_row(writer, cells, 1, &test_error), TCB_ERR_ARGUMENT, "1 cells");
    assert_fails(tcb_append_row(writer, cells, 2, &test_error), TCB_ERR_TYPE, "(pair): row 0");
    ck_assert(same_bytes(finish(writer), before));
    tcb_writer_close(writer);
}
END_TEST

START_TEST(a_refused_batch_leaves_no_strings_behind)
{
    enum { ROWS = 20000, KEPT = 901 };
    static char text[ROWS][8];
    static tcb_string strings[ROWS];
    for (int i = 0; i < ROWS; i++)
        strings[i] = (tcb_string){text[i], (size_t)sprintf(text[i], "%d", i)};
    strings[ROWS - 1] = (tcb_string){"\xED\xA0\x80", 3};
    tcb_writer *writers[2];
    for (int i = 0; i < 2; i++) {
        tcb_writer *writer = writers[i] = open_writer((tcb_writer_options){0});
        declare(writer, "s", (tcb_type){TCB_STRING, .nullable = true});
        assert_ok(tcb_append(writer, 0, TCB_AS_STRING, strings, KEPT, NULL, &test_error));
        for (int tries = 2 * i; tries--;)
            assert_fails(tcb_append(writer, 0, TCB_AS_STRING, strings, ROWS, NULL, &test_error),
                         TCB_ERR_ARGUMENT, "string 20900 is not UTF-8");
        for (int round = 0; round < 9; round++)
            assert_ok(tcb_append(writer, 0, TCB_AS_STRING, strings, KEPT + 9, NULL, &test_error));
    }
    ck_assert(same_bytes(finish(writers[0]), finish(writers[1])));
    tcb_writer_close(writers[0]);
    tcb_writer_close(writers[1]);
}
END_TEST

START_TEST(text_that_is_valid_only_when_joined)
{
    const tcb_string halves[] = {{"\xC3", 1}, {"", 0}, {"\xA9", 1}};
    tcb_writer *writer = open_writer((tcb_writer_options){0});
    declare(writer, "text", (tcb_type){.element = TCB_STRING});
    declare(writer, "bytes", (tcb_type){.element = TCB_STRING, .logical = TCB_BYTES});
    declare(writer, "day", (tcb_type){.element = TCB_BIGINT, .logical = TCB_DATE});
    assert_fails(tcb_append(writer, 0, TCB_AS_STRING, halves, 3, NULL, &test_error),
                 TCB_ERR_ARGUMENT, "string 0 is not UTF-8");
    assert_ok(tcb_append(writer, 1, TCB_AS_STRING, halves, 3, NULL, &test_error));
    assert_fails(tcb_append(writer, 2, TCB_AS_I64, (int64_t[]){0, 1}, 2, NULL, &test_error),
                 TCB_ERR_RANGE, "(day): row 1");
    tcb_writer_close(writer);
}
END_TEST

START_TEST(a_block_past_two_gibibytes)
{
    enum { LENGTH = 1 << 20, ROWS = 2048 };
    static const char text[LENGTH];
    static tcb_string strings[ROWS];
    for (int i = 0; i < ROWS; i++)
        strings[i] = (tcb_string){text, LENGTH};
    tcb_writer *writer = open_writer((tcb_writer_options){.layout = TCB_LAYOUT_RAW});
    declare(writer, "s", (tcb_type){.element = TCB_STRING});
    assert_ok(tcb_append(writer, 0, TCB_AS_STRING, strings, ROWS, NULL, &test_error));
    tcb_bytes bytes;
    assert_fails(tcb_writer_finish_memory(writer, &bytes.data, &bytes.size, &test_error),
                 TCB_ERR_LIMIT, "limit of 2 GiB");
    tcb_writer_close(writer);
}
END_TEST

START_TEST(bad_indexes)
{
    const size_t columns[TCB_MAX_KEY_COLUMNS + 1] = {0, 1, 2};
    tcb_writer *writer = open_writer((tcb_writer_options){0});
    declare(writer, "n", plain_int);
    declare(writer, "list", (tcb_type){TCB_INT, .array = true});
    assert_fails(tcb_writer_add_index(writer, columns, 0, &test_error), TCB_ERR_ARGUMENT, "column");
    assert_fails(tcb_writer_add_index(writer, columns, 2, &test_error), TCB_ERR_TYPE, "(list)");
    assert_fails(tcb_writer_add_index(writer, columns + 2, 1, &test_error), TCB_ERR_RANGE, "2");
    assert_fails(tcb_writer_add_index(writer, columns, TCB_COUNT_OF(columns), &test_error),
                 TCB_ERR_LIMIT, "limit");
    assert_ok(tcb_writer_add_index(writer, columns, 1, &test_error));
    tcb_bytes once = finish(writer);
    assert_ok(tcb_writer_add_index(writer, columns, 1, &test_error));
    ck_assert(same_bytes(finish(writer), once));
    tcb_writer_close(writer);

    writer = open_writer((tcb_writer_options){.bare = true});
    declare(writer, "n", plain_int);
    assert_fails(tcb_writer_add_index(writer, columns, 1, &test_error), TCB_ERR_ARGUMENT, "bare");
    tcb_writer_close(writer);
}
END_TEST

static model_table hungry_table;

static tcb_status write_hungry_table(const tcb_allocator *allocator)
{
    test_random random = test_random_start(701);
    tcb_writer *writer;
    tcb_bytes bytes;
    tcb_status status =
        tcb_writer_open(&(tcb_writer_options){.allocator = allocator}, &writer, &test_error);
    if (status == TCB_OK)
        status = model_write(&hungry_table, writer, &random);
    if (status == TCB_OK)
        status = tcb_writer_add_index(writer, (size_t[]){0, 1}, 2, &test_error);
    if (status == TCB_OK)
        status = tcb_writer_finish_memory(writer, &bytes.data, &bytes.size, &test_error);
    if (status == TCB_OK)
        model_check(&hungry_table, bytes, &random);
    tcb_writer_close(writer);
    return status;
}

START_TEST(every_allocation_may_fail)
{
    test_random random = test_random_start(700);
    hungry_table.rows = _i ? 16500 : 300;
    model_add_column(&hungry_table, &random, (tcb_type){TCB_INT, .nullable = true});
    model_add_column(&hungry_table, &random, (tcb_type){.element = TCB_DOUBLE});
    if (!_i)
        model_add_column(&hungry_table, &random,
                         (tcb_type){TCB_STRING, .array = true, .element_nullable = true});
    test_refuse_each_request(write_hungry_table);
    model_free(&hungry_table);
    hungry_table = (model_table){0};
}
END_TEST

TCase *refusals_case(void)
{
    TCase *tests = tcase_create("refusals");
    tcase_add_test(tests, bad_options);
    tcase_add_test(tests, bad_columns);
    tcase_add_test(tests, too_many_columns);
    tcase_add_loop_test(tests, bad_appends, 0, 2);
    tcase_add_test(tests, a_refused_batch_leaves_no_strings_behind);
    tcase_add_test(tests, text_that_is_valid_only_when_joined);
    tcase_add_test(tests, a_block_past_two_gibibytes);
    tcase_add_test(tests, bad_indexes);
    tcase_add_loop_test(tests, every_allocation_may_fail, 0, 2);
    return tests;
}

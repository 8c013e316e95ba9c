/* The logical types through files, schemas, keys and structs. */
#include <stdlib.h>

#include "keys/fixture.h"

static const tcb_type uint64_type = {.element = TCB_BIGINT, .logical = TCB_UINT64};
static const tcb_type bytes_type = {.element = TCB_STRING, .logical = TCB_BYTES};

static test_file write_typed(tcb_type type, const void *values, size_t rows, bool indexed,
                             const tcb_writer_options *options)
{
    tcb_writer *writer;
    assert_ok(tcb_writer_open(options, &writer, &test_error));
    assert_ok(tcb_writer_add_column(writer, &(tcb_field){"x", 1, type}, &test_error));
    assert_ok(
        tcb_append(writer, 0, tcb_element_ctype(type.element), values, rows, NULL, &test_error));
    if (indexed)
        assert_ok(tcb_writer_add_index(writer, &(size_t){0}, 1, &test_error));
    return test_finish(writer);
}

/* Frees the file. */
static tcb_status open_as(test_file file, const char *text, tcb_table **table)
{
    tcb_schema *schema;
    assert_ok(tcb_schema_parse(text, strlen(text), NULL, &schema, &test_error));
    tcb_options options = {.mode = TCB_MODE_COPY, .schema = schema};
    tcb_status status = tcb_open_memory(file.bytes, file.size, &options, table, &test_error);
    tcb_schema_free(schema);
    free(file.bytes);
    return status;
}

START_TEST(a_file_keeps_the_whole_type)
{
    static const tcb_type types[] = {
        {.element = TCB_BIGINT, .logical = TCB_DATE},
        {.element = TCB_BIGINT, .logical = TCB_DECIMAL, .precision = 38, .scale = 2},
        {.element = TCB_BIGINT, .logical = TCB_UINT64, .nullable = true},
        {.element = TCB_BIGINT, .logical = TCB_DATETIME_UTC, .zone = "Asia/Seoul", .origin = "tss"},
        {.element = TCB_INT, .origin = "S"}};
    for (const tcb_type *type = types; type < types + TCB_COUNT_OF(types); type++) {
        tcb_table *table = fixture_open(write_typed(*type, &(int64_t){0}, 1, false, NULL));
        tcb_type read = tcb_column_type(tcb_column_at(table, 0));
        tcb_type_text found = tcb_type_name(read), wanted = tcb_type_name(*type);
        ck_assert_str_eq(found.text, wanted.text);
        ck_assert_pstr_eq(read.zone, type->zone);
        ck_assert_pstr_eq(read.origin, type->origin);
        tcb_close(table);
    }
}
END_TEST

START_TEST(a_schema_adds_a_meaning_but_changes_none)
{
    const tcb_type cents = {
        .element = TCB_BIGINT, .logical = TCB_DECIMAL, .precision = 9, .scale = 2};
    const tcb_type datetime = {.element = TCB_BIGINT, .logical = TCB_DATETIME};
    const int64_t value = 0;
    tcb_table *table;
    assert_ok(open_as(write_typed(cents, &value, 1, false, &(tcb_writer_options){.bare = true}),
                      "x decimal(9,3)", &table));
    ck_assert_int_eq(tcb_column_type(tcb_column_at(table, 0)).scale, 3);
    tcb_close(table);
    assert_fails(open_as(write_typed(cents, &value, 1, false, NULL), "x decimal(9,3)", &table),
                 TCB_ERR_SCHEMA, "holds decimal(9,2)");
    assert_fails(open_as(write_typed(cents, &value, 1, false, NULL), "x uint64", &table),
                 TCB_ERR_SCHEMA, "says uint64");
    assert_fails(open_as(write_typed(datetime, &value, 1, false, NULL), "x date", &table),
                 TCB_ERR_SCHEMA, "holds datetime");
}
END_TEST

/* The last kind has a stored index in signed order, which the schema makes useless. */
START_TEST(uint64_keys_are_unsigned)
{
    const int64_t values[] = {-1, 5, INT64_MIN, 0, INT64_MAX};
    tcb_type type = _i == INDEX_KINDS ? (tcb_type){.element = TCB_BIGINT} : uint64_type;
    tcb_table *table;
    assert_ok(open_as(write_typed(type, values, 5, _i != LAZY, NULL), "x uint64", &table));
    const tcb_index *index = fixture_index(table);
    require(tcb_index_describe(index).stored == (_i == STORED));
    tcb_matches matches;
    assert_rows(tcb_index_range(index, NULL, 0, NULL, 0, &matches, &test_error), 3, 1, 4, 2, 0);
    assert_rows(tcb_index_at_or_below(index, KEY(int, -2), 1, &matches, &test_error), 2);
    const tcb_key probes[] = {tcb_key_int(-1), tcb_key_int(-2), tcb_key_int(0), tcb_key_int(9)};
    require_batches_agree(index, probes, 1, TCB_COUNT_OF(probes));
    assert_ok(tcb_verify(table, &test_error));
    tcb_close(table);
}
END_TEST

START_TEST(close_uint64_keys_are_found)
{
    const int64_t values[] = {INT64_MIN + 1, INT64_MAX - 3, INT64_MIN};
    tcb_table *table = fixture_open(write_typed(uint64_type, values, 3, _i == STORED, NULL));
    for (size_t i = 0, row; i < TCB_COUNT_OF(values); i++) {
        assert_ok(tcb_find_int(tcb_column_at(table, 0), values[i], &row, &test_error));
        require(row == i);
    }
    tcb_close(table);
}
END_TEST

static const struct {
    tcb_writer_options options;
    bool indexed;
} files_of_bytes[] = {{{.layout = TCB_LAYOUT_FAST}, true},
                      {{.layout = TCB_LAYOUT_SMALL}, false},
                      {{.layout = TCB_LAYOUT_RAW}, true},
                      {{.version = 103}, true},
                      {{.layout = TCB_LAYOUT_SMALL, .bare = true}, false}};

START_TEST(bytes_serve_as_ipv6_keys)
{
    const tcb_string starts[] = {{"\x20\x01\x0d\xb8\0\0\0\0\xff\0\0\0\0\0\0\0", 16},
                                 {"\xfe\x80\0\0\0\0\0\0\0\0\0\0\0\0\0\0", 16},
                                 {"", 0},
                                 {"\x20\x01\x0d\xb8\0\0\0\0\x01\0\0\0\0\0\0\0", 16}};
    const tcb_string address = {"\x20\x01\x0d\xb8\0\0\0\0\x80\0\0\0\0\0\0\x07", 16};
    tcb_table *table;
    assert_ok(open_as(
        write_typed(bytes_type, starts, 4, files_of_bytes[_i].indexed, &files_of_bytes[_i].options),
        "x bytes", &table));
    const tcb_index *index = fixture_index(table);
    tcb_matches matches;
    assert_rows(tcb_index_at_or_below(index, KEY(string, address), 1, &matches, &test_error), 3);
    assert_rows(tcb_index_find(index, KEY(string, starts[1]), 1, &matches, &test_error), 1);
    const tcb_key probes[] = {tcb_key_string(address), tcb_key_string(starts[2])};
    require_batches_agree(index, probes, 1, TCB_COUNT_OF(probes));

    typedef struct network {
        tcb_string x;
    } network;
    const tcb_member member = {TCB_MEMBER(network, x, TCB_AS_STRING)};
    network one, all[4];
    tcb_binding *binding;
    assert_ok(tcb_bind(table, &member, 1, sizeof one, &binding, &test_error));
    assert_ok(tcb_fill_range(binding, 0, 4, all, &test_error));
    for (size_t row = 0; row < 4; row++) {
        assert_ok(tcb_fill(binding, row, &one, &test_error));
        require(one.x.size == starts[row].size && all[row].x.size == one.x.size);
        require(!memcmp(one.x.data, starts[row].data, one.x.size));
        require(!memcmp(all[row].x.data, one.x.data, one.x.size));
    }
    assert_ok(tcb_verify(table, &test_error));
    tcb_binding_close(binding);
    tcb_close(table);
}
END_TEST

TCase *types_case(void)
{
    TCase *tests = tcase_create("types");
    tcase_add_test(tests, a_file_keeps_the_whole_type);
    tcase_add_test(tests, a_schema_adds_a_meaning_but_changes_none);
    tcase_add_loop_test(tests, uint64_keys_are_unsigned, 0, INDEX_KINDS + 1);
    tcase_add_loop_test(tests, close_uint64_keys_are_found, 0, INDEX_KINDS);
    tcase_add_loop_test(tests, bytes_serve_as_ipv6_keys, 0, TCB_COUNT_OF(files_of_bytes));
    return tests;
}

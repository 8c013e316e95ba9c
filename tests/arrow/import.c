#include <errno.h>

#include "arrow/fixture.h"
#include "base/compiler.h"
#include "support/counting_allocator.h"

/* A producer of one batch of one column, "x". */
typedef struct producer {
    struct ArrowSchema field;
    struct ArrowArray array;
    int64_t batch_offset;
    bool fails_after_it;
    bool sent;
    struct ArrowSchema *fields[1];
    struct ArrowArray *arrays[1];
} producer;

static void mark_schema_released(struct ArrowSchema *schema)
{
    schema->release = NULL;
}

static void mark_array_released(struct ArrowArray *array)
{
    array->release = NULL;
}

static void mark_stream_released(struct ArrowArrayStream *stream)
{
    stream->release = NULL;
}

static int produce_schema(struct ArrowArrayStream *stream, struct ArrowSchema *out)
{
    producer *source = stream->private_data;
    source->field.name = "x";
    source->fields[0] = &source->field;
    *out = (struct ArrowSchema){"+s", .n_children = 1, .children = source->fields,
                                .release = mark_schema_released};
    return 0;
}

static int produce_batch(struct ArrowArrayStream *stream, struct ArrowArray *out)
{
    producer *source = stream->private_data;
    source->arrays[0] = &source->array;
    *out = (struct ArrowArray){.length = source->array.length - source->batch_offset,
                               .offset = source->batch_offset,
                               .n_children = 1,
                               .children = source->arrays,
                               .release = source->sent ? NULL : mark_array_released};
    int code = source->sent && source->fails_after_it ? EIO : 0;
    source->sent = true;
    return code;
}

static const char *produce_error(struct ArrowArrayStream *stream)
{
    (void)stream;
    return "the disk is gone";
}

/* `table` may be NULL if the import should fail. */
static tcb_status import_from(producer source, tcb_table **table)
{
    struct ArrowArrayStream stream = {produce_schema, produce_batch, produce_error,
                                      mark_stream_released, &source};
    tcb_writer *writer;
    assert_ok(tcb_writer_open(NULL, &writer, &test_error));
    tcb_status status = tcb_arrow_import(writer, &stream, NULL, &test_error);
    if (status == TCB_OK && table)
        *table = finish_and_open(writer);
    else
        tcb_writer_close(writer);
    return status;
}

/* The buffers last until the next call. */
static producer flat_column(const char *format, int64_t length, const void *values)
{
    static const void *buffers[3];
    buffers[0] = NULL;
    buffers[1] = values;
    buffers[2] = "text";
    return (producer){.field = {.format = format},
                      .array = {.length = length, .n_buffers = 3, .buffers = buffers}};
}

static tcb_status copy_through_arrow(const tcb_table *table, const tcb_arrow_options *options,
                                     tcb_writer *writer)
{
    struct ArrowArrayStream stream;
    tcb_status status = tcb_arrow_export(table, options, &stream, &test_error);
    if (status != TCB_OK)
        return status;
    tcb_arrow_import_options import = {.allocator = options->allocator};
    status = tcb_arrow_import(writer, &stream, &import, &test_error);
    stream.release(&stream);
    return status;
}

START_TEST(a_round_trip_keeps_values_types_and_tags)
{
    test_random random = test_random_start(10 + (uint64_t)_i);
    tcb_table *table = random_table(&random, _i ? 200 : 4200, TCB_LAYOUT_FAST);
    tcb_arrow_options options = {.strings = (tcb_arrow_strings)_i, .times = (tcb_arrow_times)_i};
    tcb_writer *writer;
    assert_ok(tcb_writer_open(NULL, &writer, &test_error));
    assert_ok(copy_through_arrow(table, &options, writer));
    tcb_table *copy = finish_and_open(writer);
    for (size_t i = 0; i < tcb_column_count(table); i++) {
        const tcb_column *before = tcb_column_at(table, i);
        const tcb_column *after = tcb_column_at(copy, i);
        require(tcb_column_tag(before) == tcb_column_tag(after));
        tcb_type_text type = tcb_type_name(tcb_column_type(before));
        require(strcmp(type.text, tcb_type_name(tcb_column_type(after)).text) == 0);
    }
    struct ArrowArrayStream stream;
    assert_ok(tcb_arrow_export(copy, &options, &stream, &test_error));
    require_stream_equals(&stream, table, &options);
    tcb_close(copy);
    tcb_close(table);
}
END_TEST

static tcb_table *small_table;
static tcb_arrow_strings small_table_strings;

static tcb_status copy_small_table(const tcb_allocator *allocator)
{
    const tcb_column *columns[] = {tcb_column_by_name(small_table, "n61"),
                                   tcb_column_by_name(small_table, "n57"),
                                   tcb_column_by_name(small_table, "n71")};
    tcb_arrow_options options = {.columns = columns,
                                 .column_count = TCB_COUNT_OF(columns),
                                 .row_list = (uint32_t[]){4, 1, 30, 2},
                                 .row_list_count = 4,
                                 .strings = small_table_strings,
                                 .allocator = allocator};
    tcb_writer *writer;
    assert_ok(tcb_writer_open(NULL, &writer, &test_error));
    tcb_status status = copy_through_arrow(small_table, &options, writer);
    tcb_writer_close(writer);
    bool export_ran_out = status == TCB_ERR_IO && strstr(test_error.message, "out of memory");
    return export_ran_out ? TCB_ERR_MEMORY : status;
}

START_TEST(no_refused_allocation_leaks)
{
    test_random random = test_random_start(20);
    small_table = random_table(&random, 40, TCB_LAYOUT_SMALL);
    small_table_strings = (tcb_arrow_strings)_i;
    test_refuse_each_request(copy_small_table);
    tcb_close(small_table);
}
END_TEST

START_TEST(the_offsets_of_batch_and_column_add_up)
{
    producer source = flat_column("s", 4, (int16_t[]){1, 2, 3, -4, 5, 6});
    source.field.flags = ARROW_FLAG_NULLABLE;
    source.array.buffers[0] = (uint8_t[]){0x2F};
    source.array.null_count = -1;
    source.array.offset = 2;
    source.batch_offset = 1;
    tcb_table *table = NULL;
    assert_ok(import_from(source, &table));
    int32_t values[3];
    uint8_t presence;
    ck_assert_uint_eq(tcb_row_count(table), 3);
    assert_ok(tcb_read_i32(tcb_column_at(table, 0), 0, 3, values, &presence, &test_error));
    ck_assert(values[0] == -4 && values[1] == 0 && values[2] == 6);
    ck_assert_uint_eq(presence, 5);
    tcb_close(table);

    source.field.flags = 0;
    assert_fails(import_from(source, NULL), TCB_ERR_RANGE, "(x): row 1: a null");
}
END_TEST

START_TEST(what_tcb_cannot_hold_names_the_column)
{
    static const struct {
        const char *format;
        int64_t value;
        tcb_status status;
        const char *words;
    } cases[] = {
        {"d:9,-2", 0, TCB_ERR_TYPE, "(x): TCB cannot hold the Arrow type decimal with a scale"},
        {"tiM", 0, TCB_ERR_TYPE, "interval"},
        {"+s", 0, TCB_ERR_TYPE, "struct without members"},
        {"+w:x", 0, TCB_ERR_TYPE, "\"+w:x\""},
        {"d:38,0", INT64_MIN, TCB_ERR_RANGE, "(x): row 0: the decimal's digits do not fit"},
        {"tsn:", 150, TCB_ERR_RANGE, "truncated"},
        {"tss:", INT64_C(253402300800), TCB_ERR_RANGE, "years 1 to 9999"},
        {"tss:UTC", INT64_C(-62135596801), TCB_ERR_RANGE, "years 1 to 9999"},
        {"tDs", INT64_MAX, TCB_ERR_RANGE, "too long"},
    };
    for (size_t i = 0; i < TCB_COUNT_OF(cases); i++)
        assert_fails(
            import_from(flat_column(cases[i].format, 1, (int64_t[]){cases[i].value, 0}), NULL),
            cases[i].status, cases[i].words);
}
END_TEST

static const struct {
    const char *format, *type;
    const void *values; /* two of them, or their offsets */
    size_t size;
} origins[] = {
    {"c", "int", (const int8_t[]){-128, 127}, 2},
    {"S", "int", (const uint16_t[]){0, 65535}, 4},
    {"I", "bigint", (const uint32_t[]){0, UINT32_MAX}, 8},
    {"L", "uint64", (const uint64_t[]){0, UINT64_MAX}, 16},
    {"e", "float", (const uint16_t[]){0x8001, 0x7BFF}, 4},
    {"d:38,2", "decimal(38,2)", (const int64_t[]){-5, -1, 5, 0}, 32},
    {"d:40,0,256", "decimal(40,0)", (const int64_t[]){-5, -1, -1, -1, 5, 0, 0, 0}, 64},
    {"U", "string", (const int64_t[]){0, 1, 4}, 24},
    {"z", "bytes", (const int32_t[]){0, 0, 4}, 12},
    {"w:3", "bytes", "\xFF\0abcd", 6},
    {"tdD", "date", (const int32_t[]){-1, 19782}, 8},
    {"tdm", "date", (const int64_t[]){-86400000, 0}, 16},
    {"tts", "timespan", (const int32_t[]){0, 86399}, 8},
    {"tDn", "timespan", (const int64_t[]){-100, 1500}, 16},
    {"tsn:Asia/Seoul", "datetime_utc", (const int64_t[]){-100, 1500}, 16},
};

START_TEST(a_column_comes_back_as_its_arrow_type)
{
    tcb_table *table = NULL;
    assert_ok(import_from(flat_column(origins[_i].format, 2, origins[_i].values), &table));
    tcb_type_text type = tcb_type_name(tcb_column_type(tcb_column_at(table, 0)));
    ck_assert_str_eq(type.text, origins[_i].type);
    struct ArrowArrayStream stream;
    struct ArrowSchema schema;
    struct ArrowArray batch;
    assert_ok(tcb_arrow_export(table, NULL, &stream, &test_error));
    require(stream.get_schema(&stream, &schema) == 0 && stream.get_next(&stream, &batch) == 0);
    ck_assert_str_eq(schema.children[0]->format, origins[_i].format);
    ck_assert_mem_eq(batch.children[0]->buffers[1], origins[_i].values, origins[_i].size);
    batch.release(&batch);
    schema.release(&schema);
    stream.release(&stream);
    tcb_close(table);
}
END_TEST

START_TEST(a_member_is_absent_where_its_struct_is_null)
{
    static const int32_t stored[] = {1, 2, 3};
    producer member = flat_column("i", 3, stored);
    member.field.name = "y";
    producer source = {.field = {.format = "+s",
                                 .flags = ARROW_FLAG_NULLABLE,
                                 .n_children = 1,
                                 .children = (struct ArrowSchema *[]){&member.field}},
                       .array = {.length = 2,
                                 .offset = 1,
                                 .null_count = _i,
                                 .n_buffers = 1,
                                 .buffers = (const void *[]){_i ? "\3" : NULL},
                                 .n_children = 1,
                                 .children = (struct ArrowArray *[]){&member.array}}};
    tcb_table *table = NULL;
    int32_t values[2];
    uint8_t presence;
    assert_ok(import_from(source, &table));
    assert_ok(tcb_read_i32(tcb_column_by_name(table, "x.y"), 0, 2, values, &presence, &test_error));
    require(values[0] == 2 && values[1] == (_i ? 0 : 3) && presence == (_i ? 1 : 3));
    tcb_close(table);
}
END_TEST

START_TEST(malformed_arrays_are_refused)
{
    assert_fails(import_from(flat_column("i", 1, NULL), NULL), TCB_ERR_ARGUMENT, "NULL");
    assert_fails(import_from(flat_column("u", 1, (int32_t[]){3, 1}), NULL), TCB_ERR_ARGUMENT,
                 "offsets");
    assert_fails(import_from(flat_column("vu", 1, (int32_t[]){20, 0, 0, 0}), NULL),
                 TCB_ERR_ARGUMENT, "view is out of bounds");

    producer coded = flat_column("c", 1, (int8_t[]){2});
    coded.field.dictionary = &(struct ArrowSchema){.format = "n"};
    assert_fails(import_from(coded, NULL), TCB_ERR_ARGUMENT, "missing");
    coded.array.dictionary = &(struct ArrowArray){.length = 2};
    assert_fails(import_from(coded, NULL), TCB_ERR_ARGUMENT, "out of bounds");
}
END_TEST

START_TEST(a_failing_source_is_no_short_table)
{
    producer source = flat_column("i", 1, (int32_t[]){1});
    source.fails_after_it = true;
    assert_fails(import_from(source, NULL), TCB_ERR_IO, "the disk is gone");
}
END_TEST

TCase *import_case(void)
{
    TCase *cases = tcase_create("import");
    tcase_add_loop_test(cases, a_round_trip_keeps_values_types_and_tags, 0, 3);
    tcase_add_loop_test(cases, no_refused_allocation_leaks, 0, TCB_ARROW_DICTIONARY + 1);
    tcase_add_test(cases, the_offsets_of_batch_and_column_add_up);
    tcase_add_test(cases, what_tcb_cannot_hold_names_the_column);
    tcase_add_loop_test(cases, a_column_comes_back_as_its_arrow_type, 0,
                        (int)TCB_COUNT_OF(origins));
    tcase_add_loop_test(cases, a_member_is_absent_where_its_struct_is_null, 0, 2);
    tcase_add_test(cases, malformed_arrays_are_refused);
    tcase_add_test(cases, a_failing_source_is_no_short_table);
    return cases;
}

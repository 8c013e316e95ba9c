#include "arrow/fixture.h"

#include <stdio.h>

#include "base/compiler.h"

enum { LONGEST_ARRAY = 3 };

tcb_table *finish_and_open(tcb_writer *writer)
{
    const uint8_t *bytes;
    size_t size;
    tcb_table *table;
    assert_ok(tcb_writer_finish_memory(writer, &bytes, &size, &test_error));
    assert_ok(
        tcb_open_memory(bytes, size, &(tcb_options){.mode = TCB_MODE_COPY}, &table, &test_error));
    tcb_writer_close(writer);
    return table;
}

tcb_table *table_of(tcb_type type, const void *values, size_t count)
{
    tcb_writer *writer;
    tcb_writer_options raw = {.layout = TCB_LAYOUT_RAW};
    assert_ok(tcb_writer_open(&raw, &writer, &test_error));
    assert_ok(tcb_writer_add_column(writer, &(tcb_field){.name = "x", .type = type}, &test_error));
    assert_ok(
        tcb_append(writer, 0, tcb_element_ctype(type.element), values, count, NULL, &test_error));
    return finish_and_open(writer);
}

/* Values come from few `variety` seeds in some columns, which makes those dictionaries. */
static void random_value(test_random *random, tcb_type type, size_t variety, void *out)
{
    static const char text[] = "abcdefghijklmnopqrstuvwxyz\0ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789";
    test_random seeded = {test_random_below(random, variety)};
    uint64_t bits[2] = {test_random_next(&seeded), test_random_next(&seeded)};
    tcb_value value;
    memcpy(&value, bits, sizeof value);
    if (type.element == TCB_BOOL)
        value.boolean = bits[0] & 1;
    else if (type.element == TCB_STRING)
        value.string = (tcb_string){text + bits[0] % 32, (size_t)(bits[1] % 30)};
    else if (type.logical == TCB_TIMESPAN)
        value.i64 -= value.i64 % 10;
    else if (type.logical != TCB_PLAIN)
        value.i64 = (int64_t)(bits[0] % UINT64_C(315537897600000000)) * 10;
    memcpy(out, &value, tcb_ctype_size(tcb_element_ctype(type.element)));
}

static void append_random_row(test_random *random, tcb_writer *writer, size_t column, tcb_type type,
                              size_t variety)
{
    tcb_ctype as = tcb_element_ctype(type.element);
    tcb_value values[LONGEST_ARRAY];
    for (size_t i = 0; i < LONGEST_ARRAY; i++)
        random_value(random, type, variety, (char *)values + i * tcb_ctype_size(as));
    uint8_t present = !type.nullable || test_random_below(random, 4);
    uint8_t elements_present = type.element_nullable ? (uint8_t)test_random_next(random) : 0xFF;
    size_t length =
        type.fixed_length ? type.fixed_length : test_random_below(random, LONGEST_ARRAY + 1);
    int32_t offsets[] = {0, (int32_t)length};
    if (type.array)
        assert_ok(tcb_append_arrays(writer, column, as, offsets, 1, &present, values,
                                    &elements_present, &test_error));
    else
        assert_ok(tcb_append(writer, column, as, values, 1, &present, &test_error));
}

tcb_table *random_table(test_random *random, size_t rows, tcb_layout layout)
{
    static const char *const shapes[] = {"", "?", "[]", "[]?", "?[]", "?[]?", "[2]", "?[3]?"};
    static const char *const elements[] = {"enum",  "bool",     "int",          "bigint",
                                           "float", "double",   "string",       "string",
                                           "uuid",  "datetime", "datetime_utc", "timespan"};
    tcb_writer *writer;
    assert_ok(tcb_writer_open(&(tcb_writer_options){.layout = layout}, &writer, &test_error));
    for (size_t i = 0; i < TCB_COUNT_OF(elements) * TCB_COUNT_OF(shapes); i++) {
        size_t element = i / TCB_COUNT_OF(shapes);
        char line[64];
        int size = snprintf(line, sizeof line, "n%zu@%zu %s%s", i, 500 - 2 * i, elements[element],
                            shapes[i % TCB_COUNT_OF(shapes)]);
        tcb_schema *schema;
        assert_ok(tcb_schema_parse(line, (size_t)size, NULL, &schema, &test_error));
        const tcb_field *field = tcb_schema_fields(schema);
        assert_ok(tcb_writer_add_column(writer, field, &test_error));
        for (size_t row = 0; row < rows; row++)
            append_random_row(random, writer, i, field->type, element % 2 ? 7 : SIZE_MAX);
        tcb_schema_free(schema);
    }
    return finish_and_open(writer);
}

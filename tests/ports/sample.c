#include "ports/sample.h"

#include <stdio.h>
#include <stdlib.h>

enum { ID, EDITION, BIG, PRICE, RATE, FLAG, NAME, TOKEN, DROPS, COLUMNS, MOST_DROPS = 3 };

static const tcb_field fields[COLUMNS] = {
    [ID] = {.name = "id", .type = {.element = TCB_INT}},
    [EDITION] = {.name = "edition", .type = {.element = TCB_INT}},
    [BIG] = {.name = "big", .type = {.element = TCB_BIGINT, .nullable = true}},
    [PRICE] = {.name = "price", .type = {.element = TCB_DOUBLE}},
    [RATE] = {.name = "rate", .type = {.element = TCB_FLOAT}},
    [FLAG] = {.name = "flag", .type = {.element = TCB_BOOL}},
    [NAME] = {.name = "name", .type = {.element = TCB_STRING, .nullable = true}},
    [TOKEN] = {.name = "token", .type = {.element = TCB_UUID}},
    [DROPS] = {.name = "drops", .type = {.element = TCB_INT, .array = true}},
};

typedef struct sample_row {
    tcb_value values[COLUMNS];
    int32_t drops[MOST_DROPS];
    char name[32];
    tcb_cell cells[COLUMNS];
} sample_row;

_Thread_local tcb_error api_error;

void check_status(tcb_status status, tcb_status expected, const char *file, int line)
{
    if (status != expected)
        give_up(file, line, status < 0 ? api_error.message : tcb_status_text(status));
}

int32_t sample_id(size_t row)
{
    return (int32_t)(row * 1237 % SAMPLE_ROWS) * 3;
}

static void make_row(sample_row *made, size_t row, int32_t edition)
{
    tcb_value *values = made->values;
    values[ID].i32 = sample_id(row);
    values[EDITION].i32 = edition;
    values[BIG].i64 = (int64_t)(row * row % 1009) * INT64_C(5000000011) - edition;
    values[PRICE].f64 = (double)row / 8;
    values[RATE].f32 = (float)(row % 11);
    values[FLAG].boolean = row % 3 == 0;
    /* Text mode would drop the return, and stop at the Ctrl-Z. */
    int size = snprintf(made->name, sizeof made->name, "\xEA\xB2\x80\r\n\x1A %d", (int)(row % 300));
    values[NAME].string = (tcb_string){made->name, (size_t)size};
    for (size_t i = 0; i < sizeof(tcb_uuid); i++)
        values[TOKEN].uuid.bytes[i] = (uint8_t)(row * (i + 1) >> i / 2);
    for (size_t i = 0; i < MOST_DROPS; i++)
        made->drops[i] = (int32_t)(row / 40 + i);
    for (size_t column = 0; column < COLUMNS; column++) {
        bool absent = fields[column].type.nullable && row % (column + 3) == 1;
        made->cells[column] = (tcb_cell){.values = absent ? NULL : &values[column]};
    }
    made->cells[DROPS] = (tcb_cell){.values = made->drops, .count = row % (MOST_DROPS + 1)};
}

tcb_writer *sample_writer(const tcb_writer_options *options, int32_t edition)
{
    tcb_writer *writer;
    expect_ok(tcb_writer_open(options, &writer, &api_error));
    for (size_t column = 0; column < COLUMNS; column++)
        expect_ok(tcb_writer_add_column(writer, &fields[column], &api_error));
    for (size_t row = 0; row < SAMPLE_ROWS; row++) {
        sample_row made;
        make_row(&made, row, edition);
        expect_ok(tcb_append_row(writer, made.cells, COLUMNS, &api_error));
    }
    if (!options || !options->bare)
        expect_ok(tcb_writer_add_index(writer, &(size_t){ID}, 1, &api_error));
    return writer;
}

void write_sample(const char *path, int32_t edition)
{
    tcb_writer *writer = sample_writer(NULL, edition);
    expect_ok(tcb_writer_finish(writer, path, &api_error));
    tcb_writer_close(writer);
}

tcb_string sample_bytes(void)
{
    static tcb_writer *writer;
    static const uint8_t *bytes;
    static size_t size;
    if (!writer) {
        writer = sample_writer(NULL, 1);
        expect_ok(tcb_writer_finish_memory(writer, &bytes, &size, &api_error));
    }
    return (tcb_string){(const char *)bytes, size};
}

static void check_scalar(const tcb_column *column, size_t row, const tcb_value *expected)
{
    tcb_ctype as = tcb_element_ctype(tcb_column_type(column).element);
    tcb_value value;
    expect_status(tcb_get(column, as, row, &value, &api_error), expected ? TCB_OK : TCB_ABSENT);
    if (expected && as == TCB_AS_STRING)
        insist(value.string.size == expected->string.size &&
               !memcmp(value.string.data, expected->string.data, value.string.size));
    else if (expected)
        insist(!memcmp(&value, expected, tcb_ctype_size(as)));
}

static void check_drops(const tcb_column *column, size_t row, tcb_cell expected)
{
    tcb_range range;
    int32_t drops[MOST_DROPS];
    expect_ok(tcb_get_array(column, row, &range, &api_error));
    insist(range.count == expected.count);
    expect_ok(tcb_read_i32(tcb_column_elements(column), range.first, range.count, drops, NULL,
                           &api_error));
    insist(!memcmp(drops, expected.values, range.count * sizeof *drops));
}

void check_sample(const tcb_table *table, int32_t edition)
{
    insist(tcb_row_count(table) == SAMPLE_ROWS && tcb_column_count(table) == COLUMNS);
    for (size_t row = 0; row < SAMPLE_ROWS; row++) {
        sample_row made;
        make_row(&made, row, edition);
        for (size_t column = 0; column < DROPS; column++)
            check_scalar(tcb_column_at(table, column), row, made.cells[column].values);
        check_drops(tcb_column_at(table, DROPS), row, made.cells[DROPS]);
    }
    expect_ok(tcb_verify(table, &api_error));
}

void check_and_close(tcb_table *table, int32_t edition)
{
    check_sample(table, edition);
    tcb_close(table);
}

void check_sample_file(const char *path, int32_t edition)
{
    tcb_table *table;
    expect_ok(tcb_open(path, NULL, &table, &api_error));
    check_and_close(table, edition);
}

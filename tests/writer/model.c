/* Writing a model table, and comparing a table with it. */
#include "writer/model.h"

#include <stdlib.h>

#include "base/arith.h"
#include "base/error.h"
#include "support/agree.h"

/* The reader's own tests go through whole columns. */
enum { AGREED_ITEMS = 150 };

tcb_writer *open_writer(tcb_writer_options options)
{
    tcb_writer *writer;
    assert_ok(tcb_writer_open(&options, &writer, &test_error));
    return writer;
}

void declare(tcb_writer *writer, const char *name, tcb_type type)
{
    assert_ok(tcb_writer_add_column(writer, &(tcb_field){name, 0, type}, &test_error));
}

tcb_bytes finish(tcb_writer *writer)
{
    tcb_bytes bytes;
    assert_ok(tcb_writer_finish_memory(writer, &bytes.data, &bytes.size, &test_error));
    return bytes;
}

tcb_table *open_bytes(tcb_bytes bytes)
{
    tcb_table *table;
    assert_ok(tcb_open_memory(bytes.data, bytes.size, NULL, &table, &test_error));
    return table;
}

bool same_bytes(tcb_bytes a, tcb_bytes b)
{
    return a.size == b.size && memcmp(a.data, b.data, a.size) == 0;
}

static tcb_ctype ctype_of(const model_column *column)
{
    return tcb_element_ctype(column->field.type.element);
}

static const void *value_at(const model_column *column, size_t index)
{
    return column->values + index * tcb_ctype_size(ctype_of(column));
}

static void copy_bits(uint8_t *out, const uint8_t *bits, size_t first, size_t count)
{
    memset(out, 0, tcb_bitmap_size(count));
    for (size_t i = 0; i < count; i++)
        out[i / 8] |= (uint8_t)(tcb_bit(bits, first + i) << i % 8);
}

static tcb_status append_rows(const model_column *column, size_t index, tcb_range rows,
                              tcb_writer *writer)
{
    uint8_t *presence = malloc(rows.count / 8 + 1);
    require(presence);
    copy_bits(presence, column->presence, rows.first, rows.count);
    tcb_status status =
        column->offsets ? tcb_append_arrays(writer, index, ctype_of(column),
                                            column->offsets + rows.first, rows.count, presence,
                                            column->values, column->element_presence, &test_error)
                        : tcb_append(writer, index, ctype_of(column), value_at(column, rows.first),
                                     rows.count, presence, &test_error);
    free(presence);
    return status;
}

static tcb_status append_one_row(const model_table *table, size_t row, tcb_writer *writer)
{
    tcb_cell cells[MODEL_MOST_COLUMNS] = {0};
    uint8_t bits[MODEL_MOST_COLUMNS][16];
    for (size_t i = 0; i < table->count; i++) {
        const model_column *column = &table->columns[i];
        if (!tcb_bit(column->presence, row))
            continue;
        size_t first = column->offsets ? (size_t)column->offsets[row] : row;
        size_t count = column->offsets ? (size_t)column->offsets[row + 1] - first : 0;
        copy_bits(bits[i], column->element_presence, first, count);
        cells[i] = (tcb_cell){value_at(column, first), count, bits[i]};
    }
    return tcb_append_row(writer, cells, table->count, &test_error);
}

tcb_status model_write(const model_table *table, tcb_writer *writer, test_random *random)
{
    for (size_t i = 0; i < table->count; i++)
        TCB_TRY(tcb_writer_add_column(writer, &table->columns[i].field, &test_error));
    for (tcb_range rows = {0, 0}; rows.first < table->rows; rows.first += rows.count) {
        rows.count = test_random_below(random, table->rows - rows.first + 1);
        if (test_random_below(random, 2)) {
            rows.count = 1;
            TCB_TRY(append_one_row(table, rows.first, writer));
            continue;
        }
        for (size_t i = 0; i < table->count; i++)
            TCB_TRY(append_rows(&table->columns[i], i, rows, writer));
    }
    return TCB_OK;
}

tcb_bytes model_bytes(const model_table *table, const tcb_writer_options *options,
                      test_random *random, tcb_writer **writer)
{
    *writer = open_writer(*options);
    assert_ok(model_write(table, *writer, random));
    return finish(*writer);
}

/* `index` is SIZE_MAX for an item that should be absent. */
static void expect_item(const model_column *column, size_t index, const void *value, bool present)
{
    static const tcb_value empty = {.uuid = {{0}}};
    const void *expected = index == SIZE_MAX ? &empty : value_at(column, index);
    require(present == (index != SIZE_MAX));
    if (ctype_of(column) != TCB_AS_STRING) {
        require(memcmp(value, expected, tcb_ctype_size(ctype_of(column))) == 0);
        return;
    }
    const tcb_string *a = value, *b = expected;
    require(a->size == b->size && (!a->size || memcmp(a->data, b->data, a->size) == 0));
}

static tcb_status compare_item(const model_column *column, size_t index, const tcb_column *read,
                               size_t item)
{
    tcb_value value;
    tcb_status status = tcb_get(read, ctype_of(column), item, &value, &test_error);
    TCB_TRY(status);
    expect_item(column, index, &value, status == TCB_OK);
    return TCB_OK;
}

static size_t if_present(const uint8_t *presence, size_t index)
{
    return tcb_bit(presence, index) ? index : SIZE_MAX;
}

static tcb_status compare_cell(const model_column *column, const tcb_column *read, size_t row)
{
    if (!column->offsets)
        return compare_item(column, if_present(column->presence, row), read, row);
    tcb_range elements;
    tcb_status status = tcb_get_array(read, row, &elements, &test_error);
    TCB_TRY(status);
    bool present = tcb_bit(column->presence, row);
    size_t first = (size_t)column->offsets[row];
    require((status == TCB_OK) == present);
    require(elements.count == (present ? (size_t)column->offsets[row + 1] - first : 0));
    for (size_t i = 0; i < elements.count; i++)
        TCB_TRY(compare_item(column, if_present(column->element_presence, first + i),
                             tcb_column_elements(read), elements.first + i));
    return TCB_OK;
}

static void compare_declaration(tcb_field field, const tcb_column *read)
{
    tcb_table_info info = tcb_table_describe(tcb_column_table(read));
    if (info.version == 107)
        field.type.fixed_length = 0;
    if (!info.checksummed)
        field.type.logical = TCB_PLAIN;
    require(tcb_column_tag(read) == field.tag);
    require(!strcmp(tcb_type_name(tcb_column_type(read)).text, tcb_type_name(field.type).text));
    require(info.checksummed ? !strcmp(tcb_column_name(read), field.name)
                             : !tcb_column_has_name(read));
}

tcb_status model_compare_cells(const model_table *table, const tcb_table *read)
{
    require(tcb_row_count(read) == table->rows && tcb_column_count(read) == table->count);
    tcb_status first_error = TCB_OK;
    for (size_t i = 0; i < table->count; i++) {
        compare_declaration(table->columns[i].field, tcb_column_at(read, i));
        /* Backwards, so that the first read needs a seek point. */
        for (size_t row = table->rows; row--;) {
            tcb_status status = compare_cell(&table->columns[i], tcb_column_at(read, i), row);
            first_error = first_error ? first_error : status;
        }
    }
    return first_error;
}

/* Where in the model each stored item comes from, or SIZE_MAX if it is absent. */
static size_t list_items(const model_column *column, bool fixed, size_t *indexes)
{
    size_t count = 0;
    for (size_t row = 0; row < column->rows; row++) {
        bool present = tcb_bit(column->presence, row);
        if (!column->offsets)
            indexes[count++] = if_present(column->presence, row);
        else if (present || fixed)
            for (int32_t i = column->offsets[row]; i < column->offsets[row + 1]; i++)
                indexes[count++] =
                    present ? if_present(column->element_presence, (size_t)i) : SIZE_MAX;
    }
    return count;
}

/* The filling of an absent fixed array counts as present where elements cannot be absent. */
static void expect_stored(const model_column *column, size_t index, const void *value, bool present)
{
    bool filling = index == SIZE_MAX && column->offsets && !column->field.type.element_nullable;
    expect_item(column, index, value, present && !filling);
}

static void compare_range(const model_column *column, const tcb_column *items,
                          const size_t *indexes, size_t count, test_random *random)
{
    tcb_ctype as = ctype_of(column);
    size_t size = tcb_ctype_size(as), first = test_random_below(random, count + 1);
    uint8_t *values = malloc(count * size + 1), *bits = malloc(count / 8 + 1);
    require(values && bits);
    assert_ok(tcb_read(items, as, first, count - first, values, bits, &test_error));
    for (size_t i = 0; i < count - first; i++)
        expect_stored(column, indexes[first + i], values + i * size, tcb_bit(bits, i));
    free(values);
    free(bits);
}

void model_check(const model_table *table, tcb_bytes bytes, test_random *random)
{
    tcb_table *read = open_bytes(bytes);
    agree_verdict verdict;
    assert_ok(model_compare_cells(table, read));
    ck_assert_msg(agree_on_table(read, AGREED_ITEMS, random, &verdict), "%s", verdict.fault);
    assert_ok(tcb_verify(read, &test_error));
    for (size_t i = 0; i < table->count; i++) {
        const model_column *column = &table->columns[i];
        const tcb_column *stored = tcb_column_at(read, i);
        size_t most = column->offsets ? (size_t)column->offsets[table->rows] : table->rows;
        size_t *indexes = calloc(most + 1, sizeof *indexes);
        require(indexes);
        size_t count = list_items(column, tcb_column_type(stored).fixed_length, indexes);
        compare_range(column, column->offsets ? tcb_column_elements(stored) : stored, indexes,
                      count, random);
        free(indexes);
    }
    tcb_close(read);
}

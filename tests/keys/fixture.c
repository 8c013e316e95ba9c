#include "keys/fixture.h"

#include <stdlib.h>

test_file fixture_write(const fixture_column *columns, size_t count, size_t rows, int kind,
                        tcb_layout layout)
{
    tcb_writer *writer;
    size_t numbers[TCB_MAX_KEY_COLUMNS];
    assert_ok(tcb_writer_open(&(tcb_writer_options){.layout = layout, .bare = kind == LAZY},
                              &writer, &test_error));
    for (size_t i = 0; i < count; i++) {
        const fixture_column *column = &columns[i];
        tcb_field field = {.type = {.element = column->element, .nullable = column->presence}};
        assert_ok(tcb_writer_add_column(writer, &field, &test_error));
        assert_ok(tcb_append(writer, i, tcb_element_ctype(column->element), column->values, rows,
                             column->presence, &test_error));
        numbers[i] = i;
    }
    if (kind == STORED)
        assert_ok(tcb_writer_add_index(writer, numbers, count, &test_error));
    return test_finish(writer);
}

tcb_table *fixture_open(test_file file)
{
    tcb_table *table;
    assert_ok(tcb_open_memory(file.bytes, file.size, &(tcb_options){.mode = TCB_MODE_COPY}, &table,
                              &test_error));
    free(file.bytes);
    return table;
}

tcb_table *fixture_table(tcb_element element, const void *values, size_t rows, int kind)
{
    fixture_column column = {element, values, NULL};
    return fixture_open(fixture_write(&column, 1, rows, kind, TCB_LAYOUT_FAST));
}

const tcb_index *fixture_index(const tcb_table *table)
{
    const tcb_column *columns[TCB_MAX_KEY_COLUMNS];
    const tcb_index *index;
    for (size_t i = 0; i < tcb_column_count(table); i++)
        columns[i] = tcb_column_at(table, i);
    assert_ok(tcb_index_on(columns, tcb_column_count(table), &index, &test_error));
    return index;
}

void require_matches(tcb_status status, const tcb_matches *matches, const uint32_t *rows,
                     size_t count)
{
    assert_status(status, count ? TCB_OK : TCB_ABSENT);
    require(matches->count == count);
    require(matches->row == (count ? rows[0] : TCB_NO_ROW));
    uint32_t found[100];
    for (size_t first = 0; first < count; first += TCB_COUNT_OF(found)) {
        size_t batch = TCB_MIN(count - first, TCB_COUNT_OF(found));
        assert_ok(tcb_matches_read(matches, first, batch, found, &test_error));
        require(memcmp(found, rows + first, batch * sizeof *rows) == 0);
    }
    assert_status(tcb_matches_read(matches, count, 1, found, &test_error), TCB_ERR_RANGE);
}

void require_batches_agree(const tcb_index *index, const tcb_key *keys, size_t parts, size_t count)
{
    static const struct {
        TCB_TYPEOF(tcb_index_find) * one;
        TCB_TYPEOF(tcb_index_find_many) * many;
    } lookups[] = {{tcb_index_find, tcb_index_find_many},
                   {tcb_index_at_or_below, tcb_index_at_or_below_many},
                   {tcb_index_at_or_above, tcb_index_at_or_above_many}};
    tcb_value *values = malloc(parts * count * sizeof *values);
    uint32_t *rows = malloc(count * sizeof *rows);
    uint8_t *found = malloc(tcb_bitmap_size(count));
    require(values && rows && found);
    tcb_key_column columns[TCB_MAX_KEY_COLUMNS];
    for (size_t part = 0; part < parts; part++) {
        size_t size = tcb_ctype_size(keys[part].as);
        columns[part] = (tcb_key_column){keys[part].as, values + part * count};
        for (size_t i = 0; i < count; i++)
            memcpy((char *)(values + part * count) + i * size, &keys[i * parts + part].value, size);
    }
    for (size_t kind = 0; kind < TCB_COUNT_OF(lookups); kind++) {
        tcb_status status =
            lookups[kind].many(index, columns, parts, count, rows, found, &test_error);
        assert_status(status, tcb_bitmap_count(found, count) == count ? TCB_OK : TCB_ABSENT);
        for (size_t i = 0; i < count; i++) {
            tcb_matches matches;
            status = lookups[kind].one(index, keys + i * parts, parts, &matches, NULL);
            require(status == (tcb_bit(found, i) ? TCB_OK : TCB_ABSENT));
            require(rows[i] == (status == TCB_OK ? matches.row : TCB_NO_ROW32));
        }
    }
    free(values);
    free(rows);
    free(found);
}

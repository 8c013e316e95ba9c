#include "catalog/fixture.h"

#include <inttypes.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

enum { LABEL_SIZE = 12 };

static tcb_string label_of(int32_t mark, char text[LABEL_SIZE])
{
    return (tcb_string){text, (size_t)snprintf(text, LABEL_SIZE, "%" PRId32, mark)};
}

void put_marked_table(const char *path, int32_t mark, size_t rows,
                      const tcb_writer_options *options)
{
    static const tcb_field fields[] = {{"number", NUMBER_TAG, {.element = TCB_INT}},
                                       {"label", LABEL_TAG, {.element = TCB_STRING}}};
    static int32_t numbers[MAPPED_ROWS];
    static tcb_string labels[MAPPED_ROWS];
    char text[LABEL_SIZE];
    tcb_string label = label_of(mark, text);
    for (size_t row = 0; row < rows; row++) {
        numbers[row] = mark + (int32_t)row;
        labels[row] = label;
    }

    tcb_writer_options raw = options ? *options : (tcb_writer_options){0};
    raw.layout = TCB_LAYOUT_RAW;
    tcb_writer *writer;
    assert_ok(tcb_writer_open(&raw, &writer, &test_error));
    for (size_t i = 0; i < TCB_COUNT_OF(fields); i++)
        assert_ok(tcb_writer_add_column(writer, &fields[i], &test_error));
    assert_ok(tcb_append(writer, 0, TCB_AS_I32, numbers, rows, NULL, &test_error));
    assert_ok(tcb_append(writer, 1, TCB_AS_STRING, labels, rows, NULL, &test_error));
    /* Through memory, because syncing thousands of files would take long. */
    tcb_bytes bytes;
    assert_ok(tcb_writer_finish_memory(writer, &bytes.data, &bytes.size, &test_error));
    test_put_file(path, bytes.data, bytes.size);
    tcb_writer_close(writer);
}

void put_table(const char *path, int32_t mark)
{
    put_marked_table(path, mark, FEW_ROWS, NULL);
}

int32_t mark_of(const tcb_table *table)
{
    size_t row = tcb_row_count(table) - 1;
    int32_t number;
    tcb_string label;
    assert_ok(tcb_get_i32(tcb_column_by_tag(table, NUMBER_TAG), row, &number, &test_error));
    assert_ok(tcb_get_string(tcb_column_by_tag(table, LABEL_TAG), row, &label, &test_error));
    int32_t mark = number - (int32_t)row;
    char text[LABEL_SIZE];
    require(label.size == label_of(mark, text).size && !memcmp(label.data, text, label.size));
    return mark;
}

int32_t mark_in(const tcb_catalog *catalog, const char *name)
{
    const tcb_table *table;
    assert_ok(tcb_catalog_table(catalog, name, &table, &test_error));
    return mark_of(table);
}

tcb_range extent_in_file(const char *path, int32_t tag)
{
    tcb_table *table;
    assert_ok(tcb_open(path, NULL, &table, &test_error));
    tcb_range extent = tcb_column_extent(tcb_column_by_tag(table, tag));
    tcb_close(table);
    return extent;
}

void make_folder(const char *path)
{
    require(mkdir(path, 0700) == 0);
}

void point_link(const char *link, const char *target)
{
    require(symlink(target, ".link") == 0 && rename(".link", link) == 0);
}

void pack_folder(const char *folder, const char *path)
{
    assert_ok(tcb_pack_folder(folder, path, NULL, &test_error));
}

tcb_catalog *open_catalog(const char *path, const tcb_options *options)
{
    tcb_catalog *catalog;
    assert_ok(tcb_catalog_open(path, options, &catalog, &test_error));
    return catalog;
}

tcb_status ask_for(const tcb_catalog *catalog, const char *name)
{
    const tcb_table *table;
    tcb_status status = tcb_catalog_table(catalog, name, &table, &test_error);
    require((status == TCB_OK) == (table != NULL));
    return status;
}

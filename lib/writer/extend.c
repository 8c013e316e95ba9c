/* Adding rows to a table that exists, which is read through the public functions. */
#include <inttypes.h>

#include "os/path.h"
#include "tcbmap.h"
#include "tcbmap/dataset.h"
#include "writer/parts.h"
#include "writer/row_buffer.h"

static tcb_status check_same_sealing(const tcb_writer_options *options, tcb_table_info old,
                                     tcb_error *error)
{
    if (old.encrypted != (options->encryption_key != NULL) ||
        old.has_mac != (options->mac_key != NULL))
        return TCB_FAIL(error, TCB_ERR_KEY,
                        "a new part must be encrypted and signed exactly as the table there is");
    if (old.checksummed == options->bare)
        return TCB_FAIL(error, TCB_ERR_ARGUMENT, "the table there is %sbare, so a new part must %s",
                        options->bare ? "not " : "", options->bare ? "not be" : "be too");
    return TCB_OK;
}

/* A bare file has neither names nor logical types. */
static tcb_status check_same_column(const tcb_writer_column *column, const tcb_column *old,
                                    bool bare, tcb_error *error)
{
    const tcb_field *field = &column->field;
    tcb_type type = column->rows.type;
    if (bare) {
        type = tcb_stored_type(type);
        type.logical = TCB_PLAIN;
    }
    tcb_type_text ours = tcb_type_name(type), theirs = tcb_type_name(tcb_column_type(old));
    bool same_name =
        field->name ? strcmp(field->name, tcb_column_name(old)) == 0 : !tcb_column_has_name(old);
    if (field->tag == tcb_column_tag(old) && (bare || same_name) &&
        strcmp(ours.text, theirs.text) == 0)
        return TCB_OK;
    return TCB_FAIL(error, TCB_ERR_SCHEMA, "it is %s, but the table there has %s@%" PRId32 " %s",
                    ours.text, tcb_column_name(old), tcb_column_tag(old), theirs.text);
}

static tcb_status check_same_columns(const tcb_rowset *rows, const tcb_table *old, bool bare,
                                     tcb_error *error)
{
    if (rows->count != tcb_column_count(old))
        return TCB_FAIL(error, TCB_ERR_SCHEMA, "the new rows have %zu columns, and the table %zu",
                        rows->count, tcb_column_count(old));
    for (size_t i = 0; i < rows->count; i++) {
        const tcb_writer_column *column = &rows->columns[i];
        TCB_TRY(tcb_blame_field(
            &column->field, check_same_column(column, tcb_column_at(old, i), bare, error), error));
    }
    return TCB_OK;
}

static tcb_status inherit_keys(tcb_writer *writer, const tcb_table *old, tcb_error *error)
{
    const tcb_index *index;
    tcb_status status;
    for (size_t i = 0; (status = tcb_stored_index(old, i, &index, error)) == TCB_OK; i++) {
        tcb_index_info info = tcb_index_describe(index);
        size_t columns[TCB_MAX_KEY_COLUMNS];
        for (size_t part = 0; part < info.column_count; part++)
            tcb_find_writer_tag(writer, tcb_column_tag(info.columns[part]), &columns[part]);
        TCB_TRY(tcb_writer_add_index(writer, columns, info.column_count, error));
    }
    TCB_TRY(status);
    return tcb_writer_copy_constraints(writer, old, error);
}

typedef struct key_search {
    const tcb_dataset *old;
    const tcb_key_columns *key;
    tcb_rows_reader readers[TCB_MAX_KEY_COLUMNS];
    tcb_scalars taken[TCB_MAX_KEY_COLUMNS];
} key_search;

static tcb_status refuse_old_key(key_search *search, uint64_t row, tcb_error *error)
{
    const tcb_key_columns *key = search->key;
    tcb_key parts[TCB_MAX_KEY_COLUMNS];
    bool present = true;
    for (size_t i = 0; i < key->count; i++) {
        tcb_scalars *taken = &search->taken[i];
        TCB_TRY(tcb_take_scalars(&search->readers[i], 1, taken, error));
        present &= tcb_bit(taken->presence, 0);
        parts[i].as = tcb_element_ctype(search->readers[i].type.element);
        memcpy(&parts[i].value, taken->values, tcb_ctype_size(parts[i].as));
    }
    uint64_t old_row;
    tcb_status status =
        present ? tcb_dataset_find(search->old, key->columns, parts, key->count, &old_row, error)
                : TCB_ABSENT;
    if (status != TCB_OK)
        return TCB_MIN(status, TCB_OK);
    return TCB_FAIL(error, TCB_ERR_DUPLICATE,
                    "new row %" PRIu64 " has the key of the table's row %" PRIu64
                    ", which must be unique",
                    row, old_row);
}

static tcb_status check_keys_are_new(const tcb_dataset *old, const tcb_rowset *rows,
                                     const tcb_key_columns *key, tcb_error *error)
{
    key_search search = {.old = old, .key = key};
    for (size_t i = 0; i < key->count; i++)
        search.readers[i] = tcb_rows_read(&rows->columns[key->columns[i]].rows);
    tcb_status status = TCB_OK;
    for (uint64_t row = 0; row < rows->rows && status == TCB_OK; row++)
        status = refuse_old_key(&search, row, error);
    for (size_t i = 0; i < key->count; i++)
        tcb_rows_reader_release(&search.readers[i]);
    return tcb_blame_field(&rows->columns[key->columns[0]].field, status, error);
}

static tcb_status read_column_bounds(const tcb_column *column, size_t rows, tcb_buffer *zones,
                                     tcb_bounds *bounds, tcb_error *error)
{
    tcb_type type = tcb_column_type(column);
    *bounds = TCB_ANY_BOUNDS;
    if (type.array)
        return TCB_OK;
    tcb_bounds_builder builder =
        tcb_bounds_start(type.element, type.logical == TCB_UINT64, tcb_column_tag(column));
    for (size_t first = 0; first < rows; first += TCB_FRAME_VALUES) {
        tcb_value values[TCB_FRAME_VALUES];
        uint8_t presence[TCB_FRAME_VALUES / 8];
        size_t count = TCB_MIN(rows - first, TCB_FRAME_VALUES);
        TCB_TRY(tcb_read(column, builder.ctype, first, count, values, presence, error));
        TCB_TRY(tcb_bounds_add(&builder, values, presence, count, zones, error));
        zones->size = 0;
    }
    TCB_TRY(tcb_bounds_end(&builder, zones, error));
    tcb_column_evict(column);
    *bounds = builder.total;
    return TCB_OK;
}

/* A plain table becomes the first part. */
static tcb_status adopt_table(tcb_part_files *files, const tcb_table *old, tcb_error *error)
{
    size_t columns = tcb_column_count(old), rows = tcb_row_count(old);
    tcb_bounds *bounds;
    TCB_TRY(tcb_arena_allocate(&files->arena, columns * sizeof *bounds, &bounds, error));
    tcb_buffer zones = {.heap = files->arena.heap};
    tcb_status status = TCB_OK;
    for (size_t i = 0; i < columns && status == TCB_OK; i++)
        status = read_column_bounds(tcb_column_at(old, i), rows, &zones, &bounds[i], error);
    tcb_buffer_release(&zones);
    TCB_TRY(status);
    tcb_listed_part part = {NULL, (uint32_t)rows, tcb_table_describe(old).content_id, bounds};
    return tcb_adopt_old_table(files, part, columns, error);
}

static tcb_status extend_dataset(tcb_part_files *files, tcb_writer *writer, const tcb_rowset *rows,
                                 const tcb_dataset *old, tcb_error *error)
{
    const tcb_table *first = tcb_dataset_part(old, 0);
    TCB_TRY(check_same_sealing(&writer->options, tcb_table_describe(first), error));
    TCB_TRY(check_same_columns(rows, first, writer->options.bare, error));
    TCB_TRY(inherit_keys(writer, first, error));
    for (size_t i = 0; i < tcb_writer_index_count(writer); i++)
        if (tcb_writer_indexes(writer)[i].unique)
            TCB_TRY(check_keys_are_new(old, rows, &tcb_writer_indexes(writer)[i], error));
    if (!tcb_dataset_part_path(old, 0))
        return adopt_table(files, first, error);
    if (files->old.count != tcb_dataset_part_count(old))
        return TCB_FAIL(error, TCB_ERR_STALE, "the table changed while rows were being added");
    return tcb_keep_old_parts(files, error);
}

tcb_status tcb_extend_table(tcb_part_files *files, tcb_writer *writer, const tcb_rowset *rows,
                            tcb_error *error)
{
    tcb_path_kind kind;
    tcb_file_identity identity;
    tcb_status status = tcb_os_identify(files->path, &kind, &identity, error);
    if (status != TCB_OK)
        return status;
    tcb_options options = tcb_reading_options(&writer->options);
    tcb_dataset *old;
    TCB_TRY(tcb_dataset_open(files->path, &options, &old, error));
    status = extend_dataset(files, writer, rows, old, error);
    tcb_dataset_close(old);
    return status;
}

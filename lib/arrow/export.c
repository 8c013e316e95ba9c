/* The stream: its options and its callbacks. */
#include "arrow/export.h"

#include <errno.h>

enum {
    /* Just under a power of two, so that a buffer and its padding fill whole huge pages. */
    DEFAULT_BATCH_ROWS = (1 << 20) - TCB_EXPORT_STEP,
    DEFAULT_BATCH_BYTES = 256 << 20
};

static int errno_of_status(tcb_status status)
{
    switch (status) {
    case TCB_ERR_IO:
    case TCB_ERR_CORRUPT: return EIO;
    case TCB_ERR_LIMIT:
    case TCB_ERR_MEMORY: return ENOMEM;
    default: return EINVAL;
    }
}

static int stream_get_schema(struct ArrowArrayStream *stream, struct ArrowSchema *out)
{
    tcb_export *owner = stream->private_data;
    *out = (struct ArrowSchema){0};
    tcb_status status = tcb_export_schema(owner, out, &owner->error);
    if (status >= 0)
        return 0;
    if (out->release)
        out->release(out);
    return errno_of_status(status);
}

static tcb_status export_next_batch(tcb_export *owner, struct ArrowArray *batch)
{
    TCB_TRY(owner->error.status);
    if (!owner->remaining.count)
        return TCB_END;
    tcb_items rows;
    TCB_TRY(tcb_export_plan(owner, &rows, &owner->error));
    TCB_TRY(tcb_export_batch(owner, rows, batch, &owner->error));
    owner->remaining = tcb_items_after(owner->remaining, rows.count, SIZE_MAX);
    owner->last_batch_rows = rows.count;
    return TCB_OK;
}

static int stream_get_next(struct ArrowArrayStream *stream, struct ArrowArray *out)
{
    *out = (struct ArrowArray){0};
    tcb_status status = export_next_batch(stream->private_data, out);
    if (status >= 0)
        return 0;
    if (out->release)
        out->release(out);
    return errno_of_status(status);
}

static const char *stream_get_last_error(struct ArrowArrayStream *stream)
{
    const tcb_export *owner = stream->private_data;
    return owner->error.status < 0 ? owner->error.message : NULL;
}

static void stream_release(struct ArrowArrayStream *stream)
{
    tcb_export_release(stream->private_data);
    stream->release = NULL;
}

static tcb_status choose_column(const tcb_table *table, const tcb_column *column,
                                tcb_arrow_strings strings, tcb_export_column *chosen,
                                tcb_error *error)
{
    if (!column)
        return TCB_FAIL(error, TCB_ERR_NOT_FOUND, "a column to export is NULL");
    if (tcb_column_by_tag(table, tcb_column_tag(column)) != column)
        return TCB_FAIL(error, TCB_ERR_ARGUMENT, "a column to export is not one of the table's");
    tcb_type type = tcb_column_type(column);
    if (type.element == TCB_UNKNOWN) {
        tcb_error_set(error, TCB_ERR_UNSUPPORTED, TCB_NO_OFFSET,
                      "its type is from a later format; select the other columns");
        tcb_error_blame(error, tcb_column_tag(column), tcb_column_name(column));
        return TCB_ERR_UNSUPPORTED;
    }
    *chosen = (tcb_export_column){.column = column,
                                  .values = type.array ? tcb_column_elements(column) : column,
                                  .type = type};
    return tcb_export_choose_strings(chosen, strings, error);
}

static tcb_status choose_columns(tcb_export *owner, const tcb_arrow_options *options,
                                 tcb_error *error)
{
    owner->column_count = options->columns ? options->column_count : tcb_column_count(owner->table);
    TCB_TRY(tcb_arena_allocate(&owner->arena,
                               tcb_size_mul(owner->column_count, sizeof *owner->columns),
                               &owner->columns, error));
    for (size_t i = 0; i < owner->column_count; i++) {
        const tcb_column *column =
            options->columns ? options->columns[i] : tcb_column_at(owner->table, i);
        TCB_TRY(choose_column(owner->table, column, options->strings, &owner->columns[i], error));
    }
    return TCB_OK;
}

static tcb_status choose_listed_rows(tcb_export *owner, const uint32_t *rows, size_t count,
                                     tcb_error *error)
{
    size_t row_count = tcb_row_count(owner->table);
    uint32_t *list;
    TCB_TRY(tcb_arena_allocate(&owner->arena, tcb_size_mul(count, sizeof *list), &list, error));
    for (size_t i = 0; i < count; i++) {
        list[i] = rows[i];
        if (list[i] >= row_count)
            return TCB_FAIL(error, TCB_ERR_RANGE, "row %zu is past the table's %zu rows",
                            (size_t)list[i], row_count);
    }
    owner->remaining = (tcb_items){.count = count, .list = list};
    return TCB_OK;
}

static tcb_status choose_rows(tcb_export *owner, const tcb_arrow_options *options, tcb_error *error)
{
    if (options->row_list && options->rows)
        return TCB_FAIL(error, TCB_ERR_ARGUMENT, "give a range of rows or a list, not both");
    if (options->row_list)
        return choose_listed_rows(owner, options->row_list, options->row_list_count, error);
    size_t row_count = tcb_row_count(owner->table);
    tcb_range rows = options->rows ? *options->rows : (tcb_range){0, row_count};
    if (!tcb_within(rows.first, rows.count, row_count))
        return TCB_FAIL(error, TCB_ERR_RANGE, "%zu rows from row %zu pass the table's %zu rows",
                        rows.count, rows.first, row_count);
    owner->remaining = (tcb_items){.first = rows.first, .count = rows.count};
    return TCB_OK;
}

static void choose_batch_limits(tcb_export *owner, const tcb_arrow_options *options)
{
    owner->memory_limit = options->memory_limit ? options->memory_limit
                                                : tcb_table_describe(owner->table).memory_limit;
    /* Every item counts for a byte or more, so these bounds also keep offsets within 31 bits. */
    uint64_t bytes = options->batch_bytes ? options->batch_bytes : DEFAULT_BATCH_BYTES;
    owner->batch_bytes = TCB_MIN(bytes, TCB_MIN(owner->memory_limit, INT32_MAX));
    owner->batch_rows =
        options->batch_rows ? TCB_MIN(options->batch_rows, TCB_MAX_ROWS) : DEFAULT_BATCH_ROWS;
    owner->last_batch_rows = owner->batch_rows;
}

static tcb_status apply_export_options(tcb_export *owner, const tcb_arrow_options *options,
                                       tcb_error *error)
{
    if ((unsigned)options->strings > TCB_ARROW_DICTIONARY ||
        (unsigned)options->times > TCB_ARROW_TICKS)
        return TCB_FAIL(error, TCB_ERR_ARGUMENT, "unknown choice for strings or times");
    owner->times = options->times;
    choose_batch_limits(owner, options);
    TCB_TRY(choose_rows(owner, options, error));
    return choose_columns(owner, options, error);
}

tcb_status tcb_arrow_export(const tcb_table *table, const tcb_arrow_options *options,
                            struct ArrowArrayStream *stream, tcb_error *error)
{
    static const tcb_arrow_options defaults;
    if (!options)
        options = &defaults;
    *stream = (struct ArrowArrayStream){0};

    tcb_heap heap;
    tcb_export *owner;
    tcb_heap_init(&heap, options->allocator, TCB_NO_LIMIT);
    TCB_TRY(tcb_allocate(&heap, sizeof *owner, &owner, error));
    *owner = (tcb_export){
        .heap = heap, .arena = {.heap = &owner->heap}, .references = 1, .table = tcb_retain(table)};

    tcb_status status = apply_export_options(owner, options, error);
    if (status < 0) {
        tcb_export_release(owner);
        return status;
    }
    *stream = (struct ArrowArrayStream){.get_schema = stream_get_schema,
                                        .get_next = stream_get_next,
                                        .get_last_error = stream_get_last_error,
                                        .release = stream_release,
                                        .private_data = owner};
    return TCB_OK;
}

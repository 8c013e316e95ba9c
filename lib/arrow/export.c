/* The stream: its options and its callbacks. */
#include "arrow/export.h"

#include <errno.h>
#include <inttypes.h>

#include "table/options.h"

static int errno_of_status(tcb_status status)
{
    switch (status) {
    case TCB_ERR_IO:
    case TCB_ERR_STALE:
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

static int stream_get_next(struct ArrowArrayStream *stream, struct ArrowArray *out)
{
    tcb_export *owner = stream->private_data;
    *out = (struct ArrowArray){0};
    tcb_status status = owner->error.status;
    if (status >= 0)
        status = tcb_export_next_batch(owner, out, &owner->error);
    return status >= 0 ? 0 : errno_of_status(status);
}

static const char *stream_get_last_error(struct ArrowArrayStream *stream)
{
    const tcb_export *owner = stream->private_data;
    return owner->error.status < 0 ? owner->error.message : NULL;
}

static void stream_release(struct ArrowArrayStream *stream)
{
    tcb_export_drop_round(stream->private_data);
    tcb_export_release(stream->private_data);
    stream->release = NULL;
}

tcb_status tcb_export_find_column(const tcb_export *owner, size_t part, const tcb_column *column,
                                  const tcb_column **found, tcb_error *error)
{
    if (!column)
        return TCB_FAIL(error, TCB_ERR_NOT_FOUND, "a column to export or test is NULL");
    *found = part ? tcb_column_by_name(owner->parts[part], tcb_column_name(column)) : column;
    if (!*found || tcb_column_by_tag(owner->parts[0], tcb_column_tag(column)) != column)
        return TCB_FAIL(error, TCB_ERR_ARGUMENT,
                        "a column to export or test is not one of the table's");
    return TCB_OK;
}

static bool is_in_nanoseconds(const char *origin)
{
    const char *time = origin ? strchr(origin, 't') : NULL;
    return time && time[1] && time[2] == 'n';
}

/* The default format holds the values of every origin but nanoseconds. */
static const char *common_origin(const char *one, const char *other)
{
    if (is_in_nanoseconds(one) || (one && other && strcmp(one, other) == 0))
        return one;
    return is_in_nanoseconds(other) ? other : NULL;
}

static tcb_status choose_column(tcb_export *owner, const tcb_column *column,
                                tcb_export_column *chosen, tcb_error *error)
{
    *chosen = (tcb_export_column){0};
    TCB_TRY(tcb_arena_allocate(&owner->arena, owner->part_count * sizeof(const tcb_column *),
                               (void *)&chosen->in_part, error));
    for (size_t i = 0; i < owner->part_count; i++)
        TCB_TRY(tcb_export_find_column(owner, i, column, &chosen->in_part[i], error));
    chosen->type = tcb_column_type(column);
    /* Parts may have been appended from different Arrow types. */
    for (size_t i = 1; i < owner->part_count; i++) {
        tcb_type type = tcb_column_type(chosen->in_part[i]);
        chosen->type.nullable |= type.nullable;
        chosen->type.element_nullable |= type.element_nullable;
        chosen->type.origin = common_origin(chosen->type.origin, type.origin);
    }
    if (chosen->type.element != TCB_UNKNOWN)
        return TCB_OK;
    tcb_error_set(error, TCB_ERR_UNSUPPORTED, TCB_NO_OFFSET,
                  "its type is from a later format; select the other columns");
    tcb_error_blame(error, tcb_column_tag(column), tcb_column_name(column));
    return TCB_ERR_UNSUPPORTED;
}

static tcb_status choose_columns(tcb_export *owner, const tcb_arrow_options *options,
                                 tcb_error *error)
{
    const tcb_table *table = owner->parts[0];
    const struct ArrowSchema *requested = options->requested_schema;
    owner->column_count = options->columns ? options->column_count : tcb_column_count(table);
    if (requested && (uint64_t)requested->n_children != owner->column_count)
        return TCB_FAIL(error, TCB_ERR_ARGUMENT,
                        "the requested schema has %" PRId64 " fields for %zu columns",
                        requested->n_children, owner->column_count);
    TCB_TRY(tcb_arena_allocate(&owner->arena,
                               tcb_size_mul(owner->column_count, sizeof *owner->columns),
                               &owner->columns, error));
    for (size_t i = 0; i < owner->column_count; i++) {
        const tcb_column *column = options->columns ? options->columns[i] : tcb_column_at(table, i);
        TCB_TRY(choose_column(owner, column, &owner->columns[i], error));
        TCB_TRY(tcb_export_choose_type(owner, &owner->columns[i], options->strings,
                                       requested ? requested->children[i] : NULL, error));
    }
    return TCB_OK;
}

static tcb_status start_export(tcb_export *owner, const tcb_dataset *dataset,
                               const tcb_dataset_rows *rows, const tcb_arrow_options *options,
                               tcb_error *error)
{
    if ((unsigned)options->strings > TCB_ARROW_DICTIONARY ||
        (unsigned)options->times > TCB_ARROW_TICKS)
        return TCB_FAIL(error, TCB_ERR_ARGUMENT, "unknown choice for strings or times");
    TCB_TRY(tcb_check_reserved(&(uint64_t){options->reserved_word}, 1, error));
    TCB_TRY(tcb_check_reserved(options->reserved, TCB_COUNT_OF(options->reserved), error));
    owner->times = options->times;
    size_t count = tcb_dataset_part_count(dataset);
    TCB_TRY(tcb_arena_allocate(&owner->arena, count * sizeof(tcb_table *), (void *)&owner->parts,
                               error));
    for (; owner->part_count < count; owner->part_count++)
        owner->parts[owner->part_count] = tcb_retain(tcb_dataset_part(dataset, owner->part_count));
    TCB_TRY(tcb_export_choose_rows(owner, dataset, rows, options, error));
    TCB_TRY(choose_columns(owner, options, error));
    return tcb_export_start_rounds(owner, options, error);
}

tcb_status tcb_arrow_export_dataset(const tcb_dataset *dataset, const tcb_dataset_rows *rows,
                                    const tcb_arrow_options *options,
                                    struct ArrowArrayStream *stream, tcb_error *error)
{
    static const tcb_arrow_options defaults;
    if (!options)
        options = &defaults;
    *stream = (struct ArrowArrayStream){0};

    size_t columns =
        options->columns ? options->column_count : tcb_column_count(tcb_dataset_part(dataset, 0));
    uint64_t listed = rows && rows->list ? rows->count : options->row_list_count;
    tcb_export *owner;
    TCB_TRY(tcb_export_create(options->allocator, columns, listed, &owner, error));
    tcb_status status = start_export(owner, dataset, rows, options, error);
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

tcb_status tcb_arrow_export(const tcb_table *table, const tcb_arrow_options *options,
                            struct ArrowArrayStream *stream, tcb_error *error)
{
    tcb_dataset *dataset;
    *stream = (struct ArrowArrayStream){0};
    TCB_TRY(tcb_dataset_of_table(table, &dataset, error));
    tcb_status status = tcb_arrow_export_dataset(dataset, NULL, options, stream, error);
    tcb_dataset_close(dataset);
    return status;
}

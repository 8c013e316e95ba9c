/* From a stream's batches to a writer's columns. */
#include "arrow/import.h"

#include <inttypes.h>
#include <stdlib.h>

#include "codec/packed/encode.h"
#include "table/options.h"

/* Rows are handed to the writer this many at a time, or sooner if they have that many elements. */
enum { IMPORT_STEP = 4096 };

/* Smaller batches are not worth starting threads for. */
enum { CELLS_WORTH_THREADS = 1 << 16 };

/* Where one thread converts values for the writer. */
typedef struct import_scratch {
    tcb_buffer values;
    tcb_buffer presence;
} import_scratch;

typedef struct arrow_importer {
    tcb_writer *writer;
    tcb_arrow_import_options options;
    tcb_heap heap;
    tcb_arena arena;
    tcb_buffer column_list;
    tcb_import_column *columns; /* in that list, once it is complete */
    size_t column_count;
    int64_t field_count; /* which is less if there are structs */
    uint32_t threads;
    import_scratch *scratch; /* one for each thread */
    const struct ArrowArray *batch;
    uint64_t rows_before; /* in earlier batches */
} arrow_importer;

static tcb_status refuse_stream(struct ArrowArrayStream *stream, int code, tcb_error *error)
{
    const char *message = stream->get_last_error(stream);
    tcb_error_set(error, TCB_ERR_IO, TCB_NO_OFFSET, "the Arrow source failed with code %d: %s",
                  code, message ? message : "no reason given");
    if (error)
        error->system_error = code;
    return TCB_ERR_IO;
}

static int compare_import_tags(const void *left, const void *right)
{
    int32_t a = *(const int32_t *)left;
    int32_t b = *(const int32_t *)right;
    return (a > b) - (a < b);
}

/* Fields keep the tags that they were exported with, and the others get the numbers after those. */
static tcb_status assign_tags(arrow_importer *importer, tcb_error *error)
{
    size_t count = importer->column_count;
    int32_t *tags;
    TCB_TRY(tcb_arena_allocate(&importer->arena, count * sizeof *tags, &tags, error));
    for (size_t i = 0; i < count; i++)
        tags[i] = importer->columns[i].field.tag;
    qsort(tags, count, sizeof *tags, compare_import_tags);
    bool keep = count && tags[count - 1] <= INT32_MAX - TCB_MAX_DESCRIPTORS;
    for (size_t i = 1; i < count; i++)
        keep = keep && (!tags[i] || tags[i] != tags[i - 1]);

    int32_t last = keep ? tags[count - 1] : 0;
    for (size_t i = 0; i < count; i++)
        if (!keep || !importer->columns[i].field.tag)
            importer->columns[i].field.tag = ++last;
    return TCB_OK;
}

static tcb_status declare_imported_column(tcb_writer *writer, tcb_field *field, tcb_error *error)
{
    tcb_status status = tcb_writer_add_column(writer, field, error);
    if (status != TCB_ERR_UNSUPPORTED || !field->type.element_nullable)
        return status;
    /* Version 103 has no absent elements. Producers call all elements nullable, so refuse only
     * a null that turns up. */
    field->type.element_nullable = false;
    return tcb_writer_add_column(writer, field, error);
}

static tcb_status declare_imported_columns(arrow_importer *importer,
                                           const struct ArrowSchema *schema, tcb_error *error)
{
    if (strcmp(schema->format, "+s") != 0)
        return TCB_FAIL(error, TCB_ERR_TYPE, "the Arrow source is one column, not a table");
    importer->field_count = schema->n_children;
    for (size_t i = 0; (int64_t)i < schema->n_children; i++) {
        tcb_status status = tcb_import_field(schema->children[i], i, &importer->arena,
                                             &importer->column_list, error);
        if (status < 0) {
            tcb_error_blame(error, (int32_t)i + 1, schema->children[i]->name);
            return status;
        }
    }
    importer->columns = (void *)importer->column_list.data;
    size_t count = importer->column_count = importer->column_list.size / sizeof *importer->columns;
    const tcb_table *like = importer->options.like;
    TCB_TRY(like ? tcb_import_conform(importer->columns, count, like, error)
                 : assign_tags(importer, error));
    for (size_t i = 0; i < count; i++)
        TCB_TRY(declare_imported_column(importer->writer, &importer->columns[i].field, error));
    return TCB_OK;
}

static tcb_import_target empty_target(const arrow_importer *importer, tcb_type type)
{
    return (tcb_import_target){.value_size = tcb_ctype_size(tcb_element_ctype(type.element)),
                               .nullable = type.array ? type.element_nullable : type.nullable,
                               .truncate_times = importer->options.truncate_times};
}

static tcb_status grow_target(import_scratch *scratch, tcb_import_target *target, uint64_t more,
                              tcb_error *error)
{
    if (!tcb_within(target->count, more, TCB_MAX_ROWS))
        return TCB_FAIL(error, TCB_ERR_LIMIT, "the elements pass the limit of %d", TCB_MAX_ROWS);
    scratch->values.size = target->count * target->value_size;
    scratch->presence.size = tcb_bitmap_size(target->count);
    TCB_TRY(tcb_buffer_reserve(&scratch->values, more * target->value_size, error));
    TCB_TRY(tcb_buffer_reserve(&scratch->presence, more / 8 + 1 + TCB_ENCODE_SLACK, error));
    target->values = scratch->values.data;
    target->presence = scratch->presence.data;
    return TCB_OK;
}

/* The rows of one column that a batch has left. */
typedef struct pending_rows {
    size_t column;
    tcb_type type;
    tcb_import_place place;
    uint64_t row; /* in the table */
    size_t count;
    import_scratch *scratch;
} pending_rows;

static void take_rows(pending_rows *rows, size_t count)
{
    rows->place.index += (int64_t)count;
    rows->row += count;
    rows->count -= count;
}

static tcb_status name_row(const pending_rows *rows, tcb_status status, tcb_error *error)
{
    if (status < 0)
        tcb_error_prefix(error, "row %" PRIu64, rows->row);
    return status;
}

static tcb_status import_some_scalars(arrow_importer *importer, pending_rows *rows,
                                      tcb_error *error)
{
    size_t count = TCB_MIN(rows->count, IMPORT_STEP);
    tcb_import_target target = empty_target(importer, rows->type);
    TCB_TRY(grow_target(rows->scratch, &target, count, error));
    tcb_status status = tcb_import_values(rows->place, count, &target, error);
    take_rows(rows, target.count);
    TCB_TRY(name_row(rows, status, error));
    return tcb_append(importer->writer, rows->column, tcb_element_ctype(rows->type.element),
                      target.values, count, target.nullable ? target.presence : NULL, error);
}

/* TCB_OK or TCB_ABSENT. */
static tcb_status import_one_list(const pending_rows *rows, tcb_import_target *elements,
                                  tcb_error *error)
{
    tcb_import_place first;
    int64_t count;
    tcb_status status = tcb_import_list(rows->place, &first, &count, error);
    if (status == TCB_ABSENT && !rows->type.nullable)
        return TCB_FAIL(error, TCB_ERR_RANGE, "a null list where the column allows none");
    if (status != TCB_OK)
        return status;
    TCB_TRY(grow_target(rows->scratch, elements, (uint64_t)count, error));
    return tcb_import_values(first, (size_t)count, elements, error);
}

static tcb_status import_some_lists(arrow_importer *importer, pending_rows *rows, tcb_error *error)
{
    int32_t offsets[IMPORT_STEP + 1];
    uint8_t presence[IMPORT_STEP / 8];
    tcb_import_target elements = empty_target(importer, rows->type);
    TCB_TRY(grow_target(rows->scratch, &elements, 0, error));
    size_t count = 0;
    for (offsets[0] = 0; rows->count && count < IMPORT_STEP && elements.count < IMPORT_STEP;
         take_rows(rows, 1)) {
        tcb_status status = import_one_list(rows, &elements, error);
        TCB_TRY(name_row(rows, status, error));
        tcb_arrow_append_bit(presence, count, status == TCB_OK);
        offsets[++count] = (int32_t)elements.count;
    }
    return tcb_append_arrays(importer->writer, rows->column, tcb_element_ctype(rows->type.element),
                             offsets, count, rows->type.nullable ? presence : NULL, elements.values,
                             elements.nullable ? elements.presence : NULL, error);
}

static tcb_status import_pending_rows(arrow_importer *importer, pending_rows *rows,
                                      tcb_error *error)
{
    const tcb_import_column *column = &importer->columns[rows->column];
    const struct ArrowArray *batch = importer->batch;
    const struct ArrowArray *array = batch->children[column->source];
    TCB_TRY(tcb_import_check(column->layers, array, error));
    TCB_TRY(
        tcb_import_enter(column->layers, array, batch->offset, batch->length, &rows->place, error));
    while (rows->count)
        TCB_TRY(rows->type.array ? import_some_lists(importer, rows, error)
                                 : import_some_scalars(importer, rows, error));
    return TCB_OK;
}

static tcb_status import_batch_column(void *context, size_t index, uint32_t worker,
                                      tcb_error *error)
{
    arrow_importer *importer = context;
    const tcb_field *field = &importer->columns[index].field;
    pending_rows rows = {.column = index,
                         .type = field->type,
                         .row = importer->rows_before,
                         .count = (size_t)importer->batch->length,
                         .scratch = &importer->scratch[worker]};
    tcb_status status = import_pending_rows(importer, &rows, error);
    if (status < 0)
        tcb_error_blame(error, field->tag, field->name);
    return status;
}

static tcb_status check_batch(const arrow_importer *importer, const struct ArrowArray *batch,
                              tcb_error *error)
{
    if (batch->n_children != importer->field_count)
        return TCB_FAIL(error, TCB_ERR_ARGUMENT, "a batch does not have the schema's columns");
    if ((uint64_t)batch->length > PTRDIFF_MAX)
        return TCB_FAIL(error, TCB_ERR_ARGUMENT, "a batch has a bad length");
    if (batch->length && !importer->column_count)
        return TCB_FAIL(error, TCB_ERR_ARGUMENT, "the Arrow source has rows but no columns");
    if (!batch->null_count || batch->n_buffers < 1)
        return TCB_OK;
    for (size_t i = 0; i < (size_t)batch->length; i++)
        if (!tcb_bit(batch->buffers[TCB_ARROW_VALIDITY], (size_t)batch->offset + i))
            return TCB_FAIL(error, TCB_ERR_RANGE,
                            "row %" PRIu64 " is null as a whole, not in its columns",
                            importer->rows_before + i);
    return TCB_OK;
}

static tcb_status import_batch(arrow_importer *importer, const struct ArrowArray *batch,
                               tcb_error *error)
{
    TCB_TRY(check_batch(importer, batch, error));
    bool large =
        tcb_size_mul((uint64_t)batch->length, importer->column_count) >= CELLS_WORTH_THREADS;
    importer->batch = batch;
    TCB_TRY(tcb_parallel_for(importer->column_count, large ? importer->threads : 1,
                             import_batch_column, importer, error));
    importer->rows_before += (uint64_t)batch->length;
    return TCB_OK;
}

static tcb_status import_stream(arrow_importer *importer, const struct ArrowSchema *schema,
                                struct ArrowArrayStream *stream, tcb_error *error)
{
    TCB_TRY(tcb_arena_allocate(&importer->arena, importer->threads * sizeof *importer->scratch,
                               &importer->scratch, error));
    for (uint32_t i = 0; i < importer->threads; i++)
        importer->scratch[i] =
            (import_scratch){{.heap = &importer->heap}, {.heap = &importer->heap}};
    TCB_TRY(declare_imported_columns(importer, schema, error));
    if (importer->options.keep_indexes)
        TCB_TRY(tcb_import_indexes(importer->writer, schema, importer->columns,
                                   importer->column_count, error));
    for (;;) {
        struct ArrowArray batch;
        int code = stream->get_next(stream, &batch);
        if (code)
            return refuse_stream(stream, code, error);
        if (!batch.release)
            return TCB_OK;
        tcb_status status = import_batch(importer, &batch, error);
        batch.release(&batch);
        TCB_TRY(status);
    }
}

tcb_status tcb_arrow_import(tcb_writer *writer, struct ArrowArrayStream *stream,
                            const tcb_arrow_import_options *options, tcb_error *error)
{
    static const tcb_arrow_import_options defaults;
    if (!options)
        options = &defaults;
    TCB_TRY(
        tcb_check_reserved(&(uint64_t){options->reserved_byte | options->reserved_half}, 1, error));
    TCB_TRY(tcb_check_reserved(options->reserved, TCB_COUNT_OF(options->reserved), error));
    if (!stream->release)
        return TCB_FAIL(error, TCB_ERR_ARGUMENT, "the Arrow stream has been released");
    struct ArrowSchema schema;
    int code = stream->get_schema(stream, &schema);
    if (code)
        return refuse_stream(stream, code, error);

    arrow_importer importer = {.writer = writer,
                               .options = *options,
                               .arena = {.heap = &importer.heap},
                               .column_list = {.heap = &importer.heap},
                               .threads = tcb_thread_count(options->threads)};
    tcb_heap_init(&importer.heap, options->allocator, TCB_NO_LIMIT);
    tcb_status status = import_stream(&importer, &schema, stream, error);
    for (uint32_t i = 0; importer.scratch && i < importer.threads; i++) {
        tcb_buffer_release(&importer.scratch[i].values);
        tcb_buffer_release(&importer.scratch[i].presence);
    }
    tcb_buffer_release(&importer.column_list);
    tcb_arena_release(&importer.arena);
    schema.release(&schema);
    return status;
}

/* Finishing a table: choosing encodings, writing the blocks and their extensions. */
#include <inttypes.h>

#include "codec/encoder/budget.h"
#include "codec/seek_store.h"
#include "keys/build.h"
#include "keys/format.h"
#include "writer/assemble.h"
#include "writer/writer.h"

enum {
    /* Up to this size a table is read whole, so the fast layout counts its extensions apart, and
     * allows it a few more bytes than a quarter. */
    SMALL_TABLE_SIZE = 64000,
    SMALL_TABLE_ALLOWANCE = 64,
    /* In a smaller block, the fields of an outline share their pages with the values. */
    SMALLEST_OUTLINED_SIZE = 16 << 10,
    /* Fewer bytes than this are not worth the padding to a cache line. */
    LARGE_ALIGNED_SIZE = 4096
};

/* The bytes behind a tcb_file_part. */
typedef struct written_part {
    tcb_buffer block;
    tcb_buffer seek;
    tcb_buffer outline;
    size_t choices[TCB_BLOCK_MENUS]; /* that `block` was written with */
} written_part;

typedef struct table_job {
    tcb_writer *writer;
    tcb_assembly assembly;
    size_t columns;
    size_t indexes;
    tcb_block_plan *plans; /* for each column */
    tcb_file_part *parts;  /* for each column, then each index */
    written_part *written; /* likewise */
    tcb_arena arena;
} table_job;

static tcb_status count_table_rows(const tcb_writer *writer, uint32_t *rows, tcb_error *error)
{
    size_t count = tcb_draft_count(writer);
    *rows = (uint32_t)(count ? tcb_draft_at(writer, 0)->rows.count : writer->rows_without_columns);
    for (size_t i = 1; i < count; i++) {
        const tcb_draft *draft = tcb_draft_at(writer, i);
        if (draft->rows.count == *rows)
            continue;
        tcb_status status =
            TCB_FAIL(error, TCB_ERR_ARGUMENT, "it has %zu rows, but the first column has %" PRIu32,
                     draft->rows.count, *rows);
        return tcb_blame_field(&draft->field, status, error);
    }
    return TCB_OK;
}

static tcb_status start_table_job(table_job *job, tcb_writer *writer, tcb_error *error)
{
    *job = (table_job){.writer = writer, .arena.heap = &writer->heap};
    uint32_t rows;
    TCB_TRY(count_table_rows(writer, &rows, error));
    size_t columns = tcb_draft_count(writer);
    size_t indexes = writer->indexes.size / sizeof(tcb_index_request);
    size_t parts = columns + indexes;
    tcb_arena *arena = &job->arena;
    TCB_TRY(tcb_arena_allocate_zeroed(arena, columns * sizeof *job->plans, &job->plans, error));
    TCB_TRY(tcb_arena_allocate_zeroed(arena, parts * sizeof *job->parts, &job->parts, error));
    TCB_TRY(tcb_arena_allocate(arena, parts * sizeof *job->written, &job->written, error));
    for (size_t i = 0; i < parts; i++)
        job->written[i] = (written_part){
            .block.heap = &writer->heap, .seek.heap = &writer->heap, .outline.heap = &writer->heap};
    job->columns = columns;
    job->indexes = indexes;
    job->assembly = (tcb_assembly){&writer->options, rows, job->parts, columns};
    return TCB_OK;
}

static tcb_status end_table_job(table_job *job, tcb_status status)
{
    for (size_t i = 0; i < job->columns; i++)
        tcb_stream_plan_release(&job->plans[i].stream);
    for (size_t i = 0; i < job->columns + job->indexes; i++) {
        tcb_buffer_release(&job->written[i].block);
        tcb_buffer_release(&job->written[i].seek);
        tcb_buffer_release(&job->written[i].outline);
    }
    tcb_arena_release(&job->arena);
    return status;
}

static void describe_part(table_job *job, size_t column)
{
    const tcb_field *field = &tcb_draft_at(job->writer, column)->field;
    tcb_file_part *part = &job->parts[column];
    *part = (tcb_file_part){
        .descriptor = tcb_block_plan_descriptor(&job->plans[column], field->tag), .field = *field};
    size_t tail = tcb_block_plan_raw_tail(&job->plans[column]);
    tcb_layout layout = job->writer->options.layout;
    part->aligned_at = part->descriptor.size - (uint32_t)tail;
    if (tail >= LARGE_ALIGNED_SIZE && layout != TCB_LAYOUT_SMALL)
        part->alignment = TCB_MAX_ALIGNMENT;
    else if (tail && layout == TCB_LAYOUT_RAW)
        part->alignment = (uint32_t)tcb_raw_width(field->type.element);
}

static tcb_status survey_column(table_job *job, size_t column, tcb_error *error)
{
    const tcb_writer *writer = job->writer;
    tcb_block_plan *plan = &job->plans[column];
    bool raw = writer->options.layout == TCB_LAYOUT_RAW;
    tcb_survey usual = raw ? TCB_SURVEY_RAW : TCB_SURVEY_USEFUL;
    TCB_TRY(tcb_survey_block(plan, &tcb_draft_at(writer, column)->rows, writer->options.version,
                             writer->pick ? TCB_SURVEY_COMPLETE : usual, &job->arena, error));
    for (size_t i = 0; writer->pick && i < TCB_BLOCK_MENUS; i++)
        if (plan->menus[i].count)
            plan->menus[i].chosen = writer->pick(writer->pick_context, column, &plan->menus[i]);
    uint64_t size = tcb_block_plan_size(plan);
    if (size > TCB_MAX_ROWS)
        return TCB_FAIL(error, TCB_ERR_LIMIT,
                        "its %" PRIu64 " bytes are over the format's limit of 2 GiB for a block; "
                        "split the table%s",
                        size, raw ? " or use another layout" : "");
    describe_part(job, column);
    return TCB_OK;
}

static tcb_status write_column_block(table_job *job, size_t column, tcb_error *error)
{
    const tcb_descriptor *descriptor = &job->parts[column].descriptor;
    written_part *written = &job->written[column];
    tcb_buffer_release(&written->block);
    tcb_buffer_release(&written->seek);
    tcb_buffer_release(&written->outline);
    TCB_TRY(
        tcb_buffer_reserve(&written->block, (uint64_t)descriptor->size + TCB_ENCODE_SLACK, error));
    tcb_put_block(written->block.data, &job->plans[column]);
    if (job->writer->options.bare)
        return TCB_OK;
    tcb_header header = {.version = job->writer->options.version, .rows = job->assembly.rows};
    return tcb_seek_store(&header, descriptor, written->block.data, &written->seek,
                          descriptor->size >= SMALLEST_OUTLINED_SIZE ? &written->outline : NULL,
                          error);
}

/* Writes the block, unless it was already written with the same choices. */
static tcb_status write_column(table_job *job, size_t column, tcb_error *error)
{
    written_part *written = &job->written[column];
    bool current = written->block.data;
    for (size_t i = 0; i < TCB_BLOCK_MENUS; i++) {
        current &= written->choices[i] == job->plans[column].menus[i].chosen;
        written->choices[i] = job->plans[column].menus[i].chosen;
    }
    describe_part(job, column);
    if (!current)
        TCB_TRY(write_column_block(job, column, error));
    job->parts[column].data = written->block.data;
    job->parts[column].seek = (tcb_bytes){written->seek.data, written->seek.size};
    job->parts[column].outline = (tcb_bytes){written->outline.data, written->outline.size};
    return TCB_OK;
}

static tcb_status for_each_column(table_job *job,
                                  tcb_status (*step)(table_job *, size_t, tcb_error *),
                                  tcb_error *error)
{
    for (size_t i = 0; i < job->columns; i++)
        TCB_TRY(tcb_blame_field(&tcb_draft_at(job->writer, i)->field, step(job, i, error), error));
    return TCB_OK;
}

/* The most that the fast layout may take, and how much of that the smallest choices leave. */
static tcb_status find_budget(const table_job *job, uint64_t *budget, int64_t *spare,
                              tcb_error *error)
{
    tcb_writer_options bare_options = job->writer->options;
    bare_options.bare = true;
    tcb_assembly bare = job->assembly;
    bare.options = &bare_options;
    uint64_t exported, extended;
    TCB_TRY(tcb_assembly_size(&bare, job->arena.heap, &exported, error));
    TCB_TRY(tcb_assembly_size(&job->assembly, job->arena.heap, &extended, error));
    uint64_t quarter = exported / 4;
    uint64_t lenient = TCB_MIN(extended + quarter + SMALL_TABLE_ALLOWANCE, SMALL_TABLE_SIZE);
    *budget = TCB_MAX(exported + quarter, lenient);

    /* What is added needs checksums too, and perhaps padding. */
    *spare = (int64_t)*budget - (int64_t)(extended + quarter / 256);
    for (size_t i = 0; i < job->columns && !job->writer->options.bare; i++)
        for (const tcb_menu *menu = job->plans[i].menus;
             menu < job->plans[i].menus + TCB_BLOCK_MENUS; menu++)
            *spare -= menu->count ? (int64_t)menu->choices[menu->chosen].seek_size : 0;
    return TCB_OK;
}

/* The last resort, for tables whose names take most of the budget. Readers rebuild seek points. */
static void shed_seek_points(table_job *job, uint64_t excess)
{
    for (size_t i = job->columns; excess && i--;) {
        excess -= TCB_MIN(excess, job->parts[i].seek.size);
        job->parts[i].seek.size = 0;
    }
}

/* The choices rest on estimates, so the result is measured, and chosen again if it is over. */
static tcb_status write_within_budget(table_job *job, tcb_error *error)
{
    uint64_t budget, size;
    int64_t spare;
    TCB_TRY(find_budget(job, &budget, &spare, error));
    for (int64_t caution = 1;; caution *= 2) {
        int64_t spent = tcb_spend_budget(job->plans, job->columns, spare);
        TCB_TRY(for_each_column(job, write_column, error));
        TCB_TRY(tcb_assembly_size(&job->assembly, job->arena.heap, &size, error));
        if (size <= budget)
            return TCB_OK;
        if (spare <= 0)
            break;
        spare = spent - (int64_t)(size - budget) * caution;
    }
    shed_seek_points(job, size - budget);
    return TCB_OK;
}

typedef struct key_columns {
    const tcb_writer *writer;
    const tcb_index_request *request;
} key_columns;

static tcb_status read_key_column(const void *context, size_t part, void *values, uint8_t *presence,
                                  tcb_error *error)
{
    (void)error;
    const key_columns *key = context;
    const tcb_block_rows *rows = &tcb_draft_at(key->writer, key->request->columns[part])->rows;
    tcb_value_list_read(&rows->values, 0, rows->count, values);
    if (rows->row_bits.count)
        memcpy(presence, rows->row_bits.bytes.data, rows->row_bits.bytes.size);
    return TCB_OK;
}

static tcb_status store_key_index(table_job *job, size_t index, tcb_error *error)
{
    const tcb_index_request *requests = (const void *)job->writer->indexes.data;
    key_columns key = {job->writer, &requests[index]};
    tcb_key_source source = {.rows = job->assembly.rows, .read = read_key_column, .context = &key};
    for (size_t i = 0; i < key.request->count; i++) {
        const tcb_field *field = &tcb_draft_at(job->writer, key.request->columns[i])->field;
        tcb_key_type_add(&source.type, field->tag, field->type);
    }
    tcb_buffer *block = &job->written[job->assembly.count].block;
    TCB_TRY(tcb_key_index_build(&source, block, error));
    if (block->size > TCB_MAX_ROWS)
        return TCB_FAIL(error, TCB_ERR_LIMIT,
                        "a key index is over the format's limit of 2 GiB for a block");
    tcb_file_part *part = &job->parts[job->assembly.count++];
    *part = tcb_extension_part(TCB_TAG_FIRST_KEY_INDEX + (int32_t)index, block->data, block->size,
                               block->size > LARGE_ALIGNED_SIZE ? TCB_KEY_INDEX_ALIGNMENT : 0);
    part->key_head = (tcb_bytes){block->data, tcb_key_head_size(source.type.count)};
    return TCB_OK;
}

/* Near the start of the file, an index and its checksums cost a first lookup fewer page faults. */
static tcb_status move_indexes_first(table_job *job, tcb_error *error)
{
    tcb_file_part *parts;
    TCB_TRY(tcb_arena_allocate(&job->arena, job->assembly.count * sizeof *parts, &parts, error));
    memcpy(parts, job->parts + job->columns, job->indexes * sizeof *parts);
    memcpy(parts + job->indexes, job->parts, job->columns * sizeof *parts);
    job->assembly.parts = parts;
    return TCB_OK;
}

static tcb_status write_parts(table_job *job, tcb_writer *writer, tcb_error *error)
{
    TCB_TRY(start_table_job(job, writer, error));
    TCB_TRY(for_each_column(job, survey_column, error));
    if (writer->options.layout == TCB_LAYOUT_FAST && !writer->pick)
        TCB_TRY(write_within_budget(job, error));
    else
        TCB_TRY(for_each_column(job, write_column, error));
    for (size_t i = 0; i < job->indexes; i++)
        TCB_TRY(store_key_index(job, i, error));
    return move_indexes_first(job, error);
}

tcb_status tcb_writer_finish(tcb_writer *writer, const char *path, tcb_error *error)
{
    table_job job;
    tcb_status status = write_parts(&job, writer, error);
    if (status == TCB_OK)
        status = tcb_assemble_file(&job.assembly, path, &writer->heap, error);
    return end_table_job(&job, status);
}

tcb_status tcb_writer_finish_memory(tcb_writer *writer, const uint8_t **bytes, size_t *size,
                                    tcb_error *error)
{
    table_job job;
    tcb_buffer table = {.heap = &writer->heap};
    tcb_status status = write_parts(&job, writer, error);
    if (status == TCB_OK)
        status = tcb_assemble_memory(&job.assembly, &table, error);
    if (status == TCB_OK)
        status = tcb_buffer_append(&writer->outputs, &table, sizeof table, error);
    if (status < 0)
        tcb_buffer_release(&table);
    *bytes = table.data;
    *size = table.size;
    return end_table_job(&job, status);
}

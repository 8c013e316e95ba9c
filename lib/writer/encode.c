#include "writer/encode.h"

#include <inttypes.h>
#include <stdlib.h>

#include "codec/decoder.h"
#include "keys/build.h"
#include "writer/zones.h"

enum {
    /* Fewer bytes than this are not worth the padding to a cache line. */
    LARGE_ALIGNED_SIZE = 4096,
    /* Starting threads would cost more than encoding this many cells. */
    FEWEST_SHARED_CELLS = 1 << 14
};

typedef struct tcb_encoded_column {
    tcb_encoded_block block;
    tcb_spool points; /* its slice of SEEK */
    tcb_spool zones;  /* its slice of BOUNDS */
} encoded_column;

static tcb_output_block bytes_of_block(const tcb_encoded_block *block)
{
    return (tcb_output_block){
        .descriptor = block->descriptor, .spool = &block->bytes, .tail = block->tail};
}

/* The points are those that a reader would add, so a decoder walks a copy of the block. */
static tcb_status find_seek_points(const tcb_encoded_table *table, encoded_column *encoded,
                                   tcb_error *error)
{
    tcb_heap *heap = &table->writer->spill.scratch;
    tcb_output_block block = bytes_of_block(&encoded->block);
    tcb_buffer copy = {.heap = heap}, points = copy;
    tcb_arena arena = {.heap = heap};
    tcb_parser parser = {.version = table->writer->rules.version,
                         .rows = (uint32_t)table->rows->rows,
                         .arena = &arena};
    tcb_status status = tcb_buffer_reserve(&copy, block.descriptor.size, error);
    if (status == TCB_OK)
        status = tcb_visit_block(&block, tcb_append_to_buffer, &copy, error);
    if (status == TCB_OK)
        status =
            tcb_find_seek_points(&(tcb_block){.data = copy.data, .size = block.descriptor.size},
                                 &block.descriptor, &parser, &points, error);
    if (status == TCB_OK)
        status = tcb_spool_drain(&encoded->points, &points, error);
    tcb_arena_release(&arena);
    tcb_buffer_release(&points);
    tcb_buffer_release(&copy);
    return status;
}

static tcb_status encode_column(const tcb_encoded_table *table, size_t number, tcb_error *error)
{
    encoded_column *encoded = &table->columns[number];
    const tcb_encoding_rules *rules = &table->writer->rules;
    TCB_TRY(tcb_encode_block(&table->rows->columns[number].rows, rules, &encoded->block, error));
    if (!encoded->block.excess && tcb_weighs_every_encoding(rules) && !rules->bare &&
        table->rows->rows)
        return find_seek_points(table, encoded, error);
    return TCB_OK;
}

/* Indexes take a large share of the memory, so one task builds them all in turn. */
static tcb_status build_indexes(const tcb_encoded_table *table, tcb_error *error)
{
    for (size_t i = 0; i < table->index_count; i++)
        TCB_TRY(tcb_build_index_block(table->writer, table->rows,
                                      &tcb_writer_indexes(table->writer)[i], &table->indexes[i],
                                      error));
    return TCB_OK;
}

typedef struct column_load {
    uint64_t bytes;
    size_t column;
} column_load;

static int compare_loads(const void *a, const void *b)
{
    const column_load *first = a, *second = b;
    if (first->bytes != second->bytes)
        return first->bytes > second->bytes ? -1 : 1;
    return first->column < second->column ? -1 : 1;
}

typedef struct encoding_tasks {
    const tcb_encoded_table *table;
    column_load *loads; /* the largest first, so that the threads end together */
} encoding_tasks;

/* The indexes, then each column's block, then each column's bounds. Those are short tasks for a
 * thread that is not held up by a long block. */
static tcb_status run_encoding_task(void *context, size_t index, uint32_t worker, tcb_error *error)
{
    (void)worker;
    const encoding_tasks *tasks = context;
    const tcb_encoded_table *table = tasks->table;
    if (!index)
        return build_indexes(table, error);
    size_t number = tasks->loads[(index - 1) % table->rows->count].column;
    const tcb_writer_column *column = &table->rows->columns[number];
    tcb_status status =
        index <= table->rows->count
            ? encode_column(table, number, error)
            : tcb_find_bounds(column, table->writer->rules.bare, &table->columns[number].zones,
                              &table->bounds[number], error);
    return tcb_blame_field(&column->field, status, error);
}

static tcb_status encode_blocks(tcb_encoded_table *table, tcb_error *error)
{
    const tcb_rowset *rows = table->rows;
    encoding_tasks tasks = {table, NULL};
    TCB_TRY(
        tcb_arena_allocate(&table->arena, rows->count * sizeof *tasks.loads, &tasks.loads, error));
    uint64_t cells = 0;
    for (size_t i = 0; i < rows->count; i++) {
        const tcb_list *values = &rows->columns[i].rows.values;
        tasks.loads[i] = (column_load){values->frames.size, i};
        cells += values->end.count;
    }
    uint32_t threads = cells < FEWEST_SHARED_CELLS ? 1 : tcb_writer_threads(table->writer);
    if (threads > 1)
        qsort(tasks.loads, rows->count, sizeof *tasks.loads, compare_loads);
    return tcb_parallel_for(1 + 2 * rows->count, threads, run_encoding_task, &tasks, error);
}

static tcb_status start_encoded_table(tcb_encoded_table *table, tcb_error *error)
{
    tcb_spill *spill = &table->writer->spill;
    size_t columns = table->rows->count;
    size_t indexes = table->writer->options.bare ? 0 : tcb_writer_index_count(table->writer);
    tcb_arena *arena = &table->arena;
    TCB_TRY(tcb_arena_allocate(arena, columns * sizeof *table->bounds, &table->bounds, error));
    TCB_TRY(tcb_arena_allocate(arena, columns * sizeof *table->columns, &table->columns, error));
    TCB_TRY(tcb_arena_allocate(arena, indexes * sizeof *table->indexes, &table->indexes, error));
    while (table->column_count < columns)
        table->columns[table->column_count++] = (encoded_column){
            tcb_encoded_block_start(spill), tcb_spool_start(spill), tcb_spool_start(spill)};
    while (table->index_count < indexes)
        table->indexes[table->index_count++] = (tcb_index_block){.block = tcb_spool_start(spill)};
    return TCB_OK;
}

static void note_size(tcb_encoded_table *table, uint64_t size, const tcb_field *field)
{
    if (size > table->writer->rules.largest_block && size > table->excess) {
        table->excess = size;
        table->too_large = field;
    }
}

/* Moves a column's slice to the end of its extension. */
static tcb_status add_slice(tcb_spool *extension, tcb_spool *slice, uint32_t *size,
                            tcb_error *error)
{
    static const uint8_t zeros[TCB_SLICE_ALIGNMENT];
    *size = (uint32_t)slice->size;
    if (!slice->size)
        return TCB_OK;
    size_t gap = (size_t)(tcb_slice_start(extension->size) - extension->size);
    TCB_TRY(tcb_spool_append(extension, zeros, gap, error));
    return tcb_spool_splice(extension, slice, error);
}

static tcb_status list_column(tcb_encoded_table *table, size_t number, tcb_output_block *out,
                              tcb_error *error)
{
    const tcb_writer_options *options = &table->writer->options;
    const tcb_field *field = &table->rows->columns[number].field;
    encoded_column *encoded = &table->columns[number];
    tcb_encoded_block *block = &encoded->block;
    *out = bytes_of_block(block);
    out->aligned_at = (uint32_t)block->bytes.size;
    out->summary = (tcb_string){(const char *)block->outline.data, block->outline.size};
    out->field = *field;
    out->descriptor.tag = field->tag;
    uint32_t tail_size = block->tail ? block->descriptor.size - out->aligned_at : 0;
    if (tail_size >= LARGE_ALIGNED_SIZE && options->layout != TCB_LAYOUT_SMALL)
        out->alignment = TCB_MAX_ALIGNMENT;
    else if (tail_size && options->layout == TCB_LAYOUT_RAW)
        out->alignment = (uint32_t)tcb_raw_width(field->type.element);
    note_size(table, block->excess, field);
    if (options->bare)
        return TCB_OK;
    tcb_spool *const slices[TCB_SLICE_KINDS] = {[TCB_SLICE_SEEK] = &encoded->points,
                                                [TCB_SLICE_DIRECTORY] = &block->directory,
                                                [TCB_SLICE_BOUNDS] = &encoded->zones};
    for (size_t kind = 0; kind < TCB_SLICE_KINDS; kind++)
        TCB_TRY(add_slice(&table->slices[kind], slices[kind], &out->slice_sizes[kind], error));
    return TCB_OK;
}

static tcb_output_block spooled_extension(tcb_encoded_table *table, int32_t tag,
                                          const tcb_spool *bytes)
{
    _Static_assert((int)TCB_KEY_INDEX_ALIGNMENT == TCB_MAX_ALIGNMENT, "an index needs its own");
    note_size(table, bytes->size, NULL);
    tcb_output_block block = tcb_extension_block(
        tag, NULL, (size_t)bytes->size, bytes->size > LARGE_ALIGNED_SIZE ? TCB_MAX_ALIGNMENT : 0);
    block.spool = bytes;
    return block;
}

/* Extensions go before the data, where they and their checksums cost a first read the fewest page
 * faults. They are listed backwards from `*first`. */
static tcb_status list_extensions(tcb_encoded_table *table, tcb_output_block **first,
                                  tcb_error *error)
{
    for (size_t i = table->index_count; i--;) {
        const tcb_index_block *index = &table->indexes[i];
        *--*first = spooled_extension(table, TCB_TAG_FIRST_KEY_INDEX + (int32_t)i, &index->block);
        (*first)->summary = (tcb_string){(const char *)index->head, index->head_size};
    }
    tcb_buffer *constraints = &table->constraints;
    if (table->writer->constraints.items.size) {
        TCB_TRY(tcb_constraints_write(&table->writer->constraints, constraints, error));
        *--*first =
            tcb_extension_block(TCB_TAG_CONSTRAINTS, constraints->data, constraints->size, 0);
    }
    for (unsigned kind = TCB_SLICE_KINDS; kind--;)
        if (table->slices[kind].size)
            *--*first =
                spooled_extension(table, tcb_slice_tag((tcb_slice_kind)kind), &table->slices[kind]);
    return TCB_OK;
}

static tcb_status build_image(tcb_encoded_table *table, tcb_error *error)
{
    tcb_writer *writer = table->writer;
    size_t most_extensions = table->index_count + 1 + TCB_SLICE_KINDS;
    size_t most = most_extensions + table->column_count;
    tcb_output_block *blocks;
    TCB_TRY(tcb_arena_allocate(&table->arena, most * sizeof *blocks, &blocks, error));
    tcb_output_block *first = blocks + most_extensions;
    for (size_t i = 0; i < table->column_count; i++)
        TCB_TRY(list_column(table, i, &first[i], error));
    if (!writer->options.bare)
        TCB_TRY(list_extensions(table, &first, error));
    if (table->excess)
        return TCB_OK;
    tcb_assembly assembly = {&writer->options, (uint32_t)table->rows->rows, first,
                             (size_t)(blocks + most - first)};
    return tcb_image_build(&table->image, &assembly, &writer->spill.scratch, error);
}

tcb_status tcb_encode_table(tcb_encoded_table *table, tcb_writer *writer, const tcb_rowset *rows,
                            tcb_error *error)
{
    tcb_spill *spill = &writer->spill;
    *table = (tcb_encoded_table){.writer = writer,
                                 .rows = rows,
                                 .constraints.heap = &spill->heap,
                                 .arena.heap = &spill->heap};
    for (size_t kind = 0; kind < TCB_SLICE_KINDS; kind++)
        table->slices[kind] = tcb_spool_start(spill);
    note_size(table, rows->rows, NULL);
    if (table->excess)
        return TCB_OK;
    TCB_TRY(start_encoded_table(table, error));
    TCB_TRY(encode_blocks(table, error));
    return build_image(table, error);
}

void tcb_encoded_table_release(tcb_encoded_table *table)
{
    tcb_image_release(&table->image);
    for (size_t i = 0; i < table->column_count; i++) {
        tcb_encoded_block_release(&table->columns[i].block);
        tcb_spool_release(&table->columns[i].points);
        tcb_spool_release(&table->columns[i].zones);
    }
    for (size_t i = 0; i < table->index_count; i++)
        tcb_spool_release(&table->indexes[i].block);
    for (size_t kind = 0; kind < TCB_SLICE_KINDS; kind++)
        tcb_spool_release(&table->slices[kind]);
    tcb_buffer_release(&table->constraints);
    tcb_arena_release(&table->arena);
}

tcb_status tcb_fail_too_large(const tcb_encoded_table *table, const char *advice, tcb_error *error)
{
    tcb_status status = TCB_FAIL(error, TCB_ERR_LIMIT,
                                 "%" PRIu64 " bytes or values are over the format's limit of 2 GiB "
                                 "for a block; %s",
                                 table->excess, advice);
    return table->too_large ? tcb_blame_field(table->too_large, status, error) : status;
}

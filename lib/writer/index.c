/* An index is built in memory if it fits there, and otherwise from an external sort. The bytes are
 * the same. */
#include "writer/index.h"

#include <inttypes.h>

#include "keys/build.h"
#include "writer/row_buffer.h"
#include "writer/sort.h"

static tcb_status read_key_buffer(const void *buffers, size_t part, void *values, uint8_t *presence,
                                  tcb_error *error)
{
    (void)error;
    const tcb_row_buffer *buffer = (const tcb_row_buffer *)buffers + part;
    memcpy(values, buffer->values.data, buffer->values.size);
    if (buffer->presence.data)
        memcpy(presence, buffer->presence.data, tcb_bitmap_size(buffer->count));
    return TCB_OK;
}

static tcb_status load_whole_column(tcb_row_buffer *buffer, const tcb_column_rows *rows,
                                    tcb_error *error)
{
    tcb_rows_reader reader = tcb_rows_read(rows);
    tcb_status status = tcb_row_buffer_load(buffer, &reader, (size_t)rows->count, error);
    tcb_rows_reader_release(&reader);
    return status;
}

static tcb_status build_in_memory(const tcb_rowset *rows, const tcb_key_columns *key,
                                  tcb_spool *block, tcb_error *error)
{
    tcb_row_buffer buffers[TCB_MAX_KEY_COLUMNS];
    tcb_buffer bytes = {.heap = &block->spill->scratch};
    tcb_status status = TCB_OK;
    size_t loaded = 0;
    for (; loaded < key->count && status == TCB_OK; loaded++) {
        const tcb_column_rows *column = &rows->columns[key->columns[loaded]].rows;
        buffers[loaded] = tcb_row_buffer_start(column->type, block->spill);
        status = load_whole_column(&buffers[loaded], column, error);
    }
    tcb_key_source source = {tcb_key_type_of(rows, key), (uint32_t)rows->rows, read_key_buffer,
                             buffers};
    if (status == TCB_OK)
        status = tcb_key_index_build(&source, &bytes, 1, &(size_t){0}, error);
    while (loaded--)
        tcb_row_buffer_release(&buffers[loaded]);
    if (status == TCB_OK)
        status = tcb_spool_drain(block, &bytes, error);
    tcb_buffer_release(&bytes);
    return status;
}

/* Bytes of the index that were written one after another. */
typedef struct index_extent {
    uint64_t at;
    tcb_spool bytes;
} index_extent;

typedef struct external_build {
    /* The sorted keys as batches, since they are read once for each window of the map. */
    tcb_spool batches;
    tcb_key_batch filling;
    tcb_spool_reader replay;
    tcb_bytes unread;

    tcb_buffer window;
    tcb_buffer extents; /* at most one for each section */
} external_build;

static tcb_status spool_key_batch(external_build *build, tcb_error *error)
{
    uint8_t *room;
    TCB_TRY(tcb_spool_reserve(&build->batches, sizeof build->filling, &room, error));
    memcpy(room, &build->filling, sizeof build->filling);
    tcb_spool_commit(&build->batches, room + sizeof build->filling);
    build->filling.count = 0;
    return TCB_OK;
}

static tcb_status add_sorted_key(void *context, const tcb_sorted_key *key, tcb_error *error)
{
    external_build *build = context;
    tcb_key_batch *batch = &build->filling;
    batch->rows[batch->count] = (uint32_t)key->row;
    batch->leads[batch->count] = key->leads;
    batch->ordinals[batch->count] = key->ordinal;
    batch->hashes[batch->count] = key->hash;
    return ++batch->count == TCB_KEY_BATCH ? spool_key_batch(build, error) : TCB_OK;
}

static tcb_status replay_key_batch(void *context, size_t position, bool whole, tcb_key_batch *batch,
                                   tcb_error *error)
{
    (void)whole;
    external_build *build = context;
    if (!position)
        build->replay.next = build->unread.size = 0;
    batch->count = 0;
    tcb_status status =
        build->unread.size ? TCB_OK : tcb_spool_next(&build->replay, &build->unread, error);
    if (status != TCB_OK)
        return TCB_MIN(status, TCB_OK);
    memcpy(batch, build->unread.data, sizeof *batch);
    build->unread =
        (tcb_bytes){build->unread.data + sizeof *batch, build->unread.size - sizeof *batch};
    return TCB_OK;
}

static index_extent *extents_of(const external_build *build, size_t *count)
{
    *count = build->extents.size / sizeof(index_extent);
    return (index_extent *)(void *)build->extents.data;
}

static tcb_status write_extent(void *context, uint64_t at, const void *bytes, size_t size,
                               tcb_error *error)
{
    external_build *build = context;
    size_t count;
    index_extent *extents = extents_of(build, &count);
    for (size_t i = 0; i < count; i++)
        if (extents[i].at + extents[i].bytes.size == at)
            return tcb_spool_append(&extents[i].bytes, bytes, size, error);
    index_extent fresh = {at, tcb_spool_start(build->batches.spill)};
    TCB_TRY(tcb_buffer_append(&build->extents, &fresh, sizeof fresh, error));
    return tcb_spool_append(&extents_of(build, &count)[count - 1].bytes, bytes, size, error);
}

/* The extents cover the block exactly, so each pass finds the one that comes next. */
static tcb_status join_extents(const external_build *build, tcb_spool *block, tcb_error *error)
{
    size_t count;
    index_extent *extents = extents_of(build, &count);
    for (size_t pass = 0; pass < count; pass++)
        for (size_t i = 0; i < count; i++)
            if (extents[i].at == block->size)
                TCB_TRY(tcb_spool_splice(block, &extents[i].bytes, error));
    return TCB_OK;
}

static tcb_status write_sorted_keys(external_build *build, const tcb_key_type *type,
                                    tcb_spool *block, tcb_error *error)
{
    tcb_key_stream stream = {type, replay_key_batch, build};
    tcb_key_head head;
    TCB_TRY(spool_key_batch(build, error));
    TCB_TRY(tcb_key_head_of(&stream, TCB_KEY_INDEX_VERSION, &head, error));
    uint64_t wanted = TCB_MIN(block->spill->limit / 4, tcb_key_sections_of(&head).end);
    size_t size = (size_t)(wanted / TCB_BAND_SIZE + 1) * TCB_BAND_SIZE;
    TCB_TRY(tcb_buffer_reserve(&build->window, size, error));
    tcb_key_output output = {build->window.data, size, write_extent, build};
    TCB_TRY(tcb_key_index_write(&stream, &head, &output, error));
    return join_extents(build, block, error);
}

static tcb_status build_externally(tcb_writer *writer, const tcb_rowset *rows,
                                   const tcb_key_columns *key, tcb_spool *block, tcb_error *error)
{
    tcb_key_type type = tcb_key_type_of(rows, key);
    external_build build = {.batches = tcb_spool_start(block->spill),
                            .window.heap = &block->spill->scratch,
                            .extents.heap = &block->spill->heap};
    build.replay = tcb_spool_read(&build.batches);
    tcb_status status = tcb_visit_sorted_keys(writer, rows, key, add_sorted_key, &build, error);
    if (status == TCB_OK)
        status = write_sorted_keys(&build, &type, block, error);
    size_t count;
    for (index_extent *extents = extents_of(&build, &count); count--;)
        tcb_spool_release(&extents[count].bytes);
    tcb_buffer_release(&build.extents);
    tcb_buffer_release(&build.window);
    tcb_buffer_release(&build.replay.loaded);
    tcb_spool_release(&build.batches);
    return status;
}

static bool index_fits_in_memory(const tcb_writer *writer, const tcb_rowset *rows,
                                 const tcb_key_columns *key)
{
    /* Two sort entries and the index itself. The builder also copies each value. */
    uint64_t row_size = 48;
    for (size_t i = 0; i < key->count; i++)
        row_size +=
            tcb_row_buffer_row_size(&rows->columns[key->columns[i]].rows) + sizeof(tcb_value);
    return tcb_size_mul(rows->rows, row_size) <= writer->spill.limit / 3;
}

static tcb_status keep_head_bytes(void *context, const uint8_t *bytes, size_t size,
                                  tcb_error *error)
{
    (void)error;
    tcb_index_block *index = context;
    size_t step = TCB_MIN(size, sizeof index->head - index->head_size);
    memcpy(index->head + index->head_size, bytes, step);
    index->head_size += step;
    return step ? TCB_OK : TCB_END;
}

tcb_status tcb_build_index_block(tcb_writer *writer, const tcb_rowset *rows,
                                 const tcb_key_columns *key, tcb_index_block *index,
                                 tcb_error *error)
{
    TCB_TRY(index_fits_in_memory(writer, rows, key)
                ? build_in_memory(rows, key, &index->block, error)
                : build_externally(writer, rows, key, &index->block, error));
    TCB_TRY(tcb_spool_visit(&index->block, keep_head_bytes, index, error));
    index->head_size = tcb_key_head_size(key->count);
    tcb_key_head head;
    TCB_TRY(tcb_key_head_read(&(tcb_input){.data = index->head, .size = index->head_size},
                              index->block.size, &head, error));
    index->has_repeats = head.distinct < head.count;
    return tcb_spool_flush(&index->block, error);
}

static tcb_status refuse_repeat(void *row_before, const tcb_sorted_key *key, tcb_error *error)
{
    uint64_t *before = row_before;
    if (!key->leads)
        return TCB_FAIL(error, TCB_ERR_DUPLICATE,
                        "rows %" PRIu64 " and %" PRIu64 " have the same key, which must be unique",
                        *before, key->row);
    *before = key->row;
    return TCB_OK;
}

tcb_status tcb_check_unique_key(tcb_writer *writer, const tcb_rowset *rows,
                                const tcb_key_columns *key, tcb_error *error)
{
    tcb_status status =
        tcb_visit_sorted_keys(writer, rows, key, refuse_repeat, &(uint64_t){0}, error);
    return tcb_blame_field(&rows->columns[key->columns[0]].field, status, error);
}

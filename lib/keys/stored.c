/* Finding and verifying the key indexes that a file stores. */
#include "keys/walk.h"
#include "table/load.h"
#include "tcbmap.h"

/* A walk over the heads in ROOT. Their blocks are elsewhere in the file, and are left alone so that
 * a lookup pays no page fault for them. */
typedef struct stored_index {
    tcb_input rest;
    int32_t tag;
    tcb_input head_bytes;
    tcb_key_head head;
    const tcb_column *columns[TCB_MAX_KEY_COLUMNS];
} stored_index;

static stored_index before_stored_indexes(const tcb_table *table)
{
    return (stored_index){.rest = table->root, .tag = TCB_TAG_FIRST_KEY_INDEX - 1};
}

/* Lookups check the rows of a listed order, and rely on this for the other two. */
static bool order_fits(const tcb_key_head *head, size_t rows)
{
    if (head->order == TCB_ORDER_DESCENDING)
        return head->first_row < rows && head->count <= head->first_row + 1;
    return tcb_within(head->first_row, head->count, rows);
}

static tcb_status read_stored_index(const tcb_table *table, stored_index *stored, tcb_error *error)
{
    tcb_input *in = &stored->head_bytes;
    uint32_t size;
    TCB_TRY(tcb_input_count(&stored->rest, &size, error));
    *in = stored->rest;
    TCB_TRY(tcb_input_skip(&stored->rest, size, error));
    in->size = stored->rest.at;

    const tcb_slot *slot = tcb_slot_by_tag(table, ++stored->tag);
    if (stored->tag > TCB_TAG_LAST_KEY_INDEX || !slot || !tcb_is_extension(&slot->descriptor))
        return TCB_MALFORMED(in, error, "a key index has a head but no block");
    tcb_status status = tcb_key_head_read(in, slot->descriptor.size, &stored->head, error);
    if (status != TCB_OK)
        return status;
    if (!order_fits(&stored->head, tcb_row_count(table)))
        return TCB_MALFORMED(in, error, "a key index has rows that its table lacks");
    for (size_t i = 0; i < stored->head.parts; i++) {
        uint32_t tag = stored->head.tags[i];
        stored->columns[i] = tcb_column_by_tag(table, (int32_t)(tag & ~TCB_KEY_PART_UNSIGNED));
        if (!stored->columns[i] || tcb_column_type(stored->columns[i]).array)
            return TCB_MALFORMED(in, error, "a key index names a column that cannot be a key");
        if (tcb_column_type(stored->columns[i]).element == TCB_UNKNOWN)
            return TCB_ABSENT;
    }
    return TCB_OK;
}

/* The next index whose version and types are known, or TCB_END. */
static tcb_status next_stored_index(const tcb_table *table, stored_index *stored, tcb_error *error)
{
    while (tcb_input_left(&stored->rest)) {
        tcb_status status = read_stored_index(table, stored, error);
        if (status != TCB_ABSENT)
            return status;
    }
    return TCB_END;
}

static tcb_status adopt_stored_index(const tcb_table *table, const stored_index *stored,
                                     tcb_index *index, tcb_error *error)
{
    /* A search for any other key would read samples that an arithmetic map lacks. */
    if (stored->head.map < TCB_MAP_WIDE && stored->head.count && !tcb_key_is_numeric(&index->type))
        return TCB_MALFORMED(&stored->head_bytes, error,
                             "a key index has a map that is only for numbers");
    TCB_TRY(tcb_table_extension(table, stored->tag, &index->block, error));
    for (size_t i = 0; i < index->type.count; i++) {
        index->type.tags[i] = stored->head.tags[i];
        index->type.parts[i].flip = (uint64_t)(stored->head.tags[i] & TCB_KEY_PART_UNSIGNED) << 32;
    }
    index->head = stored->head;
    index->at = tcb_key_sections_of(&index->head);
    index->data = index->block->data;
    return TCB_OK;
}

tcb_status tcb_index_open_stored(const tcb_table *table, tcb_index *index, tcb_error *error)
{
    stored_index stored = before_stored_indexes(table);
    tcb_status status;
    /* The tags differ if a schema has made a uint64 of a bigint, and so changed its order. */
    while ((status = next_stored_index(table, &stored, error)) == TCB_OK)
        if (tcb_index_is_on(index, stored.columns, stored.head.parts) &&
            !memcmp(index->type.tags, stored.head.tags, index->type.count * sizeof(uint32_t)))
            return adopt_stored_index(table, &stored, index, error);
    return status;
}

tcb_status tcb_stored_index(const tcb_table *table, size_t number, const tcb_index **index,
                            tcb_error *error)
{
    stored_index stored = before_stored_indexes(table);
    *index = NULL;
    do {
        tcb_status status = next_stored_index(table, &stored, error);
        if (status != TCB_OK)
            return tcb_guard_check(table->guard, status, error);
    } while (number--);
    return tcb_index_on(stored.columns, stored.head.parts, index, error);
}

static tcb_status fail_index_mismatch(const tcb_index *index, tcb_error *error)
{
    return TCB_FAIL_AT(error, TCB_ERR_CORRUPT, index->block->origin,
                       "the data does not match the key index");
}

static tcb_status compare_with_stored(void *context, uint64_t at, const void *bytes, size_t size,
                                      tcb_error *error)
{
    const tcb_index *index = context;
    return memcmp(index->data + at, bytes, size) ? fail_index_mismatch(index, error) : TCB_OK;
}

/* The slots are filled in as few passes as half of the table's free memory allows. */
static uint64_t verifying_window_size(const tcb_index *index, const tcb_heap *heap)
{
    uint64_t all = index->at.slots_end - index->at.slots;
    size_t used = atomic_load(&heap->used), spare = heap->limit - TCB_MIN(used, heap->limit);
    uint64_t bands = TCB_MAX(spare / 2 / TCB_BAND_SIZE, 1);
    return index->head.version == 1 ? all : TCB_MIN(all, bands * TCB_BAND_SIZE);
}

/* If the stored order is that of all rows with a key, sorted, then those rows decide every other
 * byte, and writing the index again checks all of them. */
static tcb_status verify_stored_index(const stored_index *stored, tcb_index *index,
                                      tcb_arena *arena, tcb_error *error)
{
    size_t keyed;
    TCB_TRY(tcb_block_check(index->block, 0, index->block->size, error));
    TCB_TRY(tcb_count_keyed_rows(index, &keyed, error));
    tcb_key_walk walk;
    tcb_key_stream stream = tcb_key_walk_start(&walk, index, TCB_WALK_BY_INDEX);
    tcb_key_head head;
    tcb_status status = tcb_key_head_of(&stream, index->head.version, &head, error);
    TCB_TRY(status);
    if (status != TCB_OK || keyed != head.count)
        return fail_index_mismatch(index, error);
    uint8_t head_bytes[TCB_KEY_TAGS_AT + sizeof head.tags];
    tcb_key_head_write(&head, head_bytes);
    if (memcmp(head_bytes, tcb_input_next(&stored->head_bytes), tcb_key_head_size(head.parts)) !=
            0 ||
        tcb_key_sections_of(&head).end != index->at.end)
        return fail_index_mismatch(index, error);

    uint64_t size = verifying_window_size(index, arena->heap);
    tcb_key_output output = {NULL, (size_t)size, compare_with_stored, index};
    TCB_TRY(tcb_arena_allocate(arena, size, &output.window, error));
    return tcb_key_index_write(&stream, &head, &output, error);
}

tcb_status tcb_verify_key_indexes(const tcb_table *table, tcb_error *error)
{
    stored_index stored = before_stored_indexes(table);
    tcb_status status;
    while ((status = next_stored_index(table, &stored, error)) == TCB_OK) {
        tcb_index index;
        tcb_arena arena = {.heap = &tcb_table_mutable(table)->heap};
        TCB_TRY(tcb_index_start(stored.columns, stored.head.parts, &index, error));
        TCB_TRY(adopt_stored_index(table, &stored, &index, error));
        status = verify_stored_index(&stored, &index, &arena, error);
        tcb_arena_release(&arena);
        TCB_TRY(tcb_blame(index.columns[0], status, error));
    }
    return status == TCB_END ? TCB_OK : status;
}

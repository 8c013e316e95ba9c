/* Finding and verifying the key indexes that a file stores. */
#include "keys/index.h"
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
    if (stored->head.count > tcb_row_count(table))
        return TCB_MALFORMED(in, error, "a key index has more rows than its table");
    for (size_t i = 0; i < stored->head.parts; i++) {
        stored->columns[i] = tcb_column_by_tag(table, stored->head.tags[i]);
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

tcb_status tcb_index_open_stored(const tcb_table *table, tcb_index *index, tcb_error *error)
{
    stored_index stored = before_stored_indexes(table);
    tcb_status status;
    while ((status = next_stored_index(table, &stored, error)) == TCB_OK) {
        if (tcb_index_is_on(index, stored.columns, stored.head.parts)) {
            TCB_TRY(tcb_table_extension(table, stored.tag, &index->block, error));
            index->head = stored.head;
            index->data = index->block->data;
            break;
        }
    }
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
            return status;
    } while (number--);
    return tcb_index_on(stored.columns, stored.head.parts, index, error);
}

/* The columns decide every byte of an index, so building it again checks all of it. */
static tcb_status verify_stored_index(tcb_table *table, const stored_index *stored,
                                      tcb_index *fresh, tcb_error *error)
{
    const tcb_input *head = &stored->head_bytes;
    tcb_block *block;
    TCB_TRY(tcb_index_start(stored->columns, stored->head.parts, fresh, error));
    TCB_TRY(tcb_table_extension(table, stored->tag, &block, error));
    TCB_TRY(tcb_block_check(block, 0, block->size, error));
    TCB_TRY(tcb_index_build(table, fresh, error));
    if (tcb_key_sections_of(&fresh->head).end == block->size &&
        memcmp(fresh->data, block->data, block->size) == 0 &&
        memcmp(fresh->data, tcb_input_next(head), tcb_input_left(head)) == 0)
        return TCB_OK;
    return tcb_blame(
        fresh->columns[0],
        TCB_FAIL_AT(error, TCB_ERR_CORRUPT, block->origin, "the data does not match the key index"),
        error);
}

tcb_status tcb_verify_key_indexes(const tcb_table *table, tcb_error *error)
{
    stored_index stored = before_stored_indexes(table);
    tcb_status status;
    while ((status = next_stored_index(table, &stored, error)) == TCB_OK) {
        tcb_index fresh;
        status = verify_stored_index(tcb_table_mutable(table), &stored, &fresh, error);
        tcb_buffer_release(&fresh.built);
        TCB_TRY(status);
    }
    return status == TCB_END ? TCB_OK : status;
}

/* What an open table tells, and its blocks. */
#include "table/load.h"

size_t tcb_row_count(const tcb_table *table)
{
    return table->header.rows;
}

size_t tcb_column_count(const tcb_table *table)
{
    return table->column_count;
}

const tcb_column *tcb_column_at(const tcb_table *table, size_t index)
{
    return index < table->column_count ? &table->columns[index] : NULL;
}

const tcb_column *tcb_column_by_tag(const tcb_table *table, int32_t tag)
{
    const tcb_slot *slot = tcb_slot_by_tag(table, tag);
    return slot && !tcb_is_extension(&slot->descriptor) ? slot->column : NULL;
}

tcb_table_info tcb_table_describe(const tcb_table *table)
{
    bool in_mapped_pack =
        table->parent && tcb_source_is_mapped(&table->parent->source) && !table->source.copy;
    const tcb_header *outer = table->parent ? &table->parent->header : &table->header;
    tcb_table_info info = {.version = table->header.version,
                           .checksummed = table->extended,
                           .encrypted = table->header.encrypted || outer->encrypted,
                           .has_mac = table->header.has_mac || outer->has_mac,
                           .file_bytes = table->source.size,
                           .mapped_bytes = tcb_source_is_mapped(&table->source) || in_mapped_pack
                                               ? table->source.size
                                               : 0,
                           .allocated_bytes = atomic_load(&table->heap.used),
                           .decoded_bytes = atomic_load(&table->decoded_bytes),
                           .memory_limit = table->heap.limit,
                           .content_id = table->content_id};
    for (size_t i = 0; i < table->header.descriptors; i++)
        if (tcb_is_extension(&table->slots[i].descriptor))
            info.extension_bytes += table->slots[i].descriptor.size;
    return info;
}

tcb_status tcb_table_use_sums(const tcb_table *table, const tcb_slot *slot, tcb_arena *arena,
                              tcb_block *block, tcb_error *error)
{
    const tcb_slot *sums_slot = &table->slots[1];
    if (slot <= sums_slot)
        return TCB_OK;
    const uint8_t *sums;
    uint64_t offset = sums_slot->offset + (uint64_t)slot->first_sum * TCB_CHECKSUM_SIZE;
    size_t size = (size_t)tcb_chunk_count(block->size, table->chunk_shift) * TCB_CHECKSUM_SIZE;
    TCB_TRY(tcb_table_bytes(table, offset, size, arena, &sums, error));
    return tcb_block_use_sums(block, sums, table->chunk_shift, arena, error);
}

tcb_status tcb_table_block(const tcb_table *table, const tcb_slot *slot, tcb_arena *arena,
                           tcb_block *block, tcb_error *error)
{
    *block = (tcb_block){.size = slot->descriptor.size,
                         .origin = slot->offset,
                         .guard = table->source.size >= TCB_LARGE_TABLE ? table->guard : NULL};
    /* A header comes before every block, so there is always room for the lead. */
    TCB_TRY(tcb_table_bytes(table, slot->offset - TCB_FIELD_LEAD,
                            (size_t)block->size + TCB_FIELD_LEAD, arena, &block->data, error));
    block->data += TCB_FIELD_LEAD;
    return table->check_sums ? tcb_table_use_sums(table, slot, arena, block, error) : TCB_OK;
}

/* The caller holds the table's lock. */
static tcb_status open_extension(tcb_table *table, tcb_slot *slot, tcb_error *error)
{
    if (atomic_load(&slot->extension))
        return TCB_OK;
    tcb_block *block;
    TCB_TRY(tcb_arena_allocate(&table->arena, sizeof *block, &block, error));
    TCB_TRY(tcb_table_block(table, slot, &table->arena, block, error));
    atomic_store_explicit(&slot->extension, block, memory_order_release);
    return TCB_OK;
}

tcb_status tcb_table_extension(const tcb_table *table, int32_t tag, tcb_block **block,
                               tcb_error *error)
{
    *block = NULL;
    tcb_slot *slot = table->extended ? tcb_slot_by_tag(table, tag) : NULL;
    if (!slot || !tcb_is_extension(&slot->descriptor))
        return TCB_ABSENT;
    *block = atomic_load_explicit(&slot->extension, memory_order_acquire);
    if (*block)
        return TCB_OK;

    tcb_table *shared = tcb_table_mutable(table);
    tcb_lock_acquire(&shared->lock);
    tcb_arena before = shared->arena;
    tcb_status status = open_extension(shared, slot, error);
    if (status < 0)
        tcb_arena_rewind(&shared->arena, before);
    *block = atomic_load(&slot->extension);
    tcb_lock_release(&shared->lock);
    return status;
}

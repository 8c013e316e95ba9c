/* Checking everything. Each block is planned afresh and dropped again, so verifying trusts no
 * stored seek point and needs memory for only one column at a time. */
#include <inttypes.h>

#include "codec/seek_store.h"
#include "keys/index.h"
#include "tcbmap/column.h"

static tcb_status open_whole_block(const tcb_table *table, const tcb_slot *slot, tcb_arena *arena,
                                   tcb_block *block, tcb_error *error)
{
    TCB_TRY(tcb_table_block(table, slot, arena, block, error));
    /* Verifying is what a caller who skips checksums on reads has to fall back on. */
    if (table->extended && !table->check_sums)
        TCB_TRY(tcb_table_guard(table, slot, arena, block, error));
    return tcb_block_check(block, 0, block->size, error);
}

static tcb_status compare_points(const tcb_column *column, tcb_plan *plan, tcb_buffer *points,
                                 tcb_error *error)
{
    tcb_block *home;
    size_t at = column->root.slices[TCB_SLICE_SEEK].at,
           size = column->root.slices[TCB_SLICE_SEEK].size;
    TCB_TRY(tcb_seek_store_plan(plan, points, error));
    TCB_TRY(tcb_table_extension(column->table, TCB_TAG_SEEK, &home, error));
    TCB_TRY(tcb_block_check(home, at, at + size, error));
    if (points->size != size || memcmp(points->data, home->data + at, points->size) != 0)
        return TCB_FAIL_AT(error, TCB_ERR_CORRUPT, home->origin + at,
                           "the block does not match its seek points");
    return TCB_OK;
}

static tcb_status compare_outline(const tcb_column *column, const tcb_buffer *outline,
                                  tcb_error *error)
{
    tcb_input stored = tcb_column_outline(column);
    size_t size = tcb_input_left(&stored);
    if (size &&
        (size != outline->size || memcmp(outline->data, tcb_input_next(&stored), size) != 0))
        return TCB_MALFORMED(&stored, error, "the block does not match its outline");
    return TCB_OK;
}

static tcb_status verify_block(const tcb_column *column, bool unknown_passes, tcb_arena *arena,
                               tcb_buffer *scratch, tcb_error *error)
{
    const tcb_table *table = column->table;
    const tcb_descriptor *descriptor = &column->slot->descriptor;
    tcb_plan plan = {0};
    TCB_TRY(open_whole_block(table, column->slot, arena, &plan.block, error));
    if (unknown_passes &&
        (column->type.element == TCB_UNKNOWN ||
         !tcb_block_allows(column->type, descriptor->encoding, table->header.version)))
        return TCB_OK;
    TCB_TRY(tcb_plan_afresh(&plan, &table->header, descriptor, arena, scratch, error));
    TCB_TRY(tcb_plan_verify(&plan, error));
    TCB_TRY(compare_outline(column, scratch, error));
    scratch->size = 0;
    return column->root.slices[TCB_SLICE_SEEK].size ? compare_points(column, &plan, scratch, error)
                                                    : TCB_OK;
}

static tcb_status verify_column(const tcb_column *column, bool unknown_passes, tcb_error *error)
{
    tcb_arena arena = {.heap = &column->table->heap};
    tcb_buffer scratch = {.heap = arena.heap};
    tcb_status status = verify_block(column, unknown_passes, &arena, &scratch, error);
    tcb_buffer_release(&scratch);
    tcb_arena_release(&arena);
    return tcb_blame(column, status, error);
}

static tcb_status verify_extension(const tcb_table *table, const tcb_slot *slot, tcb_error *error)
{
    tcb_arena arena = {.heap = &tcb_table_mutable(table)->heap};
    tcb_block block;
    tcb_status status = open_whole_block(table, slot, &arena, &block, error);
    tcb_arena_release(&arena);
    if (status < 0)
        tcb_error_prefix(error, "extension 0x%" PRIx32, (uint32_t)slot->descriptor.tag);
    return status;
}

static tcb_status verify_table(const tcb_table *table, bool unknown_passes, tcb_error *error)
{
    for (size_t i = 0; i < table->header.descriptors; i++) {
        const tcb_slot *slot = &table->slots[i];
        TCB_TRY(tcb_is_extension(&slot->descriptor)
                    ? verify_extension(table, slot, error)
                    : verify_column(slot->column, unknown_passes, error));
    }
    return tcb_verify_key_indexes(table, error);
}

tcb_status tcb_column_verify(const tcb_column *column, tcb_error *error)
{
    return verify_column(column->owner, false, error);
}

tcb_status tcb_verify(const tcb_table *table, tcb_error *error)
{
    return verify_table(table, false, error);
}

tcb_status tcb_verify_known(const tcb_table *table, tcb_error *error)
{
    return verify_table(table, true, error);
}

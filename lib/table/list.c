#include "table/list.h"

#include "table/open.h"

tcb_status tcb_table_part_list(const tcb_table *table, tcb_arena *arena, tcb_part_list *list,
                               tcb_error *error)
{
    tcb_block *block = NULL;
    if (tcb_is_container(table, TCB_TAG_PARTS))
        TCB_TRY(tcb_table_extension(table, TCB_TAG_PARTS, &block, error));
    if (!block)
        return TCB_ABSENT;
    tcb_input in = {.data = block->data, .size = block->size, .origin = block->origin};
    tcb_status status = tcb_block_check(block, 0, block->size, error);
    if (status == TCB_OK)
        status = tcb_part_list_read(&in, arena, list, error);
    return tcb_guard_check(table->guard, status, error);
}

tcb_status tcb_open_list(const char *path, const tcb_options *options, tcb_arena *arena,
                         tcb_part_list *list, tcb_error *error)
{
    tcb_table *table;
    const tcb_location where = {.kind = TCB_AT_PATH, .path = path};
    TCB_TRY(tcb_open_at(&where, options, TCB_OPEN_LISTS, &table, error));
    tcb_status status = tcb_table_part_list(table, arena, list, error);
    tcb_close(table);
    return status;
}

/* A table's constraints: its schema's, taken on opening, and its file's, read on first use. */
#include "table/load.h"
#include "tcbmap/column.h"

static bool type_in_table(const void *table, int32_t tag, tcb_type *type)
{
    const tcb_column *column = tcb_column_by_tag(table, tag);
    if (column)
        *type = tcb_declared_type(tcb_column_type(column)); /* opening may not have ended */
    return column;
}

static tcb_constraints *constraints_of(tcb_table *table)
{
    if (!table->constraints.items.heap)
        table->constraints = tcb_constraints_start(&table->heap);
    return &table->constraints;
}

tcb_status tcb_load_constraints(tcb_table *table, const tcb_schema *schema, tcb_error *error)
{
    size_t count;
    const tcb_constraint *declared = tcb_schema_constraints(schema, &count);
    for (size_t i = 0; i < count; i++)
        TCB_TRY(
            tcb_constraints_add(constraints_of(table), &declared[i], type_in_table, table, error));
    return TCB_OK;
}

static tcb_status read_stored_constraints(tcb_table *table, tcb_error *error)
{
    tcb_block *block;
    tcb_status status = tcb_table_extension(table, TCB_TAG_CONSTRAINTS, &block, error);
    if (status != TCB_OK)
        return status == TCB_ABSENT ? TCB_OK : status;
    TCB_TRY(tcb_block_check(block, 0, block->size, error));
    tcb_input in = tcb_block_input(block, 0);
    return tcb_constraints_read(constraints_of(table), &in, type_in_table, table, error);
}

tcb_status tcb_table_constraints(const tcb_table *table, const tcb_constraint **constraints,
                                 size_t *count, tcb_error *error)
{
    tcb_table *lazy = tcb_table_mutable(table);
    tcb_status status = TCB_OK;
    if (!atomic_load(&lazy->constraints_are_read)) {
        tcb_lock_acquire(&lazy->key_lock);
        if (!atomic_load(&lazy->constraints_are_read))
            status = read_stored_constraints(lazy, error);
        atomic_store(&lazy->constraints_are_read, status == TCB_OK);
        tcb_lock_release(&lazy->key_lock);
    }
    status = tcb_guard_check(table->guard, status, error);
    *count = 0;
    *constraints = status == TCB_OK ? tcb_constraints_list(&table->constraints, count) : NULL;
    return status;
}

/* Paying all of a table's one-time costs at once. */
#include "table/table.h"
#include "tcbmap.h"
#include "tcbmap/constraints.h"

/* A column from a later format cannot be read, and is no reason to refuse the others. */
static tcb_status warm_column_at(void *table, size_t index, uint32_t worker, tcb_error *error)
{
    (void)worker;
    tcb_status status = tcb_column_warm(tcb_column_at(table, index), error);
    return status == TCB_ERR_UNSUPPORTED ? TCB_OK : status;
}

static tcb_status warm_declared_key(const tcb_table *table, const tcb_constraint *key,
                                    tcb_error *error)
{
    const tcb_column *columns[TCB_MAX_KEY_COLUMNS];
    for (size_t i = 0; i < key->count; i++)
        columns[i] = tcb_column_by_tag(table, key->tags[i]);
    const tcb_index *index;
    TCB_TRY(tcb_index_on(columns, key->count, &index, error));
    return tcb_index_warm(index, error);
}

tcb_status tcb_table_warm(const tcb_table *table, tcb_error *error)
{
    TCB_TRY(tcb_parallel_for(tcb_column_count(table), table->threads, warm_column_at,
                             tcb_table_mutable(table), error));
    const tcb_constraint *constraints;
    size_t count;
    TCB_TRY(tcb_table_constraints(table, &constraints, &count, error));
    for (size_t i = 0; i < count; i++)
        if (constraints[i].kind != TCB_CONSTRAINT_REF)
            TCB_TRY(warm_declared_key(table, &constraints[i], error));
    for (size_t i = 0;; i++) {
        const tcb_index *index;
        tcb_status status = tcb_stored_index(table, i, &index, error);
        if (status != TCB_OK)
            return status == TCB_END ? TCB_OK : status;
        TCB_TRY(tcb_index_warm(index, error));
    }
}

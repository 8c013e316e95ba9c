/* Warming a column, and hints about its pages. */
#include "column/settle.h"
#include "tcbmap/column.h"

static tcb_status warm_column(const tcb_column *column, tcb_error *error)
{
    const tcb_column *owner = column->owner;
    tcb_plan *plan;
    TCB_TRY(tcb_column_plan(column, &plan, error));
    TCB_TRY(tcb_block_check(&plan->block, 0, plan->block.size, error));
    tcb_slice slice = owner->root.slices[TCB_SLICE_SEEK];
    if (slice.size) {
        tcb_block *points;
        TCB_TRY(tcb_table_extension(owner->table, TCB_TAG_SEEK, &points, error));
        TCB_TRY(tcb_block_check(points, slice.at, (size_t)slice.at + slice.size, error));
    }
    if (plan->values.dictionary)
        TCB_TRY(tcb_dictionary_build_all(plan->values.dictionary, error));
    tcb_settle(tcb_value_holder(owner), &plan->values);
    return tcb_plan_reach_end(plan, error);
}

tcb_status tcb_column_warm(const tcb_column *column, tcb_error *error)
{
    return tcb_blame(column, warm_column(column, error), error);
}

static void advise_column(const tcb_column *column, tcb_advice advice)
{
    const tcb_table *table = column->table;
    const uint8_t *bytes = table->source.data + column->slot->offset;
    while (table->parent && !table->source.copy)
        table = table->parent;
    /* Evicting anything but a file's mapping would lose its contents. */
    if (table->source.mapping.start)
        tcb_os_advise(bytes, column->slot->descriptor.size, advice);
}

void tcb_column_prefetch(const tcb_column *column)
{
    advise_column(column, TCB_ADVISE_PREFETCH);
}

void tcb_column_evict(const tcb_column *column)
{
    advise_column(column, TCB_ADVISE_EVICT);
}

/* Warming a column, and hints about its pages. */
#include "column/column.h"

static tcb_status warm_column(const tcb_column *column, tcb_error *error)
{
    tcb_decoder *decoder;
    tcb_parser parser;
    TCB_TRY(tcb_column_decoder(column, &decoder, error));
    tcb_column *owner = column->owner;
    TCB_TRY(tcb_column_parser(owner, NULL, &parser, error));
    TCB_TRY(tcb_check_shortcuts(&parser.stored, error));
    tcb_lock_acquire(&owner->lock);
    tcb_status status = tcb_decoder_warm(decoder, &owner->arena, error);
    tcb_lock_release(&owner->lock);
    if (status == TCB_OK)
        tcb_column_try_direct_cells(tcb_value_holder(owner), tcb_decoder_values(decoder));
    return status;
}

tcb_status tcb_column_warm(const tcb_column *column, tcb_error *error)
{
    return tcb_column_finish(column, warm_column(column, error), error);
}

static void advise_column(const tcb_column *column, tcb_advice advice)
{
    if (!column)
        return;
    const tcb_table *table = column->table;
    const uint8_t *bytes = table->source.data + column->slot->offset;
    while (table->parent)
        table = table->parent;
    tcb_source_advise(&table->source, bytes, column->slot->descriptor.size, advice);
}

void tcb_column_prefetch(const tcb_column *column)
{
    advise_column(column, TCB_ADVISE_PREFETCH);
}

void tcb_column_evict(const tcb_column *column)
{
    advise_column(column, TCB_ADVISE_EVICT);
}

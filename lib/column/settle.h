/* A column is settled once addressed reads have no check left to make. */
#ifndef TCB_COLUMN_SETTLE_H
#define TCB_COLUMN_SETTLE_H

#include "column/column.h"

TCB_INLINE size_t tcb_settled_rows(const tcb_column *column)
{
    return atomic_load_explicit(&column->settled_rows, memory_order_acquire);
}

/* Opens the shortest path if nothing is left to check or to build. */
TCB_INLINE void tcb_settle(const tcb_column *column, const tcb_values *values)
{
    if (tcb_block_is_checked(values->block) &&
        (column->raw_presence || !tcb_column_presence(column)->stored) &&
        (!values->dictionary || tcb_dictionary_is_built(values->dictionary)))
        atomic_store_explicit(&tcb_column_mutable(column)->settled_rows, column->address.rows,
                              memory_order_release);
}

#endif

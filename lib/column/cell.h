/* One cell, for loops in the library that cannot afford a call and a switch on the type. */
#ifndef TCB_COLUMN_CELL_H
#define TCB_COLUMN_CELL_H

#include "column/settle.h"
#include "tcbmap/read.h"

/* tcb_get() for a column that is not NULL and a valid C type. */
TCB_INLINE tcb_status tcb_cell(const tcb_column *column, tcb_ctype as, size_t row, void *value,
                               tcb_error *error)
{
    return tcb_get(column, as, row, value, error);
}

/* Starts the first loads of a cell, if the column is on the direct route. */
TCB_INLINE void tcb_cell_prefetch(const tcb_column *column, size_t row)
{
    if (row < tcb_settled_rows(column))
        TCB_PREFETCH(tcb_address_byte(&column->address, row));
}

#endif

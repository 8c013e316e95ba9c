/* One cell, for loops in the library that cannot afford a call and a switch on the type. */
#ifndef TCB_COLUMN_CELL_H
#define TCB_COLUMN_CELL_H

#include "column/column.h"
#include "tcbmap/read.h"

TCB_INLINE size_t tcb_direct_rows(const tcb_column *column, tcb_ctype as)
{
    return atomic_load_explicit(&column->direct_rows[as], memory_order_acquire);
}

/* What direct cells do not serve: first uses, checks, walks, promotions and errors. */
TCB_MUST_CHECK tcb_status tcb_get_general_cell(const tcb_column *column, size_t row, void *value,
                                               tcb_error *error, tcb_ctype as);

/* tcb_get() for a valid C type. */
TCB_INLINE tcb_status tcb_get_cell(const tcb_column *column, tcb_ctype as, size_t row, void *value,
                                   tcb_error *error)
{
    if (TCB_LIKELY(column && row < tcb_direct_rows(column, as)))
        return column->cells->cell(column->cells, row, value, error);
    return tcb_get_general_cell(column, row, value, error, as);
}

/* Starts the first loads of a cell, if the column has direct cells. */
TCB_INLINE void tcb_cell_prefetch(const tcb_column *column, size_t row)
{
    if (row >= tcb_direct_rows(column, column->ctype))
        return;
    const tcb_direct *cells = column->cells;
    TCB_PREFETCH(cells->first_loads + (size_t)((uint64_t)row * cells->first_load_bits / 8));
    if (cells->presence)
        TCB_PREFETCH(cells->presence + row / 8);
}

/* Asks for a RAW string's text where it would lie if the strings of its group were all of one size.
 * That takes only the bases, which are few and so are cached. Even a guess that is some lines off
 * has the page's address translated while the row's own offset is on its way. */
TCB_INLINE void tcb_cell_prefetch_text(const tcb_column *column, size_t row)
{
    if (row >= tcb_direct_rows(column, TCB_AS_STRING))
        return;
    const tcb_direct *cells = column->cells;
    const tcb_offsets *offsets = &cells->offsets;
    size_t group = row >> offsets->shift;
    if (cells->field != TCB_FIELD_NONE || cells->value < TCB_VALUE_TEXT ||
        group >= cells->entry_count >> offsets->shift)
        return;
    uint32_t base = tcb_load_u32(offsets->bases + group * sizeof base);
    uint32_t size = tcb_load_u32(offsets->bases + (group + 1) * sizeof base) - base;
    uint64_t guess = base + ((uint64_t)size * (row - (group << offsets->shift)) >> offsets->shift);
    TCB_PREFETCH(cells->entries + (size_t)TCB_MIN(guess, offsets->total));
}

#endif

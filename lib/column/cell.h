/* One cell, for loops in the library that cannot afford a call and a switch on the type. */
#ifndef TCB_COLUMN_CELL_H
#define TCB_COLUMN_CELL_H

#include "column/column.h"
#include "tcbmap/read.h"

/* The public headers are also C++, so they cannot declare a count of rows as _Atomic. */
TCB_INLINE _Atomic uint32_t *tcb_shared_count(const uint32_t *count)
{
    return (_Atomic uint32_t *)count;
}

TCB_INLINE size_t tcb_direct_rows(const tcb_column *column, tcb_ctype as)
{
    return atomic_load_explicit(tcb_shared_count(&column->cells.rows[as]), memory_order_acquire);
}

TCB_INLINE size_t tcb_plain_rows(const tcb_column *column, tcb_ctype as)
{
    return atomic_load_explicit(tcb_shared_count(&column->cells.plain_rows[as]),
                                memory_order_acquire);
}

/* What direct cells do not serve: first uses, checks, walks, promotions and errors. */
TCB_MUST_CHECK tcb_status tcb_get_general_cell(const tcb_column *column, tcb_ctype as, size_t row,
                                               void *value, tcb_error *error);

/* tcb_get() for a valid column and C type. The caller asks the guard after its last cell. */
TCB_INLINE tcb_status tcb_get_cell(const tcb_column *column, tcb_ctype as, size_t row, void *value,
                                   tcb_error *error)
{
    tcb_status status = TCB_LIKELY(row < tcb_direct_rows(column, as))
                            ? tcb_load_cell(&column->cells, as, row, false, value)
                            : TCB_ERR_RANGE;
    return TCB_LIKELY(status >= 0) ? status : tcb_get_general_cell(column, as, row, value, error);
}

/* Starts the first loads of a cell, if the column has direct cells. */
TCB_INLINE void tcb_cell_prefetch(const tcb_column *column, size_t row)
{
    if (row >= tcb_direct_rows(column, column->ctype))
        return;
    TCB_PREFETCH(column->first_loads + (size_t)((uint64_t)row * column->first_load_bits / 8));
    if (column->cells.presence)
        TCB_PREFETCH(column->cells.presence + row / 8);
}

/* Asks for a RAW string's text where it would lie if the strings of its group were all of one size.
 * That takes only the bases, which are few and so are cached, and not the row's own offset. */
TCB_INLINE void tcb_cell_prefetch_text(const tcb_column *column, size_t row)
{
    if (row >= tcb_direct_rows(column, TCB_AS_STRING) ||
        column->cells.direct->field != TCB_FIELD_NONE)
        return;
    const tcb_direct *direct = column->cells.direct;
    const tcb_offsets *offsets = &direct->offsets;
    size_t group = row >> offsets->shift;
    if (direct->value < TCB_VALUE_TEXT || group >= direct->entry_count >> offsets->shift)
        return;
    uint32_t base = tcb_load_u32(offsets->bases + group * sizeof base);
    uint32_t size = tcb_load_u32(offsets->bases + (group + 1) * sizeof base) - base;
    uint64_t guess = base + ((uint64_t)size * (row - (group << offsets->shift)) >> offsets->shift);
    uintptr_t text = (uintptr_t)direct->entries + (uintptr_t)guess;
    TCB_UNROLL
    for (uintptr_t line = 0; line < 3; line++)
        TCB_PREFETCH((const void *)(text + (line - 1) * 64)); /* NOLINT(*-no-int-to-ptr) */
}

#endif

/* A column's lazy states. Each arrow is taken once, under the column's lock.
 *
 *     closed --any use--> bitmaps open --a use of values--> open --all checks made--> direct cells
 *                                                            |                             ^
 *                                                            +------ tcb_column_warm ------+
 *
 * An open column checks what each read uses, and walks where its block cannot be addressed. With
 * direct cells, tcb_get_*() reads in the caller's own code; see tcbmap/cells.h.
 */
#ifndef TCB_COLUMN_COLUMN_H
#define TCB_COLUMN_COLUMN_H

#include "table/handle.h"

/* The first step of every public call that reads a column. */
TCB_INLINE tcb_status tcb_column_require(const tcb_column *column, tcb_error *error)
{
    if (TCB_LIKELY(column))
        return TCB_OK;
    return TCB_FAIL(error, TCB_ERR_NOT_FOUND, "there is no such column");
}

/* The last step: names the column in an error, and refuses what was read from a changed file. */
TCB_INLINE tcb_status tcb_column_finish(const tcb_column *column, tcb_status status,
                                        tcb_error *error)
{
    if (TCB_UNLIKELY(!column))
        return status;
    return tcb_guard_check(column->table->guard, tcb_blame(column, status, error), error);
}

/* The handle that reads a column's values: itself, or its elements if it is an array. */
static inline tcb_column *tcb_value_holder(const tcb_column *column)
{
    return column->elements ? column->elements : tcb_column_mutable(column);
}

/* tcb_column_decoder(), _bitmap() and _values() open as much as they need, and refuse NULL. */

TCB_MUST_CHECK tcb_status tcb_column_decoder(const tcb_column *column, tcb_decoder **decoder,
                                             tcb_error *error);

/* A column's bitmap, and how many items it has. */
TCB_MUST_CHECK tcb_status tcb_column_bitmap(const tcb_column *column, tcb_bitmap **bitmap,
                                            size_t *length, tcb_error *error);

/* The values of a scalar column, if they can be read as `as`. */
TCB_MUST_CHECK tcb_status tcb_column_values(const tcb_column *column, tcb_ctype as,
                                            tcb_values **values, tcb_error *error);

/* The bitmap of a column whose bitmaps are open, as they are after tcb_column_bitmap(). */
TCB_INLINE tcb_bitmap *tcb_column_presence(const tcb_column *column)
{
    return atomic_load_explicit(&column->presence, memory_order_acquire);
}

/* A parser for the column's block, with all that the extensions store about it. */
TCB_MUST_CHECK tcb_status tcb_column_parser(const tcb_column *column, tcb_arena *arena,
                                            tcb_parser *parser, tcb_error *error);

/* Checks the checksums of the column's seek points and directory. */
TCB_MUST_CHECK tcb_status tcb_check_shortcuts(const tcb_shortcuts *stored, tcb_error *error);

/* Moves an open column on to direct cells, if no check is left to make. */
void tcb_column_try_direct_cells(const tcb_column *column, tcb_values *values);

TCB_COLD tcb_status tcb_refuse_range(const tcb_column *column, size_t first, size_t count,
                                     size_t length, tcb_error *error);

TCB_INLINE tcb_status tcb_check_range(const tcb_column *column, size_t first, size_t count,
                                      size_t length, tcb_error *error)
{
    if (TCB_LIKELY(tcb_within(first, count, length)))
        return TCB_OK;
    (void)tcb_refuse_range(column, first, count, length, error);
    return TCB_ERR_RANGE;
}

#endif

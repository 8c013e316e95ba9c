/* A range or a list of rows, for code that reads either in the same way. */
#ifndef TCB_COLUMN_SELECTION_H
#define TCB_COLUMN_SELECTION_H

#include "base/arith.h"
#include "tcbmap/types.h"

typedef struct tcb_selection {
    const uint32_t *rows; /* NULL for the rows from `first` on */
    size_t first;
    size_t count;
} tcb_selection;

static inline size_t tcb_selection_row(tcb_selection selection, size_t index)
{
    return selection.rows ? selection.rows[index] : selection.first + index;
}

/* At most `most` of the rows that follow the first `done`. */
static inline tcb_selection tcb_selection_part(tcb_selection selection, size_t done, size_t most)
{
    return (tcb_selection){selection.rows ? selection.rows + done : NULL, selection.first + done,
                           TCB_MIN(selection.count - done, most)};
}

/* tcb_read() or tcb_gather(). */
TCB_MUST_CHECK tcb_status tcb_read_selection(const tcb_column *column, tcb_ctype as,
                                             tcb_selection selection, void *values,
                                             uint8_t *presence, tcb_error *error);

/* tcb_gather_arrays() for a range too. */
TCB_MUST_CHECK tcb_status tcb_read_selection_arrays(const tcb_column *column,
                                                    tcb_selection selection, tcb_range *elements,
                                                    uint8_t *presence, tcb_error *error);

#endif

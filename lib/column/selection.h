/* A range or a list of rows, for code that reads either in the same way. */
#ifndef TCB_COLUMN_SELECTION_H
#define TCB_COLUMN_SELECTION_H

#include "codec/bitmap.h"
#include "tcbmap/read.h"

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
static inline tcb_selection tcb_subselection(tcb_selection selection, size_t done, size_t most)
{
    return (tcb_selection){selection.rows ? selection.rows + done : NULL, selection.first + done,
                           TCB_MIN(selection.count - done, most)};
}

TCB_INLINE TCB_MUST_CHECK tcb_status tcb_read_selection(const tcb_column *column, tcb_ctype as,
                                                        tcb_selection selection, void *values,
                                                        uint8_t *presence, tcb_error *error)
{
    return selection.rows
               ? tcb_gather(column, as, selection.rows, selection.count, values, presence, error)
               : tcb_read(column, as, selection.first, selection.count, values, presence, error);
}

/* tcb_gather_arrays() for a range too. */
TCB_MUST_CHECK tcb_status tcb_read_selection_arrays(const tcb_column *column,
                                                    tcb_selection selection, tcb_range *elements,
                                                    uint8_t *presence, tcb_error *error);

/* tcb_read_codes() and tcb_read_presence() for a list too. */
TCB_MUST_CHECK tcb_status tcb_read_selection_codes(const tcb_column *column,
                                                   tcb_selection selection, int32_t *codes,
                                                   uint8_t *presence, tcb_error *error);
TCB_MUST_CHECK tcb_status tcb_read_selection_presence(const tcb_column *column,
                                                      tcb_selection selection, uint8_t *presence,
                                                      tcb_error *error);

/* TCB_ERR_RANGE unless every row is below `length`. */
TCB_MUST_CHECK tcb_status tcb_check_selection(const tcb_column *column, tcb_selection selection,
                                              size_t length, tcb_error *error);

/* The bits of rows that exist. */
TCB_INLINE TCB_MUST_CHECK tcb_status tcb_select_bits(tcb_bitmap *bitmap, tcb_selection selection,
                                                     uint8_t *out, tcb_error *error)
{
    return selection.rows ? tcb_bitmap_gather(bitmap, selection.rows, selection.count, out, error)
                          : tcb_bitmap_read(bitmap, selection.first, selection.count, out, error);
}

#endif

/* Letting a stored key index rule rows out. */
#ifndef TCB_SCAN_INDEXED_H
#define TCB_SCAN_INDEXED_H

#include "scan/bits.h"
#include "scan/condition.h"

/* If the file has an index that finds the predicate's rows for less than a scan of `scanned` rows
 * costs, clears the bits of the others. A few that fail the predicate may be left. */
TCB_MUST_CHECK tcb_status tcb_keep_indexed(const tcb_column *column, const tcb_predicate *predicate,
                                           size_t scanned, tcb_row_bits rows, tcb_arena *arena,
                                           tcb_error *error);

#endif

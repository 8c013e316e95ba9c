/* Which rows of an array column have an element that meets a predicate. */
#ifndef TCB_SCAN_CONTAINS_H
#define TCB_SCAN_CONTAINS_H

#include "scan/bits.h"
#include "scan/condition.h"

/* Clears the bits of the other rows. */
TCB_MUST_CHECK tcb_status tcb_keep_containing(const tcb_column *array,
                                              const tcb_predicate *predicate, tcb_row_bits rows,
                                              tcb_arena *arena, tcb_error *error);

#endif

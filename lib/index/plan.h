/* The lazy index of one column: where its bitmaps, lengths, dictionary and values lie.
 *
 * It is made in two steps, so that asking about presence never walks a dictionary. A step that
 * failed may be taken again once its allocations are released.
 */
#ifndef TCB_INDEX_PLAN_H
#define TCB_INDEX_PLAN_H

#include "decode/arrays.h"
#include "decode/bitmap.h"

typedef struct tcb_plan {
    tcb_block block;
    tcb_values values; /* of the rows, or of an array column's elements */
    tcb_bitmap row_bitmap;
    tcb_bitmap element_bitmap;
    tcb_arrays arrays;

    tcb_type type;
    tcb_encoding encoding;
    uint32_t rows;
    tcb_parser after_bitmaps;
} tcb_plan;

/* For a zeroed plan with its block set. `stored` may be NULL. */
TCB_MUST_CHECK tcb_status tcb_plan_bitmaps(tcb_plan *plan, const tcb_header *header,
                                           const tcb_descriptor *descriptor,
                                           const tcb_stored_points *stored, tcb_arena *arena,
                                           tcb_error *error);
TCB_MUST_CHECK tcb_status tcb_plan_values(tcb_plan *plan, tcb_error *error);

/* Adds every seek point that is missing. */
TCB_MUST_CHECK tcb_status tcb_plan_reach_end(tcb_plan *plan, tcb_error *error);

/* Checks all of a block whose plan was made without stored points. */
TCB_MUST_CHECK tcb_status tcb_plan_verify(tcb_plan *plan, tcb_error *error);

#endif

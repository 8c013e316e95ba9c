/* The lazy index of one column: where its bitmaps, lengths, dictionary and values lie.
 *
 * It is made in two steps, so that asking about presence never walks a dictionary. A step that
 * failed may be taken again once its allocations are released.
 */
#ifndef TCB_CODEC_PLAN_H
#define TCB_CODEC_PLAN_H

#include "codec/array/decode.h"
#include "codec/bitmap.h"

typedef struct tcb_array_plan {
    tcb_bitmap element_bitmap;
    tcb_arrays rows;
} tcb_array_plan;

/* A table may have thousands of these, so it is kept small. */
typedef struct tcb_plan {
    tcb_block block;
    tcb_values values; /* of the rows, or of an array column's elements */
    tcb_bitmap row_bitmap;
    tcb_array_plan *array; /* NULL for a scalar column */

    tcb_type type;
    tcb_encoding encoding;
    uint32_t rows;
    uint32_t values_at; /* where the first step ended, in the block and in the outline */
    uint32_t outline_at;
} tcb_plan;

/* Both take a parser with its version, shortcuts and arena. The plan starts zeroed, with its block
 * set. */
TCB_MUST_CHECK tcb_status tcb_plan_bitmaps(tcb_plan *plan, const tcb_descriptor *descriptor,
                                           uint32_t rows, tcb_parser *parser, tcb_error *error);
TCB_MUST_CHECK tcb_status tcb_plan_values(tcb_plan *plan, tcb_parser *parser, tcb_error *error);

/* Both steps from the block alone, adding its outline to `outline`. */
TCB_MUST_CHECK tcb_status tcb_plan_afresh(tcb_plan *plan, const tcb_header *header,
                                          const tcb_descriptor *descriptor, tcb_arena *arena,
                                          tcb_buffer *outline, tcb_error *error);

/* Adds every seek point that is missing. */
TCB_MUST_CHECK tcb_status tcb_plan_reach_end(tcb_plan *plan, tcb_error *error);

/* Checks all of a block that was planned afresh. */
TCB_MUST_CHECK tcb_status tcb_plan_verify(tcb_plan *plan, tcb_error *error);

#endif

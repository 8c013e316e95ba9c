/* RAW variable arrays, in which each row's length stands before its elements.
 *
 * In a position, `value` counts the rows begun, `item` is the next element and `left` is what
 * remains of its row.
 */
#ifndef TCB_CODEC_RAW_ROWS_H
#define TCB_CODEC_RAW_ROWS_H

#include "codec/seek.h"

typedef struct tcb_raw_rows {
    tcb_block *block;
    tcb_element element;
    uint32_t rows;
    uint32_t elements;
    tcb_seek seek;
} tcb_raw_rows;

TCB_INLINE tcb_status tcb_refuse_element_total(const tcb_input *in, tcb_error *error)
{
    return TCB_MALFORMED(in, error, "the arrays are over the format's limit of 2^31 - 1 elements");
}

/* Counts the elements, which takes a walk to the end, and leaves the parser there. */
TCB_MUST_CHECK tcb_status tcb_raw_rows_open(tcb_raw_rows *stream, tcb_parser *parser,
                                            tcb_element element, uint32_t rows, tcb_error *error);

/* The count + 1 offsets from row `first`. */
TCB_MUST_CHECK tcb_status tcb_raw_rows_offsets(const tcb_raw_rows *stream, size_t first,
                                               size_t count, int32_t *out, tcb_error *error);

TCB_MUST_CHECK tcb_status tcb_raw_rows_seek(const tcb_raw_rows *stream, size_t element,
                                            tcb_position *position, tcb_error *error);

/* Reads the next elements, or passes them if `out` is NULL. */
TCB_MUST_CHECK tcb_status tcb_raw_rows_read(const tcb_raw_rows *stream, tcb_position *position,
                                            size_t count, void *out, tcb_error *error);

#endif

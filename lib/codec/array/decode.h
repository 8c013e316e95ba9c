/* The body of an array column: where each row's elements start, and the elements. */
#ifndef TCB_CODEC_ARRAY_DECODE_H
#define TCB_CODEC_ARRAY_DECODE_H

#include "codec/values.h"

typedef struct tcb_arrays {
    uint32_t fixed_length;
    bool has_lengths;     /* they are a stream of their own, as in a variable ARRAY */
    tcb_integers offsets; /* their running totals */
    tcb_values *elements;
} tcb_arrays;

/* Takes the rest of the block. `encoding` is RAW or ARRAY. */
TCB_MUST_CHECK tcb_status tcb_arrays_open(tcb_arrays *arrays, tcb_values *elements,
                                          tcb_parser *parser, tcb_type type, tcb_encoding encoding,
                                          uint32_t rows, tcb_error *error);

/* The count + 1 offsets from row `first`. They never fall, nor pass the number of elements. */
TCB_MUST_CHECK tcb_status tcb_arrays_offsets(tcb_arrays *arrays, size_t first, size_t count,
                                             int32_t *out, tcb_error *error);

#endif

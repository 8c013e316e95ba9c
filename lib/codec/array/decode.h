/* The body of an array column: where each row's elements start, and the elements. */
#ifndef TCB_CODEC_ARRAY_DECODE_H
#define TCB_CODEC_ARRAY_DECODE_H

#include "codec/direct/lister.h"
#include "codec/values.h"

typedef struct tcb_arrays {
    uint32_t rows;
    uint32_t fixed_length;
    tcb_values *elements;

    /* The offsets of variable arrays: stored, or built by warming. NULL until then. */
    const tcb_offsets *_Atomic direct;
    tcb_offsets offsets;
    tcb_block *lists;    /* the extension that holds them, if they are stored */
    atomic_bool checked; /* all of them have matched their checksums */

    /* Lengths that are a stream of their own, as in a variable ARRAY. */
    const char *length_encoding; /* its name; NULL if there is no such stream */
    uint32_t lengths_size;
    tcb_integers lengths; /* read as their running totals */
} tcb_arrays;

/* Takes the rest of the block. `encoding` is RAW or ARRAY, and both structs start zeroed. */
TCB_MUST_CHECK tcb_status tcb_arrays_open(tcb_arrays *arrays, tcb_values *elements,
                                          tcb_parser *parser, tcb_type type, tcb_encoding encoding,
                                          tcb_error *error);

/* The count + 1 offsets from row `first`. They never fall, nor pass the number of elements. */
TCB_MUST_CHECK tcb_status tcb_arrays_offsets(tcb_arrays *arrays, size_t first, size_t count,
                                             int32_t *out, tcb_error *error);

/* The elements that are stored for one row. */
TCB_MUST_CHECK tcb_status tcb_arrays_row(tcb_arrays *arrays, size_t row, tcb_range *elements,
                                         tcb_error *error);

/* As a codec's `list`, and as tcb_values_warm(). */
TCB_MUST_CHECK tcb_status tcb_arrays_list(tcb_arrays *arrays, tcb_lister *lister, tcb_error *error);
TCB_MUST_CHECK tcb_status tcb_arrays_warm(tcb_arrays *arrays, tcb_arena *arena, tcb_error *error);

TCB_MUST_CHECK tcb_status tcb_arrays_build_offsets(tcb_arrays *arrays, tcb_offsets *offsets,
                                                   tcb_arena *arena, tcb_error *error);

/* Makes `strings` a stream of each row of an int[] as a string of bytes. */
TCB_MUST_CHECK tcb_status tcb_arrays_as_strings(tcb_arrays *arrays, tcb_values *strings,
                                                tcb_arena *arena, tcb_error *error);

#endif

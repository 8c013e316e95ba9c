/* A stream of values in any encoding, decoded to the element's own C type. Cells, ranges, gathers,
 * views, cursors and statistics all come through here. */
#ifndef TCB_CODEC_VALUES_H
#define TCB_CODEC_VALUES_H

#include "codec/dictionary/decode.h"
#include "codec/packed/decode.h"
#include "codec/raw/rows.h"

/* What has to be walked, or addressed, to reach a value. */
typedef enum tcb_form {
    TCB_FORM_FIXED,    /* RAW at a fixed width */
    TCB_FORM_PACKED,   /* BITPACK */
    TCB_FORM_INTEGERS, /* the values, those of WHOLE, or a dictionary's codes */
    TCB_FORM_STRINGS,  /* RAW strings */
    TCB_FORM_ROWS      /* the elements of RAW variable arrays */
} tcb_form;

typedef struct tcb_values {
    tcb_block *block;
    uint32_t count;
    uint32_t start;
    uint32_t size; /* of the C type */
    tcb_form form;
    tcb_element element;
    tcb_encoding encoding;
    tcb_encoding inner; /* of WHOLE */
    tcb_dictionary *dictionary;
    union {
        tcb_packed packed;
        tcb_integers integers;
        tcb_seek strings;
        tcb_raw_rows rows;
    };
} tcb_values;

/* Both take the rest of the block. `encoding` is one that the element allows. */
TCB_MUST_CHECK tcb_status tcb_values_open(tcb_values *values, tcb_parser *parser,
                                          tcb_element element, tcb_encoding encoding,
                                          uint32_t count, tcb_error *error);
TCB_MUST_CHECK tcb_status tcb_values_open_rows(tcb_values *values, tcb_parser *parser,
                                               tcb_element element, uint32_t rows,
                                               tcb_error *error);

/* NULL if the values need no seek points. */
tcb_seek *tcb_values_points(tcb_values *values);

/* A read of `count` values from `first` begins, takes its steps and ends. Ending after the last
 * value checks that the block ends there too. */
TCB_MUST_CHECK tcb_status tcb_values_begin(tcb_values *values, size_t first, size_t count,
                                           tcb_position *position, tcb_error *error);
TCB_MUST_CHECK tcb_status tcb_values_end(tcb_values *values, size_t count,
                                         const tcb_position *position, tcb_error *error);

/* Steps of at most TCB_TILE values, or codes of a dictionary. */
TCB_MUST_CHECK tcb_status tcb_values_next(tcb_values *values, tcb_position *position, size_t count,
                                          void *out, tcb_error *error);
TCB_MUST_CHECK tcb_status tcb_values_next_codes(tcb_values *values, tcb_position *position,
                                                size_t count, int32_t *codes, tcb_error *error);

static inline bool tcb_values_have_runs(const tcb_values *values)
{
    if (values->form == TCB_FORM_PACKED)
        return values->packed.bytes.encoding != TCB_RAW && values->packed.bytes.integers.runs;
    return values->form == TCB_FORM_INTEGERS && values->integers.runs;
}

typedef struct tcb_value_run {
    size_t count;
    tcb_value value;
    int32_t step; /* 0 unless the element is an int */
} tcb_value_run;

/* A step over one stored run, of at most `most` values. TCB_ABSENT if none starts here. */
TCB_MUST_CHECK tcb_status tcb_values_next_run(tcb_values *values, tcb_position *position,
                                              size_t most, tcb_value_run *run, tcb_error *error);

/* Decodes everything, without expanding runs. */
TCB_MUST_CHECK tcb_status tcb_values_verify(tcb_values *values, tcb_error *error);

#endif

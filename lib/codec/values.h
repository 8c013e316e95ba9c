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
    tcb_ctype ctype;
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

/* The calls below want items that exist, check the checksums of what they use, and know nothing of
 * presence. Values come in the element's own C type. */

TCB_MUST_CHECK tcb_status tcb_values_read(tcb_values *values, size_t first, size_t count, void *out,
                                          tcb_error *error);
TCB_MUST_CHECK tcb_status tcb_values_gather(tcb_values *values, const uint32_t *rows, size_t count,
                                            void *out, tcb_error *error);

/* The block's own bytes, at any alignment, or TCB_ABSENT. A true bool is any byte but 0. */
TCB_MUST_CHECK tcb_status tcb_values_lend(tcb_values *values, size_t first, size_t count,
                                          const uint8_t **bytes, tcb_error *error);

/* Numbers of one width, where they lie. In a dictionary column they are codes, not yet checked
 * against the number of entries. */
typedef struct tcb_fields {
    const uint8_t *bytes;
    size_t size;    /* that may be loaded, often far beyond the last field */
    unsigned bit;   /* of the first field, below 8 */
    unsigned width; /* in bits */
    int64_t base;   /* added to each */
    bool counters;  /* each is a zigzag varint of width / 8 bytes, and the base is 0 */
} tcb_fields;

/* TCB_ABSENT unless the values, or their codes, are stored so. */
TCB_MUST_CHECK tcb_status tcb_values_fields(tcb_values *values, size_t first, size_t count,
                                            tcb_fields *fields, tcb_error *error);

static inline bool tcb_values_have_dictionary(const tcb_values *values)
{
    return values->dictionary;
}

/* These three need a dictionary. */
size_t tcb_values_entry_count(const tcb_values *values);
TCB_MUST_CHECK tcb_status tcb_values_entries(tcb_values *values, size_t first, size_t count,
                                             void *out, tcb_error *error);
TCB_MUST_CHECK tcb_status tcb_values_codes(tcb_values *values, size_t first, size_t count,
                                           int32_t *codes, tcb_error *error);

enum { TCB_RUN_BATCH = 256 };

/* Run i holds value, value + step, value + 2 * step... without wrapping, up to item ends[i]. */
typedef struct tcb_runs {
    size_t count;
    uint32_t ends[TCB_RUN_BATCH];
    int32_t steps[TCB_RUN_BATCH];    /* 0 unless the element is an int */
    tcb_value values[TCB_RUN_BATCH]; /* packed at the size of their C type, or int32_t codes */
} tcb_runs;

/* The first runs of [first, end), which is not empty, or TCB_ABSENT if none starts at `first`. */
TCB_MUST_CHECK tcb_status tcb_values_runs(tcb_values *values, size_t first, size_t end,
                                          bool as_codes, tcb_runs *runs, tcb_error *error);

/* Decodes everything, without expanding runs. */
TCB_MUST_CHECK tcb_status tcb_values_verify(tcb_values *values, tcb_error *error);

#endif

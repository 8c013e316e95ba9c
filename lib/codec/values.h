/* A stream of values in any encoding: all that the layers above know about encodings.
 *
 * A read takes one of two routes. The direct route (direct/) serves a stream whose every item can
 * be addressed. The general route has the stream's codec (codec.h) walk from a seek point.
 *
 * The calls want items that exist, check the checksums of what they use, and know nothing of
 * presence. Values come in the element's own C type. Any number of threads may call them.
 */
#ifndef TCB_CODEC_VALUES_H
#define TCB_CODEC_VALUES_H

#include "codec/dictionary/decode.h"
#include "codec/packed/decode.h"
#include "codec/raw/rows.h"
#include "kernels/direct.h"

typedef struct tcb_values {
    uint32_t count;
    uint32_t size; /* of the C type */
    tcb_ctype ctype;
    tcb_block *block;

    /* The rest belongs to lib/codec. */
    const struct tcb_codec *codec;
    tcb_element element;
    tcb_encoding encoding;
    const char *inner_encoding; /* its name, inside WHOLE or BITPACK */
    uint32_t start;
    bool in_array;
    bool in_memory; /* its strings had to be spelled out */
    bool has_runs;
    bool has_counters; /* `integers` is in use */
    bool has_codes;

    const tcb_direct *_Atomic direct; /* NULL, `described`, or what warming built */
    tcb_direct described;             /* the value stage, and the others if opening found them */
    tcb_block *lists;                 /* the extension that holds the directory */
    tcb_checklist span_groups;        /* for a value stage with offsets */
    unsigned span_shift;
    atomic_bool checked; /* no read has a check left to make */
    atomic_bool damaged; /* checking ahead of the reads failed, and is not tried again */

    tcb_dictionary *dictionary; /* unless the entries have offsets */
    tcb_seek *points;           /* NULL if the general route needs none */
    union {
        tcb_packed packed;
        tcb_integers integers;
        tcb_seek strings;
        tcb_raw_rows rows;
    };
} tcb_values;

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
    return values->has_codes;
}

/* These four need a dictionary. */
static inline size_t tcb_values_entry_count(const tcb_values *values)
{
    return values->described.entry_count;
}
TCB_MUST_CHECK tcb_status tcb_values_entries(tcb_values *values, size_t first, size_t count,
                                             void *out, tcb_error *error);
TCB_MUST_CHECK tcb_status tcb_values_codes(tcb_values *values, size_t first, size_t count,
                                           int32_t *codes, tcb_error *error);
TCB_MUST_CHECK tcb_status tcb_values_gather_codes(tcb_values *values, const uint32_t *rows,
                                                  size_t count, int32_t *codes, tcb_error *error);

/* All the entries as an array of their C type, or TCB_ABSENT if the codec holds no such array. */
TCB_MUST_CHECK tcb_status tcb_values_lend_entries(tcb_values *values, const uint8_t **entries,
                                                  tcb_error *error);

/* Whether the strings, or a dictionary's numbers, lie in the block and not in decoded memory. */
static inline bool tcb_values_lie_in_block(const tcb_values *values)
{
    return !values->in_memory;
}

/* The stretch of memory in which all non-empty strings lie. */
TCB_MUST_CHECK tcb_status tcb_values_text(tcb_values *values, tcb_string *text, tcb_error *error);

static inline bool tcb_values_have_runs(const tcb_values *values)
{
    return values->has_runs;
}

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

/* Checks that the block ends with the last value, as a read of that value does. */
TCB_MUST_CHECK tcb_status tcb_values_check_end(tcb_values *values, tcb_error *error);

/* NULL for a stream on the general route. */
TCB_INLINE const tcb_direct *tcb_values_direct(const tcb_values *values)
{
    return atomic_load_explicit(&values->direct, memory_order_acquire);
}

/* Makes the checks for one item of a direct stream. False if a read of it would fail. */
bool tcb_values_check_item(tcb_values *values, size_t item);

/* Whether the stream is direct and has no check left to make. If reads have made nearly all of the
 * checks, this makes the rest. */
bool tcb_values_finish_checks(tcb_values *values);

#endif

/* The BOUNDS extension: the least and the greatest value of each zone of a scalar column, which
 * let a filter decide a zone without reading it. docs/format.md specifies the bytes. */
#ifndef TCB_FORMAT_BOUNDS_H
#define TCB_FORMAT_BOUNDS_H

#include "base/buffer.h"
#include "tcbmap/types.h"

enum { TCB_ZONE_ROWS = 8192, TCB_BOUND_WORDS = 4 };

/* Words that compare from first to last as the values do, with zeros in those that are unused. A
 * number is its ordinal and a uuid its text. A string is its first 32 bytes, padded with zeros, so
 * strings with equal bounds may differ. */
typedef struct tcb_bound {
    uint64_t words[TCB_BOUND_WORDS];
} tcb_bound;

/* If no value is present, `least` is above `most`. */
typedef struct tcb_bounds {
    tcb_bound least, most;
} tcb_bounds;

#define TCB_TOP_BOUND                                                                              \
    {                                                                                              \
        {                                                                                          \
            UINT64_MAX, UINT64_MAX, UINT64_MAX, UINT64_MAX                                         \
        }                                                                                          \
    }
#define TCB_ANY_BOUNDS ((tcb_bounds){{{0}}, TCB_TOP_BOUND})
#define TCB_NO_BOUNDS ((tcb_bounds){TCB_TOP_BOUND, {{0}}})

tcb_bound tcb_text_bound(tcb_string text);
int tcb_compare_bounds(const tcb_bound *a, const tcb_bound *b);

/* Turns stored bounds into those of `type`. They differ if one is for a uint64, and one a bigint.
 */
tcb_bounds tcb_bounds_as(tcb_type type, bool stored_unsigned, tcb_bounds stored);

/* Writing. Values come in their own C type, in batches of any size. */
typedef struct tcb_bounds_builder {
    tcb_ctype ctype;
    bool is_unsigned;
    int32_t tag;
    uint64_t rows;
    tcb_bounds zone;  /* of the rows since the last whole zone */
    tcb_bounds total; /* of all the rows so far */
} tcb_bounds_builder;

tcb_bounds_builder tcb_bounds_start(tcb_element element, bool is_unsigned, int32_t tag);

/* Both append finished zones to `slice`, which stays empty for a column of one zone. */
TCB_MUST_CHECK tcb_status tcb_bounds_add(tcb_bounds_builder *builder, const void *values,
                                         const uint8_t *presence, size_t count, tcb_buffer *slice,
                                         tcb_error *error);
TCB_MUST_CHECK tcb_status tcb_bounds_end(tcb_bounds_builder *builder, tcb_buffer *slice,
                                         tcb_error *error);

/* Reading. A column's slice is one record for each zone. */
size_t tcb_zone_record_size(tcb_ctype ctype);

/* False if the record is damaged. Each has a checksum of its own, which is always checked, because
 * wrong bounds would lose rows without a trace. */
TCB_MUST_CHECK bool tcb_zone_read(const uint8_t *slice, tcb_ctype ctype, int32_t tag, size_t zone,
                                  tcb_bounds *bounds);

#endif

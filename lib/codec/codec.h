/* The table of codecs: one row of functions for each family of encodings. */
#ifndef TCB_CODEC_CODEC_H
#define TCB_CODEC_CODEC_H

#include "codec/direct/lister.h"
#include "codec/values.h"

/* `open` may put the stream on the direct route. If it does so from a stored directory, no other
 * function but `lend` is called. A member that may be NULL says so. */
typedef struct tcb_codec {
    /* Takes the rest of the block, and fills in the value stage of `described`. */
    tcb_status (*open)(tcb_values *values, tcb_parser *parser, tcb_error *error);

    /* A walk seeks an item, takes steps of at most TCB_TILE, and after the last item asks where the
     * stream's bytes end. `as_codes` is for a stream that has codes. */
    tcb_status (*seek)(tcb_values *values, size_t item, tcb_position *position, tcb_error *error);
    tcb_status (*next)(tcb_values *values, tcb_position *position, size_t count, bool as_codes,
                       void *out, tcb_error *error);
    tcb_status (*end)(tcb_values *values, const tcb_position *position, uint32_t *offset,
                      tcb_error *error); /* NULL if that is the position's offset */
    bool bookmarks;                      /* a walk may resume from the bookmark in `points` */

    /* Adds the runs that start at the position, if any. NULL if no stream has runs. */
    tcb_status (*next_runs)(tcb_values *values, tcb_position *position, size_t end, bool as_codes,
                            tcb_runs *runs, tcb_error *error);

    /* NULL unless the block holds the values as their C type. */
    tcb_status (*lend)(tcb_values *values, size_t first, size_t count, const uint8_t **bytes,
                       tcb_error *error);

    /* Decodes everything, without expanding runs. NULL if any bytes are valid. */
    tcb_status (*verify)(tcb_values *values, tcb_error *error);

    /* Makes again what a stored directory holds for the stream. NULL if none holds anything. */
    tcb_status (*list)(tcb_values *values, tcb_lister *lister, tcb_error *error);

    /* Builds in memory what `direct`, a copy of `described`, lacks. NULL, or TCB_ABSENT, leaves the
     * values to be decoded whole. */
    tcb_status (*warm)(tcb_values *values, tcb_arena *arena, tcb_direct *direct, tcb_error *error);
} tcb_codec;

extern const tcb_codec tcb_fixed_codec, tcb_strings_codec, tcb_rows_codec, tcb_integers_codec,
    tcb_whole_codec, tcb_dictionary_codec, tcb_packed_codec;

/* Both take the rest of the block, and `values` starts zeroed. The second is for the elements of
 * RAW variable arrays, and counts them itself. */
TCB_MUST_CHECK tcb_status tcb_values_open(tcb_values *values, tcb_parser *parser,
                                          tcb_element element, tcb_encoding encoding,
                                          uint32_t count, tcb_error *error);
TCB_MUST_CHECK tcb_status tcb_values_open_rows(tcb_values *values, tcb_parser *parser,
                                               tcb_element element, tcb_error *error);

/* For `open`, once all the stages are described. */
static inline void tcb_values_go_direct(tcb_values *values)
{
    atomic_store_explicit(&values->direct, &values->described, memory_order_relaxed);
}

TCB_MUST_CHECK tcb_status tcb_check_block_end(const tcb_block *block, size_t end, tcb_error *error);

/* Walks to the end, on the general route whatever the stream, and adds every missing seek point. */
TCB_MUST_CHECK tcb_status tcb_values_walk_to_end(tcb_values *values, tcb_error *error);

/* For a stream that was opened without a stored directory. */
TCB_MUST_CHECK tcb_status tcb_values_verify(tcb_values *values, tcb_error *error);

/* Makes every check, and puts the stream on the direct route unless that would take too much
 * memory. One thread at a time. */
TCB_MUST_CHECK tcb_status tcb_values_warm(tcb_values *values, tcb_arena *arena, tcb_error *error);

#endif

/* Building a key index, in the form that the writer stores and the reader searches. */
#ifndef TCB_KEYS_BUILD_H
#define TCB_KEYS_BUILD_H

#include "base/buffer.h"
#include "tcbmap/keys.h"

/* A block that starts at a multiple of this has each hash bucket in one cache line. */
enum { TCB_KEY_INDEX_ALIGNMENT = 64 };

/* The scalar columns of a key. */
typedef struct tcb_key_source {
    uint32_t rows;
    size_t parts; /* 1 to TCB_MAX_KEY_COLUMNS */
    int32_t tags[TCB_MAX_KEY_COLUMNS];
    tcb_element elements[TCB_MAX_KEY_COLUMNS];
    /* Fills in all rows of one part, as the element's own C type. `presence` comes as all ones,
     * and absent values may be left unset. Strings must outlive the build. */
    tcb_status (*read)(const void *context, size_t part, void *values, uint8_t *presence,
                       tcb_error *error);
    const void *context;
} tcb_key_source;

/* Appends the index's block to `out`, whose heap also lends the working memory. Stored indexes
 * take consecutive tags from TCB_TAG_FIRST_KEY_INDEX. */
TCB_MUST_CHECK tcb_status tcb_key_index_build(const tcb_key_source *source, tcb_buffer *out,
                                              tcb_error *error);

/* The same for use where it is: the block starts at `*start` of `out`, aligned in memory. */
TCB_MUST_CHECK tcb_status tcb_key_index_build_aligned(const tcb_key_source *source, tcb_buffer *out,
                                                      size_t *start, tcb_error *error);

#endif

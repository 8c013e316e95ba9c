/* Building a key index, in the form that the writer stores and the reader searches.
 *
 * An index is made from a stream of sorted keys, in a few sequential passes and bounded memory.
 * The stream may come from a sort in memory (sort.c), from columns that are sorted already or
 * from the index being verified (walk.c), or from the writer's external sort.
 */
#ifndef TCB_KEYS_BUILD_H
#define TCB_KEYS_BUILD_H

#include "base/buffer.h"
#include "keys/format.h"

enum {
    /* A block that starts at a multiple of this has each bucket and node in one cache line. */
    TCB_KEY_INDEX_ALIGNMENT = 64,
    TCB_KEY_BATCH = 256
};

/* The keys at consecutive positions. */
typedef struct tcb_key_batch {
    size_t count; /* 0 after the last position */
    uint32_t rows[TCB_KEY_BATCH];
    bool leads[TCB_KEY_BATCH];        /* the key differs from the one before it */
    uint64_t ordinals[TCB_KEY_BATCH]; /* of the first part */
    uint64_t hashes[TCB_KEY_BATCH];   /* of the keys that lead, unless they are numeric */
} tcb_key_batch;

typedef struct tcb_key_stream {
    const tcb_key_type *type;
    /* `position` is 0, or where the last batch ended. Unless `whole` is set, a key that is not
     * numeric needs no ordinal or hash. Any status but TCB_OK ends the pass, and is passed on. */
    tcb_status (*next)(void *context, size_t position, bool whole, tcb_key_batch *batch,
                       tcb_error *error);
    void *context;
} tcb_key_stream;

/* Makes one pass to choose the map and the order. Version 1 is made only to verify old files. */
TCB_MUST_CHECK tcb_status tcb_key_head_of(const tcb_key_stream *stream, uint32_t version,
                                          tcb_key_head *head, tcb_error *error);

typedef struct tcb_key_output {
    /* Room in which the map's slots are filled: a multiple of TCB_BAND_SIZE, or enough for all.
     * Version 1 needs the latter. */
    uint8_t *window;
    size_t window_size;
    /* Gets each byte of the block once, in no order. */
    tcb_status (*write)(void *context, uint64_t at, const void *bytes, size_t size,
                        tcb_error *error);
    void *context;
} tcb_key_output;

/* Makes one pass for each window of slots. The bytes do not depend on the window's size. */
TCB_MUST_CHECK tcb_status tcb_key_index_write(const tcb_key_stream *stream,
                                              const tcb_key_head *head,
                                              const tcb_key_output *output, tcb_error *error);

/* Both steps, into `out`. The block starts at `*start`, a multiple of `alignment` in memory. */
TCB_MUST_CHECK tcb_status tcb_key_index_append(const tcb_key_stream *stream, tcb_buffer *out,
                                               size_t alignment, size_t *start, tcb_error *error);

/* The scalar columns of a key, in any row order. */
typedef struct tcb_key_source {
    tcb_key_type type;
    uint32_t rows;
    /* Fills in all rows of one part, as the part's C type. `presence` comes as all ones, and
     * absent values may be left unset. Strings must outlive the build. */
    tcb_status (*read)(const void *context, size_t part, void *values, uint8_t *presence,
                       tcb_error *error);
    const void *context;
} tcb_key_source;

/* Sorts the keys in the memory of `out`'s heap, and appends their index as above. */
TCB_MUST_CHECK tcb_status tcb_key_index_build(const tcb_key_source *source, tcb_buffer *out,
                                              size_t alignment, size_t *start, tcb_error *error);

#endif

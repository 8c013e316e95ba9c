/* A growing list of fixed-size items. It is kept in chunks, so growing never copies it, and full
 * chunks of 4-byte items are bit-packed, which saves more in page faults than it costs. */
#ifndef TCB_CODEC_ENCODER_ITEMS_H
#define TCB_CODEC_ENCODER_ITEMS_H

#include "base/buffer.h"

/* Items are worked on this many at a time, which keeps them in the nearest cache. */
enum { TCB_ENCODE_BATCH = 1024 };

typedef struct tcb_items {
    size_t width;
    size_t count;
    size_t settled; /* chunks that will not change again */
    tcb_buffer chunks;
} tcb_items;

static inline tcb_items tcb_items_start(size_t width, tcb_heap *heap)
{
    return (tcb_items){.width = width, .chunks.heap = heap};
}

/* A failure may leave some of the items appended. */
TCB_MUST_CHECK tcb_status tcb_items_append(tcb_items *items, const void *values, size_t count,
                                           tcb_error *error);

/* Drops the items from `count` on, which must be newer than the last tcb_items_settle(). */
void tcb_items_truncate(tcb_items *items, size_t count);

/* Packs what it can of the items so far. Without memory for that, they stay as they are. */
void tcb_items_settle(tcb_items *items);

void tcb_items_read(const tcb_items *items, size_t first, size_t count, void *out);
void tcb_items_release(tcb_items *items);

#endif

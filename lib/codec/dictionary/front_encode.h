/* Front-coded lists, and dictionaries of entries that are spelt from segments. */
#ifndef TCB_CODEC_DICTIONARY_FRONT_ENCODE_H
#define TCB_CODEC_DICTIONARY_FRONT_ENCODE_H

#include "codec/encoder/pool.h"
#include "codec/integers/encode.h"

/* A pool's strings in byte order. */
typedef struct tcb_front_list {
    const tcb_string *strings;
    uint32_t count;
    uint32_t *ranks; /* of each string */
    uint32_t *order; /* the string with each rank */
    uint64_t size;
} tcb_front_list;

/* The list lives as long as `arena` and the pool's strings. */
TCB_MUST_CHECK tcb_status tcb_front_list_build(tcb_front_list *list, const tcb_pool *pool,
                                               tcb_arena *arena, tcb_error *error);
uint8_t *tcb_put_front_list(uint8_t *out, const tcb_front_list *list);

typedef struct tcb_segments {
    tcb_pool pool;
    tcb_front_list list;
    tcb_items piece_counts; /* of each entry */
    tcb_items pieces;       /* of all entries, as numbers in the pool */
    uint64_t size;
} tcb_segments;

tcb_segments tcb_segments_start(tcb_heap *heap);

/* Cuts up `entries`. Gives up with TCB_ABSENT once the result is sure to pass `limit` bytes. */
TCB_MUST_CHECK tcb_status tcb_segments_build(tcb_segments *segments, const tcb_pool *entries,
                                             uint64_t limit, tcb_arena *arena, tcb_error *error);
uint8_t *tcb_put_segments(uint8_t *out, const tcb_segments *segments);
void tcb_segments_release(tcb_segments *segments);

/* The bytes that `count` indexes take, if each of 0 to `distinct` - 1 is among them. */
static inline uint64_t tcb_least_index_bytes(uint64_t count, uint64_t distinct)
{
    for (uint64_t fitting = 64; fitting < distinct; fitting <<= 7)
        count += distinct - fitting;
    return count;
}

#endif

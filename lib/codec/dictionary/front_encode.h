/* Front-coded lists, and dictionaries of entries that are spelt from segments. */
#ifndef TCB_CODEC_DICTIONARY_FRONT_ENCODE_H
#define TCB_CODEC_DICTIONARY_FRONT_ENCODE_H

#include "codec/encoder/pool.h"
#include "codec/integers/encode.h"

/* A pool's strings in byte order. */
typedef struct tcb_front_list {
    const tcb_string *strings;
    uint32_t count;
    uint32_t *places; /* of each string in sorted order */
    uint32_t *order;  /* the string with each place */
    uint64_t size;
} tcb_front_list;

/* The list lives as long as `arena` and the pool's strings. */
TCB_MUST_CHECK tcb_status tcb_front_list_build(tcb_front_list *list, const tcb_pool *pool,
                                               tcb_arena *arena, tcb_error *error);
TCB_MUST_CHECK tcb_status tcb_write_front_list(tcb_block_output *out, const tcb_front_list *list,
                                               tcb_error *error);

/* Fills the empty list `places` with the place of each string in `numbers`. */
TCB_MUST_CHECK tcb_status tcb_front_list_places(const tcb_front_list *list, const tcb_list *numbers,
                                                tcb_list *places, tcb_error *error);

typedef struct tcb_segments {
    tcb_pool pool;
    tcb_front_list list;
    tcb_list piece_counts; /* of each entry */
    tcb_list pieces;       /* of all entries, as numbers in the pool */
    tcb_list piece_places; /* the same as places in `list` */
    uint64_t size;
} tcb_segments;

tcb_segments tcb_segments_start(tcb_spill *spill);

/* Cuts up `entries`. Gives up with TCB_ABSENT once the result is sure to pass `limit` bytes. */
TCB_MUST_CHECK tcb_status tcb_segments_build(tcb_segments *segments, const tcb_pool *entries,
                                             uint64_t limit, tcb_arena *arena, tcb_error *error);
TCB_MUST_CHECK tcb_status tcb_write_segments(tcb_block_output *out, const tcb_segments *segments,
                                             tcb_error *error);
void tcb_segments_release(tcb_segments *segments);

#endif

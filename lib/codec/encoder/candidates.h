/* The ways in which a bitmap or a column's values could be encoded, each with its size. */
#ifndef TCB_CODEC_ENCODER_CANDIDATES_H
#define TCB_CODEC_ENCODER_CANDIDATES_H

#include "format/format.h"

/* How a list of integers is written. A counter may be longer than it needs to be, and a reader can
 * address counters that all have one width. A width of 0 stands for the shortest forms. */
typedef struct tcb_int_form {
    tcb_encoding encoding; /* VARINT to DELTA_RLE; RAW for bytes that are left as they are */
    unsigned value_width;
    unsigned length_width; /* of runs */
} tcb_int_form;

typedef struct tcb_candidate {
    uint64_t size;
    tcb_encoding encoding; /* of the stream */
    tcb_int_form ints;     /* of its integers, its codes or its byte stream */
    bool composed;         /* the block is an ARRAY, and the stream holds its elements */
    tcb_int_form lengths;  /* of a variable ARRAY */
} tcb_candidate;

/* Fourteen streams for an int, by four forms of lengths, and a RAW array. */
enum { TCB_MOST_CANDIDATES = 57 };

typedef struct tcb_candidates {
    bool complete; /* list even those that cannot be the smallest */
    size_t count;
    tcb_candidate items[TCB_MOST_CANDIDATES];
} tcb_candidates;

/* Keeps the list in order of encoding, so the first of the smallest is the exporter's choice. */
static inline void tcb_offer(tcb_candidates *candidates, tcb_candidate candidate)
{
    size_t at = candidates->count++;
    for (; at && candidates->items[at - 1].encoding > candidate.encoding; at--)
        candidates->items[at] = candidates->items[at - 1];
    candidates->items[at] = candidate;
}

static inline size_t tcb_smallest(const tcb_candidates *candidates)
{
    size_t smallest = 0;
    for (size_t i = 1; i < candidates->count; i++)
        if (candidates->items[i].size < candidates->items[smallest].size)
            smallest = i;
    return smallest;
}

/* An encoding that is known to need more bytes than this need not be sized. */
static inline uint64_t tcb_size_to_beat(const tcb_candidates *candidates)
{
    return candidates->complete || !candidates->count
               ? UINT64_MAX
               : candidates->items[tcb_smallest(candidates)].size;
}

#endif

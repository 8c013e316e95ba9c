/* A stream of keys read straight from their columns, in an order that is expected to be sorted. */
#ifndef TCB_KEYS_WALK_H
#define TCB_KEYS_WALK_H

#include "keys/build.h"
#include "keys/index.h"

typedef enum tcb_walk_order {
    TCB_WALK_FORWARD,  /* the rows that have a key, from the first */
    TCB_WALK_BACKWARD, /* the same from the last */
    TCB_WALK_BY_INDEX  /* the index's own order */
} tcb_walk_order;

typedef struct tcb_key_walk {
    const tcb_index *index;
    tcb_walk_order order;
    size_t rows_passed;
    uint32_t last_row;
    tcb_value last_key[TCB_MAX_KEY_COLUMNS];
} tcb_key_walk;

/* The stream gives TCB_END at a row that is out of order, or that has no key. */
tcb_key_stream tcb_key_walk_start(tcb_key_walk *walk, const tcb_index *index, tcb_walk_order order);

/* How many rows have every part of the key. */
TCB_MUST_CHECK tcb_status tcb_count_keyed_rows(const tcb_index *index, size_t *count,
                                               tcb_error *error);

#endif

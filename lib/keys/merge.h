/* Finding the keys that several indexes share, by merging their orders. */
#ifndef TCB_KEYS_MERGE_H
#define TCB_KEYS_MERGE_H

#include "base/heap.h"
#include "tcbmap/keys.h"

typedef struct tcb_indexed_row {
    size_t index; /* among those that are merged */
    size_t row;
} tcb_indexed_row;

typedef tcb_status tcb_shared_key_visitor(void *context, tcb_indexed_row first,
                                          tcb_indexed_row repeat, tcb_error *error);

/* Visits, in key order, each row whose key an earlier index has too, with the first row to have it.
 * The keys of the indexes are of the same types. */
TCB_MUST_CHECK tcb_status tcb_visit_shared_keys(const tcb_index *const *indexes, size_t count,
                                                tcb_heap *heap, tcb_shared_key_visitor *visitor,
                                                void *context, tcb_error *error);

#endif

/* The metadata of an Arrow field: an int32 count, then keys and values, each after its length. */
#ifndef TCB_ARROW_METADATA_H
#define TCB_ARROW_METADATA_H

#include "base/heap.h"

#define TCB_METADATA_EXTENSION "ARROW:extension:name"
#define TCB_METADATA_EXTENSION_DETAILS "ARROW:extension:metadata"
#define TCB_METADATA_INDEXES "tcbmap.indexes"
#define TCB_METADATA_TAG "tcbmap.tag"
#define TCB_METADATA_TYPE "tcbmap.type"

typedef struct tcb_metadata_pair {
    const char *key;
    tcb_string value;
} tcb_metadata_pair;

/* `*metadata` becomes NULL if there are no pairs. */
TCB_MUST_CHECK tcb_status tcb_metadata_make(const tcb_metadata_pair *pairs, size_t count,
                                            tcb_arena *arena, const char **metadata,
                                            tcb_error *error);

/* The value of `key`, or a NULL `data`. `metadata` may be NULL. */
tcb_string tcb_metadata_find(const char *metadata, const char *key);
bool tcb_metadata_is(tcb_string value, const char *text);

#endif

/* The metadata of an Arrow field: an int32 count, then keys and values, each after its length. */
#ifndef TCB_ARROW_METADATA_H
#define TCB_ARROW_METADATA_H

#include "tcbmap/types.h"

#define TCB_METADATA_EXTENSION "ARROW:extension:name"
#define TCB_METADATA_EXTENSION_DETAILS "ARROW:extension:metadata"
#define TCB_METADATA_TAG "tcbmap.tag"
#define TCB_METADATA_TYPE "tcbmap.type"

/* Start one as all zero. It has room for each of the keys above, with our own values. */
typedef struct tcb_metadata {
    int32_t count;
    char pairs[256];
} tcb_metadata;

void tcb_metadata_add(tcb_metadata *metadata, const char *key, const char *value);

/* The value of `key`, or a NULL `data`. `metadata` may be NULL. */
tcb_string tcb_metadata_find(const char *metadata, const char *key);
bool tcb_metadata_is(tcb_string value, const char *text);

#endif

/* Options that outlive the call that gave them. */
#ifndef TCB_TABLE_OPTIONS_COPY_H
#define TCB_TABLE_OPTIONS_COPY_H

#include "base/heap.h"
#include "tcbmap/table.h"

/* `options` points into the rest, so a copy must stay where it is. */
typedef struct tcb_options_copy {
    tcb_options options;
    tcb_allocator allocator;
    tcb_schema *schema;
    uint8_t encryption_key[TCB_KEY_SIZE];
    uint8_t mac_key[TCB_KEY_SIZE];
} tcb_options_copy;

/* `options` may be NULL. Release the copy even after a failure. */
TCB_MUST_CHECK tcb_status tcb_options_keep(tcb_options_copy *copy, const tcb_options *options,
                                           tcb_error *error);

/* Wipes the keys. */
void tcb_options_release(tcb_options_copy *copy);

#endif

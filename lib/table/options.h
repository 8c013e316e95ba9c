/* The reader's options: checking them, and keeping them past the call that gave them. */
#ifndef TCB_TABLE_OPTIONS_H
#define TCB_TABLE_OPTIONS_H

#include "base/buffer.h"
#include "tcbmap/table.h"

/* Refuses what a later release might give a meaning. NULL is replaced by the defaults. */
TCB_MUST_CHECK tcb_status tcb_options_check(const tcb_options **options, tcb_error *error);
TCB_MUST_CHECK tcb_status tcb_check_reserved(const uint64_t *reserved, size_t count,
                                             tcb_error *error);

/* `options` points into the rest, so a copy must stay where it is. */
typedef struct tcb_options_copy {
    tcb_options options;
    tcb_allocator allocator;
    tcb_schema *schema;
    tcb_heap heap;
    tcb_buffer schema_file; /* an absolute path */
    uint8_t encryption_key[TCB_KEY_SIZE];
    uint8_t mac_key[TCB_KEY_SIZE];
} tcb_options_copy;

/* Checks `options`, which may be NULL, too. Release the copy even after a failure. */
TCB_MUST_CHECK tcb_status tcb_options_keep(tcb_options_copy *copy, const tcb_options *options,
                                           tcb_error *error);

TCB_MUST_CHECK tcb_status tcb_schema_copy(const tcb_schema *schema, const tcb_allocator *allocator,
                                          tcb_schema **copy, tcb_error *error);

/* Wipes the keys. */
void tcb_options_release(tcb_options_copy *copy);

#endif

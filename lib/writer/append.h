/* Appending as a transaction: any number of adds, then one commit that keeps or undoes them. */
#ifndef TCB_WRITER_APPEND_H
#define TCB_WRITER_APPEND_H

#include "writer/writer.h"

/* The arguments of tcb_append_arrays(), or with no offsets those of tcb_append(). */
typedef struct tcb_batch {
    size_t count;
    const uint8_t *presence;
    const void *values;
    const int32_t *offsets;
    const uint8_t *element_presence;
} tcb_batch;

TCB_MUST_CHECK tcb_status tcb_draft_add(tcb_draft *draft, const tcb_batch *batch, tcb_error *error);

/* Keeps the adds since the last commit, or undoes them if `status` is an error. Returns it. */
tcb_status tcb_draft_commit(tcb_draft *draft, tcb_status status);

#endif

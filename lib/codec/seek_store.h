/* A column's seek points in their stored form, which docs/format.md specifies. */
#ifndef TCB_CODEC_SEEK_STORE_H
#define TCB_CODEC_SEEK_STORE_H

#include "base/buffer.h"
#include "codec/plan.h"

/* Walks an encoded block and appends its part of the SEEK extension to `points`: nothing if all of
 * it is addressable or short, and a few bytes for varints that all have the same length. `outline`
 * may be NULL. */
TCB_MUST_CHECK tcb_status tcb_seek_store(const tcb_header *header, const tcb_descriptor *descriptor,
                                         const uint8_t *bytes, tcb_buffer *points,
                                         tcb_buffer *outline, tcb_error *error);

/* The same, from a plan that was made afresh. */
TCB_MUST_CHECK tcb_status tcb_seek_store_plan(tcb_plan *plan, tcb_buffer *out, tcb_error *error);

/* Finds the points in the `part` of the SEEK extension that is one column's. */
TCB_MUST_CHECK tcb_status tcb_seek_load(tcb_block *home, tcb_range part, tcb_shortcuts *stored,
                                        tcb_error *error);

#endif

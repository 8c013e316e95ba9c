/* A column's seek points in their stored form. */
#ifndef TCB_INDEX_SEEK_STORE_H
#define TCB_INDEX_SEEK_STORE_H

#include "base/buffer.h"
#include "format/format.h"

/* Walks an encoded block and appends its part of the SEEK extension to `out`: nothing if all of
 * it is addressable or short, and a few bytes for varints that all have the same length. */
TCB_MUST_CHECK tcb_status tcb_seek_store(const tcb_header *header, const tcb_descriptor *descriptor,
                                         const uint8_t *bytes, tcb_buffer *out, tcb_error *error);

#endif

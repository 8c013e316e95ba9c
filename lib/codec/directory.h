/* A block's directory: what the extensions store so that a reader need not walk the block. */
#ifndef TCB_CODEC_DIRECTORY_H
#define TCB_CODEC_DIRECTORY_H

#include "codec/seek_store.h"

/* Walks an encoded block, and appends its part of the SEEK extension to `lists` and its part of
 * ROOT to `outline`. Unless `direct`, the lists are seek points only, which are smaller. */
static inline tcb_status tcb_directory_build(const tcb_header *header,
                                             const tcb_descriptor *descriptor, const uint8_t *bytes,
                                             bool direct, tcb_buffer *lists, tcb_buffer *outline,
                                             tcb_error *error)
{
    (void)direct;
    return tcb_seek_store(header, descriptor, bytes, lists,
                          descriptor->size >= 16384 ? outline : NULL, error);
}

#endif

/* A column's seek points as SEEK stores them, which docs/format.md specifies. */
#ifndef TCB_CODEC_SEEK_STORE_H
#define TCB_CODEC_SEEK_STORE_H

#include "codec/decoder.h"

/* Appends the slice that belongs to a block which was opened afresh and walked to its end. */
TCB_MUST_CHECK tcb_status tcb_seek_store(tcb_decoder *decoder, tcb_buffer *out, tcb_error *error);

/* Reads the head of the slice `stored->points`, which lies in `stored->home`. */
TCB_MUST_CHECK tcb_status tcb_seek_load(tcb_shortcuts *stored, tcb_error *error);

#endif

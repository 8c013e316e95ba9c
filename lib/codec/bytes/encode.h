/* Byte streams, which hold bitmaps and packed values: an encoding byte, then the bytes, as they are
 * or encoded as if they were ints. */
#ifndef TCB_CODEC_BYTES_ENCODE_H
#define TCB_CODEC_BYTES_ENCODE_H

#include "codec/integers/encode.h"

/* Offers `outer` with each form of the stream added. */
TCB_MUST_CHECK tcb_status tcb_offer_byte_stream(tcb_candidates *candidates, tcb_candidate outer,
                                                const tcb_spool *bytes, tcb_error *error);

TCB_MUST_CHECK tcb_status tcb_write_byte_stream(tcb_block_output *out, const tcb_spool *bytes,
                                                tcb_int_form form, tcb_error *error);

/* Fills the empty list `ints` with the bytes, and flushes it. */
TCB_MUST_CHECK tcb_status tcb_widen_bytes(const tcb_spool *bytes, tcb_list *ints, tcb_error *error);

#endif

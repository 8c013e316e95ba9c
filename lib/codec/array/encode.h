/* Writing arrays. ARRAY keeps the lengths apart from one stream of all elements, and RAW puts each
 * length before its elements. `stream` holds the elements. */
#ifndef TCB_CODEC_ARRAY_ENCODE_H
#define TCB_CODEC_ARRAY_ENCODE_H

#include "codec/encoder/block.h"
#include "codec/encoder/stream.h"

TCB_MUST_CHECK tcb_status tcb_offer_arrays(const tcb_column_rows *rows, tcb_stream *stream,
                                           tcb_candidates *candidates, tcb_error *error);

/* Turns a choice for the elements into one for the arrays. It must be RAW unless ARRAY is allowed.
 */
TCB_MUST_CHECK tcb_status tcb_make_direct_array(const tcb_column_rows *rows, uint32_t version,
                                                tcb_candidate *choice, tcb_error *error);

TCB_MUST_CHECK tcb_status tcb_write_arrays(const tcb_column_rows *rows, const tcb_stream *stream,
                                           const tcb_candidate *choice, tcb_block_output *out,
                                           tcb_error *error);

/* A `bytes` column arrives as strings, and is stored as int[] packed at 8 bits, so that a reader
 * can lend each value. Version 103 has only RAW. The candidate's size is an upper bound. */
tcb_candidate tcb_bytes_candidate(const tcb_stream *strings);
TCB_MUST_CHECK tcb_status tcb_write_bytes_column(const tcb_stream *strings, tcb_block_output *out,
                                                 tcb_error *error);

#endif

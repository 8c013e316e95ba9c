/* An open block: where its bitmaps, lengths, dictionary and values lie.
 *
 * It is opened in two steps, so that asking about presence never walks a dictionary. A step that
 * failed may be taken again once its allocations are released.
 */
#ifndef TCB_CODEC_DECODER_H
#define TCB_CODEC_DECODER_H

#include "codec/array/decode.h"
#include "codec/bitmap.h"
#include "tcbmap/column.h"

typedef struct tcb_array_decoder {
    tcb_bitmap element_bitmap;
    tcb_arrays rows;
    tcb_values *strings; /* for a column of bytes */
} tcb_array_decoder;

typedef struct tcb_decoder {
    tcb_block block;
    tcb_values values; /* of the rows, or of an array column's elements */
    tcb_bitmap row_bitmap;
    tcb_array_decoder *array; /* NULL for a scalar column */

    tcb_type type;
    tcb_encoding encoding;
    uint32_t values_at; /* where the first step ended, in the block and in the outline */
    uint32_t outline_at;
} tcb_decoder;

/* Whether this library can read the block of a descriptor. */
bool tcb_decoder_supports(const tcb_descriptor *descriptor, uint32_t version);

/* A decoder opens in these two steps. Each takes a parser with its version, rows, shortcuts and
 * arena. The decoder starts zeroed, with its block set. `as_bytes` adds the strings of an int[]. */
TCB_MUST_CHECK tcb_status tcb_decoder_open_bitmaps(tcb_decoder *decoder,
                                                   const tcb_descriptor *descriptor,
                                                   tcb_parser *parser, tcb_error *error);
TCB_MUST_CHECK tcb_status tcb_decoder_open_values(tcb_decoder *decoder, bool as_bytes,
                                                  tcb_parser *parser, tcb_error *error);

/* The functions below need a decoder whose bitmaps and values are both open. */

/* What a column, or its elements, are read from. */
static inline tcb_values *tcb_decoder_values(tcb_decoder *decoder)
{
    return decoder->array && decoder->array->strings ? decoder->array->strings : &decoder->values;
}

/* The memory that a dictionary takes once it is built. */
size_t tcb_decoder_decoded_size(const tcb_decoder *decoder);

/* Fills in all but `block`. */
void tcb_decoder_name_encodings(const tcb_decoder *decoder, tcb_encodings *encodings);

/* Makes every check that a read could, and puts every stream on the direct route that the memory
 * allows. One thread at a time. */
TCB_MUST_CHECK tcb_status tcb_decoder_warm(tcb_decoder *decoder, tcb_arena *arena,
                                           tcb_error *error);

/* Checks all of a block that has matched its checksums, and compares what `parser->stored` says
 * about it. This trusts none of that, and keeps nothing but what it takes from the parser's arena.
 */
TCB_MUST_CHECK tcb_status tcb_verify_block(const tcb_block *block, const tcb_descriptor *descriptor,
                                           bool as_bytes, const tcb_parser *parser,
                                           tcb_error *error);

/* Walks a block in the same manner, and appends its slice of SEEK. */
TCB_MUST_CHECK tcb_status tcb_find_seek_points(const tcb_block *block,
                                               const tcb_descriptor *descriptor,
                                               const tcb_parser *parser, tcb_buffer *slice,
                                               tcb_error *error);

#endif

/* A stream of values, and the table of the encoders that can write one. */
#ifndef TCB_CODEC_ENCODER_STREAM_H
#define TCB_CODEC_ENCODER_STREAM_H

#include "codec/dictionary/front_encode.h"
#include "codec/encoder/distinct.h"

typedef struct tcb_stream {
    const tcb_list *values;
    tcb_element element;
    uint32_t version;
    bool as_exporter; /* offer even what a reader's default memory limit would refuse */

    /* Worked out while candidates are sized, and kept for writing the chosen one. */
    tcb_spool packed;
    tcb_list wholes;
    tcb_distinct distinct;
    tcb_int_sizes code_sizes;
    tcb_front_list sorted;
    tcb_list places;
    tcb_segments segments;
    tcb_arena arena;
} tcb_stream;

tcb_stream tcb_stream_start(const tcb_list *values, tcb_element element, uint32_t version);
void tcb_stream_release(tcb_stream *stream);

static inline bool tcb_stream_may_use(const tcb_stream *stream, tcb_encoding encoding)
{
    return tcb_stream_allows(stream->element, encoding, stream->version);
}

/* One family of encodings. */
typedef struct tcb_encoder {
    tcb_encoding required; /* the family is offered where this one is allowed */
    tcb_status (*offer)(tcb_stream *stream, tcb_candidates *candidates, tcb_error *error);
    tcb_status (*write)(const tcb_stream *stream, const tcb_candidate *choice,
                        tcb_block_output *out, tcb_error *error);
} tcb_encoder;

extern const tcb_encoder tcb_raw_encoder, tcb_integers_encoder, tcb_whole_encoder,
    tcb_bitpack_encoder, tcb_dictionary_encoder, tcb_front_encoder, tcb_segments_encoder;

/* Offers every encoding that the stream's element and version allow. RAW comes first. */
TCB_MUST_CHECK tcb_status tcb_offer_stream(tcb_stream *stream, tcb_candidates *candidates,
                                           tcb_error *error);

/* Chooses for the default layout, in which any value is reached without a walk. */
TCB_MUST_CHECK tcb_status tcb_choose_direct(tcb_stream *stream, tcb_candidate *choice,
                                            tcb_error *error);

/* `choice` must have been made for this stream by a function in this header. */
TCB_MUST_CHECK tcb_status tcb_write_stream(const tcb_stream *stream, const tcb_candidate *choice,
                                           tcb_block_output *out, tcb_error *error);

/* The direct forms of the families. A dictionary's still lacks its codes. */
tcb_candidate tcb_raw_candidate(const tcb_stream *stream);
tcb_candidate tcb_bitpack_candidate(const tcb_list *values);
tcb_candidate tcb_dictionary_candidate(const tcb_distinct *distinct);

/* The bits that BITPACK gives each of a list's integers, of which there is at least one. */
unsigned tcb_packed_width(const tcb_list *values);

/* Fills `wholes`, or gives TCB_ABSENT if some float is no int32. */
TCB_MUST_CHECK tcb_status tcb_find_whole_numbers(tcb_stream *stream, tcb_error *error);

/* Writes up to a frame of values, as a list gives them, in their RAW form. */
TCB_MUST_CHECK tcb_status tcb_write_raw(tcb_block_output *out, tcb_element element,
                                        const void *values, size_t count, tcb_error *error);

#endif

#include "codec/encoder/stream.h"

/* In the order of offering. The first four are cheap to size, and give the dictionaries a size to
 * beat. The last two start from the plain dictionary. */
static const struct {
    const tcb_encoder *encoder;
    tcb_encoding first;
    tcb_encoding last;
} encoders[] = {
    {&tcb_raw_encoder, TCB_RAW, TCB_RAW},
    {&tcb_integers_encoder, TCB_VARINT, TCB_DELTA_RLE},
    {&tcb_whole_encoder, TCB_WHOLE, TCB_WHOLE},
    {&tcb_bitpack_encoder, TCB_BITPACK, TCB_BITPACK},
    {&tcb_dictionary_encoder, TCB_DICT, TCB_DICT_RLE},
    {&tcb_front_encoder, TCB_DICT_FRONT, TCB_DICT_FRONT_RLE},
    {&tcb_segments_encoder, TCB_DICT_SEG, TCB_DICT_SEG_RLE},
};

tcb_stream tcb_stream_start(const tcb_list *values, tcb_element element, uint32_t version)
{
    tcb_spill *spill = values->frames.spill;
    return (tcb_stream){.values = values,
                        .element = element,
                        .version = version,
                        .packed = tcb_spool_start(spill),
                        .wholes = tcb_list_start(TCB_AS_I32, spill),
                        .distinct = tcb_distinct_start(spill),
                        .places = tcb_list_start(TCB_AS_I32, spill),
                        .segments = tcb_segments_start(spill),
                        .arena.heap = &spill->scratch};
}

void tcb_stream_release(tcb_stream *stream)
{
    tcb_spool_release(&stream->packed);
    tcb_list_release(&stream->wholes);
    tcb_distinct_release(&stream->distinct);
    tcb_list_release(&stream->places);
    tcb_segments_release(&stream->segments);
    tcb_arena_release(&stream->arena);
}

tcb_status tcb_offer_stream(tcb_stream *stream, tcb_candidates *candidates, tcb_error *error)
{
    for (size_t i = 0; i < TCB_COUNT_OF(encoders); i++)
        if (tcb_stream_may_use(stream, encoders[i].encoder->required))
            TCB_TRY(encoders[i].encoder->offer(stream, candidates, error));
    return TCB_OK;
}

tcb_status tcb_write_stream(const tcb_stream *stream, const tcb_candidate *choice,
                            tcb_block_output *out, tcb_error *error)
{
    for (size_t i = 0; i < TCB_COUNT_OF(encoders); i++)
        if (choice->encoding >= encoders[i].first && choice->encoding <= encoders[i].last)
            return encoders[i].encoder->write(stream, choice, out, error);
    return TCB_FAIL(error, TCB_ERR_UNSUPPORTED, "encoding %d has no encoder", choice->encoding);
}

/* RAW: each value in its own form. An enum's is a counter, which makes the stream a VARINT. */
#include "codec/encoder/stream.h"
#include "kernels/kernels.h"

tcb_status tcb_write_raw(tcb_block_output *out, tcb_element element, const void *values,
                         size_t count, tcb_error *error)
{
    uint8_t bools[TCB_FRAME_VALUES];
    if (element == TCB_STRING)
        return tcb_write_strings(out, values, count, false, error);
    if (element == TCB_ENUM)
        return tcb_write_counters(out->block, values, count, 0, error);
    if (element == TCB_BOOL) {
        tcb_kernels()->narrow_bytes(values, bools, count);
        values = bools;
    }
    return tcb_spool_append(out->block, values, count * tcb_raw_width(element), error);
}

tcb_candidate tcb_raw_candidate(const tcb_stream *stream)
{
    const tcb_list_end *end = &stream->values->end;
    if (stream->element == TCB_STRING)
        return (tcb_candidate){.size = end->summary.raw_size};
    if (stream->element != TCB_ENUM)
        return (tcb_candidate){.size = end->count * tcb_raw_width(stream->element)};
    unsigned width = tcb_widest_counter(stream->values);
    return (tcb_candidate){.size = end->count * width, .ints = {TCB_VARINT, width, 0}};
}

static tcb_status offer_raw(tcb_stream *stream, tcb_candidates *candidates, tcb_error *error)
{
    if (stream->element != TCB_ENUM) {
        tcb_offer(candidates, tcb_raw_candidate(stream));
        return TCB_OK;
    }
    tcb_int_sizes sizes;
    TCB_TRY(tcb_measure_ints(stream->values, false, &sizes, error));
    return tcb_offer_ints(candidates, (tcb_candidate){0}, &sizes, TCB_VARINT, error);
}

typedef struct raw_writer {
    tcb_block_output *out;
    tcb_element element;
} raw_writer;

static tcb_status write_raw_frame(void *context, const tcb_frame *frame, tcb_error *error)
{
    const raw_writer *writer = context;
    return tcb_write_raw(writer->out, writer->element, frame->values, frame->count, error);
}

static tcb_status write_addressed_strings(void *out, const tcb_frame *frame, tcb_error *error)
{
    return tcb_write_strings(out, frame->values, frame->count, true, error);
}

static tcb_status write_raw(const tcb_stream *stream, const tcb_candidate *choice,
                            tcb_block_output *out, tcb_error *error)
{
    if (stream->element == TCB_ENUM)
        return tcb_write_ints(out, stream->values, choice->ints, error);
    if (stream->element != TCB_STRING && stream->element != TCB_BOOL) {
        out->tail = stream->values;
        return TCB_OK;
    }
    if (stream->element != TCB_STRING || !out->lists)
        return tcb_list_visit(stream->values, write_raw_frame, &(raw_writer){out, stream->element},
                              error);
    tcb_begin_string_offsets(out, stream->values);
    TCB_TRY(tcb_list_visit(stream->values, write_addressed_strings, out, error));
    return tcb_end_offsets(out, error);
}

const tcb_encoder tcb_raw_encoder = {TCB_RAW, offer_raw, write_raw};

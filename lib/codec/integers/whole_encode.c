/* WHOLE: floats that are all integers, written as those. */
#include "codec/encoder/stream.h"

/* Comparing bits rules out -0, and the range rules out NaN. */
TCB_INLINE bool is_whole_number(double value, int32_t *whole)
{
    if (!(value >= INT32_MIN && value <= INT32_MAX))
        return false;
    *whole = (int32_t)value;
    double back = *whole;
    return tcb_load_u64(&back) == tcb_load_u64(&value);
}

/* A list's frames hold integers, so a float's bits are copied out. Widening it is exact. */
TCB_INLINE double real_at(const uint8_t *values, size_t width, size_t index)
{
    float narrow;
    double wide;
    if (width == sizeof narrow) {
        memcpy(&narrow, values + index * width, sizeof narrow);
        return narrow;
    }
    memcpy(&wide, values + index * width, sizeof wide);
    return wide;
}

static tcb_status append_whole_numbers(void *context, const tcb_frame *frame, tcb_error *error)
{
    tcb_stream *stream = context;
    int32_t wholes[TCB_FRAME_VALUES];
    size_t width = stream->values->width;
    for (size_t i = 0; i < frame->count; i++)
        if (!is_whole_number(real_at(frame->values, width, i), &wholes[i]))
            return TCB_ABSENT;
    return tcb_list_append(&stream->wholes, wholes, NULL, 0, frame->count, error);
}

tcb_status tcb_find_whole_numbers(tcb_stream *stream, tcb_error *error)
{
    return tcb_list_derive(&stream->wholes, stream->values, append_whole_numbers, stream, error);
}

static tcb_status offer_whole(tcb_stream *stream, tcb_candidates *candidates, tcb_error *error)
{
    tcb_status status = tcb_find_whole_numbers(stream, error);
    if (status != TCB_OK)
        return TCB_MIN(status, TCB_OK);
    tcb_int_sizes sizes;
    tcb_candidate outer = {.encoding = TCB_WHOLE, .size = 1};
    TCB_TRY(tcb_measure_ints(&stream->wholes, true, &sizes, error));
    for (tcb_encoding inner = TCB_VARINT; inner <= TCB_DELTA_RLE; inner++)
        TCB_TRY(tcb_offer_ints(candidates, outer, &sizes, inner, error));
    return TCB_OK;
}

static tcb_status write_whole(const tcb_stream *stream, const tcb_candidate *choice,
                              tcb_block_output *out, tcb_error *error)
{
    TCB_TRY(tcb_write_byte_field(out, choice->ints.encoding, error));
    return tcb_write_ints(out, &stream->wholes, choice->ints, error);
}

const tcb_encoder tcb_whole_encoder = {TCB_WHOLE, offer_whole, write_whole};

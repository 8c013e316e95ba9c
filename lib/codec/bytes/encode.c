/* Byte streams, and BITPACK, which is built on them. */
#include "codec/bytes/encode.h"

#include "codec/encoder/stream.h"

enum { BYTE_GROUP = 128 };

static tcb_status append_bytes_as_ints(void *ints, const uint8_t *bytes, size_t size,
                                       tcb_error *error)
{
    int32_t values[TCB_FRAME_VALUES];
    for (size_t done = 0; done < size; done += TCB_FRAME_VALUES) {
        size_t count = TCB_MIN(size - done, TCB_FRAME_VALUES);
        for (size_t i = 0; i < count; i++)
            values[i] = bytes[done + i];
        TCB_TRY(tcb_list_append(ints, values, NULL, 0, count, error));
    }
    return TCB_OK;
}

tcb_status tcb_widen_bytes(const tcb_spool *bytes, tcb_list *ints, tcb_error *error)
{
    TCB_TRY(tcb_spool_visit(bytes, append_bytes_as_ints, ints, error));
    return tcb_list_flush(ints, error);
}

typedef struct byte_runs {
    uint64_t most;
    uint64_t of_values;
    uint64_t of_steps;
} byte_runs;

/* TCB_ABSENT once RLE and DELTA_RLE both have too many runs. Counting most of them is many times
 * quicker than sizing them all. */
static tcb_status count_byte_runs(void *context, const uint8_t *bytes, size_t size,
                                  tcb_error *error)
{
    (void)error;
    byte_runs *runs = context;
    for (size_t at = 2; at + BYTE_GROUP <= size; at += BYTE_GROUP) {
        const uint8_t *group = bytes + at;
        uint8_t changes = 0, turns = 0;
        for (int i = 0; i < BYTE_GROUP; i++) {
            uint8_t step = (uint8_t)(group[i] - group[i - 1]);
            changes = (uint8_t)(changes + (step != 0));
            turns = (uint8_t)(turns + (step != (uint8_t)(group[i - 1] - group[i - 2])));
        }
        runs->of_values += changes;
        runs->of_steps += turns;
    }
    return TCB_MIN(runs->of_values, runs->of_steps) > runs->most ? TCB_ABSENT : TCB_OK;
}

static tcb_status offer_encoded_bytes(tcb_candidates *candidates, tcb_candidate outer,
                                      const tcb_spool *bytes, tcb_list *ints, tcb_error *error)
{
    tcb_int_sizes sizes;
    TCB_TRY(tcb_widen_bytes(bytes, ints, error));
    TCB_TRY(tcb_measure_ints(ints, true, &sizes, error));
    for (tcb_encoding encoding = TCB_VARINT; encoding <= TCB_DELTA_RLE; encoding++)
        TCB_TRY(tcb_offer_ints(candidates, outer, &sizes, encoding, error));
    return TCB_OK;
}

tcb_status tcb_offer_byte_stream(tcb_candidates *candidates, tcb_candidate outer,
                                 const tcb_spool *bytes, tcb_error *error)
{
    outer.size++;
    tcb_candidate unencoded = outer;
    unencoded.size += bytes->size;
    tcb_offer(candidates, unencoded);

    /* A run takes two bytes or more, and without runs each byte takes one or more. */
    byte_runs runs = {.most = tcb_size_to_beat(candidates) / 2};
    tcb_status status = tcb_spool_visit(bytes, count_byte_runs, &runs, error);
    if (status != TCB_OK)
        return TCB_MIN(status, TCB_OK);
    tcb_list ints = tcb_list_start(TCB_AS_I32, bytes->spill);
    status = offer_encoded_bytes(candidates, outer, bytes, &ints, error);
    tcb_list_release(&ints);
    return status;
}

tcb_status tcb_write_byte_stream(tcb_block_output *out, const tcb_spool *bytes, tcb_int_form form,
                                 tcb_error *error)
{
    TCB_TRY(tcb_write_byte_field(out, form.encoding, error));
    if (form.encoding == TCB_RAW)
        return tcb_spool_visit(bytes, tcb_spool_append, out->block, error);
    tcb_list ints = tcb_list_start(TCB_AS_I32, bytes->spill);
    tcb_status status = tcb_widen_bytes(bytes, &ints, error);
    if (status == TCB_OK)
        status = tcb_write_ints(out, &ints, form, error);
    tcb_list_release(&ints);
    return status;
}

unsigned tcb_packed_width(const tcb_list *values)
{
    const tcb_list_summary *all = &values->end.summary;
    return tcb_bit_width(((uint64_t)all->max - (uint64_t)all->min) | 1);
}

typedef struct list_packer {
    const tcb_list *values;
    tcb_spool *out;
    tcb_bit_sink sink;
} list_packer;

static tcb_status pack_frame(void *context, const tcb_frame *frame, tcb_error *error)
{
    list_packer *self = context;
    unsigned width = tcb_packed_width(self->values);
    TCB_TRY(tcb_spool_reserve(self->out, tcb_packed_size(frame->count, width) + TCB_ENCODE_SLACK,
                              &self->sink.out, error));
    tcb_pack(&self->sink, frame->values, self->values->width, frame->count,
             self->values->end.summary.min, width);
    tcb_spool_commit(self->out, self->sink.out);
    return TCB_OK;
}

static tcb_status pack_list(const tcb_list *values, tcb_spool *out, tcb_error *error)
{
    list_packer self = {.values = values, .out = out};
    TCB_TRY(tcb_list_visit(values, pack_frame, &self, error));
    return tcb_spool_append(out, &(uint8_t){(uint8_t)self.sink.pending}, self.sink.filled != 0,
                            error);
}

/* What precedes the byte stream. */
static tcb_candidate bitpack_fields(const tcb_list *values)
{
    return (tcb_candidate){.encoding = TCB_BITPACK,
                           .size = 1 + tcb_counter_size(values->end.summary.min)};
}

tcb_candidate tcb_bitpack_candidate(const tcb_list *values)
{
    tcb_candidate candidate = bitpack_fields(values);
    candidate.size += 1 + tcb_packed_size(values->end.count, tcb_packed_width(values));
    return candidate;
}

static tcb_status offer_bitpack(tcb_stream *stream, tcb_candidates *candidates, tcb_error *error)
{
    if (!stream->values->end.count)
        return TCB_OK;
    TCB_TRY(pack_list(stream->values, &stream->packed, error));
    return tcb_offer_byte_stream(candidates, bitpack_fields(stream->values), &stream->packed,
                                 error);
}

static tcb_status write_bitpack(const tcb_stream *stream, const tcb_candidate *choice,
                                tcb_block_output *out, tcb_error *error)
{
    TCB_TRY(tcb_write_byte_field(out, tcb_packed_width(stream->values), error));
    TCB_TRY(tcb_write_counter_field(out, stream->values->end.summary.min, error));
    if (stream->packed.size)
        return tcb_write_byte_stream(out, &stream->packed, choice->ints, error);
    TCB_TRY(tcb_write_byte_field(out, TCB_RAW, error));
    return pack_list(stream->values, out->block, error);
}

const tcb_encoder tcb_bitpack_encoder = {TCB_BITPACK, offer_bitpack, write_bitpack};

#include "codec/array/encode.h"

#include "codec/bytes/encode.h"

/* The forms of ARRAY's lengths, each with the bytes that name the encodings. */
static tcb_status offer_lengths(const tcb_list *lengths, tcb_candidates *forms, uint64_t *raw_size,
                                tcb_error *error)
{
    tcb_int_sizes sizes;
    TCB_TRY(tcb_measure_ints(lengths, false, &sizes, error));
    *raw_size = sizes.values.counter_bytes;
    TCB_TRY(tcb_offer_ints(forms, (tcb_candidate){.size = 2}, &sizes, TCB_VARINT, error));
    return tcb_offer_ints(forms, (tcb_candidate){.size = 2}, &sizes, TCB_RLE, error);
}

static tcb_status offer_any_lengths(const tcb_column_rows *rows, tcb_candidates *forms,
                                    uint64_t *raw_size, tcb_error *error)
{
    if (tcb_has_lengths(rows->type))
        return offer_lengths(&rows->lengths, forms, raw_size, error);
    *raw_size = 0;
    tcb_offer(forms, (tcb_candidate){.size = 1});
    return TCB_OK;
}

static tcb_candidate compose_array(tcb_candidate elements, const tcb_candidate *lengths)
{
    elements.composed = true;
    elements.lengths = lengths->ints;
    elements.size += lengths->size;
    return elements;
}

tcb_status tcb_offer_arrays(const tcb_column_rows *rows, tcb_stream *stream,
                            tcb_candidates *candidates, tcb_error *error)
{
    tcb_candidates lengths = {.complete = candidates->complete}, elements = lengths;
    uint64_t raw_lengths;
    bool composes = tcb_block_allows(rows->type, TCB_ARRAY, stream->version);
    TCB_TRY(offer_any_lengths(rows, &lengths, &raw_lengths, error));
    TCB_TRY(composes ? tcb_offer_stream(stream, &elements, error)
                     : tcb_raw_encoder.offer(stream, &elements, error));
    tcb_candidate raw = elements.items[0];
    raw.size += raw_lengths;
    tcb_offer(candidates, raw);
    for (size_t i = 0; composes && i < elements.count; i++)
        for (size_t k = 0; k < lengths.count; k++)
            tcb_offer(candidates, compose_array(elements.items[i], &lengths.items[k]));
    return TCB_OK;
}

/* Readers go by the directory's offsets, so the lengths are simply the shortest. */
tcb_status tcb_make_direct_array(const tcb_column_rows *rows, uint32_t version,
                                 tcb_candidate *choice, tcb_error *error)
{
    tcb_candidates lengths = {0};
    uint64_t raw_lengths;
    TCB_TRY(offer_any_lengths(rows, &lengths, &raw_lengths, error));
    if (tcb_block_allows(rows->type, TCB_ARRAY, version) &&
        (choice->encoding != TCB_RAW || tcb_has_lengths(rows->type)))
        *choice = compose_array(*choice, &lengths.items[tcb_smallest(&lengths)]);
    else
        choice->size += raw_lengths;
    return TCB_OK;
}

static tcb_status add_row_offsets(void *out, const tcb_frame *lengths, tcb_error *error)
{
    return tcb_add_offsets(out, lengths->values, lengths->count, error);
}

static tcb_status write_row_offsets(const tcb_list *lengths, tcb_block_output *out,
                                    tcb_error *error)
{
    tcb_directory_begin_offsets(
        &out->directory, &out->directory.head.rows,
        tcb_offsets_group_for((uint32_t)TCB_MAX(lengths->end.summary.max, 0)));
    TCB_TRY(tcb_list_visit(lengths, add_row_offsets, out, error));
    return tcb_end_offsets(out, error);
}

static tcb_status write_lengths(const tcb_list *lengths, tcb_int_form form, tcb_block_output *out,
                                tcb_error *error)
{
    TCB_TRY(tcb_write_byte_field(out, form.encoding == TCB_RLE ? TCB_RLE : TCB_RAW, error));
    uint64_t start = out->block->size;
    TCB_TRY(tcb_write_ints(out, lengths, form, error));
    if (!out->lists)
        return TCB_OK;
    out->directory.head.lengths_size = (uint32_t)(out->block->size - start);
    return write_row_offsets(lengths, out, error);
}

typedef struct row_writer {
    tcb_block_output *out;
    tcb_element element;
    tcb_list_reader elements;
    bool with_offsets; /* of each element; for uuids only */
    uint64_t listed;   /* the block's size after the last element with an offset */
} row_writer;

/* The bytes from one uuid's end to the next one's include the lengths between them. */
static tcb_status add_uuid_offsets(row_writer *writer, size_t count, tcb_error *error)
{
    uint32_t sizes[TCB_FRAME_VALUES];
    for (size_t i = 1; i < count; i++)
        sizes[i] = sizeof(tcb_uuid);
    uint64_t end = writer->out->block->size;
    sizes[0] = (uint32_t)(end - writer->listed - (count - 1) * sizeof(tcb_uuid));
    writer->listed = end;
    return tcb_add_offsets(writer->out, sizes, count, error);
}

static tcb_status write_raw_rows(void *context, const tcb_frame *frame, tcb_error *error)
{
    row_writer *writer = context;
    const int32_t *lengths = frame->values;
    for (size_t row = 0; row < frame->count; row++) {
        TCB_TRY(tcb_write_counters(writer->out->block, &lengths[row], 1, 0, error));
        for (size_t left = (size_t)lengths[row], count; left; left -= count) {
            const void *values;
            TCB_TRY(tcb_list_take(&writer->elements, left, &values, &count, error));
            TCB_TRY(tcb_write_raw(writer->out, writer->element, values, count, error));
            if (writer->with_offsets)
                TCB_TRY(add_uuid_offsets(writer, count, error));
        }
    }
    return TCB_OK;
}

typedef struct length_gaps {
    uint32_t current;
    uint32_t longest;
} length_gaps;

/* Finds the most bytes of lengths that lie before one element. */
static tcb_status measure_gaps(void *context, const tcb_frame *frame, tcb_error *error)
{
    (void)error;
    length_gaps *gaps = context;
    const int32_t *lengths = frame->values;
    for (size_t row = 0; row < frame->count; row++) {
        gaps->current += tcb_counter_size(lengths[row]);
        if (lengths[row])
            *gaps = (length_gaps){0, TCB_MAX(gaps->longest, gaps->current)};
    }
    return TCB_OK;
}

static tcb_status write_interleaved(const tcb_list *lengths, const tcb_list *elements,
                                    tcb_element element, tcb_block_output *out, tcb_error *error)
{
    row_writer writer = {out, element, tcb_list_read(elements), out->lists && element == TCB_UUID,
                         out->block->size};
    if (writer.with_offsets) {
        length_gaps gaps = {0};
        TCB_TRY(write_row_offsets(lengths, out, error));
        TCB_TRY(tcb_list_visit(lengths, measure_gaps, &gaps, error));
        tcb_directory_begin_offsets(
            &out->directory, &out->directory.head.items,
            tcb_offsets_group_for(gaps.longest + (uint32_t)sizeof(tcb_uuid)));
    }
    tcb_status status = tcb_list_visit(lengths, write_raw_rows, &writer, error);
    tcb_list_reader_release(&writer.elements);
    return status == TCB_OK && writer.with_offsets ? tcb_end_offsets(out, error) : status;
}

tcb_status tcb_write_arrays(const tcb_column_rows *rows, const tcb_stream *stream,
                            const tcb_candidate *choice, tcb_block_output *out, tcb_error *error)
{
    if (choice->composed)
        TCB_TRY(tcb_write_byte_field(out, choice->encoding, error));
    if (tcb_has_lengths(rows->type)) {
        if (!choice->composed)
            return write_interleaved(&rows->lengths, &rows->values, stream->element, out, error);
        TCB_TRY(write_lengths(&rows->lengths, choice->lengths, out, error));
    }
    return tcb_write_stream(stream, choice, out, error);
}

tcb_candidate tcb_bytes_candidate(const tcb_stream *strings)
{
    enum { FIELDS = 5 };
    uint64_t size = strings->values->end.summary.raw_size;
    if (strings->version < TCB_SINCE_SIGNED_HEADER)
        return (tcb_candidate){.size = size * sizeof(int32_t)};
    return (tcb_candidate){.size = size + FIELDS, .encoding = TCB_BITPACK, .composed = true};
}

static tcb_status append_string_sizes(void *lengths, const tcb_frame *frame, tcb_error *error)
{
    int32_t sizes[TCB_FRAME_VALUES];
    for (size_t i = 0; i < frame->count; i++)
        sizes[i] = (int32_t)frame->entries[frame->codes[i]].size;
    return tcb_list_append(lengths, sizes, NULL, 0, frame->count, error);
}

static tcb_status append_string_text(void *spool, const tcb_frame *frame, tcb_error *error)
{
    const tcb_string *strings = frame->values;
    for (size_t i = 0; i < frame->count; i++)
        TCB_TRY(tcb_spool_append(spool, (const uint8_t *)strings[i].data, strings[i].size, error));
    return TCB_OK;
}

static tcb_status write_packed_bytes(const tcb_list *strings, const tcb_list *lengths,
                                     tcb_block_output *out, tcb_error *error)
{
    tcb_candidates forms = {0};
    TCB_TRY(offer_lengths(lengths, &forms, &(uint64_t){0}, error));
    TCB_TRY(tcb_write_byte_field(out, TCB_BITPACK, error));
    TCB_TRY(write_lengths(lengths, forms.items[tcb_smallest(&forms)].ints, out, error));
    TCB_TRY(tcb_write_byte_field(out, 8, error));
    TCB_TRY(tcb_write_counter_field(out, 0, error));
    TCB_TRY(tcb_write_byte_field(out, TCB_RAW, error));
    return tcb_list_visit(strings, append_string_text, out->block, error);
}

static tcb_status write_widened_bytes(const tcb_list *strings, const tcb_list *lengths,
                                      tcb_block_output *out, tcb_error *error)
{
    tcb_spool text = tcb_spool_start(out->block->spill);
    tcb_list ints = tcb_list_start(TCB_AS_I32, text.spill);
    tcb_status status = tcb_list_visit(strings, append_string_text, &text, error);
    if (status == TCB_OK)
        status = tcb_widen_bytes(&text, &ints, error);
    if (status == TCB_OK)
        status = write_interleaved(lengths, &ints, TCB_INT, out, error);
    tcb_list_release(&ints);
    tcb_spool_release(&text);
    return status;
}

tcb_status tcb_write_bytes_column(const tcb_stream *strings, tcb_block_output *out,
                                  tcb_error *error)
{
    tcb_list lengths = tcb_list_start(TCB_AS_I32, out->block->spill);
    tcb_status status =
        tcb_list_derive(&lengths, strings->values, append_string_sizes, &lengths, error);
    if (status == TCB_OK)
        status = strings->version >= TCB_SINCE_SIGNED_HEADER
                     ? write_packed_bytes(strings->values, &lengths, out, error)
                     : write_widened_bytes(strings->values, &lengths, out, error);
    tcb_list_release(&lengths);
    return status;
}

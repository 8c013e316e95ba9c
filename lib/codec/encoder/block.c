#include "codec/encoder/block.h"

#include "codec/array/encode.h"
#include "codec/bytes/encode.h"
#include "format/types.h"

/* In a smaller block, the layout's fields share their pages with the values. */
enum { SMALLEST_OUTLINED_BLOCK = 16 << 10 };

tcb_column_rows tcb_column_rows_start(tcb_type type, tcb_spill *spill)
{
    tcb_column_rows rows = {.type = type,
                            .row_bits.bytes = tcb_spool_start(spill),
                            .element_bits.bytes = tcb_spool_start(spill),
                            .lengths = tcb_list_start(TCB_AS_I32, spill),
                            .values = tcb_list_start(tcb_element_ctype(type.element), spill)};
    rows.values.is_text = type.logical != TCB_BYTES;
    return rows;
}

void tcb_column_rows_release(tcb_column_rows *rows)
{
    tcb_spool_release(&rows->row_bits.bytes);
    tcb_spool_release(&rows->element_bits.bytes);
    tcb_list_release(&rows->lengths);
    tcb_list_release(&rows->values);
    rows->row_bits.end = rows->element_bits.end = (tcb_bit_list_end){0};
    rows->count = 0;
}

tcb_status tcb_column_rows_flush(tcb_column_rows *rows, tcb_error *error)
{
    TCB_TRY(tcb_list_flush(&rows->lengths, error));
    return tcb_list_flush(&rows->values, error);
}

tcb_encoded_block tcb_encoded_block_start(tcb_spill *spill)
{
    return (tcb_encoded_block){.bytes = tcb_spool_start(spill),
                               .directory = tcb_spool_start(spill),
                               .outline.heap = &spill->heap};
}

void tcb_encoded_block_release(tcb_encoded_block *block)
{
    tcb_spool_release(&block->bytes);
    tcb_spool_release(&block->directory);
    tcb_buffer_release(&block->outline);
}

typedef struct block_encoder {
    const tcb_column_rows *rows;
    const tcb_encoding_rules *rules;
    tcb_encoded_block *block;
    tcb_block_output out;
    tcb_stream stream;
    tcb_spool bitmap;
} block_encoder;

static tcb_candidate take_candidate(const tcb_encoding_rules *rules,
                                    const tcb_candidates *candidates)
{
    return candidates->items[rules->pick ? rules->pick(rules->pick_context, candidates)
                                         : tcb_smallest(candidates)];
}

static tcb_status write_bitmap(block_encoder *encoder, const tcb_bit_list *bits, tcb_error *error)
{
    const tcb_encoding_rules *rules = encoder->rules;
    bool is_byte_stream = rules->version >= TCB_SINCE_SIGNED_HEADER;
    if (!is_byte_stream || !tcb_weighs_every_encoding(rules)) {
        if (is_byte_stream)
            TCB_TRY(tcb_write_byte_field(&encoder->out, TCB_RAW, error));
        return tcb_bit_list_write(bits, encoder->out.block, error);
    }
    tcb_candidates candidates = {.complete = rules->pick};
    tcb_spool_release(&encoder->bitmap);
    TCB_TRY(tcb_bit_list_write(bits, &encoder->bitmap, error));
    TCB_TRY(tcb_offer_byte_stream(&candidates, (tcb_candidate){0}, &encoder->bitmap, error));
    return tcb_write_byte_stream(&encoder->out, &encoder->bitmap,
                                 take_candidate(rules, &candidates).ints, error);
}

static tcb_status choose_values(block_encoder *encoder, tcb_candidate *choice, tcb_error *error)
{
    const tcb_encoding_rules *rules = encoder->rules;
    const tcb_column_rows *rows = encoder->rows;
    tcb_stream *stream = &encoder->stream;
    if (rows->type.logical == TCB_BYTES) {
        *choice = tcb_bytes_candidate(stream);
        return TCB_OK;
    }
    if (tcb_weighs_every_encoding(rules)) {
        tcb_candidates candidates = {.complete = rules->pick};
        TCB_TRY(rows->type.array ? tcb_offer_arrays(rows, stream, &candidates, error)
                                 : tcb_offer_stream(stream, &candidates, error));
        *choice = take_candidate(rules, &candidates);
        return TCB_OK;
    }
    *choice = tcb_raw_candidate(stream);
    if (rules->layout == TCB_LAYOUT_FAST &&
        (!rows->type.array || tcb_block_allows(rows->type, TCB_ARRAY, rules->version)))
        TCB_TRY(tcb_choose_direct(stream, choice, error));
    return rows->type.array ? tcb_make_direct_array(rows, rules->version, choice, error) : TCB_OK;
}

static tcb_status write_values(block_encoder *encoder, const tcb_candidate *choice,
                               tcb_error *error)
{
    const tcb_column_rows *rows = encoder->rows;
    if (rows->type.logical == TCB_BYTES)
        return tcb_write_bytes_column(&encoder->stream, &encoder->out, error);
    if (rows->type.array)
        return tcb_write_arrays(rows, &encoder->stream, choice, &encoder->out, error);
    return tcb_write_stream(&encoder->stream, choice, &encoder->out, error);
}

/* An outline repeats the directory's head and the layout's fields in ROOT, so that reading one cell
 * touches only the pages of that cell. */
static tcb_status write_outline(const tcb_block_output *out, tcb_encoded_block *block,
                                tcb_error *error)
{
    tcb_buffer *outline = &block->outline;
    TCB_TRY(tcb_directory_put_head(&out->directory.head, outline, error));
    if (block->descriptor.size >= SMALLEST_OUTLINED_BLOCK)
        TCB_TRY(tcb_buffer_append(outline, out->fields.data, out->fields.size, error));
    if (outline->size == 1)
        outline->size = 0;
    return TCB_OK;
}

static bool exceeds_limit(const block_encoder *encoder, uint64_t size)
{
    if (size > encoder->rules->largest_block)
        encoder->block->excess = size;
    return encoder->block->excess;
}

static tcb_status encode_rows(block_encoder *encoder, tcb_error *error)
{
    const tcb_column_rows *rows = encoder->rows;
    tcb_encoded_block *block = encoder->block;
    if (exceeds_limit(encoder, TCB_MAX(rows->count, rows->values.end.count)))
        return TCB_OK;
    if (rows->type.nullable)
        TCB_TRY(write_bitmap(encoder, &rows->row_bits, error));
    if (rows->type.element_nullable) {
        TCB_TRY(tcb_write_counter_field(&encoder->out, (int64_t)rows->values.end.count, error));
        TCB_TRY(write_bitmap(encoder, &rows->element_bits, error));
    }
    tcb_candidate choice;
    TCB_TRY(choose_values(encoder, &choice, error));
    if (exceeds_limit(encoder, block->bytes.size + choice.size))
        return TCB_OK;
    TCB_TRY(write_values(encoder, &choice, error));

    block->descriptor =
        tcb_type_descriptor(tcb_stored_type(rows->type), 0, encoder->rules->version);
    block->descriptor.encoding = (uint8_t)(choice.composed ? TCB_ARRAY : choice.encoding);
    block->tail = encoder->out.tail;
    block->descriptor.size =
        (uint32_t)(block->bytes.size +
                   (block->tail ? block->tail->end.count * block->tail->width : 0));
    if (encoder->out.lists)
        TCB_TRY(write_outline(&encoder->out, block, error));
    TCB_TRY(tcb_spool_flush(&block->directory, error));
    return tcb_spool_flush(&block->bytes, error);
}

tcb_status tcb_encode_block(const tcb_column_rows *rows, const tcb_encoding_rules *rules,
                            tcb_encoded_block *block, tcb_error *error)
{
    tcb_spill *spill = block->bytes.spill;
    block_encoder encoder = {
        .rows = rows,
        .rules = rules,
        .block = block,
        .out = {.block = &block->bytes,
                .lists = rules->bare || tcb_weighs_every_encoding(rules) ? NULL : &block->directory,
                .directory.lists = &encoder.out.pending,
                .pending.heap = &spill->scratch,
                .fields.heap = &spill->heap},
        .stream = tcb_stream_start(&rows->values, rows->type.element, rules->version),
        .bitmap = tcb_spool_start(spill)};
    encoder.stream.as_exporter = rules->bare;
    tcb_status status = encode_rows(&encoder, error);
    tcb_spool_release(&encoder.bitmap);
    tcb_stream_release(&encoder.stream);
    tcb_directory_release(&encoder.out.directory);
    tcb_buffer_release(&encoder.out.pending);
    tcb_buffer_release(&encoder.out.fields);
    return status;
}

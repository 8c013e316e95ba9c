#include "codec/decoder.h"

#include <inttypes.h>

#include "codec/codec.h"

bool tcb_decoder_supports(const tcb_descriptor *descriptor, uint32_t version)
{
    tcb_type type = {0};
    tcb_descriptor_type(descriptor, version, &type);
    return type.element != TCB_UNKNOWN && tcb_block_allows(type, descriptor->encoding, version);
}

static tcb_status check_readable(const tcb_decoder *decoder, const tcb_descriptor *descriptor,
                                 uint32_t version, tcb_error *error)
{
    if (decoder->type.element == TCB_UNKNOWN)
        return TCB_FAIL_AT(error, TCB_ERR_UNSUPPORTED, decoder->block.origin,
                           "wire 0x%02x with count %" PRIu32 " is not a type of version %" PRIu32
                           ", for the block",
                           descriptor->wire, descriptor->count, version);
    if (!tcb_block_allows(decoder->type, descriptor->encoding, version))
        return TCB_FAIL_AT(error, TCB_ERR_UNSUPPORTED, decoder->block.origin,
                           "encoding %d is not defined for %s in version %" PRIu32
                           ", for the block",
                           descriptor->encoding, tcb_type_name(decoder->type).text, version);
    return TCB_OK;
}

static tcb_status open_element_bitmap(tcb_decoder *decoder, tcb_parser *parser, tcb_error *error)
{
    TCB_TRY(
        tcb_arena_allocate_zeroed(parser->arena, sizeof *decoder->array, &decoder->array, error));
    if (!decoder->type.element_nullable)
        return TCB_OK;
    uint32_t elements;
    TCB_TRY(tcb_parse_count(parser, &elements, error));
    return tcb_bitmap_open(&decoder->array->element_bitmap, parser, TCB_ROLE_ELEMENT_BITMAP,
                           elements, error);
}

tcb_status tcb_decoder_open_bitmaps(tcb_decoder *decoder, const tcb_descriptor *descriptor,
                                    tcb_parser *parser, tcb_error *error)
{
    tcb_descriptor_type(descriptor, parser->version, &decoder->type);
    TCB_TRY(check_readable(decoder, descriptor, parser->version, error));
    decoder->encoding = descriptor->encoding;

    parser->block = &decoder->block;
    parser->in = tcb_block_input(&decoder->block, 0);
    if (decoder->type.nullable)
        TCB_TRY(tcb_bitmap_open(&decoder->row_bitmap, parser, TCB_ROLE_ROW_BITMAP, parser->rows,
                                error));
    if (decoder->type.array)
        TCB_TRY(open_element_bitmap(decoder, parser, error));
    decoder->values_at = (uint32_t)parser->in.at;
    decoder->outline_at = (uint32_t)parser->stored.outline.at;
    return TCB_OK;
}

static tcb_status open_array_values(tcb_decoder *decoder, bool as_bytes, tcb_parser *parser,
                                    tcb_error *error)
{
    tcb_array_decoder *array = decoder->array;
    TCB_TRY(tcb_arrays_open(&array->rows, &decoder->values, parser, decoder->type,
                            decoder->encoding, error));
    if (array->element_bitmap.stored && array->element_bitmap.count != decoder->values.count)
        return TCB_FAIL_AT(error, TCB_ERR_CORRUPT, decoder->block.origin + decoder->values_at,
                           "the element bitmap has %" PRIu32 " bits for the %" PRIu32
                           " elements that start",
                           array->element_bitmap.count, decoder->values.count);
    if (!as_bytes)
        return TCB_OK;
    TCB_TRY(tcb_arena_allocate(parser->arena, sizeof *array->strings, &array->strings, error));
    return tcb_arrays_as_strings(&array->rows, array->strings, parser->arena, error);
}

tcb_status tcb_decoder_open_values(tcb_decoder *decoder, bool as_bytes, tcb_parser *parser,
                                   tcb_error *error)
{
    parser->block = &decoder->block;
    parser->in = tcb_block_input(&decoder->block, decoder->values_at);
    parser->stored.outline.at = decoder->outline_at;
    tcb_status status = decoder->array
                            ? open_array_values(decoder, as_bytes, parser, error)
                            : tcb_values_open(&decoder->values, parser, decoder->type.element,
                                              decoder->encoding, parser->rows, error);
    if (status >= 0)
        return status;
    memset(&decoder->values, 0, sizeof decoder->values);
    if (decoder->array)
        memset(&decoder->array->rows, 0, sizeof decoder->array->rows);
    return status;
}

size_t tcb_decoder_decoded_size(const tcb_decoder *decoder)
{
    const tcb_dictionary *dictionary = decoder->values.dictionary;
    return dictionary ? tcb_dictionary_decoded_size(dictionary) : 0;
}

static const char *bitmap_encoding(const tcb_bitmap *bitmap)
{
    return bitmap->stored ? tcb_encoding_name(bitmap->bytes.encoding) : NULL;
}

void tcb_decoder_name_encodings(const tcb_decoder *decoder, tcb_encodings *encodings)
{
    if (decoder->encoding == TCB_ARRAY)
        encodings->elements = tcb_encoding_name(decoder->values.encoding);
    encodings->inner = decoder->values.inner_encoding;
    encodings->row_bitmap = bitmap_encoding(&decoder->row_bitmap);
    if (decoder->array) {
        encodings->element_bitmap = bitmap_encoding(&decoder->array->element_bitmap);
        encodings->lengths = decoder->array->rows.length_encoding;
    }
}

tcb_status tcb_decoder_warm(tcb_decoder *decoder, tcb_arena *arena, tcb_error *error)
{
    TCB_TRY(tcb_block_check(&decoder->block, 0, decoder->block.size, error));
    TCB_TRY(tcb_bitmap_warm(&decoder->row_bitmap, arena, error));
    if (decoder->array && !decoder->array->strings) {
        TCB_TRY(tcb_bitmap_warm(&decoder->array->element_bitmap, arena, error));
        TCB_TRY(tcb_arrays_warm(&decoder->array->rows, arena, error));
    }
    return tcb_values_warm(tcb_decoder_values(decoder), arena, error);
}

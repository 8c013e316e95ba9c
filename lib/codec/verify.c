/* Verifying a block. It is opened afresh, as if the file were bare, and walked to its end. Then
 * each thing that the extensions store about the block is made again and compared. */
#include "codec/codec.h"
#include "codec/decoder.h"
#include "codec/seek_store.h"

static tcb_status open_whole_decoder(tcb_decoder *decoder, const tcb_block *block,
                                     const tcb_descriptor *descriptor, bool as_bytes,
                                     tcb_parser parser, tcb_error *error)
{
    *decoder =
        (tcb_decoder){.block = {.data = block->data, .size = block->size, .origin = block->origin}};
    TCB_TRY(tcb_decoder_open_bitmaps(decoder, descriptor, &parser, error));
    return tcb_decoder_open_values(decoder, as_bytes, &parser, error);
}

/* Of `parser`, only the version, the rows and the arena count. */
static tcb_status walk_afresh(tcb_decoder *decoder, const tcb_block *block,
                              const tcb_descriptor *descriptor, const tcb_parser *parser,
                              tcb_buffer *outline, tcb_error *error)
{
    const tcb_parser bare = {.version = parser->version,
                             .rows = parser->rows,
                             .arena = parser->arena,
                             .outline = outline};
    TCB_TRY(open_whole_decoder(decoder, block, descriptor, false, bare, error));
    TCB_TRY(tcb_bytes_verify(&decoder->row_bitmap.bytes, error));
    if (decoder->array)
        TCB_TRY(tcb_bytes_verify(&decoder->array->element_bitmap.bytes, error));
    return tcb_values_verify(&decoder->values, error);
}

tcb_status tcb_find_seek_points(const tcb_block *block, const tcb_descriptor *descriptor,
                                const tcb_parser *parser, tcb_buffer *slice, tcb_error *error)
{
    tcb_decoder decoder;
    TCB_TRY(walk_afresh(&decoder, block, descriptor, parser, NULL, error));
    return tcb_seek_store(&decoder, slice, error);
}

static tcb_status compare_made(const tcb_buffer *made, const tcb_input *stored, const char *what,
                               tcb_error *error)
{
    if (made->size != tcb_input_left(stored) ||
        memcmp(made->data, tcb_input_next(stored), made->size) != 0)
        return TCB_MALFORMED(stored, error, "the block does not match its %s", what);
    return TCB_OK;
}

static tcb_status compare_directory(tcb_decoder *decoder, const tcb_parser *parser,
                                    tcb_error *error)
{
    tcb_values *values = &decoder->values;
    tcb_lister lister;
    tcb_lister_start(&lister, parser->arena->heap, &parser->stored);
    tcb_status status =
        decoder->array ? tcb_arrays_list(&decoder->array->rows, &lister, error) : TCB_OK;
    if (status == TCB_OK && values->codec->list)
        status = values->codec->list(values, &lister, error);
    return tcb_lister_end_comparing(&lister, status, error);
}

static tcb_status verify_afresh(const tcb_block *block, const tcb_descriptor *descriptor,
                                const tcb_parser *parser, tcb_buffer *made, tcb_error *error)
{
    const tcb_shortcuts *stored = &parser->stored;
    tcb_decoder decoder;
    TCB_TRY(walk_afresh(&decoder, block, descriptor, parser, made, error));
    if (tcb_input_left(&stored->outline))
        TCB_TRY(compare_made(made, &stored->outline, "outline", error));
    if (stored->home) {
        made->size = 0;
        TCB_TRY(tcb_seek_store(&decoder, made, error));
        TCB_TRY(compare_made(made, &stored->points, "seek points", error));
    }
    return stored->home && !stored->directory ? TCB_OK : compare_directory(&decoder, parser, error);
}

tcb_status tcb_verify_block(const tcb_block *block, const tcb_descriptor *descriptor, bool as_bytes,
                            const tcb_parser *parser, tcb_error *error)
{
    tcb_arena before = *parser->arena;
    tcb_buffer made = {.heap = before.heap};
    tcb_status status = verify_afresh(block, descriptor, parser, &made, error);
    tcb_buffer_release(&made);
    tcb_arena_rewind(parser->arena, before);
    if (status < 0 || !as_bytes)
        return status;
    tcb_decoder decoder;
    return open_whole_decoder(&decoder, block, descriptor, true, *parser, error);
}

#include "codec/parser.h"

/* A field is read from what is left of the stored outline, or else from the block. */
static tcb_input *field_source(tcb_parser *parser)
{
    return tcb_input_left(&parser->stored.outline) ? &parser->stored.outline : &parser->in;
}

/* For a field that was just read from `start` of `source`. */
static tcb_status finish_field(tcb_parser *parser, const tcb_input *source, size_t start,
                               tcb_error *error)
{
    size_t size = source->at - start;
    if (parser->outline)
        TCB_TRY(tcb_buffer_append(parser->outline, source->data + start, size, error));
    return source == &parser->in ? tcb_block_check(parser->block, start, source->at, error)
                                 : tcb_input_skip(&parser->in, size, error);
}

tcb_status tcb_parse_u8(tcb_parser *parser, uint8_t *value, tcb_error *error)
{
    tcb_input *source = field_source(parser);
    size_t start = source->at;
    TCB_TRY(tcb_input_u8(source, value, error));
    return finish_field(parser, source, start, error);
}

tcb_status tcb_parse_count(tcb_parser *parser, uint32_t *count, tcb_error *error)
{
    tcb_input *source = field_source(parser);
    size_t start = source->at;
    TCB_TRY(tcb_input_count(source, count, error));
    return finish_field(parser, source, start, error);
}

tcb_status tcb_parse_counter64(tcb_parser *parser, int64_t *value, tcb_error *error)
{
    tcb_input *source = field_source(parser);
    size_t start = source->at;
    TCB_TRY(tcb_input_counter64(source, value, error));
    return finish_field(parser, source, start, error);
}

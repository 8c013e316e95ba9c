#include "decode/parser.h"

/* A field is read from what is left of the stored outline, or else from the block. */
static tcb_input field_source(const tcb_parser *parser)
{
    return tcb_input_left(&parser->stored.outline) ? parser->stored.outline : parser->in;
}

/* Passes the field that was read from field_source() to leave it at `end`. */
static tcb_status pass_field(tcb_parser *parser, const tcb_input *end, tcb_error *error)
{
    size_t start = field_source(parser).at;
    if (tcb_input_left(&parser->stored.outline))
        parser->stored.outline.at = end->at;
    else
        TCB_TRY(tcb_block_check(parser->block, start, end->at, error));
    if (parser->outline)
        TCB_TRY(tcb_buffer_append(parser->outline, end->data + start, end->at - start, error));
    return tcb_input_skip(&parser->in, end->at - start, error);
}

tcb_status tcb_parse_u8(tcb_parser *parser, uint8_t *value, tcb_error *error)
{
    tcb_input in = field_source(parser);
    TCB_TRY(tcb_input_u8(&in, value, error));
    return pass_field(parser, &in, error);
}

tcb_status tcb_parse_count(tcb_parser *parser, uint32_t *count, tcb_error *error)
{
    tcb_input in = field_source(parser);
    TCB_TRY(tcb_input_count(&in, count, error));
    return pass_field(parser, &in, error);
}

tcb_status tcb_parse_counter64(tcb_parser *parser, int64_t *value, tcb_error *error)
{
    tcb_input in = field_source(parser);
    TCB_TRY(tcb_input_counter64(&in, value, error));
    return pass_field(parser, &in, error);
}

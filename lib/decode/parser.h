/* The state of locating the parts of one block, which every decoder's `open` advances. */
#ifndef TCB_DECODE_PARSER_H
#define TCB_DECODE_PARSER_H

#include "decode/block.h"
#include "format/format.h"

/* Values are decoded this many at a time, so that every pass over them stays in the L1 cache. */
enum { TCB_TILE = 2048 };

/* For tiles. A vector that straddles two cache lines takes twice as long to load or store. */
#define TCB_LINE_ALIGNED _Alignas(64)

/* The parts of a block that can have seek points, in the order that they are stored. */
typedef enum tcb_part {
    TCB_PART_ROW_BITMAP,
    TCB_PART_ELEMENT_BITMAP,
    TCB_PART_LENGTHS,
    TCB_PART_SEGMENTS,
    TCB_PART_ENTRIES,
    TCB_PART_VALUES,
    TCB_PART_COUNT
} tcb_part;

/* Where a column's seek points lie in the SEEK extension. */
typedef struct tcb_stored_points {
    tcb_block *home;       /* NULL if the column has none */
    uint32_t stride;       /* the length that all varints of the values share, or 0 */
    uint64_t segment_text; /* what the segments, and the entries, take when spelled out */
    uint64_t entry_text;
    uint32_t bounds[TCB_PART_COUNT + 1];
} tcb_stored_points;

typedef struct tcb_parser {
    tcb_block *block;
    tcb_input in;
    uint32_t version;
    tcb_stored_points stored;
    tcb_arena *arena;
} tcb_parser;

static inline tcb_status tcb_parser_check_since(tcb_parser *parser, size_t start, tcb_error *error)
{
    return tcb_block_check(parser->block, start, parser->in.at, error);
}

static inline tcb_status tcb_parse_u8(tcb_parser *parser, uint8_t *value, tcb_error *error)
{
    TCB_TRY(tcb_input_u8(&parser->in, value, error));
    return tcb_parser_check_since(parser, parser->in.at - 1, error);
}

static inline tcb_status tcb_parse_count(tcb_parser *parser, uint32_t *count, tcb_error *error)
{
    size_t start = parser->in.at;
    TCB_TRY(tcb_input_count(&parser->in, count, error));
    return tcb_parser_check_since(parser, start, error);
}

/* Reports the encoding byte that was just parsed. */
static inline tcb_status tcb_parser_refuse_encoding(const tcb_parser *parser, unsigned encoding,
                                                    const char *place, tcb_error *error)
{
    return TCB_FAIL_AT(error, TCB_ERR_CORRUPT, parser->in.origin + parser->in.at - 1,
                       "encoding %u is not allowed for %s", encoding, place);
}

#endif

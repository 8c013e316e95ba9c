/* The state of locating the streams of one block, which every decoder's `open` advances. */
#ifndef TCB_CODEC_PARSER_H
#define TCB_CODEC_PARSER_H

#include "base/buffer.h"
#include "codec/block.h"
#include "codec/directory.h"
#include "format/format.h"

/* Values are decoded this many at a time, so that every pass over them stays in the L1 cache. */
enum { TCB_TILE = 2048 };

/* For tiles. A vector that straddles two cache lines takes twice as long to load or store. */
#define TCB_LINE_ALIGNED _Alignas(64)

/* What a stream is to its block. SEEK stores the points of the streams in this order. */
typedef enum tcb_stream_role {
    TCB_ROLE_ROW_BITMAP,
    TCB_ROLE_ELEMENT_BITMAP,
    TCB_ROLE_LENGTHS,
    TCB_ROLE_SEGMENTS,
    TCB_ROLE_ENTRIES,
    TCB_ROLE_VALUES,
    TCB_ROLE_COUNT
} tcb_stream_role;

/* What the extensions hold to spare a reader walks and page faults in one block. */
typedef struct tcb_shortcuts {
    tcb_input outline; /* the copy in ROOT of the block's fields, if any */

    tcb_directory_head head;
    tcb_block *directory; /* the DIRECTORY extension, or NULL if the column has no slice of it */
    tcb_input lists;      /* what is left of that slice */

    /* The `small` layout, and extension version 1, have seek points instead. */
    tcb_block *home;       /* the SEEK extension, or NULL if the column has no slice of it */
    tcb_input points;      /* that slice */
    uint64_t segment_text; /* what the segments, and the entries, take when spelled out */
    uint64_t entry_text;
    uint32_t bounds[TCB_ROLE_COUNT + 1];
} tcb_shortcuts;

typedef struct tcb_parser {
    tcb_block *block;
    tcb_input in;
    uint32_t version;
    uint32_t rows;
    tcb_shortcuts stored;
    tcb_arena *arena;
    tcb_buffer *outline; /* if not NULL, the fields are added to it */
} tcb_parser;

/* The fields that say how a block is laid out. Together they are its outline. */
TCB_MUST_CHECK tcb_status tcb_parse_u8(tcb_parser *parser, uint8_t *value, tcb_error *error);
TCB_MUST_CHECK tcb_status tcb_parse_count(tcb_parser *parser, uint32_t *count, tcb_error *error);
TCB_MUST_CHECK tcb_status tcb_parse_counter64(tcb_parser *parser, int64_t *value, tcb_error *error);

/* Reports the encoding byte that was just parsed. */
static inline tcb_status tcb_parser_refuse_encoding(const tcb_parser *parser, unsigned encoding,
                                                    const char *place, tcb_error *error)
{
    return TCB_FAIL_AT(error, TCB_ERR_CORRUPT, parser->in.origin + parser->in.at - 1,
                       "encoding %u is not allowed for %s", encoding, place);
}

#endif

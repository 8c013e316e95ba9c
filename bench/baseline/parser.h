/* What the parts of the full parse share. */
#ifndef BENCH_PARSER_H
#define BENCH_PARSER_H

#include "full_parse.h"

enum {
    WIRE_RAW,
    WIRE_VARINT,
    WIRE_DELTA,
    WIRE_RLE,
    WIRE_DELTA_RLE,
    WIRE_DICT,
    WIRE_DICT_RLE,
    WIRE_FRONT,
    WIRE_FRONT_RLE,
    WIRE_ARRAY,
    WIRE_WHOLE,
    WIRE_SEGMENTS,
    WIRE_SEGMENTS_RLE,
    WIRE_BITPACK
};

/* Memory that is freed all at once. */
typedef struct parse_arena {
    struct arena_block *blocks;
    uint8_t *next;
    size_t room;
    size_t budget;
    bool exhausted;
} parse_arena;

/* A failure sticks and later reads give zeros, so that loops need not check every value. */
typedef struct parser {
    const uint8_t *at;
    const uint8_t *end;
    bool failed;
    parse_arena *arena;
} parser;

static inline int32_t parse_fail(parser *in)
{
    in->failed = true;
    in->at = in->end;
    return 0;
}

static inline size_t parse_left(const parser *in)
{
    return (size_t)(in->end - in->at);
}

static inline unsigned parse_byte(parser *in)
{
    return in->at < in->end ? *in->at++ : (unsigned)parse_fail(in);
}

/* NULL on failure. */
static inline const uint8_t *parse_bytes(parser *in, uint64_t size)
{
    if (in->failed || size > parse_left(in)) {
        parse_fail(in);
        return NULL;
    }
    in->at += size;
    return in->at - size;
}

static inline int32_t parse_counter(parser *in)
{
    uint32_t zigzag = 0;
    for (unsigned shift = 0; in->at < in->end; shift += 7) {
        uint32_t byte = *in->at++;
        if (shift == 28 && byte > 0x0F)
            break;
        zigzag |= (byte & 0x7F) << shift;
        if (byte < 0x80)
            return (int32_t)(zigzag >> 1 ^ (0 - (zigzag & 1)));
    }
    return parse_fail(in);
}

static inline size_t parse_count(parser *in)
{
    int32_t count = parse_counter(in);
    return (size_t)(count < 0 ? parse_fail(in) : count);
}

/* Zeroed and aligned for any value. NULL, with the parser failed, past the budget. */
void *parse_allocate(parser *in, uint64_t count, size_t width);
void parse_arena_free(parse_arena *arena);

size_t parse_width(tcb_element element);
bool parse_allows(tcb_element element, unsigned encoding);

/* Decodes out->count values. */
void parse_stream(parser *in, tcb_element element, unsigned encoding, const parsed_items *out);
const uint8_t *parse_byte_stream(parser *in, uint64_t size);

/* Fills a column whose type and fields are set, from exactly its block. False if it is invalid. */
bool parse_block(parser *in, uint32_t version, unsigned encoding, parsed_column *column);

tcb_string parse_string(parser *in);
/* The entries of a front-coded or segment dictionary. */
const tcb_string *parse_text_dictionary(parser *in, bool segmented, size_t *size);

#endif

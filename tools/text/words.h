/* Text eight bytes at a time. The first byte of a word is its lowest. */
#ifndef TOOLS_TEXT_WORDS_H
#define TOOLS_TEXT_WORDS_H

#include "base/arith.h"

#define EACH_BYTE(byte) (UINT64_C(0x0101010101010101) * (uint8_t)(byte))

/* Not zero if a byte of `word` is below `limit`; the lowest bit set lies in the first such. */
static inline uint64_t bytes_below(uint64_t word, char limit)
{
    return (word - EACH_BYTE(limit)) & ~word & EACH_BYTE(0x80);
}

static inline uint64_t bytes_equal(uint64_t word, char byte)
{
    return bytes_below(word ^ EACH_BYTE(byte), 1);
}

/* The same for the bytes that a JSON string must escape. */
static inline uint64_t json_special_bytes(uint64_t word)
{
    return bytes_below(word, ' ') | bytes_equal(word, '"') | bytes_equal(word, '\\');
}

#endif

/* Tables spelled out as text, so that a test shows its bytes. Words are parted by spaces:
 *
 *     7  -3  MOST      a counter; MOST is 2^31 - 1
 *     x0a0b            these bytes
 *     RLE              the byte of an encoding
 *     'abc'            a RAW string: its length and its bytes
 *     i7 l7 f1.5 d1.5  a RAW int, bigint, float or double
 *     x00*30           any of those, repeated
 *     ^                no bytes; it marks the offset that an error should give
 */
#ifndef TESTS_READER_SPELL_H
#define TESTS_READER_SPELL_H

#include "support/test.h"

#define HEADER_106 "x54434200 i106 x00*30 x54434200 "

/* Start from zeros, and free `data`. */
typedef struct spelling {
    uint8_t *data;
    size_t size;
    size_t capacity;
    bool marked;
    size_t mark;
} spelling;

void spell(spelling *out, const char *words);
void spell_bytes(spelling *out, const void *bytes, size_t size);
void spell_counter(spelling *out, int64_t value);

/* Columns are parted by '|' and tagged from 1. Each is "TYPE ENCODING: WORDS", where the type is in
 * the notation of schemas, or is "(WORDS)" for a wire and a count that have none. The memory is of
 * exactly the table's size. */
spelling spell_table(uint32_t version, size_t rows, const char *columns);

/* A table of version 106 with one column, whose block is given. */
spelling spell_table_around(size_t rows, const char *type_and_encoding, spelling block);

#endif

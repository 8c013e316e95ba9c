/* Holds a column's values until its type is known: compactly, and with enough of their spelling
 * to give back the very text if the column turns out to hold strings.
 *
 * An item is one byte with its kind and the size of its number, the zig-zag folded number in 1 to
 * 8 bytes, and any extra bytes that its kind calls for. */
#ifndef TOOLS_IMPORT_TAPE_H
#define TOOLS_IMPORT_TAPE_H

#include "text/slice.h"

typedef enum item_kind {
    ITEM_INTEGER,   /* an integer spelt the usual way, or any declared integer or time */
    ITEM_ABSENT,    /* that many absent rows, or absent elements */
    ITEM_ARRAY,     /* that many elements follow */
    ITEM_TEXT,      /* extra: that many bytes */
    ITEM_DECIMAL,   /* the digits; extra: a byte with how many follow the mark, and DECIMAL_COMMA */
    ITEM_BOOL,      /* the value, and above it a bit for each capital letter */
    ITEM_DATETIME,  /* ticks; extra: a byte of style */
    ITEM_UUID,      /* whether it is in capitals; extra: the value */
    ITEM_VALUE,     /* extra: that many bytes of the declared C type */
    ITEM_TWO_DATES, /* ticks if the day comes first; extra: ticks if the month does */
} item_kind;

/* An ITEM_DECIMAL has room for less than this, with this many places. */
#define DECIMAL_DIGITS_LIMIT UINT64_C(1000000000000000000)
enum { MOST_DECIMAL_PLACES = 40, DECIMAL_COMMA = 0x80 };

typedef struct item {
    item_kind kind;
    int64_t number;
} item;

typedef struct tape_block tape_block;

/* All zero is an empty tape. */
typedef struct tape {
    uint8_t *at, *end;
    tape_block *first, *last;
} tape;

/* All zero is the start. The tape must not grow while it is read. */
typedef struct tape_reader {
    const uint8_t *at, *end;
    tape_block *block;
} tape_reader;

enum { ITEM_HEAD_ROOM = 9 };

void tape_grow(tape *values, size_t room);
tape_reader tape_next_block(const tape *values, const tape_block *block);

/* Frees the blocks that the reader has left behind, or all of them. */
void tape_free_before(tape *values, const tape_reader *reader);
void tape_free(tape *values);

static inline void tape_put_with(tape *values, item_kind kind, int64_t number, const void *extra,
                                 size_t extra_size)
{
    if ((size_t)(values->end - values->at) < ITEM_HEAD_ROOM + extra_size)
        tape_grow(values, ITEM_HEAD_ROOM + extra_size);
    uint64_t folded = (uint64_t)number << 1 ^ (number < 0 ? UINT64_MAX : 0);
    size_t size = (size_t)(71 - (int)tcb_leading_zeros(folded | 1)) / 8;
    uint8_t *at = values->at;
    values->at += 1 + size + extra_size;
    at[0] = (uint8_t)((size_t)kind << 4 | size);
    memcpy(at + 1, &folded, sizeof folded);
    if (extra_size == 1)
        at[1 + size] = *(const uint8_t *)extra;
    else if (extra_size)
        memcpy(at + 1 + size, extra, extra_size);
}

static inline void tape_put(tape *values, item_kind kind, int64_t number)
{
    tape_put_with(values, kind, number, NULL, 0);
}

static inline void tape_put_text(tape *values, tcb_string text)
{
    tape_put_with(values, ITEM_TEXT, (int64_t)text.size, text.data, text.size);
}

/* There must be another item. Its extra bytes are to be taken next. */
static inline item tape_take(const tape *values, tape_reader *reader)
{
    if (reader->at == reader->end)
        *reader = tape_next_block(values, reader->block);
    unsigned head = reader->at[0], size = head & 15;
    uint64_t folded = tcb_load_u64(reader->at + 1) & UINT64_MAX >> (64 - 8 * size);
    reader->at += 1 + size;
    return (item){(item_kind)(head >> 4), (int64_t)(folded >> 1) ^ -(int64_t)(folded & 1)};
}

static inline const void *tape_take_extra(tape_reader *reader, size_t size)
{
    reader->at += size;
    return reader->at - size;
}

static inline size_t item_extra_size(item head)
{
    switch (head.kind) {
    case ITEM_TEXT:
    case ITEM_VALUE: return (size_t)head.number;
    case ITEM_DECIMAL:
    case ITEM_DATETIME: return 1;
    case ITEM_UUID: return sizeof(tcb_uuid);
    case ITEM_TWO_DATES: return sizeof(int64_t);
    default: return 0;
    }
}

#endif

/* A column's values before its type is known: compact, and with enough of their spelling to give
 * back the very text if the column turns out to hold strings.
 *
 * An item is one byte with its kind and the size of its number, the number zigzag encoded in 1 to 8
 * bytes, and any extra bytes that its kind calls for. */
#ifndef TOOLS_IMPORT_ITEMS_H
#define TOOLS_IMPORT_ITEMS_H

#include "base/counter.h"
#include "cli/report.h"
#include "import/cell.h"
#include "text/slice.h"

typedef enum item_kind {
    ITEM_INTEGER,   /* an integer spelt the usual way, or any declared integer or time */
    ITEM_ABSENT,    /* that many absent rows, or absent elements */
    ITEM_ARRAY,     /* that many elements follow */
    ITEM_REPEAT,    /* the last value again, which is in the same chunk */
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

/* Writing an item may touch this much besides its extra bytes, and reading one may too. */
enum { ITEM_ROOM = 9 + CELL_PADDING };

typedef struct item {
    item_kind kind;
    int64_t number;
} item;

/* All zero is an empty buffer. */
typedef struct item_buffer {
    uint8_t *start, *at, *end;
} item_buffer;

static inline size_t items_size(const item_buffer *items)
{
    return (size_t)((uintptr_t)items->at - (uintptr_t)items->start);
}

/* Makes room for an item, with that many extra bytes. */
TCB_INLINE void items_reserve(item_buffer *items, size_t extra_size)
{
    size_t room = ITEM_ROOM + extra_size;
    if (TCB_LIKELY((uintptr_t)items->end - (uintptr_t)items->at >= room))
        return;
    size_t size = items_size(items), capacity = size + size / 2 + room;
    items->start = reallocate(items->start, 1, capacity);
    items->at = items->start + size;
    items->end = items->start + capacity;
}

/* Writes all but the extra bytes, and returns where they go. */
TCB_INLINE uint8_t *put_item_head(uint8_t *at, item_kind kind, int64_t number)
{
    uint64_t zigzag = tcb_zigzag_encode(number);
    unsigned size = (71 - tcb_leading_zeros(zigzag | 1)) / 8;
    at[0] = (uint8_t)((unsigned)kind << 4 | size);
    tcb_store_u64(at + 1, zigzag);
    return at + 1 + size;
}

TCB_INLINE void items_put_with(item_buffer *items, item_kind kind, int64_t number,
                               const void *extra, size_t extra_size)
{
    items_reserve(items, extra_size);
    uint8_t *at = put_item_head(items->at, kind, number);
    if (extra_size == 1)
        *at = *(const uint8_t *)extra;
    else if (extra_size)
        memcpy(at, extra, extra_size);
    items->at = at + extra_size;
}

TCB_INLINE void items_put(item_buffer *items, item_kind kind, int64_t number)
{
    items_put_with(items, kind, number, NULL, 0);
}

/* Leaves `*at` at the item's extra bytes. */
TCB_INLINE item take_item(const uint8_t **at)
{
    unsigned head = **at, size = head & 15;
    uint64_t zigzag = tcb_load_u64(*at + 1) & UINT64_MAX >> (64 - 8 * size);
    *at += 1 + size;
    return (item){(item_kind)(head >> 4), tcb_zigzag_decode(zigzag)};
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
    case ITEM_INTEGER:
    case ITEM_ABSENT:
    case ITEM_ARRAY:
    case ITEM_REPEAT:
    case ITEM_BOOL: break;
    }
    return 0;
}

static inline unsigned decimal_places(const uint8_t *extra)
{
    return *extra & (DECIMAL_COMMA - 1U);
}

#endif

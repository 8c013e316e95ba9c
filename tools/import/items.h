/* A column's values before its type is known: compact, and with enough of their spelling to give
 * back the very text if the column turns out to hold strings.
 *
 * An item is a head byte, a signed number in 1 to 8 bytes, a style in 4 if it is not 0, and any
 * extra bytes that its kind calls for. Items follow each other at uneven steps, which is slow to
 * write and to read, so consecutive values of one kind go in a vector instead. */
#ifndef TOOLS_IMPORT_ITEMS_H
#define TOOLS_IMPORT_ITEMS_H

#include "cli/report.h"
#include "import/cell.h"
#include "text/slice.h"

typedef enum item_kind {
    ITEM_NUMBER,    /* its digits, with a NUMBER_ style; or any declared integer or time */
    ITEM_BOOL,      /* the value; the style has a bit for each capital letter */
    ITEM_DATETIME,  /* ticks, and the style for spell_datetime() */
    ITEM_TEXT,      /* extra: that many bytes */
    ITEM_UUID,      /* whether it is in capitals; extra: the value */
    ITEM_VALUE,     /* extra: that many bytes of the declared C type */
    ITEM_TWO_DATES, /* ticks if the day comes first; extra: ticks if the month does */
    ITEM_ABSENT,    /* that many absent rows, or absent elements */
    ITEM_ARRAY,     /* that many elements follow */
    ITEM_VECTOR,    /* that many rows, of one of the first four kinds; see item_vector */
    ITEM_TEXT_POOL  /* extra: that many bytes, of the texts of the vector that follows */
} item_kind;

/* The style of a number. That of an integer spelt the usual way is 0. */
enum {
    NUMBER_PLACES = 0x3F,   /* digits after the mark */
    NUMBER_NO_UNITS = 0x40, /* .5 */
    NUMBER_COMMA = 0x80,
    NUMBER_EXPONENT_DIGITS = 0x300, /* 0 without an exponent */
    NUMBER_CAPITAL_E = 0x400,
    NUMBER_EXPONENT_PLUS = 0x800,
    NUMBER_EXPONENT_MINUS = 0x1000,
    NUMBER_EXPONENT_SHIFT = 16 /* the exponent's magnitude lies above */
};

/* A number's digits are below this, with at most so many places. */
#define DIGITS_LIMIT UINT64_C(1000000000000000000)
enum { MOST_PLACES = 40 };

/* Styles in a vector that no value has. */
enum { STYLE_ABSENT = 0xFF, STYLE_REPEAT = 1 /* a text that is the same as the one before */ };

/* Writing an item may touch this much besides its extra bytes, and reading one may too. */
enum { ITEM_ROOM = 16 + CELL_PADDING, LONGEST_VECTOR = 512 };

typedef struct item {
    item_kind kind;
    uint32_t style;
    int64_t number;
} item;

/* All zero is an empty buffer. */
typedef struct item_buffer {
    uint8_t *start, *at, *end;
} item_buffer;

/* The power of ten that a number's digits are multiplied by. */
static inline int exponent_in(uint32_t style)
{
    int magnitude = (int)(style >> NUMBER_EXPONENT_SHIFT);
    return (style & NUMBER_EXPONENT_MINUS ? -magnitude : magnitude) - (int)(style & NUMBER_PLACES);
}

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

/* All the bits that a number needs besides its sign. */
static inline uint64_t magnitude_bits(int64_t number)
{
    return (uint64_t)(number < 0 ? ~number : number);
}

static inline unsigned size_for_bits(uint64_t magnitudes)
{
    return (72 - tcb_leading_zeros(magnitudes | 1)) / 8;
}

static inline int64_t load_signed(const uint8_t *at, unsigned size)
{
    return (int64_t)(tcb_load_u64(at) << (64 - 8 * size)) >> (64 - 8 * size);
}

/* Writes all but the extra bytes, with the number in `size` bytes, and returns where they go. */
TCB_INLINE uint8_t *put_item_head(uint8_t *at, item head, unsigned size)
{
    at[0] = (uint8_t)((unsigned)head.kind << 4 | (head.style ? 8 : 0) | (size - 1));
    tcb_store_u64(at + 1, (uint64_t)head.number);
    tcb_store_u32(at + 1 + size, head.style);
    return at + 1 + size + (head.style ? 4 : 0);
}

/* Leaves `*at` at the item's extra bytes. */
TCB_INLINE item take_item(const uint8_t **at)
{
    unsigned head = **at, size = (head & 7) + 1;
    item taken = {(item_kind)(head >> 4), head & 8 ? tcb_load_u32(*at + 1 + size) : 0,
                  load_signed(*at + 1, size)};
    *at += 1 + size + (head & 8) / 2;
    return taken;
}

/* The extra bytes of an ITEM_VECTOR: the numbers at one width, and then the styles at another. Its
 * own style holds the kind and the two widths, a byte each. */
typedef struct item_vector {
    item_kind kind;
    size_t count;
    unsigned number_size, style_size;
    const uint8_t *numbers, *styles;
} item_vector;

static inline item_vector open_vector(item head, const uint8_t *extra)
{
    size_t count = (size_t)head.number;
    unsigned number_size = head.style >> 8 & 0xFF;
    return (item_vector){
        (item_kind)(head.style & 0xFF), count, number_size, head.style >> 16, extra,
        extra + count * number_size};
}

TCB_INLINE item vector_item(const item_vector *vector, size_t index)
{
    uint64_t mask = (UINT64_C(1) << 8 * vector->style_size) - 1;
    return (item){vector->kind,
                  (uint32_t)(tcb_load_u32(vector->styles + index * vector->style_size) & mask),
                  load_signed(vector->numbers + index * vector->number_size, vector->number_size)};
}

static inline size_t item_extra_size(item head)
{
    switch (head.kind) {
    case ITEM_TEXT:
    case ITEM_TEXT_POOL:
    case ITEM_VALUE: return (size_t)head.number;
    case ITEM_UUID: return sizeof(tcb_uuid);
    case ITEM_TWO_DATES: return sizeof(int64_t);
    case ITEM_VECTOR: return (size_t)head.number * ((head.style >> 8 & 0xFF) + (head.style >> 16));
    case ITEM_NUMBER:
    case ITEM_BOOL:
    case ITEM_DATETIME:
    case ITEM_ABSENT:
    case ITEM_ARRAY: break;
    }
    return 0;
}

/* `extra` may be NULL for a kind that has none. */
TCB_INLINE void items_put_with(item_buffer *items, item head, const void *extra)
{
    size_t extra_size = extra ? item_extra_size(head) : 0;
    items_reserve(items, extra_size);
    uint8_t *at = put_item_head(items->at, head, size_for_bits(magnitude_bits(head.number)));
    if (extra_size)
        memcpy(at, extra, extra_size);
    items->at = at + extra_size;
}

TCB_INLINE void items_put(item_buffer *items, item_kind kind, int64_t number)
{
    items_put_with(items, (item){kind, 0, number}, NULL);
}

#endif

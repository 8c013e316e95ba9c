/* What a value could be without losing anything, and the type that holds all of a column's. */
#ifndef TOOLS_IMPORT_INFER_H
#define TOOLS_IMPORT_INFER_H

#include "import/draft.h"
#include "text/number.h"

enum {
    SEEN_INT = 1 << 0,
    SEEN_BIGINT = 1 << 1,
    SEEN_HUGE = 1 << 2, /* an integer past those that a double holds */
    SEEN_REAL = 1 << 3, /* with no decimal mark: 1e3, -0 */
    SEEN_POINT = 1 << 4,
    SEEN_COMMA = 1 << 5,
    SEEN_POINT_OR_GROUP = 1 << 6, /* 1.234 */
    SEEN_COMMA_OR_GROUP = 1 << 7, /* 1,234 */
    SEEN_NON_FINITE = 1 << 8,
    SEEN_BOOL = 1 << 9,
    SEEN_DATETIME = 1 << 10,
    SEEN_DATETIME_UTC = 1 << 11,
    SEEN_UUID = 1 << 12,
    SEEN_ARRAY_TEXT = 1 << 13, /* a CSV field that is a JSON array */
    SEEN_TEXT = 1 << 14,
    SEEN_OTHER = 1 << 15, /* any other value of a declared type */

    SEEN_ANY_POINT = SEEN_POINT | SEEN_POINT_OR_GROUP,
    SEEN_ANY_COMMA = SEEN_COMMA | SEEN_COMMA_OR_GROUP,
    SEEN_ANY_INTEGER = SEEN_INT | SEEN_BIGINT | SEEN_HUGE,
    SEEN_ANY_NUMBER = SEEN_ANY_INTEGER | SEEN_REAL | SEEN_ANY_POINT | SEEN_ANY_COMMA
};

/* A value's class, and the item that keeps both it and its spelling. Spellings that no other item
 * can give back stay ITEM_TEXT, whatever their class. */
typedef struct reading {
    unsigned seen;
    item head;
    uint8_t extra[sizeof(tcb_uuid)];
    bool is_past_64_bits;
} reading;

void classify(const cell *value, bool decimal_comma, reading *result);
unsigned class_of(const cell *value, bool decimal_comma);

static inline unsigned class_of_integer(int64_t value)
{
    const int64_t largest_exact = INT64_C(1) << 53;
    return value >= INT32_MIN && value <= INT32_MAX            ? SEEN_INT
           : value >= -largest_exact && value <= largest_exact ? SEEN_BIGINT
                                                               : SEEN_HUGE;
}

/* The SEEN_ bit for a number's decimal mark. */
unsigned class_of_mark(const scanned_number *number);

/* Gives back the text that classify() made an item of. `out` needs VALUE_TEXT_SIZE bytes. */
char *respell(char *out, item head, const uint8_t *extra);

/* The element and logical type that hold every value of these classes. */
tcb_type type_for(unsigned seen);

/* How a text that looks like a date or a number could be imported as one, or NULL. */
const char *advice_for(tcb_string text);

#endif

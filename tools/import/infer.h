/* What a value could be without losing anything, and the type that holds all of a column's. */
#ifndef TOOLS_IMPORT_INFER_H
#define TOOLS_IMPORT_INFER_H

#include "import/items.h"
#include "text/number.h"

enum {
    SEEN_INT = 1 << 0,
    SEEN_BIGINT = 1 << 1,
    SEEN_HUGE = 1 << 2, /* an integer past those that a double holds */
    SEEN_REAL = 1 << 3, /* with no decimal mark: 1e-3, -0 */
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
    SEEN_DATE = 1 << 15,
    SEEN_BARE_EXPONENT = 1 << 16, /* 1E03, with no mark and no sign, which may be a code */
    SEEN_TWO_DATES = 1 << 17,     /* 03/04/2020, in a declared column */
    SEEN_DECLARED = 1 << 18,      /* any value of a declared type */

    SEEN_ANY_POINT = SEEN_POINT | SEEN_POINT_OR_GROUP,
    SEEN_ANY_COMMA = SEEN_COMMA | SEEN_COMMA_OR_GROUP,
    SEEN_ANY_MARK = SEEN_ANY_POINT | SEEN_ANY_COMMA,
    SEEN_ANY_DATETIME = SEEN_DATE | SEEN_DATETIME | SEEN_DATETIME_UTC,
    SEEN_ANY_INTEGER = SEEN_INT | SEEN_BIGINT | SEEN_HUGE,
    SEEN_ANY_NUMBER = SEEN_ANY_INTEGER | SEEN_REAL | SEEN_BARE_EXPONENT | SEEN_ANY_MARK
};

/* How a column's fractions were spelt: bit N for N places, and these two. */
#define SPELT_PADDED (UINT64_C(1) << 62)    /* with a zero at the end, as 1.10 but not 1.00 */
#define SPELT_OTHERWISE (UINT64_C(1) << 63) /* such as 1e-3 or .5 */

static inline uint64_t spelling_bits(size_t places, bool is_padded)
{
    return UINT64_C(1) << places | (is_padded ? SPELT_PADDED : 0);
}

typedef enum decimal_marks {
    MARKS_POINT_ASSUMED, /* and a number with a comma is text */
    MARKS_EITHER,        /* as between semicolons */
    MARKS_POINT,         /* by --decimal, so the other mark groups thousands */
    MARKS_COMMA
} decimal_marks;

/* scan_number() or scan_marked_number(), as the marks call for. */
bool scan_number_with(tcb_string text, decimal_marks marks, char *ungrouped,
                      scanned_number *number);

/* A value's class, and the item that keeps both it and its spelling. Spellings that no other item
 * can give back stay ITEM_TEXT, whatever their class. */
typedef struct classified {
    unsigned seen;
    uint64_t spellings;
    item head;
    tcb_uuid uuid;
    bool is_past_64_bits;
} classified;

void classify(const cell *value, decimal_marks marks, classified *result);
unsigned class_of(const cell *value, decimal_marks marks);

static inline unsigned class_of_decimal(char mark, bool may_be_grouped)
{
    return (unsigned)(mark == '.' ? SEEN_POINT : SEEN_COMMA) << (may_be_grouped ? 2 : 0);
}

static inline unsigned class_of_integer(int64_t value)
{
    const int64_t largest_exact = INT64_C(1) << 53;
    return value >= INT32_MIN && value <= INT32_MAX            ? SEEN_INT
           : value >= -largest_exact && value <= largest_exact ? SEEN_BIGINT
                                                               : SEEN_HUGE;
}

/* The SEEN_ bits for a number's decimal mark. */
unsigned class_of_mark(const scanned_number *number);

/* The style of a number's item. False if no style gives its spelling back, and then the style is
 * the nearest. */
bool style_of_number(const scanned_number *number, uint32_t *style);

/* Gives back the text that classify() made an item of. `out` needs VALUE_TEXT_SIZE bytes. */
char *respell(char *out, item head, const uint8_t *extra);

/* The element and logical type that hold every value of these classes. */
tcb_type type_for(unsigned seen);

/* Digits with a currency sign, a percent sign or commas. */
bool is_amount(tcb_string text);

/* How a text that looks like a date or a number could be imported as one, or NULL. */
const char *advice_for(tcb_string text, decimal_marks marks);

#endif

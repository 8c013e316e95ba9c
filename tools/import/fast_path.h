/* Most values tell nothing new about their column, and go straight to its tape: a plain number
 * fits any column that took one of its class, and text fits a column of strings. */
#ifndef TOOLS_IMPORT_FAST_PATH_H
#define TOOLS_IMPORT_FAST_PATH_H

#include "import/column.h"
#include "import/infer.h"

/* Reads an integer of up to 8 digits that is spelt the usual way, with no branch on its length. */
static inline bool read_short_integer(tcb_string text, int64_t *value)
{
    size_t negative = text.data[0] == '-', digits = text.size - negative;
    if (digits - 1 >= 8)
        return false;
    uint64_t word = load_digits(text.data + negative);
    bool has_leading_zero = ((word & 0xFF) == 0) & (text.size > 1);
    word <<= 64 - 8 * digits;
    if (has_leading_zero || !are_digits(word))
        return false;
    int64_t magnitude = (int64_t)value_of_digits(word);
    *value = (magnitude ^ -(int64_t)negative) + (int64_t)negative;
    return true;
}

bool add_less_familiar(draft_column *column, size_t row, unsigned familiar, const cell *value);

/* Does what column_add() would, or nothing. The value has CELL_PADDING, and its class must be among
 * the `allowed` SEEN_ bits. */
static inline bool add_familiar(draft_column *column, size_t row, unsigned allowed,
                                const cell *value)
{
    unsigned familiar = column->scalars.seen & allowed;
    int64_t integer;
    if (!(familiar & SEEN_INT) || !read_short_integer(value->text, &integer))
        return add_less_familiar(column, row, familiar, value);
    column_start_row(column, row);
    tape_put(&column->values, ITEM_INTEGER, integer);
    return true;
}

/* The classes that no --null word has. */
unsigned classes_never_null(const import_options *options);

#endif

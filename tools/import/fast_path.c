#include "import/fast_path.h"

enum {
    MOST_PLAIN_DIGITS = 18,
    /* Once strings lead the other values by this many, the rest need not be told apart. */
    DECISIVE_TEXTS = 64
};

/* Appends at least one character to `*number`, and tells whether all were digits. */
static inline bool append_digits(const char *at, size_t count, uint64_t *number)
{
    static const uint32_t tens[] = {1, 10, 100, 1000, 10000, 100000, 1000000, 10000000, 100000000};
    bool valid = true;
    for (; count > 8; at += 8, count -= 8) {
        valid &= are_digits(load_digits(at));
        *number = *number * tens[8] + value_of_digits(load_digits(at));
    }
    uint64_t last = load_digits(at) << (64 - 8 * count);
    *number = *number * tens[count] + value_of_digits(last);
    return valid && are_digits(last);
}

/* [-]digits[.digits], with no needless zero in front. */
static bool add_plain_number(draft_column *column, size_t row, unsigned familiar, tcb_string text)
{
    bool negative = text.data[0] == '-';
    text = text_after(text, negative);
    if (text.size > MOST_PLAIN_DIGITS + 1)
        return false;
    size_t whole = smaller(count_digits((tcb_string){text.data, text.size + 8}), text.size);
    uint64_t digits = 0;
    if (whole - 1 >= MOST_PLAIN_DIGITS || ((text.data[0] == '0') & (whole > 1)) ||
        !append_digits(text.data, whole, &digits))
        return false;

    unsigned seen;
    uint8_t places = 0;
    if (whole < text.size) {
        places = (uint8_t)(text.size - whole - 1);
        /* A declared float would be rounded twice, and a declared integer not at all. */
        bool takes_decimals =
            column->origin == COLUMN_INFERRED || column->field.type.element == TCB_DOUBLE;
        if (text.data[whole] != '.' || !places || !takes_decimals ||
            !append_digits(text.data + whole + 1, places, &digits) ||
            !double_holds_scaled(digits, -places))
            return false;
        seen = may_be_grouped((tcb_string){text.data, whole}, places) ? SEEN_POINT_OR_GROUP
                                                                      : SEEN_POINT;
    }
    int64_t number = ((int64_t)digits ^ -(int64_t)negative) + negative;
    if (!places)
        seen = class_of_integer(number);
    if (!(familiar & seen) || (negative & !digits))
        return false;
    column_start_row(column, row);
    if (places)
        tape_put_with(&column->values, ITEM_DECIMAL, number, &places, 1);
    else
        tape_put(&column->values, ITEM_INTEGER, number);
    return true;
}

/* A quick test that is true of most strings, and of no other value. The only others that start
 * with a letter are true, false, NaN, Inf and UUIDs. */
static bool is_plainly_text(tcb_string text)
{
    if (text.size < 2 || (uint8_t)text.data[0] < 'A' || text.data[0] == '[')
        return false;
    unsigned start = ((uint8_t)text.data[0] | 0x20U) << 8 | (uint8_t)text.data[1] | 0x20U;
    return start != ('t' << 8 | 'r') && start != ('f' << 8 | 'a') && start != ('n' << 8 | 'a') &&
           start != ('i' << 8 | 'n') && (text.size < 36 || text.data[8] != '-');
}

/* Bytes past the text only ever send it to the full check. */
static bool is_padded_utf8(tcb_string text)
{
    uint64_t all = tcb_load_u64(text.data) | tcb_load_u64(text.data + 8);
    for (size_t at = 16; at < text.size; at += 16)
        all |= tcb_load_u64(text.data + at) | tcb_load_u64(text.data + at + 8);
    return !(all & EACH_BYTE(0x80)) || is_utf8(text);
}

static bool add_plain_text(draft_column *column, size_t row, tcb_string text)
{
    bool is_decided =
        2 * column->scalars.texts > column->rows - column->absent_rows + DECISIVE_TEXTS;
    if (!(is_decided ? text.data[0] != '\'' : is_plainly_text(text)) || !is_padded_utf8(text))
        return false;
    column->scalars.texts++;
    column_start_row(column, row);
    tape_put_text(&column->values, text);
    return true;
}

bool add_less_familiar(draft_column *column, size_t row, unsigned familiar, const cell *value)
{
    if (value->text.size == 0 || value->kind == CELL_ESCAPED)
        return false;
    if (familiar & SEEN_TEXT)
        return add_plain_text(column, row, value->text);
    return familiar & SEEN_ANY_NUMBER && add_plain_number(column, row, familiar, value->text);
}

unsigned classes_never_null(const import_options *options)
{
    unsigned null_classes = 0;
    for (size_t i = 0; i < options->null_word_count; i++)
        null_classes |= class_of(&(cell){string_of(options->null_words[i]), CELL_BARE}, false);
    /* A column of strings takes a word of any class as text. */
    return null_classes ? ~(null_classes | SEEN_TEXT) : ~0U;
}

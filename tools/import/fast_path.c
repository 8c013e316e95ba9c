#include "import/fast_path.h"

enum {
    MOST_PLAIN_DIGITS = 18,
    SHORTEST_REPEAT = 12 /* shorter text is copied sooner than compared */
};

/* A column's state for the length of one loop. As a local it stays in registers, which no store of
 * an item's bytes can alias. */
typedef struct appender {
    item_buffer items;
    unsigned known; /* SEEN_ bits */
    uint64_t spellings;
    size_t texts;
    bool is_text;
    tcb_string last;
} appender;

static const uint64_t tens[] = {1, 10, 100, 1000, 10000, 100000, 1000000, 10000000, 100000000};

/* Appends up to eight characters to `*number`, and returns bits if any was no digit. */
TCB_INLINE uint64_t append_word(const char *at, size_t count, uint64_t *number)
{
    uint64_t word = load_digits(at) << (32 - 4 * count) << (32 - 4 * count);
    *number = *number * tens[count] + value_of_digits(word);
    return non_digits(word);
}

/* The same for up to 24. Lengths vary at random within a column, so only one branch is on them. */
TCB_INLINE uint64_t append_digits(const char *at, size_t count, uint64_t *number)
{
    if (count <= 8)
        return append_word(at, count, number);
    size_t second = smaller(count - 8, 8);
    uint64_t faults = append_word(at, 8, number);
    faults |= append_word(at + 8, second, number);
    return faults | append_word(at + 16, count - 8 - second, number);
}

TCB_INLINE int64_t with_sign(uint64_t magnitude, bool negative)
{
    return ((int64_t)magnitude ^ -(int64_t)negative) + negative;
}

/* `text` is what follows the sign, and its `whole` digits have the value `units`. */
TCB_INLINE bool put_fraction(appender *out, tcb_string text, size_t whole, uint64_t units,
                             bool negative)
{
    size_t places = text.size - whole - 1;
    char mark = text.data[whole];
    uint64_t digits = units;
    if (places - 1 >= MOST_PLAIN_DIGITS + 1 - (units ? whole : 0) || (mark != '.' && mark != ',') ||
        append_digits(text.data + whole + 1, places, &digits) || digits >= DECIMAL_DIGITS_LIMIT)
        return false;
    unsigned seen = class_of_decimal(mark, may_be_grouped((tcb_string){text.data, whole}, places));
    if (!(out->known & seen) || (negative & !digits) || !double_holds_scaled(digits, -(int)places))
        return false;
    bool is_padded =
        text.data[text.size - 1] == '0' && (places > 8 || digits != units * tens[places]);
    out->spellings |= spelling_bits(places, is_padded);
    uint8_t style = (uint8_t)(places | (mark == ',' ? DECIMAL_COMMA : 0));
    items_put_with(&out->items, ITEM_DECIMAL, with_sign(digits, negative), &style, 1);
    return true;
}

/* [-]digits[.digits], with no needless zero in front. */
TCB_INLINE bool put_number(appender *out, tcb_string text)
{
    bool negative = text.data[0] == '-';
    text = text_after(text, negative);
    uint64_t word = load_digits(text.data), stops = non_digits(word), units = 0;
    size_t whole = TCB_LIKELY(stops) ? tcb_lowest_bit(stops) / 8
                                     : count_digits((tcb_string){text.data, MOST_PLAIN_DIGITS + 6});
    whole = smaller(whole, text.size);
    if (whole - 1 >= MOST_PLAIN_DIGITS || (((word & 0xFF) == 0) & (whole > 1)))
        return false;
    if (whole <= 8)
        units = value_of_digits(word << (64 - 8 * whole));
    else
        append_digits(text.data, whole, &units);
    if (whole < text.size)
        return put_fraction(out, text, whole, units, negative);
    int64_t number = with_sign(units, negative);
    if (!(out->known & (whole <= 9 ? SEEN_INT : class_of_integer(number))) || (negative & !units))
        return false;
    items_put(&out->items, ITEM_INTEGER, number);
    return true;
}

/* Sorted and grouped tables repeat a value for many rows. */
TCB_INLINE bool put_repeat(appender *out, tcb_string text)
{
    if (text.size != out->last.size || memcmp(text.data, out->last.data, text.size) != 0)
        return false;
    items_put(&out->items, ITEM_REPEAT, 0);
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

/* Copies whole strides. Bytes past the text only ever send it to the full check. */
TCB_INLINE bool copy_utf8(uint8_t *out, tcb_string text)
{
    uint64_t words[CELL_PADDING / 8], all = 0;
    size_t at = 0;
    do {
        memcpy(words, text.data + at, sizeof words);
        memcpy(out + at, words, sizeof words);
        all |= words[0] | words[1] | words[2] | words[3];
        at += sizeof words;
    } while (at < text.size);
    return !(all & EACH_BYTE(0x80)) || is_utf8(text);
}

TCB_INLINE bool put_text(appender *out, const staged_table *table, tcb_string text)
{
    if (!(out->is_text ? text.data[0] != '\'' : is_plainly_text(text)) ||
        (table->options->null_word_count && table_is_null_word(table, text)))
        return false;
    if (text.size < SHORTEST_REPEAT || !put_repeat(out, text)) {
        items_reserve(&out->items, text.size);
        uint8_t *extra = put_item_head(out->items.at, ITEM_TEXT, (int64_t)text.size);
        if (!copy_utf8(extra, text))
            return false;
        out->items.at = extra + text.size;
        out->last = text;
    }
    out->texts++;
    return true;
}

/* Booleans, times and UUIDs. */
TCB_INLINE bool put_other(appender *out, const cell *value)
{
    if (put_repeat(out, value->text))
        return true;
    classified result;
    classify(value, MARKS_POINT_ASSUMED, &result);
    if (!(out->known & result.seen))
        return false;
    put_classified(&out->items, &result, value->text);
    out->last = value->text;
    return true;
}

typedef enum value_family { NUMBERS, TEXTS, OTHERS } value_family;

TCB_INLINE size_t add_family(const staged_table *table, staged_column *column, unsigned known,
                             const cell_run *cells, value_family family)
{
    appender out = {column->items, known, 0, 0, column->is_text, {"", 0}};
    const size_t end = cells->row + cells->count, stride = cells->stride;
    size_t row = cells->row, next_row = column->rows, absent = 0;
    for (const cell *value = cells->first; row < end; row++, value += stride) {
        if (value->text.size == 0 || cell_is_escaped(value)) {
            if (value->kind != CELL_BARE || column->is_required)
                break;
            continue;
        }
        if (next_row < row) {
            items_put(&out.items, ITEM_ABSENT, (int64_t)(row - next_row));
            absent += row - next_row;
            next_row = row;
        }
        if (!(family == NUMBERS ? put_number(&out, value->text)
              : family == TEXTS ? put_text(&out, table, value->text)
                                : out.known && put_other(&out, value)))
            break;
        next_row++;
    }
    column->items = out.items;
    column->rows = next_row;
    column->absent_rows += absent;
    column->spellings |= out.spellings;
    column->scalars.texts += out.is_text ? 0 : out.texts;
    return row - cells->row;
}

size_t add_known_values(const staged_table *table, staged_column *column, unsigned allowed,
                        const cell_run *cells)
{
    unsigned known = column->scalars.seen & column->fast_classes & table->never_null & allowed;
    if (known & SEEN_TEXT)
        return add_family(table, column, known, cells, TEXTS);
    if (known & SEEN_ANY_NUMBER)
        return add_family(table, column, known, cells, NUMBERS);
    return add_family(table, column, known & ~(unsigned)SEEN_NON_FINITE, cells, OTHERS);
}

bool add_known_element(const staged_table *table, staged_column *column, tcb_string number)
{
    appender out = {.items = column->items,
                    .known = column->elements.seen & column->fast_classes & table->never_null};
    bool is_added = put_number(&out, number);
    column->items = out.items;
    column->elements_left -= is_added;
    return is_added;
}

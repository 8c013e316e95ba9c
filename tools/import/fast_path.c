/* The readers of numbers here take only the usual spellings, and leave the rest to scan_number().
 * They can count on a cell's padding and know its length, so they load whole words and have no
 * loop; scan_number() must take any text, unpadded. Both get their digits from text/slice.h and
 * their doubles from text/number.h. */
#include "import/fast_path.h"

#include "import/column.h"
#include "import/records.h"

enum {
    LONGEST_PLAIN_NUMBER = 24,
    SHORTEST_REPEAT = 12, /* shorter text is copied sooner than compared */
    LONGEST_GAP = 24      /* of absent rows in a vector; an item holds a longer one in less */
};

/* Appends 1 to 8 characters to `*number`, and returns bits if any was no digit. */
TCB_INLINE uint64_t append_word(const char *at, size_t count, uint64_t *number)
{
    static const uint64_t tens[] = {1, 10, 100, 1000, 10000, 100000, 1000000, 10000000, 100000000};
    uint64_t word = load_digits(at) << (64 - 8 * count);
    *number = *number * tens[count] + value_of_digits(word);
    return non_digits(word);
}

/* Appends 1 to 16 to a number below 10^8. False if any is no digit, or there would be over 19. */
TCB_INLINE bool append_digits(const char *at, size_t count, uint64_t *number)
{
    static const uint64_t limits[] = {UINT64_MAX,        1000000000000000000, 100000000000000000,
                                      10000000000000000, 1000000000000000,    100000000000000,
                                      10000000000000,    1000000000000,       100000000000};
    if (count <= 8)
        return !append_word(at, count, number);
    uint64_t faults = append_word(at, 8, number);
    faults |= *number >= limits[count - 8];
    return !(faults | append_word(at + 8, count - 8, number));
}

TCB_INLINE int64_t with_sign(uint64_t magnitude, bool negative)
{
    return ((int64_t)magnitude ^ -(int64_t)negative) + negative;
}

/* Each read_ function takes a text that is not empty, and gives its item if it is of a `known`
 * class. This one reads [-]digits, with no needless zero in front. */
TCB_INLINE bool read_integer(tcb_string text, unsigned known, item *value)
{
    bool negative = text.data[0] == '-';
    const char *digits = text.data + negative;
    size_t count = text.size - negative;
    if ((digits[0] == '0') & (text.size > 1))
        return false;
    if (TCB_LIKELY(count - 1 < 8)) {
        uint64_t word = load_digits(digits) << (64 - 8 * count);
        *value = (item){ITEM_NUMBER, 0, with_sign(value_of_digits(word), negative)};
        return are_digits(word) && known & SEEN_INT;
    }
    uint64_t word = load_digits(digits), magnitude = value_of_digits(word);
    if (count - 1 >= LONGEST_PLAIN_NUMBER || !are_digits(word) ||
        !append_digits(digits + 8, count - 8, &magnitude) || magnitude > INT64_MAX)
        return false;
    *value = (item){ITEM_NUMBER, 0, with_sign(magnitude, negative)};
    return known & class_of_integer(value->number);
}

/* The same, or with a mark after up to seven digits. */
TCB_INLINE bool read_decimal(tcb_string text, unsigned known, item *value, uint64_t *spellings)
{
    const bool negative = text.data[0] == '-', has_commas = known & SEEN_ANY_COMMA;
    const char *start = text.data + negative, mark = has_commas ? ',' : '.';
    uint64_t word = load_digits(start);
    size_t size = text.size - negative;
    size_t whole = tcb_lowest_bit(non_digits(word) | UINT64_C(1) << 63) / 8,
           places = size - whole - 1;
    if (start[whole] != mark || places - 1 >= LONGEST_PLAIN_NUMBER - 1 - whole)
        return read_integer(text, known, value);
    if ((whole == 0) | (((word & 0xFF) == 0) & (whole > 1)))
        return false;
    /* The whole digits move up over the mark, and leave a zero in front. */
    uint64_t fraction_mask = ~UINT64_C(0xFF) << 8 * whole;
    word = (word & fraction_mask) | (word << 8 & ~fraction_mask);
    word <<= size < 8 ? 64 - 8 * size : 0;
    uint64_t digits = value_of_digits(word);
    if (!are_digits(word) || (size > 8 && !append_digits(start + 8, size - 8, &digits)))
        return false;
    unsigned either = has_commas ? SEEN_ANY_COMMA : SEEN_ANY_POINT;
    if ((known & either) != either &&
        !(known & class_of_decimal(mark, may_be_grouped((tcb_string){start, whole}, places))))
        return false;
    if (digits - negative >= FIFTEEN_DIGITS &&
        (digits - 1 >= DIGITS_LIMIT - 1 || !double_holds_many_digits(digits, -(int)places)))
        return false;
    *spellings |= spelling_bits(places, (start[size - 1] == '0') & (places > 1));
    *value = (item){ITEM_NUMBER, (uint32_t)places | (has_commas ? NUMBER_COMMA : 0),
                    with_sign(digits, negative)};
    return true;
}

/* A decimal of up to fifteen digits with an exponent of up to two, such as 1.5e-07. */
static bool read_scientific(tcb_string text, unsigned known, item *value)
{
    const char *end = text.data + text.size;
    if (text.size < sizeof "1.5e7" - 1 || !is_digit(end[-1]))
        return false;
    uint32_t digits = 1U + is_digit(end[-2]);
    uint32_t magnitude = (uint32_t)(end[-1] - '0' + (digits == 2 ? 10 * (end[-2] - '0') : 0));
    char sign = *(end - digits - 1);
    const char *letter = end - digits - 1 - ((sign == '-') | (sign == '+'));
    uint64_t spellings = 0;
    /* With an exponent, the mark cannot be one between thousands. */
    unsigned marks = known & (SEEN_POINT | SEEN_COMMA);
    if (lower_case(*letter) != 'e' ||
        !read_decimal(text_between(text.data, letter),
                      marks | marks * (SEEN_POINT_OR_GROUP / SEEN_POINT), value, &spellings) ||
        magnitude_bits(value->number) >= FIFTEEN_DIGITS - 1)
        return false;
    value->style |= digits << 8 | (*letter == 'E' ? NUMBER_CAPITAL_E : 0) |
                    (sign == '+' ? NUMBER_EXPONENT_PLUS : 0) |
                    (sign == '-' ? NUMBER_EXPONENT_MINUS : 0) | magnitude << NUMBER_EXPONENT_SHIFT;
    return true;
}

TCB_INLINE bool read_bool(tcb_string text, item *value)
{
    uint64_t word = tcb_load_u64(text.data) & tcb_low_bits(8 * (unsigned)smaller(text.size, 8));
    bool is_true = (text.size == 4) & (word == tcb_load_u64("true\0\0\0"));
    *value = (item){ITEM_BOOL, 0, is_true};
    return is_true | ((text.size == 5) & (word == tcb_load_u64("false\0\0")));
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

TCB_INLINE bool is_known_text(const staged_table *table, bool is_text, tcb_string text)
{
    return (is_text ? text.data[0] != '\'' : is_plainly_text(text)) &&
           !(table->options->null_word_count && table_is_null_word(table, text));
}

/* Copies whole strides. Bytes past the text only ever send it to the full check. */
TCB_INLINE bool copy_utf8(uint8_t *out, tcb_string text)
{
    uint64_t all = 0;
    size_t at = 0;
    do {
        TCB_UNROLL
        for (size_t end = at + CELL_PADDING; at < end; at += 16) {
            all |= tcb_load_u64(text.data + at) | tcb_load_u64(text.data + at + 8);
            memcpy(out + at, text.data + at, 16);
        }
    } while (at < text.size);
    return !(all & EACH_BYTE(0x80)) || is_utf8(text);
}

/* Writes the text's bytes at the end of the pool, unless it repeats `*last`. */
TCB_INLINE bool read_text(const staged_table *table, bool is_text, const cell *field,
                          item_buffer *pool, tcb_string *last, item *value)
{
    tcb_string text = field->text;
    /* Sorted and grouped tables repeat a value for many rows. */
    if (text.size >= SHORTEST_REPEAT && texts_equal(text, *last) && !cell_is_escaped(field)) {
        *value = (item){ITEM_TEXT, STYLE_REPEAT, 0};
        return true;
    }
    items_reserve(pool, text.size);
    if (TCB_UNLIKELY(cell_is_escaped(field))) {
        text = decode_cell(field, table->options->has_escapes, (char *)pool->at).text;
        if (!text.size || !is_known_text(table, is_text, text) || !is_utf8(text))
            return false;
        last->size = 0;
    } else {
        if (!is_known_text(table, is_text, text) || !copy_utf8(pool->at, text))
            return false;
        *last = text;
    }
    pool->at += text.size;
    *value = (item){ITEM_TEXT, 0, (int64_t)text.size};
    return true;
}

typedef struct vector_values {
    int64_t numbers[LONGEST_VECTOR];
    uint32_t styles[LONGEST_VECTOR];
} vector_values;

/* Each store spills over into the next value's place, which is written after it. */
static void put_vector(item_buffer *items, item_kind kind, const vector_values *values,
                       size_t count, uint64_t magnitudes, uint32_t styles)
{
    unsigned number_size = size_for_bits(magnitudes), style_size = (tcb_bit_length(styles) + 7) / 8;
    item head = {ITEM_VECTOR, (uint32_t)kind | number_size << 8 | style_size << 16, (int64_t)count};
    items_reserve(items, item_extra_size(head));
    uint8_t *at = put_item_head(items->at, head, 2);
    for (size_t i = 0; i < count; i++, at += number_size)
        tcb_store_u64(at, (uint64_t)values->numbers[i]);
    for (size_t i = 0; style_size && i < count; i++, at += style_size)
        tcb_store_u32(at, values->styles[i]);
    items->at = at;
}

typedef enum value_family { INTEGERS, DECIMALS, TEXTS, DATETIMES, BOOLS } value_family;

enum { POOL_NUMBER_SIZE = 5 };

/* What reading a vector's fields keeps. As a local it stays in registers, which no store of bytes
 * can alias. */
typedef struct field_reader {
    bool is_text;
    item_buffer pool;
    uint64_t spellings;
    tcb_string last; /* the last text that was not a repeat */
    item last_value;
} field_reader;

TCB_INLINE bool read_field(const staged_table *table, const cell *field, unsigned known,
                           value_family family, item_kind kind, field_reader *state, item *value)
{
    tcb_string text = field->text;
    if (family == TEXTS)
        return read_text(table, state->is_text, field, &state->pool, &state->last, value);
    if ((family == INTEGERS && read_integer(text, known, value)) ||
        (family == DECIMALS && read_decimal(text, known, value, &state->spellings)) ||
        (family == BOOLS && read_bool(text, value)))
        return true;
    item other;
    if (family == DECIMALS && read_scientific(text, known, &other)) {
        state->spellings |= SPELT_OTHERWISE;
        *value = other;
        return true;
    }
    if (family != DATETIMES || !texts_equal(text, state->last)) {
        classified result;
        classify(field, table->marks, &result);
        if (!(known & result.seen) || result.head.kind != kind)
            return false;
        state->spellings |= result.spellings;
        state->last = text;
        state->last_value = result.head;
    }
    *value = state->last_value;
    return true;
}

static inline bool is_known_absent(const staged_table *table, const staged_column *column,
                                   const cell *field)
{
    return field->kind == CELL_BARE && !column->is_required &&
           (!field->text.size || table_is_null_word(table, field->text));
}

/* Writes the head for which room was left at `offset`, or takes the pool back if it has no texts.
 */
static item_buffer close_pool(item_buffer pool, size_t offset, size_t texts)
{
    uint8_t head[ITEM_ROOM];
    size_t size = items_size(&pool) - offset - 1 - POOL_NUMBER_SIZE;
    put_item_head(head, (item){ITEM_TEXT_POOL, 0, (int64_t)size}, POOL_NUMBER_SIZE);
    memcpy(pool.start + offset, head, 1 + POOL_NUMBER_SIZE);
    if (texts == 0)
        pool.at = pool.start + offset;
    return pool;
}

/* Adds one vector, which starts with a value. It is inlined for each family. */
TCB_INLINE size_t add_vector(const staged_table *table, staged_column *column, unsigned known,
                             const field_range *fields, value_family family)
{
    static const item_kind kinds[] = {[INTEGERS] = ITEM_NUMBER,
                                      [DECIMALS] = ITEM_NUMBER,
                                      [TEXTS] = ITEM_TEXT,
                                      [DATETIMES] = ITEM_DATETIME,
                                      [BOOLS] = ITEM_BOOL};
    const item_kind kind = kinds[family];
    const size_t most = fields->count, stride = fields->stride,
                 pool_head = items_size(&column->items);
    field_reader state = {.is_text = column->is_text, .pool = column->items, .last = {"", 0}};
    if (family == TEXTS) {
        items_reserve(&state.pool, 0);
        state.pool.at += 1 + POOL_NUMBER_SIZE;
    }
    vector_values values;
    uint64_t magnitudes = 0;
    uint32_t styles = 0;
    size_t count = 0, absent = 0, gap_end = 0;
    for (const cell *field = fields->first; count < most; count++, field += stride) {
        item value;
        if (!field->text.size || !read_field(table, field, known, family, kind, &state, &value)) {
            if (!is_known_absent(table, column, field))
                break;
            if (count && values.styles[count - 1] != STYLE_ABSENT)
                gap_end = count + LONGEST_GAP;
            if (count == gap_end)
                break;
            value = (item){kind, STYLE_ABSENT, 0};
            absent++;
        }
        values.numbers[count] = value.number;
        values.styles[count] = value.style;
        magnitudes |= magnitude_bits(value.number);
        styles |= value.style;
    }
    if (family == TEXTS) {
        column->items = close_pool(state.pool, pool_head, count);
        column->scalars.texts += state.is_text ? 0 : count - absent;
    }
    if (count)
        put_vector(&column->items, kind, &values, count, magnitudes, styles);
    column->rows += count;
    column->absent_rows += absent;
    column->spellings |= state.spellings;
    return count;
}

static unsigned known_classes(const staged_table *table, const staged_column *column,
                              const profile *values)
{
    return values->seen & column->fast_classes & table->never_null;
}

static size_t add_next_vector(const staged_table *table, staged_column *column, unsigned known,
                              const field_range *fields)
{
    if (known & SEEN_TEXT)
        return add_vector(table, column, known, fields, TEXTS);
    if (known & SEEN_ANY_MARK)
        return add_vector(table, column, known, fields, DECIMALS);
    if (known & SEEN_ANY_NUMBER)
        return add_vector(table, column, known, fields, INTEGERS);
    if (known & SEEN_ANY_DATETIME)
        return add_vector(table, column, known, fields, DATETIMES);
    return known & SEEN_BOOL ? add_vector(table, column, known, fields, BOOLS) : 0;
}

size_t add_known_fields(const staged_table *table, staged_column *column, field_range fields)
{
    const unsigned known = known_classes(table, column, &column->scalars);
    const size_t first_row = fields.row;
    for (size_t added = 1; fields.count && added; fields.count -= added, fields.row += added) {
        if (is_known_absent(table, column, fields.first)) {
            added = 1;
        } else {
            column_reach_row(column, fields.row);
            added = add_next_vector(table, column, known, &fields);
        }
        fields.first += added < fields.count ? added * fields.stride : 0;
    }
    return fields.row - first_row;
}

static bool put_known_node(const staged_table *table, staged_column *column, unsigned known,
                           const json_node *node)
{
    tcb_string text = node->text;
    item value;
    if (node->kind == NODE_WORD) {
        uint64_t spellings = 0;
        if (!read_decimal(text, known, &value, &spellings))
            return false;
        items_put_with(&column->items, value, NULL);
        return true;
    }
    if (node->kind != NODE_STRING || !(known & SEEN_TEXT) || text.size == 0 ||
        !is_known_text(table, column->is_text, text))
        return false;
    value = (item){ITEM_TEXT, 0, (int64_t)text.size};
    items_reserve(&column->items, text.size);
    uint8_t *extra = put_item_head(column->items.at, value, size_for_bits(text.size));
    if (!copy_utf8(extra, text))
        return false;
    column->items.at = extra + text.size;
    return true;
}

bool add_known_value(const staged_table *table, staged_column *column, const json_node *node)
{
    unsigned known = known_classes(table, column, &column->scalars);
    if (!known || node->kind == NODE_NULL)
        return false;
    column_reach_row(column, table->rows);
    if (!put_known_node(table, column, known, node))
        return false;
    column->rows++;
    column->scalars.texts += node->kind == NODE_STRING && !column->is_text;
    return true;
}

bool add_known_element(const staged_table *table, staged_column *column, const json_node *node)
{
    if (!put_known_node(table, column, known_classes(table, column, &column->elements), node))
        return false;
    column->elements_left--;
    column->elements.texts += node->kind == NODE_STRING;
    return true;
}

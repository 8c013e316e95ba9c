#include "import/infer.h"

#include "text/datetime.h"
#include "text/parse.h"
#include "text/value_text.h"

static const char *const bool_words[] = {"false", "true"};

bool scan_number_with(tcb_string text, decimal_marks marks, char *ungrouped, scanned_number *number)
{
    if (marks == MARKS_POINT || marks == MARKS_COMMA)
        return scan_marked_number(text, marks == MARKS_POINT ? '.' : ',', ungrouped, number);
    return scan_number(text, number) && (number->mark != ',' || marks == MARKS_EITHER);
}

unsigned class_of_mark(const scanned_number *number)
{
    if (!number->mark)
        return SEEN_REAL;
    if (number->is_mark_known)
        return class_of_decimal(number->mark, false) | class_of_decimal(number->mark, true);
    return class_of_decimal(number->mark, number_may_be_grouped(number));
}

static void classify_integer(const scanned_number *number, classified *result)
{
    int64_t value;
    result->is_past_64_bits = !number_to_integer(number, 0, &value);
    if (result->is_past_64_bits)
        return;
    result->head = (item){ITEM_INTEGER, value};
    result->seen = class_of_integer(value);
}

/* Leading zeros and plus signs belong to codes and telephone numbers, and a number drops them. */
static bool could_be_code(const scanned_number *number)
{
    return number->sign == '+' || (number->whole.size > 1 && number->whole.data[0] == '0') ||
           (number->mark && number->fraction.size == 0) ||
           (number->mark == ',' && number->whole.size == 0);
}

static void classify_fraction(const scanned_number *number, classified *result)
{
    size_t places = number->fraction.size;
    if (number->has_exponent || (number->sign == '-' && number->mantissa == 0) ||
        number->whole.size == 0 || number->mantissa >= DECIMAL_DIGITS_LIMIT ||
        places > MOST_DECIMAL_PLACES) {
        result->spellings = number->mantissa ? SPELT_OTHERWISE : 0;
        return;
    }
    int64_t digits = (int64_t)number->mantissa, whole;
    result->head = (item){ITEM_DECIMAL, number->sign ? -digits : digits};
    result->extra[0] = (uint8_t)(places | (number->mark == ',' ? DECIMAL_COMMA : 0));
    result->spellings =
        spelling_bits(places, digits % 10 == 0 && !number_to_integer(number, 0, &whole));
}

static void classify_number(const cell *value, const scanned_number *number, classified *result)
{
    tcb_string text = value->text;
    if (could_be_code(number))
        return;
    if (!number->mark && !number->has_exponent && !(number->sign == '-' && number->mantissa == 0)) {
        classify_integer(number, result);
    } else if (double_holds(number)) {
        bool is_bare = !number->mark && !number->sign && cell_is_csv(value) &&
                       is_digit(number->whole.data[number->whole.size + 1]);
        result->seen = is_bare ? SEEN_BARE_EXPONENT : class_of_mark(number);
        classify_fraction(number, result);
    }
    /* Only its text keeps the marks between a number's thousands. */
    if (number->whole.data != text.data + (number->sign != 0))
        result->head = (item){ITEM_TEXT, (int64_t)text.size};
}

static bool classify_bool(tcb_string text, classified *result)
{
    bool value = is_word(text, bool_words[true]);
    if (!value && !is_word(text, bool_words[false]))
        return false;
    result->seen = SEEN_BOOL;
    result->head = (item){ITEM_BOOL, value};
    for (size_t i = 0; i < text.size; i++)
        result->head.number |= (int64_t)(text.data[i] < 'a') << (i + 1);
    return true;
}

/* An offset from UTC would be lost in a datetime, so such a time stays text. */
static bool classify_datetime(tcb_string text, classified *result)
{
    scanned_datetime when;
    if (!scan_datetime(text, &when) || when.zone == ZONE_OFFSET)
        return false;
    result->seen = when.zone == ZONE_UTC ? SEEN_DATETIME_UTC
                   : when.has_time       ? SEEN_DATETIME
                                         : SEEN_DATE;
    if (when.style) {
        result->head = (item){ITEM_DATETIME, when.ticks};
        result->extra[0] = when.style;
    }
    return true;
}

static bool classify_uuid(tcb_string text, classified *result)
{
    tcb_uuid uuid;
    if (!scan_uuid(text, &uuid))
        return false;
    /* Of its characters only letters have bit 6, and of those only small ones have bit 5. */
    unsigned upper = 0, lower = 0;
    for (size_t i = 0; i < text.size; i++) {
        unsigned c = (uint8_t)text.data[i];
        upper |= c & ~c << 1;
        lower |= c & c << 1;
    }
    bool has_upper = upper & 0x40, has_lower = lower & 0x40;
    result->seen = SEEN_UUID;
    if (!has_upper || !has_lower) {
        result->head = (item){ITEM_UUID, has_upper};
        memcpy(result->extra, &uuid, sizeof uuid);
    }
    return true;
}

void classify(const cell *value, decimal_marks marks, classified *result)
{
    tcb_string text = value->text;
    result->seen = SEEN_TEXT;
    result->head = (item){ITEM_TEXT, (int64_t)text.size};
    result->spellings = 0;
    result->is_past_64_bits = false;
    if (text.size == 0 || (text.size >= sizeof "2024-02-29" - 1 &&
                           (classify_datetime(text, result) || classify_uuid(text, result))))
        return;

    /* JSON has its own numbers and booleans, so its strings are never those. */
    bool may_be_word = value->kind != CELL_JSON_STRING;
    char first = text.data[0];
    char ungrouped[UNGROUPED_SIZE];
    scanned_number number;
    double special;
    if (may_be_word && (is_digit(first) || first == '-' || first == '.') &&
        scan_number_with(text, marks, ungrouped, &number)) {
        classify_number(value, &number, result);
    } else if (!(may_be_word && classify_bool(text, result)) && scan_non_finite(text, &special)) {
        result->seen = value->kind == CELL_JSON_WORD ? SEEN_REAL : SEEN_NON_FINITE;
    }
}

unsigned class_of(const cell *value, decimal_marks marks)
{
    classified result;
    classify(value, marks, &result);
    return result.seen;
}

static char *respell_decimal(char *out, int64_t digits, const uint8_t *extra)
{
    char *end = format_decimal(out, digits, decimal_places(extra));
    if (*extra & DECIMAL_COMMA)
        *(end - decimal_places(extra) - 1) = ',';
    return end;
}

/* Bit i of `capitals` is for character i. */
static char *capitalize(char *text, char *end, uint64_t capitals)
{
    for (; text < end; text++, capitals >>= 1)
        if (capitals & 1 && *text >= 'a')
            *text = (char)(*text - ('a' - 'A'));
    return end;
}

char *respell(char *out, item head, const uint8_t *extra)
{
    tcb_uuid uuid;
    switch (head.kind) {
    case ITEM_DECIMAL: return respell_decimal(out, head.number, extra);
    case ITEM_DATETIME: return spell_datetime(out, head.number, extra[0]);
    case ITEM_BOOL:
        return capitalize(out, stpcpy(out, bool_words[head.number & 1]),
                          (uint64_t)head.number >> 1);
    case ITEM_UUID:
        memcpy(&uuid, extra, sizeof uuid);
        return capitalize(out, format_uuid(out, uuid), head.number ? UINT64_MAX : 0);
    case ITEM_INTEGER: return format_integer(out, head.number);
    case ITEM_ABSENT:
    case ITEM_ARRAY:
    case ITEM_REPEAT:
    case ITEM_TEXT:
    case ITEM_VALUE:
    case ITEM_TWO_DATES: break;
    }
    return out;
}

tcb_type type_for(unsigned seen)
{
    const unsigned in_double = (SEEN_ANY_NUMBER & ~SEEN_HUGE) | SEEN_NON_FINITE;
    bool mixes_marks = seen & SEEN_ANY_POINT && seen & SEEN_ANY_COMMA;
    if (seen & SEEN_ANY_INTEGER && !(seen & ~(unsigned)SEEN_ANY_INTEGER))
        return (tcb_type){.element = seen == SEEN_INT ? TCB_INT : TCB_BIGINT};
    /* Nan and Inf alone are more likely names, and 1E03 beside only integers is a code. */
    bool is_plain = seen & (SEEN_REAL | SEEN_ANY_MARK) ||
                    (seen & SEEN_ANY_INTEGER && !(seen & SEEN_BARE_EXPONENT));
    if (is_plain && !(seen & ~in_double) && !mixes_marks)
        return (tcb_type){.element = TCB_DOUBLE};
    switch (seen) {
    case SEEN_BOOL: return (tcb_type){.element = TCB_BOOL};
    case SEEN_UUID: return (tcb_type){.element = TCB_UUID};
    case SEEN_DATE: return (tcb_type){.element = TCB_BIGINT, .logical = TCB_DATE};
    case SEEN_DATE | SEEN_DATETIME:
    case SEEN_DATETIME: return (tcb_type){.element = TCB_BIGINT, .logical = TCB_DATETIME};
    case SEEN_DATETIME_UTC: return (tcb_type){.element = TCB_BIGINT, .logical = TCB_DATETIME_UTC};
    default: return (tcb_type){.element = TCB_STRING}; /* which holds any mixture */
    }
}

bool is_amount(tcb_string text)
{
    bool has_digit = false, has_ornament = false;
    while (text.size) {
        uint32_t code = take_character(&text);
        if (code >= '0' && code <= '9')
            has_digit = true;
        else if (code == ',' || code == '%' || code == '$' || code == 0xA3 || code == 0xA5 ||
                 code == 0x20AC)
            has_ornament = true;
        else if (code != '.' && code != '-' && code != ' ' && code != 0xA0)
            return false;
    }
    return has_digit && has_ornament;
}

const char *advice_for(tcb_string text, decimal_marks marks)
{
    scanned_datetime when;
    scanned_number number;
    if (text.size == 0)
        return "--null '' makes that absent";
    if (texts_equal(text, string_of("\\N")))
        return "--escape backslash makes that absent";
    text = trim_spaces(text);
    if (scan_datetime(text, &when))
        return when.zone == ZONE_OFFSET ? "declare it as datetime_utc with --type to drop offsets"
                                        : NULL;
    if (scan_local_date(text, ORDER_DAY_FIRST, &when.ticks) ||
        scan_local_date(text, ORDER_MONTH_FIRST, &when.ticks))
        return "declare it as date or datetime with --type to read such dates";
    if (scan_number(text, &number) && number.mark == '.' && !double_holds(&number))
        return "declare it as double with --type to round such numbers";
    if (class_of(&(cell){text, CELL_BARE}, marks) == SEEN_BARE_EXPONENT)
        return "if that is no code, declare it as double with --type";
    char ungrouped[UNGROUPED_SIZE];
    if (memchr(text.data, ',', text.size) && (scan_marked_number(text, '.', ungrouped, &number) ||
                                              scan_marked_number(text, ',', ungrouped, &number)))
        return "only plain numbers such as 1234.5 are inferred, unless --decimal names the mark";
    return is_amount(text) ? "only plain numbers such as 1234.5 are inferred" : NULL;
}

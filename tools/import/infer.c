#include "import/infer.h"

#include <stdlib.h>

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
    result->head = (item){ITEM_NUMBER, 0, value};
    result->seen = class_of_integer(value);
}

/* Leading zeros and plus signs belong to codes and telephone numbers, and a number drops them. */
static bool could_be_code(const scanned_number *number)
{
    return number->sign == '+' || (number->whole.size > 1 && number->whole.data[0] == '0') ||
           (number->mark && number->fraction.size == 0) ||
           (number->mark == ',' && number->whole.size == 0);
}

bool style_of_number(const scanned_number *number, uint32_t *style)
{
    size_t places = number->fraction.size;
    *style = (uint32_t)smaller(places, MOST_PLACES) | (number->whole.size ? 0 : NUMBER_NO_UNITS) |
             (number->mark == ',' ? NUMBER_COMMA : 0);
    tcb_string exponent = number->exponent_text;
    if (!number->has_exponent)
        return places <= MOST_PLACES;
    *style |= exponent.data[0] == 'E' ? NUMBER_CAPITAL_E : 0;
    exponent = text_after(exponent, 1);
    char sign = take_sign(&exponent);
    *style |= (sign == '+' ? NUMBER_EXPONENT_PLUS : 0) | (sign == '-' ? NUMBER_EXPONENT_MINUS : 0) |
              (uint32_t)smaller(exponent.size, 3) << 8 |
              (uint32_t)llabs(number->written_exponent) << NUMBER_EXPONENT_SHIFT;
    return places <= MOST_PLACES && exponent.size <= 3;
}

static void classify_fraction(const scanned_number *number, classified *result)
{
    uint32_t style;
    bool has_item = style_of_number(number, &style) && number->mantissa < DIGITS_LIMIT &&
                    !(number->sign == '-' && number->mantissa == 0);
    int64_t digits = has_item ? (int64_t)number->mantissa : 0, whole;
    if (has_item)
        result->head = (item){ITEM_NUMBER, style, number->sign ? -digits : digits};
    if (!has_item || number->has_exponent || number->whole.size == 0)
        result->spellings = number->mantissa ? SPELT_OTHERWISE : 0;
    else
        result->spellings = spelling_bits(
            number->fraction.size, digits % 10 == 0 && !number_to_integer(number, 0, &whole));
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
                       is_digit(number->exponent_text.data[1]);
        result->seen = is_bare ? SEEN_BARE_EXPONENT : class_of_mark(number);
        classify_fraction(number, result);
    }
    /* Only its text keeps the marks between a number's thousands. */
    if (number->whole.data != text.data + (number->sign != 0))
        result->head = (item){ITEM_TEXT, 0, (int64_t)text.size};
}

static bool classify_bool(tcb_string text, classified *result)
{
    bool value = is_word(text, bool_words[true]);
    if (!value && !is_word(text, bool_words[false]))
        return false;
    result->seen = SEEN_BOOL;
    result->head = (item){ITEM_BOOL, 0, value};
    for (size_t i = 0; i < text.size; i++)
        result->head.style |= (uint32_t)(text.data[i] < 'a') << i;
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
    if (when.style)
        result->head = (item){ITEM_DATETIME, when.style, when.ticks};
    return true;
}

static bool classify_uuid(tcb_string text, classified *result)
{
    if (!scan_uuid(text, &result->uuid))
        return false;
    /* In a UUID only letters have bit 6, and only lower-case letters have bit 5 as well. */
    uint64_t upper = 0, lower = 0;
    for (size_t i = 0; i < text.size; i += 8) {
        uint64_t word = tcb_load_u64(text.data + smaller(i, text.size - 8));
        upper |= word & ~word << 1;
        lower |= word & word << 1;
    }
    bool has_upper = upper & EACH_BYTE(0x40), has_lower = lower & EACH_BYTE(0x40);
    result->seen = SEEN_UUID;
    if (!has_upper || !has_lower)
        result->head = (item){ITEM_UUID, 0, has_upper};
    return true;
}

void classify(const cell *value, decimal_marks marks, classified *result)
{
    tcb_string text = value->text;
    result->seen = SEEN_TEXT;
    result->head = (item){ITEM_TEXT, 0, (int64_t)text.size};
    result->spellings = 0;
    result->is_past_64_bits = false;
    if (text.size == 0 ||
        (text.size >= sizeof "2024-02-29" - 1 && text.data[7] == '-' &&
         classify_datetime(text, result)) ||
        classify_uuid(text, result))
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

static char *respell_number(char *out, item head)
{
    unsigned places = head.style & NUMBER_PLACES, style = head.style;
    char *end = format_decimal(out, head.number, places);
    if (style & NUMBER_COMMA)
        *(end - places - 1) = ',';
    if (style & NUMBER_NO_UNITS) {
        end--;
        memmove(end - places - 1, end - places, places + 1);
    }
    size_t digits = (style & NUMBER_EXPONENT_DIGITS) >> 8;
    if (!digits)
        return end;
    *end++ = style & NUMBER_CAPITAL_E ? 'E' : 'e';
    if (style & (NUMBER_EXPONENT_PLUS | NUMBER_EXPONENT_MINUS))
        *end++ = style & NUMBER_EXPONENT_PLUS ? '+' : '-';
    for (unsigned rest = style >> NUMBER_EXPONENT_SHIFT, i = 1; i <= digits; i++, rest /= 10)
        end[digits - i] = (char)('0' + rest % 10);
    return end + digits;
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
    case ITEM_NUMBER: return respell_number(out, head);
    case ITEM_DATETIME: return spell_datetime(out, head.number, (uint8_t)head.style);
    case ITEM_BOOL:
        return capitalize(out,
                          format_value(out, (tcb_type){.element = TCB_BOOL}, &(bool){head.number}),
                          head.style);
    case ITEM_UUID:
        memcpy(&uuid, extra, sizeof uuid);
        return capitalize(out, format_uuid(out, uuid), head.number ? UINT64_MAX : 0);
    case ITEM_ABSENT:
    case ITEM_ARRAY:
    case ITEM_VECTOR:
    case ITEM_TEXT_POOL:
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

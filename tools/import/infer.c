#include "import/infer.h"

#include "text/parse.h"
#include "text/value_text.h"

static const char *const bool_words[] = {"false", "true"};

unsigned class_of_mark(const scanned_number *number)
{
    bool may_be_grouped = number_may_be_grouped(number);
    if (number->mark == '.')
        return may_be_grouped ? SEEN_POINT_OR_GROUP : SEEN_POINT;
    if (number->mark == ',')
        return may_be_grouped ? SEEN_COMMA_OR_GROUP : SEEN_COMMA;
    return SEEN_REAL;
}

static void classify_integer(const scanned_number *number, reading *result)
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

static void classify_number(const scanned_number *number, reading *result)
{
    bool is_negative_zero = number->sign == '-' && number->mantissa == 0;
    if (could_be_code(number))
        return;
    if (!number->mark && !number->has_exponent && !is_negative_zero) {
        classify_integer(number, result);
        return;
    }
    if (!double_holds(number))
        return;
    result->seen = class_of_mark(number);
    size_t scale = number->fraction.size;
    if (number->has_exponent || is_negative_zero || number->whole.size == 0 ||
        number->mantissa >= DECIMAL_DIGITS_LIMIT || scale > MOST_DECIMAL_PLACES)
        return;
    int64_t digits = (int64_t)number->mantissa;
    result->head = (item){ITEM_DECIMAL, number->sign ? -digits : digits};
    result->extra[0] = (uint8_t)(scale | (number->mark == ',' ? DECIMAL_COMMA : 0));
}

static bool classify_bool(tcb_string text, reading *result)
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
static bool classify_datetime(tcb_string text, reading *result)
{
    scanned_datetime when;
    if (!scan_datetime(text, &when) || when.zone == ZONE_OFFSET)
        return false;
    result->seen = when.zone == ZONE_UTC ? SEEN_DATETIME_UTC : SEEN_DATETIME;
    if (when.style) {
        result->head = (item){ITEM_DATETIME, when.ticks};
        result->extra[0] = when.style;
    }
    return true;
}

static bool classify_uuid(tcb_string text, reading *result)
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

void classify(const cell *value, bool decimal_comma, reading *result)
{
    tcb_string text = value->text;
    result->seen = SEEN_TEXT;
    result->head = (item){ITEM_TEXT, (int64_t)text.size};
    result->is_past_64_bits = false;
    if (text.size == 0 || (text.size >= sizeof "2024-02-29" - 1 &&
                           (classify_datetime(text, result) || classify_uuid(text, result))))
        return;

    /* JSON has its own numbers and booleans, so its strings are never those. */
    bool may_be_word = value->kind != CELL_JSON_STRING;
    char first = text.data[0];
    scanned_number number;
    double special;
    if (may_be_word && (is_digit(first) || first == '-' || first == '.') &&
        scan_number(text, &number)) {
        if (number.mark != ',' || decimal_comma)
            classify_number(&number, result);
    } else if (!(may_be_word && classify_bool(text, result)) && scan_non_finite(text, &special)) {
        result->seen = value->kind == CELL_JSON_WORD ? SEEN_REAL : SEEN_NON_FINITE;
    }
}

unsigned class_of(const cell *value, bool decimal_comma)
{
    reading result;
    classify(value, decimal_comma, &result);
    return result.seen;
}

static char *respell_decimal(char *out, int64_t signed_digits, uint8_t style)
{
    char digits[VALUE_TEXT_SIZE];
    if (signed_digits < 0)
        *out++ = '-';
    uint64_t magnitude = (uint64_t)(signed_digits < 0 ? -signed_digits : signed_digits);
    size_t count = (size_t)(format_unsigned(digits, magnitude) - digits);
    size_t scale = style & (DECIMAL_COMMA - 1U);
    for (size_t place = count > scale ? count : scale + 1; place > 0; place--) {
        if (place == scale)
            *out++ = style & DECIMAL_COMMA ? ',' : '.';
        *out++ = (char)(place > count ? '0' : digits[count - place]);
    }
    return out;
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
    case ITEM_DECIMAL: return respell_decimal(out, head.number, extra[0]);
    case ITEM_DATETIME: return spell_datetime(out, head.number, extra[0]);
    case ITEM_BOOL:
        return capitalize(out, stpcpy(out, bool_words[head.number & 1]),
                          (uint64_t)head.number >> 1);
    case ITEM_UUID:
        memcpy(&uuid, extra, sizeof uuid);
        return capitalize(out, format_uuid(out, uuid), head.number ? UINT64_MAX : 0);
    default: return format_integer(out, head.number);
    }
}

tcb_type type_for(unsigned seen)
{
    const unsigned in_double = (SEEN_ANY_NUMBER & ~SEEN_HUGE) | SEEN_NON_FINITE;
    bool mixes_marks = seen & SEEN_ANY_POINT && seen & SEEN_ANY_COMMA;
    if (seen & SEEN_ANY_INTEGER && !(seen & ~(unsigned)SEEN_ANY_INTEGER))
        return (tcb_type){.element = seen == SEEN_INT ? TCB_INT : TCB_BIGINT};
    /* Nan and Inf alone are more likely names. */
    if (seen & SEEN_ANY_NUMBER && !(seen & ~in_double) && !mixes_marks)
        return (tcb_type){.element = TCB_DOUBLE};
    switch (seen) {
    case SEEN_BOOL: return (tcb_type){.element = TCB_BOOL};
    case SEEN_UUID: return (tcb_type){.element = TCB_UUID};
    case SEEN_DATETIME: return (tcb_type){.element = TCB_BIGINT, .logical = TCB_DATETIME};
    case SEEN_DATETIME_UTC: return (tcb_type){.element = TCB_BIGINT, .logical = TCB_DATETIME_UTC};
    default: return (tcb_type){.element = TCB_STRING};
    }
}

/* Digits with a currency sign, a percent sign or commas. */
static bool is_amount(tcb_string text)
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

const char *advice_for(tcb_string text)
{
    scanned_datetime when;
    scanned_number number;
    if (text.size == 0)
        return "--null '' makes that absent";
    text = trim_spaces(text);
    if (scan_datetime(text, &when))
        return when.zone == ZONE_OFFSET ? "declare it as datetime_utc with --schema to drop offsets"
                                        : NULL;
    if (scan_local_date(text, ORDER_DAY_FIRST, &when.ticks) ||
        scan_local_date(text, ORDER_MONTH_FIRST, &when.ticks))
        return "declare it as datetime with --schema to read such dates";
    if (scan_number(text, &number) && number.mark == '.' && !double_holds(&number))
        return "declare it as double with --schema to round such numbers";
    return is_amount(text) ? "only plain numbers such as 1234.5 are inferred" : NULL;
}

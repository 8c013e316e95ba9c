#include "import/value.h"

#include <math.h>

#include "cli/report.h"
#include "import/text.h"
#include "text/datetime.h"

static const char *parse_bool(tcb_string text, bool *value)
{
    static const char *const words[] = {"false", "true", "0", "1", "no", "yes", "n", "y", "f", "t"};
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        if (is_word(text, words[i])) {
            *value = i % 2;
            return NULL;
        }
    }
    return "is not true or false";
}

static const char *convert_to_integer(const numeral *number, tcb_element element, tcb_value *value)
{
    int64_t integer;
    if (numeral_may_be_grouped(number))
        return "is not an integer, or has a thousands separator";
    if (!numeral_to_integer(number, &integer))
        return number->mark || number->has_exponent ? "is not an integer of 64 bits or fewer"
                                                    : "does not fit in 64 bits";
    if (element == TCB_BIGINT)
        value->i64 = integer;
    else if (integer >= INT32_MIN && integer <= INT32_MAX)
        value->i32 = (int32_t)integer;
    else
        return "does not fit in 32 bits";
    return NULL;
}

const char *convert_numeral(const numeral *number, tcb_element element, tcb_value *value)
{
    double rounded;
    if (element == TCB_FLOAT)
        rounded = value->f32 = numeral_to_float(number);
    else if (element == TCB_DOUBLE)
        rounded = value->f64 = numeral_to_double(number);
    else
        return convert_to_integer(number, element, value);
    if (isinf(rounded))
        return "is too large for its type";
    return rounded == 0 && number->mantissa ? "is too close to zero for its type" : NULL;
}

static const char *parse_number(tcb_string text, tcb_element element, tcb_value *value)
{
    numeral number;
    double special;
    if (scan_numeral(text, &number) && number.mark != ',')
        return convert_numeral(&number, element, value);
    if (element != TCB_FLOAT && element != TCB_DOUBLE)
        return "is not an integer";
    if (!scan_non_finite(text, &special))
        return "is not a plain number such as -1234.5";
    if (element == TCB_FLOAT)
        value->f32 = (float)special;
    else
        value->f64 = special;
    return NULL;
}

bool scan_uuid(tcb_string text, tcb_uuid *uuid)
{
    static const uint8_t places[] = {0, 2, 4, 6, 9, 11, 14, 16, 19, 21, 24, 26, 28, 30, 32, 34};
    const char *c = text.data;
    if (text.size != 36 || c[8] != '-' || c[13] != '-' || c[18] != '-' || c[23] != '-')
        return false;
    tcb_uuid written;
    unsigned all_digits = 0;
    for (size_t i = 0; i < sizeof written.bytes; i++) {
        unsigned high = hex_digit(c[places[i]]), low = hex_digit(c[places[i] + 1]);
        all_digits |= high | low;
        written.bytes[i] = (uint8_t)(high << 4 | low);
    }
    *uuid = tcb_uuid_swap(written);
    return all_digits < 16;
}

static const char *parse_uuid(tcb_string text, tcb_uuid *uuid)
{
    if (text.size > 2 && text.data[0] == '{' && text.data[text.size - 1] == '}')
        text = (tcb_string){text.data + 1, text.size - 2};
    return scan_uuid(text, uuid) ? NULL : "is not a UUID (8-4-4-4-12 hexadecimal digits)";
}

static const char *parse_datetime(tcb_string text, bool utc, int64_t *ticks)
{
    moment when;
    if (!scan_moment(text, &when))
        return "is not a date such as 2024-02-29 or 2024-02-29T13:05:09.1234567";
    if (when.zone == ZONE_OFFSET && !utc)
        return "has an offset from UTC, which needs the type datetime_utc";
    *ticks = when.ticks;
    return NULL;
}

const char *parse_value(tcb_string text, tcb_type type, tcb_value *value)
{
    if (type.element == TCB_STRING) {
        value->string = text;
        return NULL;
    }
    text = trim_spaces(text);
    if (type.logical == TCB_TIMESPAN)
        return scan_timespan(text, &value->i64) ? NULL
                                                : "is not a timespan, [-][d.]hh:mm:ss[.fffffff]";
    if (type.logical != TCB_PLAIN)
        return parse_datetime(text, type.logical == TCB_DATETIME_UTC, &value->i64);
    switch (type.element) {
    case TCB_BOOL: return parse_bool(text, &value->boolean);
    case TCB_UUID: return parse_uuid(text, &value->uuid);
    case TCB_UNKNOWN: return "is for a column of an unknown type";
    default: return parse_number(text, type.element, value);
    }
}

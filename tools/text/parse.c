#include "text/parse.h"

#include <math.h>

#include "cli/report.h"
#include "text/base64.h"
#include "text/datetime.h"
#include "text/slice.h"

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

static const char *convert_to_decimal(const scanned_number *number, tcb_type type, int64_t *value)
{
    uint64_t limit = 1;
    for (unsigned digits = 0; digits < type.precision && digits < 19; digits++)
        limit *= 10;
    if (!number_to_integer(number, type.scale, value))
        return "has more decimal places than its type, or does not fit in 64 bits at that scale";
    uint64_t magnitude = *value < 0 ? 0 - (uint64_t)*value : (uint64_t)*value;
    return magnitude < limit ? NULL : "has more digits than its type";
}

static const char *convert_to_integer(const scanned_number *number, tcb_type type, tcb_value *value)
{
    bool is_unsigned = type.logical == TCB_UINT64;
    uint64_t magnitude;
    int64_t integer;
    if (number_may_be_grouped(number))
        return "is not an integer, or has a thousands separator";
    if (is_unsigned ? !number_to_magnitude(number, 0, &magnitude)
                    : !number_to_integer(number, 0, &integer))
        return number->mark || number->has_exponent ? "is not an integer of 64 bits or fewer"
                                                    : "does not fit in 64 bits";
    if (is_unsigned) {
        value->i64 = (int64_t)magnitude;
        return magnitude && number->sign == '-' ? "is negative" : NULL;
    }
    if (type.element == TCB_BIGINT)
        value->i64 = integer;
    else if (integer >= INT32_MIN && integer <= INT32_MAX)
        value->i32 = (int32_t)integer;
    else
        return "does not fit in 32 bits";
    return NULL;
}

bool is_number_type(tcb_type type)
{
    tcb_ctype ctype = tcb_element_ctype(type.element);
    return type.element != TCB_UNKNOWN && ctype >= TCB_AS_I32 && ctype <= TCB_AS_F64 &&
           !tcb_logical_is_time(type.logical);
}

const char *convert_number(const scanned_number *number, tcb_type type, tcb_value *value)
{
    double rounded;
    if (type.element == TCB_FLOAT)
        rounded = value->f32 = number_to_float(number);
    else if (type.element == TCB_DOUBLE)
        rounded = value->f64 = number_to_double(number);
    else if (type.logical == TCB_DECIMAL)
        return convert_to_decimal(number, type, &value->i64);
    else
        return convert_to_integer(number, type, value);
    if (isinf(rounded))
        return "is too large for its type";
    return rounded == 0 && number->mantissa ? "is too close to zero for its type" : NULL;
}

static const char *parse_number(tcb_string text, tcb_type type, tcb_value *value)
{
    bool is_binary = type.element == TCB_FLOAT || type.element == TCB_DOUBLE;
    scanned_number number;
    double special;
    if (scan_number(text, &number) && number.mark != ',')
        return convert_number(&number, type, value);
    if (!is_binary && type.logical != TCB_DECIMAL)
        return "is not an integer";
    if (!is_binary || !scan_non_finite(text, &special))
        return "is not a plain number such as -1234.5";
    if (type.element == TCB_FLOAT)
        value->f32 = (float)special;
    else
        value->f64 = special;
    return NULL;
}

/* The top bit of each ASCII byte that lies from `least` to `most`. */
static inline uint64_t bytes_within(uint64_t word, char least, char most)
{
    return (word + EACH_BYTE(0x80 - least)) & ~(word + EACH_BYTE(0x7F - most)) & EACH_BYTE(0x80);
}

/* Eight hexadecimal digits as four bytes. */
static inline bool decode_hex_word(uint64_t word, uint8_t *out)
{
    uint64_t letters = bytes_within(word | EACH_BYTE(0x20), 'a', 'f');
    uint64_t digits = (word & EACH_BYTE(15)) + 9 * (letters >> 7);
    uint64_t pairs = (digits << 4 | digits >> 8) & UINT64_C(0x00FF00FF00FF00FF);
    pairs = (pairs | pairs >> 8) & UINT64_C(0x0000FFFF0000FFFF);
    tcb_store_u32(out, (uint32_t)(pairs | pairs >> 16));
    return ((letters | bytes_within(word, '0', '9')) & ~word) == EACH_BYTE(0x80);
}

bool scan_uuid(tcb_string text, tcb_uuid *uuid)
{
    const char *c = text.data;
    if (text.size != 36 || c[8] != '-' || c[13] != '-' || c[18] != '-' || c[23] != '-')
        return false;
    const uint64_t groups[] = {
        tcb_load_u64(c), tcb_load_u32(c + 9) | (uint64_t)tcb_load_u32(c + 14) << 32,
        tcb_load_u32(c + 19) | (uint64_t)tcb_load_u32(c + 24) << 32, tcb_load_u64(c + 28)};
    tcb_uuid written;
    bool is_hex = true;
    for (size_t i = 0; i < COUNT_OF(groups); i++)
        is_hex &= decode_hex_word(groups[i], written.bytes + 4 * i);
    *uuid = tcb_uuid_swap(written);
    return is_hex;
}

static const char *parse_uuid(tcb_string text, tcb_uuid *uuid)
{
    if (text.size > 2 && text.data[0] == '{' && text.data[text.size - 1] == '}')
        text = (tcb_string){text.data + 1, text.size - 2};
    return scan_uuid(text, uuid) ? NULL : "is not a UUID (8-4-4-4-12 hexadecimal digits)";
}

const char *check_ticks(int64_t ticks, tcb_type type)
{
    return type.logical == TCB_DATE && ticks % TCB_TICKS_PER_DAY
               ? "has a time of day, which needs the type datetime"
               : NULL;
}

static const char *parse_datetime(tcb_string text, tcb_type type, int64_t *ticks)
{
    scanned_datetime when;
    if (!scan_datetime(text, &when))
        return type.logical == TCB_DATE
                   ? "is not a date such as 2024-02-29"
                   : "is not a date such as 2024-02-29 or 2024-02-29T13:05:09.1234567";
    if (when.zone == ZONE_OFFSET && type.logical != TCB_DATETIME_UTC)
        return "has an offset from UTC, which needs the type datetime_utc";
    *ticks = when.ticks;
    return check_ticks(when.ticks, type);
}

static const char *parse_plain(tcb_string text, tcb_type type, tcb_value *value)
{
    switch (type.element) {
    case TCB_STRING: value->string = text; return NULL;
    case TCB_BOOL: return parse_bool(trim_spaces(text), &value->boolean);
    case TCB_UUID: return parse_uuid(trim_spaces(text), &value->uuid);
    case TCB_ENUM:
    case TCB_INT:
    case TCB_BIGINT:
    case TCB_FLOAT:
    case TCB_DOUBLE: return parse_number(trim_spaces(text), type, value);
    case TCB_UNKNOWN: break;
    }
    return "is for a column of an unknown type";
}

const char *parse_value(tcb_string text, tcb_type type, tcb_value *value, char *room)
{
    tcb_string trimmed = trim_spaces(text);
    switch (type.logical) {
    case TCB_DATE:
    case TCB_DATETIME:
    case TCB_DATETIME_UTC: return parse_datetime(trimmed, type, &value->i64);
    case TCB_TIMESPAN:
        return scan_timespan(trimmed, &value->i64) ? NULL
                                                   : "is not a timespan, [-][d.]hh:mm:ss[.fffffff]";
    case TCB_DECIMAL:
    case TCB_UINT64: return parse_number(trimmed, type, value);
    case TCB_BYTES: return scan_base64(trimmed, room, &value->string) ? NULL : "is not base64";
    case TCB_PLAIN: break;
    }
    return parse_plain(text, type, value);
}

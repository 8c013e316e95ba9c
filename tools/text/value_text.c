#include "text/value_text.h"

#include "base/compiler.h"
#include "text/shortest.h"

#define EIGHT_ZEROS UINT64_C(0x3030303030303030)
enum { EIGHT_DIGITS = 100000000 };

/* The digits of a number below 10^8, one a byte, the first in the lowest. Each step divides all
 * lanes at once, so there is no branch on the number's length to mispredict. */
static inline uint64_t spread_digits(uint32_t value)
{
    uint64_t fours = value / 10000 | (uint64_t)(value % 10000) << 32;
    uint64_t hundreds = (fours * 10486 >> 20) & UINT64_C(0x0000007F0000007F);
    uint64_t twos = hundreds | (fours - 100 * hundreds) << 16;
    uint64_t tens = (twos * 103 >> 10) & UINT64_C(0x000F000F000F000F);
    return tens | (twos - 10 * tens) << 8;
}

static inline char *put_last_digits(char *out, uint64_t digits, int count)
{
    digits = (digits | EIGHT_ZEROS) >> (64 - 8 * count);
    memcpy(out, &digits, sizeof digits);
    return out + count;
}

static inline char *put_padded(char *out, uint64_t value, int width)
{
    return put_last_digits(out, spread_digits((uint32_t)value), width);
}

static inline char *put_unpadded(char *out, uint64_t value)
{
    uint64_t digits = spread_digits((uint32_t)value);
    return put_last_digits(out, digits, 8 - (int)tcb_lowest_bit(digits | UINT64_C(1) << 56) / 8);
}

static char *put_word(char *out, const char *word)
{
    return stpcpy(out, word);
}

/* Writes a minus if the value is negative, and gives its magnitude. */
static inline uint64_t put_sign(char **out, int64_t value)
{
    **out = '-';
    *out += value < 0;
    return value < 0 ? 0 - (uint64_t)value : (uint64_t)value;
}

char *format_unsigned(char *out, uint64_t value)
{
    if (value < EIGHT_DIGITS)
        return put_unpadded(out, value);
    uint64_t upper = value / EIGHT_DIGITS;
    if (upper < EIGHT_DIGITS)
        out = put_unpadded(out, upper);
    else
        out = put_padded(put_unpadded(out, upper / EIGHT_DIGITS), upper % EIGHT_DIGITS, 8);
    return put_padded(out, value % EIGHT_DIGITS, 8);
}

char *format_integer(char *out, int64_t value)
{
    uint64_t magnitude = put_sign(&out, value);
    return magnitude < EIGHT_DIGITS ? put_unpadded(out, magnitude)
                                    : format_unsigned(out, magnitude);
}

char *format_decimal(char *out, int64_t scaled, unsigned scale)
{
    char digits[VALUE_TEXT_SIZE];
    uint64_t magnitude = put_sign(&out, scaled);
    size_t count = (size_t)(format_unsigned(digits, magnitude) - digits);
    for (size_t place = count > scale ? count : scale + 1; place > 0; place--) {
        if (place == scale)
            *out++ = '.';
        *out++ = (char)(place > count ? '0' : digits[count - place]);
    }
    return out;
}

static inline void drop_zeros(scaled_digits *number, uint64_t power, int zeros)
{
    if (number->digits % power == 0)
        *number = (scaled_digits){number->digits / power, number->exponent + zeros};
}

/* Puts a point after the first `point` of the digits at `out`, of which at most 16 follow it. */
static char *insert_point(char *out, int point, char *end)
{
    memmove(out + point + 1, out + point, 16);
    out[point] = '.';
    return end + 1;
}

static char *put_digits(char *out, scaled_digits number)
{
    if (number.exponent != 0 && number.digits % 10 == 0) {
        drop_zeros(&number, EIGHT_DIGITS, 8);
        drop_zeros(&number, EIGHT_DIGITS, 8);
        drop_zeros(&number, 10000, 4);
        drop_zeros(&number, 100, 2);
        drop_zeros(&number, 10, 1);
    }
    char *end = format_unsigned(out, number.digits);
    int count = (int)(end - out);
    int point = count + number.exponent;
    if (point < -3 || point > 16) {
        end = put_word(count > 1 ? insert_point(out, 1, end) : end, point > 0 ? "e+" : "e-");
        int magnitude = point > 0 ? point - 1 : 1 - point;
        return put_padded(end, (uint64_t)magnitude, magnitude < 100 ? 2 : 3);
    }
    if (point <= 0)
        return format_unsigned(put_word(out, "0.000") - 3 - point, number.digits);
    if (point < count)
        return insert_point(out, point, end);
    memset(end, '0', 16);
    return put_word(out + point, ".0");
}

static inline char *put_binary_float(char *out, uint64_t bits, int fraction_bits, int exponent_bits)
{
    uint64_t fraction = bits & ((UINT64_C(1) << fraction_bits) - 1);
    int all_ones = (1 << exponent_bits) - 1;
    int exponent = (int)(bits >> fraction_bits) & all_ones;
    if (exponent == all_ones && fraction)
        return put_word(out, "NaN");
    *out = '-';
    out += bits >> (fraction_bits + exponent_bits);
    if (exponent == all_ones)
        return put_word(out, "Infinity");
    if (!exponent && !fraction)
        return put_word(out, "0.0");
    return put_digits(out, shortest_decimal(fraction, exponent, fraction_bits, all_ones / 2));
}

char *format_double(char *out, double value)
{
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return put_binary_float(out, bits, 52, 11);
}

char *format_float(char *out, float value)
{
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return put_binary_float(out, bits, 23, 8);
}

char *format_hex(char *out, const uint8_t *bytes, size_t size)
{
    for (size_t i = 0; i < 2 * size; i++)
        *out++ = "0123456789abcdef"[i % 2 ? bytes[i / 2] & 15 : bytes[i / 2] >> 4];
    return out;
}

char *format_uuid(char *out, tcb_uuid value)
{
    tcb_uuid text_order = tcb_uuid_swap(value);
    out = format_hex(out, text_order.bytes, 4);
    for (size_t at = 4; at <= 10; at += 2)
        out = format_hex(put_word(out, "-"), text_order.bytes + at, at < 10 ? 2 : 6);
    return out;
}

/* For less than a day. */
static char *put_clock(char *out, uint64_t ticks)
{
    uint64_t seconds = ticks / TCB_TICKS_PER_SECOND;
    uint64_t fraction = ticks % TCB_TICKS_PER_SECOND;
    out = put_padded(out, seconds / 3600, 2);
    out = put_padded(put_word(out, ":"), seconds / 60 % 60, 2);
    out = put_padded(put_word(out, ":"), seconds % 60, 2);
    return fraction ? put_padded(put_word(out, "."), fraction, 7) : out;
}

static int64_t divide_down(int64_t value, int64_t divisor, uint64_t *remainder)
{
    bool borrows = value % divisor < 0;
    *remainder = (uint64_t)(value % divisor + (borrows ? divisor : 0));
    return value / divisor - borrows;
}

/* Years are counted from March, which puts each leap day at the end of its year and its era. */
static char *put_date(char *out, int64_t days)
{
    enum { DAYS_PER_ERA = 146097, MARCH_TO_JANUARY = 306 };
    uint64_t day;
    int64_t era = divide_down(days + MARCH_TO_JANUARY, DAYS_PER_ERA, &day);
    uint64_t year_of_era = (day - day / 1460 + day / 36524 - day / 146096) / 365;
    day -= 365 * year_of_era + year_of_era / 4 - year_of_era / 100;
    uint64_t month = (5 * day + 2) / 153;
    int64_t year = era * 400 + (int64_t)year_of_era + (month >= 10);

    bool expanded = year < 0 || year > 9999;
    if (expanded)
        *out++ = year < 0 ? '-' : '+';
    out = put_padded(out, (uint64_t)(year < 0 ? -year : year), expanded ? 6 : 4);
    out = put_padded(put_word(out, "-"), (month + 2) % 12 + 1, 2);
    return put_padded(put_word(out, "-"), day - (153 * month + 2) / 5 + 1, 2);
}

char *format_date(char *out, int64_t ticks)
{
    uint64_t clock;
    return put_date(out, divide_down(ticks, TCB_TICKS_PER_DAY, &clock));
}

char *format_datetime(char *out, int64_t ticks, bool utc)
{
    uint64_t clock;
    out = put_date(out, divide_down(ticks, TCB_TICKS_PER_DAY, &clock));
    out = put_clock(put_word(out, "T"), clock);
    *out = 'Z';
    return out + utc;
}

char *format_timespan(char *out, int64_t ticks)
{
    const uint64_t day = TCB_TICKS_PER_DAY;
    uint64_t magnitude = put_sign(&out, ticks);
    if (magnitude >= day)
        out = put_word(put_unpadded(out, magnitude / day), ".");
    return put_clock(out, magnitude % day);
}

static char *format_bigint(char *out, tcb_type type, int64_t value)
{
    switch (type.logical) {
    case TCB_PLAIN: return format_integer(out, value);
    case TCB_UINT64: return format_unsigned(out, (uint64_t)value);
    case TCB_DECIMAL: return format_decimal(out, value, type.scale);
    case TCB_DATE: return format_date(out, value);
    case TCB_DATETIME: return format_datetime(out, value, false);
    case TCB_DATETIME_UTC: return format_datetime(out, value, true);
    case TCB_TIMESPAN: return format_timespan(out, value);
    case TCB_BYTES: break;
    }
    return out;
}

char *format_value(char *out, tcb_type type, const void *value)
{
    switch (type.element) {
    case TCB_ENUM:
    case TCB_INT: return format_integer(out, *(const int32_t *)value);
    case TCB_BIGINT: return format_bigint(out, type, *(const int64_t *)value);
    case TCB_BOOL: return put_word(out, *(const bool *)value ? "true" : "false");
    case TCB_FLOAT: return format_float(out, *(const float *)value);
    case TCB_DOUBLE: return format_double(out, *(const double *)value);
    case TCB_UUID: return format_uuid(out, *(const tcb_uuid *)value);
    case TCB_STRING:
    case TCB_UNKNOWN: break;
    }
    return out;
}

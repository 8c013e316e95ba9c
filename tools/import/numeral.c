#include "import/numeral.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "common/report.h"
#include "common/value_text.h"
#include "import/text.h"

#define TEN_TO(power) ((uint64_t)1e##power)

/* Far past any double, and far from overflow. */
#define EXPONENT_CEILING INT64_C(1000000000000)

/* The powers of ten that are exact in 53 and in 64 bits. */
static const double powers[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                1e8,  1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
                                1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};
enum { MOST_EXACT_POWER = 22, MOST_WIDE_POWER = 27 };

static const bool has_wide_floats = LDBL_MANT_DIG == 64 || LDBL_MANT_DIG == 113;

static inline tcb_string take_mantissa_digits(tcb_string *text, numeral *number)
{
    uint64_t mantissa = number->mantissa;
    size_t count = 0;
    for (; text->size - count >= 8 && mantissa < TEN_TO(11); count += 8) {
        uint64_t word = load_digits(text->data + count);
        if (!are_digits(word))
            break;
        mantissa = mantissa * TEN_TO(8) + value_of_digits(word);
    }
    for (; count < text->size && is_digit(text->data[count]); count++) {
        unsigned digit = (unsigned)(text->data[count] - '0');
        if (mantissa < TEN_TO(18)) {
            mantissa = mantissa * 10 + digit;
        } else {
            number->exponent++;
            number->truncated |= digit != 0;
        }
    }
    number->mantissa = mantissa;
    tcb_string digits = {text->data, count};
    *text = text_after(*text, count);
    return digits;
}

static bool scan_exponent(tcb_string text, int64_t *exponent)
{
    char sign = take_sign(&text);
    int64_t magnitude = 0;
    for (size_t i = 0; i < text.size; i++) {
        if (!is_digit(text.data[i]))
            return false;
        if (magnitude < EXPONENT_CEILING)
            magnitude = magnitude * 10 + (text.data[i] - '0');
    }
    *exponent = sign == '-' ? -magnitude : magnitude;
    return text.size > 0;
}

bool scan_numeral(tcb_string text, numeral *number)
{
    *number = (numeral){.sign = take_sign(&text)};
    number->whole = take_mantissa_digits(&text, number);
    number->mark = (char)(take_char(&text, '.') ? '.' : take_char(&text, ',') ? ',' : 0);
    number->fraction = take_mantissa_digits(&text, number);
    if (number->whole.size + number->fraction.size == 0)
        return false;
    number->has_exponent = text.size > 0;
    if (number->has_exponent && (lower_case(text.data[0]) != 'e' ||
                                 !scan_exponent(text_after(text, 1), &number->written_exponent)))
        return false;
    number->exponent += number->written_exponent - (int64_t)number->fraction.size;
    return true;
}

bool scan_non_finite(tcb_string text, double *value)
{
    char sign = take_sign(&text);
    if (is_word(text, "nan"))
        *value = NAN;
    else if (is_word(text, "inf") || is_word(text, "infinity"))
        *value = sign == '-' ? -INFINITY : INFINITY;
    else
        return false;
    return true;
}

bool numeral_may_be_grouped(const numeral *number)
{
    return number->fraction.size == 3 && !number->has_exponent && number->whole.size >= 1 &&
           number->whole.size <= 3 && number->whole.data[0] != '0';
}

/* mantissa * 10^exponent, with no zero at the end of the mantissa. */
typedef struct trimmed_numeral {
    uint64_t mantissa;
    int64_t exponent;
} trimmed_numeral;

static trimmed_numeral without_trailing_zeros(const numeral *number)
{
    trimmed_numeral trimmed = {number->mantissa, number->exponent};
    for (; trimmed.mantissa && trimmed.mantissa % 10 == 0; trimmed.mantissa /= 10)
        trimmed.exponent++;
    return trimmed;
}

bool numeral_to_integer(const numeral *number, int64_t *value)
{
    uint64_t magnitude = number->mantissa;
    int64_t exponent = magnitude ? number->exponent : 0;
    for (; exponent < 0 && magnitude % 10 == 0; exponent++)
        magnitude /= 10;
    for (; exponent > 0 && magnitude < TEN_TO(18); exponent--)
        magnitude *= 10;
    bool negative = number->sign == '-' && magnitude > 0;
    if (number->truncated || exponent != 0 || magnitude - negative > INT64_MAX)
        return false;
    *value = negative ? -(int64_t)(magnitude - 1) - 1 : (int64_t)magnitude;
    return true;
}

static long double wide_power(int64_t exponent)
{
    return (long double)powers[exponent / 2] * powers[exponent - exponent / 2];
}

double scaled_to_double(uint64_t mantissa, int64_t exponent)
{
    /* One operation on exact operands rounds once. */
    int64_t scale = exponent < 0 ? -exponent : exponent;
    if (FLT_EVAL_METHOD == 0 && mantissa <= UINT64_C(1) << 53 && scale <= MOST_EXACT_POWER)
        return exponent < 0 ? (double)mantissa / powers[scale] : (double)mantissa * powers[scale];

    /* Rounding twice is harmless unless the first lands halfway between two doubles. */
    if (has_wide_floats && scale <= MOST_WIDE_POWER) {
        long double wide = exponent < 0 ? (long double)mantissa / wide_power(scale)
                                        : (long double)mantissa * wide_power(scale);
        double nearest = (double)wide;
        long double mirrored = wide + (wide - nearest);
        if (wide == nearest || (double)mirrored != mirrored)
            return nearest;
    }
    char text[48];
    (void)snprintf(text, sizeof text, "%" PRIu64 "e%" PRId64, mantissa, exponent);
    return strtod(text, NULL);
}

/* Every digit, for the C library; without a mark, because the locale chooses that. */
static char *spell_magnitude(const numeral *number)
{
    return allocate_text("%.*s%.*se%" PRId64, (int)number->whole.size, number->whole.data,
                         (int)number->fraction.size, number->fraction.data,
                         number->written_exponent - (int64_t)number->fraction.size);
}

double numeral_to_double(const numeral *number)
{
    double magnitude;
    if (number->truncated) {
        char *text = spell_magnitude(number);
        magnitude = strtod(text, NULL);
        free(text);
    } else {
        magnitude = scaled_to_double(number->mantissa, number->exponent);
    }
    return number->sign == '-' ? -magnitude : magnitude;
}

float numeral_to_float(const numeral *number)
{
    double wide = numeral_to_double(number);
    uint64_t bits;
    memcpy(&bits, &wide, sizeof bits);
    bool is_halfway = (bits & 0x1FFFFFFF) == 0x10000000; /* the 29 bits that a float lacks */
    if (wide == 0 || (!is_halfway && fabs(wide) >= FLT_MIN && fabs(wide) <= FLT_MAX))
        return (float)wide;
    char *text = spell_magnitude(number);
    float magnitude = strtof(text, NULL);
    free(text);
    return number->sign == '-' ? -magnitude : magnitude;
}

static bool spells(const char *start, const char *end, const trimmed_numeral *trimmed)
{
    numeral printed;
    if (!scan_numeral(text_between(start, end), &printed))
        return false;
    trimmed_numeral digits = without_trailing_zeros(&printed);
    return digits.mantissa == trimmed->mantissa && digits.exponent == trimmed->exponent;
}

/* Whether `value` prints as `trimmed`, at its shortest or rounded to as many digits. */
static bool prints_as(double value, const trimmed_numeral *trimmed)
{
    char text[VALUE_TEXT_SIZE];
    if (spells(text, format_double(text, value), trimmed))
        return true;
    int digits = (int)(format_unsigned(text, trimmed->mantissa) - text);
    return spells(text, text + snprintf(text, sizeof text, "%.*e", digits - 1, value), trimmed);
}

bool double_holds(const numeral *number)
{
    /* Fifteen digits always survive, away from the ends of the range. */
    if (number->mantissa == 0 || (number->mantissa < TEN_TO(15) && llabs(number->exponent) < 290))
        return true;
    trimmed_numeral trimmed = without_trailing_zeros(number);
    if (number->truncated || trimmed.mantissa >= TEN_TO(17))
        return false;
    double value = scaled_to_double(trimmed.mantissa, trimmed.exponent);
    if (has_wide_floats && trimmed.exponent <= 0 && trimmed.exponent >= -MOST_WIDE_POWER) {
        /* In units of the last digit; the product is off by less than 0.01 of one. */
        long double miss = value * wide_power(-trimmed.exponent) - (long double)trimmed.mantissa;
        if (fabsl(miss) < 0.49L)
            return true;
    }
    return prints_as(value, &trimmed);
}

#include "text/number.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "cli/report.h"
#include "text/powers.h"
#include "text/slice.h"
#include "text/value_text.h"

#define TEN_TO(power) ((uint64_t)1e##power)

/* Far past any double, and far from overflow. */
#define EXPONENT_CEILING INT64_C(1000000000000)

/* With any mantissa, exponents from LEAST_POWER to this give a normal double. */
enum { MOST_SAFE_POWER = 288 };

static inline tcb_string take_mantissa_digits(tcb_string *text, scanned_number *number)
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

bool scan_number(tcb_string text, scanned_number *number)
{
    *number = (scanned_number){.sign = take_sign(&text)};
    number->whole = take_mantissa_digits(&text, number);
    number->mark = (char)(take_char(&text, '.') ? '.' : take_char(&text, ',') ? ',' : 0);
    number->fraction = take_mantissa_digits(&text, number);
    if (number->whole.size + number->fraction.size == 0)
        return false;
    number->exponent_text = text;
    number->has_exponent = text.size > 0;
    if (number->has_exponent && (lower_case(text.data[0]) != 'e' ||
                                 !scan_exponent(text_after(text, 1), &number->written_exponent)))
        return false;
    number->exponent += number->written_exponent - (int64_t)number->fraction.size;
    return true;
}

bool scan_marked_number(tcb_string text, char mark, char *ungrouped, scanned_number *number)
{
    const char group_mark = mark == '.' ? ',' : '.';
    tcb_string rest = text;
    take_sign(&rest);
    size_t leading = count_digits(rest);
    if (leading < rest.size && rest.data[leading] == group_mark) {
        if (text.size > UNGROUPED_SIZE || !may_be_grouped((tcb_string){rest.data, leading}, 3))
            return false;
        rest = text_after(rest, leading);
        size_t size = text.size - rest.size;
        memcpy(ungrouped, text.data, size);
        for (; take_char(&rest, group_mark); rest = text_after(rest, 3), size += 3) {
            if (count_digits(rest) != 3)
                return false;
            memcpy(ungrouped + size, rest.data, 3);
        }
        memcpy(ungrouped + size, rest.data, rest.size);
        text = (tcb_string){ungrouped, size + rest.size};
    }
    bool is_number = scan_number(text, number) && number->mark != group_mark;
    number->is_mark_known = true;
    return is_number;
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

bool number_may_be_grouped(const scanned_number *number)
{
    return !number->is_mark_known && !number->has_exponent &&
           may_be_grouped(number->whole, number->fraction.size);
}

/* mantissa * 10^exponent, with no zero at the end of the mantissa. */
typedef struct trimmed_number {
    uint64_t mantissa;
    int64_t exponent;
} trimmed_number;

static trimmed_number without_trailing_zeros(uint64_t mantissa, int64_t exponent)
{
    trimmed_number trimmed = {mantissa, exponent};
    for (; trimmed.mantissa && trimmed.mantissa % 10 == 0; trimmed.mantissa /= 10)
        trimmed.exponent++;
    return trimmed;
}

/* The mantissa has room for 19 digits, and 2^64 has 20. */
static unsigned twentieth_digit(const scanned_number *number, bool *is_last)
{
    unsigned twentieth = 0;
    size_t significant = 0, whole = number->whole.size;
    *is_last = true;
    for (size_t i = 0; i < whole + number->fraction.size; i++) {
        char digit = *(i < whole ? &number->whole.data[i] : &number->fraction.data[i - whole]);
        significant += significant || digit != '0';
        if (significant == 20)
            twentieth = (unsigned)(digit - '0');
        *is_last &= significant <= 20 || digit == '0';
    }
    return twentieth;
}

bool number_to_magnitude(const scanned_number *number, unsigned scale, uint64_t *magnitude)
{
    uint64_t digits = number->mantissa;
    int64_t exponent = digits ? number->exponent + scale : 0;
    if (number->truncated) {
        bool is_last;
        unsigned digit = twentieth_digit(number, &is_last);
        *magnitude = digits * 10 + digit;
        return is_last && exponent == 1 && digits <= (UINT64_MAX - digit) / 10;
    }
    for (; exponent < 0 && digits % 10 == 0; exponent++)
        digits /= 10;
    for (; exponent > 0 && digits <= UINT64_MAX / 10; exponent--)
        digits *= 10;
    *magnitude = digits;
    return exponent == 0;
}

bool number_to_integer(const scanned_number *number, unsigned scale, int64_t *value)
{
    uint64_t magnitude;
    if (!number_to_magnitude(number, scale, &magnitude))
        return false;
    bool negative = number->sign == '-' && magnitude > 0;
    if (magnitude - negative > INT64_MAX)
        return false;
    *value = negative ? -(int64_t)(magnitude - 1) - 1 : (int64_t)magnitude;
    return true;
}

typedef struct rounding {
    double value;
    uint64_t product; /* the number's leading 63 or 64 bits, too low by less than 2 */
    uint64_t miss;    /* the most that `value` is off, in the same units */
} rounding;

/* Eisel and Lemire's method. It gives up near halfway between two doubles, about once in 700. */
static inline bool round_by_product(uint64_t mantissa, int64_t exponent, rounding *result)
{
    if (mantissa == 0 || exponent < LEAST_POWER || exponent > MOST_SAFE_POWER)
        return false;
    int zeros = (int)tcb_leading_zeros(mantissa);
    uint64_t product = multiply_wide(mantissa << zeros, power_of_ten((int)exponent).high).high;
    int dropped = 63 - DBL_MANT_DIG + (int)(product >> 63);
    uint64_t half = UINT64_C(1) << (dropped - 1), rest = product & (2 * half - 1);
    if (half - rest <= 1)
        return false;
    /* The significand's leading bit adds the last 1 to the exponent's field. */
    int field = binary_exponent_of((int)exponent) + dropped - zeros + 1023 + 52;
    uint64_t bits = ((uint64_t)field << 52) + (product >> dropped) + (rest > half);
    memcpy(&result->value, &bits, sizeof bits);
    result->product = product;
    result->miss = 2 + TCB_MIN(rest, 2 * half - rest);
    return true;
}

double scaled_to_double_by_product(uint64_t mantissa, int64_t exponent)
{
    rounding quick;
    if (round_by_product(mantissa, exponent, &quick))
        return quick.value;
    if (mantissa == 0)
        return 0;
    char text[48];
    (void)snprintf(text, sizeof text, "%" PRIu64 "e%" PRId64, mantissa, exponent);
    return strtod(text, NULL);
}

/* Every digit, for the C library; without a mark, because the locale chooses that. */
static char *spell_magnitude(const scanned_number *number)
{
    return allocate_text("%.*s%.*se%" PRId64, (int)number->whole.size, number->whole.data,
                         (int)number->fraction.size, number->fraction.data,
                         number->written_exponent - (int64_t)number->fraction.size);
}

double number_to_double(const scanned_number *number)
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

float number_to_float(const scanned_number *number)
{
    double nearest = number_to_double(number);
    uint64_t bits;
    memcpy(&bits, &nearest, sizeof bits);
    bool is_halfway = (bits & 0x1FFFFFFF) == 0x10000000; /* the 29 bits that a float lacks */
    if (nearest == 0 || (!is_halfway && fabs(nearest) >= FLT_MIN && fabs(nearest) <= FLT_MAX))
        return (float)nearest;
    char *text = spell_magnitude(number);
    float magnitude = strtof(text, NULL);
    free(text);
    return number->sign == '-' ? -magnitude : magnitude;
}

static bool spells(const char *start, const char *end, const trimmed_number *trimmed)
{
    scanned_number printed;
    if (!scan_number(text_between(start, end), &printed))
        return false;
    trimmed_number digits = without_trailing_zeros(printed.mantissa, printed.exponent);
    return digits.mantissa == trimmed->mantissa && digits.exponent == trimmed->exponent;
}

/* Whether `value` prints as `trimmed`, at its shortest or rounded to as many digits. */
static bool prints_as(double value, const trimmed_number *trimmed)
{
    char text[VALUE_TEXT_SIZE];
    if (spells(text, format_double(text, value), trimmed))
        return true;
    int digits = (int)(format_unsigned(text, trimmed->mantissa) - text);
    return spells(text, text + snprintf(text, sizeof text, "%.*e", digits - 1, value), trimmed);
}

/* Whether the nearest double is surely off by less than half of the last digit. */
static inline bool is_nearer_than_a_digit(uint64_t mantissa, int64_t exponent)
{
    rounding quick;
    return mantissa < TEN_TO(17) && round_by_product(mantissa, exponent, &quick) &&
           (mantissa / 1024 + 1) * quick.miss < quick.product / 2048;
}

bool double_holds_many_digits(uint64_t mantissa, int64_t exponent)
{
    if (mantissa == 0 || is_nearer_than_a_digit(mantissa, exponent))
        return true;
    trimmed_number trimmed = without_trailing_zeros(mantissa, exponent);
    if (trimmed.mantissa >= TEN_TO(17))
        return false;
    if (is_nearer_than_a_digit(trimmed.mantissa, trimmed.exponent))
        return true;
    return prints_as(scaled_to_double(trimmed.mantissa, trimmed.exponent), &trimmed);
}

bool double_holds(const scanned_number *number)
{
    return !number->truncated && double_holds_scaled(number->mantissa, number->exponent);
}

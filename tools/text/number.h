/* Decimal numbers as written, and their exact or correctly rounded values. */
#ifndef TOOLS_TEXT_NUMBER_H
#define TOOLS_TEXT_NUMBER_H

#include <float.h>
#include <tcbmap.h>

typedef struct scanned_number {
    uint64_t mantissa; /* the first 19 significant digits */
    int64_t exponent;  /* the magnitude is mantissa * 10^exponent */
    bool truncated;    /* except that later digits, not all zero, were left out */

    char sign; /* '-', '+' or 0 */
    char mark; /* '.', ',' or 0 */
    bool has_exponent;
    bool is_mark_known; /* to be a decimal mark */
    tcb_string whole;   /* the digits on each side of the mark */
    tcb_string fraction;
    tcb_string exponent_text; /* from the e on */
    int64_t written_exponent;
} scanned_number;

/* Whether all of the text is [sign] digits [mark digits] [e [sign] digits]. One side of the mark
 * may be empty. */
bool scan_number(tcb_string text, scanned_number *number);

enum { UNGROUPED_SIZE = 64 };

/* The same where the decimal `mark` is known, and the other of '.' and ',' may group the whole part
 * in threes. Such a number points into `ungrouped`, which needs UNGROUPED_SIZE bytes. */
bool scan_marked_number(tcb_string text, char mark, char *ungrouped, scanned_number *number);

/* NaN, Inf or Infinity, in any case and with any sign. */
bool scan_non_finite(tcb_string text, double *value);

/* Whether the number's mark could as well separate thousands, as in 1.234 or 12,000. */
bool number_may_be_grouped(const scanned_number *number);

static inline bool may_be_grouped(tcb_string whole, size_t places)
{
    return (places == 3) & (whole.size - 1 < 3) & (whole.data[0] != '0');
}

/* The magnitude times 10^scale. False unless that is whole and below 2^64. */
bool number_to_magnitude(const scanned_number *number, unsigned scale, uint64_t *magnitude);

/* The same with its sign, and false unless it fits. */
bool number_to_integer(const scanned_number *number, unsigned scale, int64_t *value);

/* The nearest value, ties to even. */
double number_to_double(const scanned_number *number);
float number_to_float(const scanned_number *number);
double scaled_to_double_by_product(uint64_t mantissa, int64_t exponent);

#define FIFTEEN_DIGITS UINT64_C(1000000000000000)

static inline double scaled_to_double(uint64_t mantissa, int64_t exponent)
{
    static const double exact_powers[] = {1e0, 1e1, 1e2,  1e3,  1e4,  1e5,  1e6, 1e7,
                                          1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14};
    /* A quotient of two exact doubles is rounded once, unless the target computes in more bits. */
    if (FLT_EVAL_METHOD == 0 && mantissa < FIFTEEN_DIGITS && exponent <= 0 && exponent > -15)
        return (double)(int64_t)mantissa / exact_powers[-exponent];
    return scaled_to_double_by_product(mantissa, exponent);
}

/* Whether the nearest double has every digit of the number. */
bool double_holds(const scanned_number *number);
bool double_holds_many_digits(uint64_t mantissa, int64_t exponent);

static inline bool double_holds_scaled(uint64_t mantissa, int64_t exponent)
{
    /* Fifteen digits always survive, away from the ends of the range. */
    return (mantissa < FIFTEEN_DIGITS && exponent > -290 && exponent < 290) ||
           double_holds_many_digits(mantissa, exponent);
}

#endif

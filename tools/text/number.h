/* Decimal numbers as written, and their exact or correctly rounded values. */
#ifndef TOOLS_TEXT_NUMBER_H
#define TOOLS_TEXT_NUMBER_H

#include <tcbmap.h>

typedef struct numeral {
    uint64_t mantissa; /* the first 19 significant digits */
    int64_t exponent;  /* the magnitude is mantissa * 10^exponent */
    bool truncated;    /* except that later digits, not all zero, were left out */

    char sign; /* '-', '+' or 0 */
    char mark; /* '.', ',' or 0 */
    bool has_exponent;
    tcb_string whole; /* the digits on each side of the mark */
    tcb_string fraction;
    int64_t written_exponent;
} numeral;

/* Whether all of the text is [sign] digits [mark digits] [e [sign] digits]. One side of the mark
 * may be empty. */
bool scan_numeral(tcb_string text, numeral *number);

/* NaN, Inf or Infinity, in any case and with any sign. */
bool scan_non_finite(tcb_string text, double *value);

/* Whether its mark could as well separate thousands, as in 1.234 or 12,000. */
bool numeral_may_be_grouped(const numeral *number);

static inline bool may_be_grouped(tcb_string whole, size_t places)
{
    return places == 3 && whole.size >= 1 && whole.size <= 3 && whole.data[0] != '0';
}

/* False unless it is whole and fits. */
bool numeral_to_integer(const numeral *number, int64_t *value);

/* The nearest value, ties to even. */
double numeral_to_double(const numeral *number);
float numeral_to_float(const numeral *number);
double scaled_to_double(uint64_t mantissa, int64_t exponent);

/* Whether the nearest double has every digit of the number. */
bool double_holds(const numeral *number);
bool double_holds_scaled(uint64_t mantissa, int64_t exponent);

#endif

/* The text of each value other than a string or bytes. Each function writes at `out`, which needs
 * room for VALUE_TEXT_SIZE bytes (and may have all of them overwritten), and returns the end of the
 * text. The text is not terminated. */
#ifndef TOOLS_TEXT_VALUE_TEXT_H
#define TOOLS_TEXT_VALUE_TEXT_H

#include <tcbmap.h>

enum { VALUE_TEXT_SIZE = 96 };

char *format_unsigned(char *out, uint64_t value);
char *format_integer(char *out, int64_t value);

/* The shortest digits that read back the same, always with a point or an exponent: 1.0, -0.0,
 * 0.001, 1e-08, 1.5e+300; or NaN, Infinity, -Infinity. */
char *format_double(char *out, double value);
char *format_float(char *out, float value);

/* Two lower-case digits a byte, for at most VALUE_TEXT_SIZE / 2 bytes. */
char *format_hex(char *out, const uint8_t *bytes, size_t size);

/* Lower case, 8-4-4-4-12. */
char *format_uuid(char *out, tcb_uuid value);

/* 2024-02-29T13:05:09, then .fffffff unless that is zero, then Z if `utc`. The calendar is the
 * proleptic Gregorian, and a year outside 0000-9999 has a sign and six digits, as in +010000. */
char *format_datetime(char *out, int64_t ticks, bool utc);

/* The same without the time of day. */
char *format_date(char *out, int64_t ticks);

/* scaled / 10^scale, with `scale` places. */
char *format_decimal(char *out, int64_t scaled, unsigned scale);

/* [-][d.]hh:mm:ss[.fffffff] */
char *format_timespan(char *out, int64_t ticks);

/* Any of the above, or true or false. `value` has the element's own C type. */
char *format_value(char *out, tcb_type type, const void *value);

#endif

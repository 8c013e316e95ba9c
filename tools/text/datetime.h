/* Dates, times and durations as written. */
#ifndef TOOLS_TEXT_DATETIME_H
#define TOOLS_TEXT_DATETIME_H

#include <tcbmap.h>

typedef enum datetime_zone { ZONE_NONE, ZONE_UTC, ZONE_OFFSET } datetime_zone;

typedef struct scanned_datetime {
    int64_t ticks; /* in UTC, if there is a zone */
    datetime_zone zone;
    bool has_time;
    uint8_t style; /* with which spell_datetime() gives the text back, or 0 if none does */
} scanned_datetime;

/* ISO 8601: a date, then perhaps T or a space, hh:mm[:ss[.fraction]], and Z or an offset. */
bool scan_datetime(tcb_string text, scanned_datetime *result);

/* Writes at `out`, which needs VALUE_TEXT_SIZE bytes, and returns the end. */
char *spell_datetime(char *out, int64_t ticks, uint8_t style);

typedef enum date_order { ORDER_UNKNOWN, ORDER_DAY_FIRST, ORDER_MONTH_FIRST } date_order;

/* A date such as 3/4/2020, 03.04.2020, 2020/04/03 or 3 Apr 2020, then perhaps a time such as 9:05
 * PM. A year that comes first is followed by the month, whatever the order. */
bool scan_local_date(tcb_string text, date_order order, int64_t *ticks);

/* [-][d.]hh:mm:ss[.fraction]; without days, the hours may pass 23. */
bool scan_timespan(tcb_string text, int64_t *ticks);

#endif

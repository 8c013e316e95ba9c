#include "text/datetime.h"

#include "text/slice.h"
#include "text/value_text.h"

#define TICKS_PER_MINUTE (60 * TCB_TICKS_PER_SECOND)
#define TICKS_PER_HOUR (60 * TICKS_PER_MINUTE)

/* A style is how much of 2024-02-29T13:05:09.0000000 was written, a bit for a space in place of
 * the T, and the zone's place among these. */
enum { STYLE_LENGTH = 0x1F, STYLE_SPACE = 0x20, STYLE_ZONE_SHIFT = 6 };
enum { DATE_LENGTH = 10, SECONDS_LENGTH = 19, FULL_LENGTH = 27 };
static const tcb_string zone_spellings[] = {{"", 0}, {"Z", 1}, {"+00:00", 6}, {"+00", 3}};

typedef struct date {
    int64_t year, month, day;
} date;

/* Takes from `least` to `most` digits. */
static inline bool take_number(tcb_string *text, size_t least, size_t most, int64_t *number)
{
    size_t count = 0;
    int64_t value = 0;
    for (; count < most && count < text->size && is_digit(text->data[count]); count++)
        value = value * 10 + (text->data[count] - '0');
    if (count < least)
        return false;
    *text = text_after(*text, count);
    *number = value;
    return true;
}

static inline bool take_sixtieths(tcb_string *text, int64_t *number)
{
    return take_number(text, 2, 2, number) && *number < 60;
}

/* Digits finer than a tick are left in the text, unless they are zeros. */
static bool take_fraction(tcb_string *text, int64_t *ticks)
{
    size_t before = text->size;
    if (!take_number(text, 1, 7, ticks))
        return false;
    for (size_t digits = before - text->size; digits < 7; digits++)
        *ticks *= 10;
    while (take_char(text, '0'))
        continue;
    return true;
}

/* What follows the hours: :mm[:ss[.fraction]] */
static inline bool take_minutes_onward(tcb_string *text, int64_t *ticks)
{
    int64_t minutes, seconds = 0, fraction = 0;
    if (!take_char(text, ':') || !take_sixtieths(text, &minutes))
        return false;
    if (take_char(text, ':') && (!take_sixtieths(text, &seconds) ||
                                 (take_char(text, '.') && !take_fraction(text, &fraction))))
        return false;
    *ticks = minutes * TICKS_PER_MINUTE + seconds * TCB_TICKS_PER_SECOND + fraction;
    return true;
}

/* False if the calendar has no such day, or 64 bits have no such time. */
static inline bool count_ticks(date when, int64_t time, int64_t *ticks)
{
    static const int16_t days_before[] = {0,   31,  59,  90,  120, 151, 181,
                                          212, 243, 273, 304, 334, 365};
    /* Whole cycles of 400 years are added so that no division sees a negative year. */
    enum { CYCLES = 2500, DAYS_PER_CYCLE = 146097 };
    uint32_t year = (uint32_t)(when.year + INT64_C(400) * CYCLES), past = year - 1;
    bool leap = year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);
    if (when.month < 1 || when.month > 12 || when.day < 1 ||
        when.day >
            days_before[when.month] - days_before[when.month - 1] + (leap && when.month == 2))
        return false;
    int64_t days = (int64_t)past * 365 + past / 4 - past / 100 + past / 400 +
                   days_before[when.month - 1] + (leap && when.month > 2) + when.day - 1 -
                   (int64_t)CYCLES * DAYS_PER_CYCLE;
    if (days < 0) { /* the earliest time fits, but its midnight does not */
        days++;
        time -= TCB_TICKS_PER_DAY;
    }
    return !tcb_mul_overflows(days, TCB_TICKS_PER_DAY, ticks) &&
           !tcb_add_overflows(*ticks, time, ticks);
}

static inline bool take_iso_date(tcb_string *text, date *when)
{
    char sign = take_sign(text);
    if (!(sign ? take_number(text, 6, 6, &when->year) : take_number(text, 4, 4, &when->year)))
        return false;
    if (sign == '-')
        when->year = -when->year;
    return take_char(text, '-') && take_number(text, 2, 2, &when->month) && take_char(text, '-') &&
           take_number(text, 2, 2, &when->day);
}

static bool scan_offset(tcb_string text, int64_t *ticks)
{
    int64_t hours, minutes = 0;
    *ticks = 0;
    if (is_word(text, "z") || is_word(text, " utc"))
        return true;
    take_char(&text, ' ');
    char sign = take_sign(&text);
    if (!sign || !take_number(&text, 2, 2, &hours) || hours > 23)
        return false;
    if ((take_char(&text, ':') || text.size) && !take_sixtieths(&text, &minutes))
        return false;
    *ticks = (sign == '-' ? -1 : 1) * (hours * TICKS_PER_HOUR + minutes * TICKS_PER_MINUTE);
    return text.size == 0;
}

static uint8_t style_of(tcb_string text, tcb_string zone)
{
    size_t length = text.size - zone.size;
    if (!is_digit(text.data[0]) || length > FULL_LENGTH)
        return 0;
    size_t style =
        length | (length > DATE_LENGTH && text.data[DATE_LENGTH] == ' ' ? STYLE_SPACE : 0);
    for (size_t i = 0; i < 4; i++)
        if (texts_equal(zone, zone_spellings[i]))
            return (uint8_t)(style | i << STYLE_ZONE_SHIFT);
    return 0;
}

bool scan_datetime(tcb_string text, scanned_datetime *result)
{
    tcb_string rest = text;
    date when;
    int64_t hours = 0, time = 0, offset = 0;
    if (!take_iso_date(&rest, &when))
        return false;
    result->has_time = rest.size > 0;
    if (result->has_time &&
        (!(take_char(&rest, 'T') || take_char(&rest, ' ')) || !take_number(&rest, 2, 2, &hours) ||
         hours > 23 || !take_minutes_onward(&rest, &time)))
        return false;
    if (rest.size && !scan_offset(rest, &offset))
        return false;
    result->zone = offset ? ZONE_OFFSET : rest.size ? ZONE_UTC : ZONE_NONE;
    result->style = style_of(text, rest);
    return count_ticks(when, hours * TICKS_PER_HOUR + time - offset, &result->ticks);
}

char *spell_datetime(char *out, int64_t ticks, uint8_t style)
{
    if (format_datetime(out, ticks, false) == out + SECONDS_LENGTH) {
        out[SECONDS_LENGTH] = '.';
        memset(out + SECONDS_LENGTH + 1, '0', FULL_LENGTH - SECONDS_LENGTH - 1);
    }
    if (style & STYLE_SPACE)
        out[DATE_LENGTH] = ' ';
    out += style & STYLE_LENGTH;
    tcb_string zone = zone_spellings[style >> STYLE_ZONE_SHIFT];
    memcpy(out, zone.data, zone.size);
    return out + zone.size;
}

static bool take_local_date(tcb_string *text, date_order order, date *when)
{
    bool year_first = take_number(text, 4, 4, &when->year);
    bool day_first = !year_first && order == ORDER_DAY_FIRST;
    int64_t *first = day_first ? &when->day : &when->month;
    int64_t *second = day_first ? &when->month : &when->day;
    if ((!year_first && !take_number(text, 1, 2, first)) || text->size == 0)
        return false;
    char mark = text->data[0];
    if (mark != '/' && mark != '.' && mark != '-')
        return false;
    *text = text_after(*text, 1);
    return take_number(text, 1, 2, year_first ? first : second) && take_char(text, mark) &&
           (year_first ? take_number(text, 1, 2, second) : take_number(text, 4, 4, &when->year));
}

/* In English, whole or as its first three letters. */
static bool take_month_name(tcb_string *text, int64_t *month)
{
    static const char *const names[] = {"january",   "february", "march",    "april",
                                        "may",       "june",     "july",     "august",
                                        "september", "october",  "november", "december"};
    for (*month = 1; *month <= 12; ++*month) {
        const char *name = names[*month - 1];
        size_t size = 0;
        while (size < text->size && name[size] && lower_case(text->data[size]) == name[size])
            size++;
        if (size >= 3) {
            *text = text_after(*text, size);
            return true;
        }
    }
    return false;
}

static bool take_gap(tcb_string *text)
{
    take_char(text, ',');
    return take_char(text, ' ') || take_char(text, '-');
}

/* 3 Apr 2020, 03-Apr-2020 or April 3, 2020 */
static bool take_named_date(tcb_string *text, date *when)
{
    bool has_both = take_number(text, 1, 2, &when->day)
                        ? take_gap(text) && take_month_name(text, &when->month)
                        : take_month_name(text, &when->month) && take_gap(text) &&
                              take_number(text, 1, 2, &when->day);
    return has_both && take_gap(text) && take_number(text, 4, 4, &when->year);
}

static bool scan_local_time(tcb_string text, int64_t *time)
{
    int64_t hours;
    if (!(take_char(&text, ' ') || take_char(&text, 'T')) || !take_number(&text, 1, 2, &hours) ||
        !take_minutes_onward(&text, time))
        return false;
    text = trim_spaces(text);
    if (text.size) {
        bool afternoon = is_word(text, "pm");
        if ((!afternoon && !is_word(text, "am")) || hours < 1 || hours > 12)
            return false;
        hours = hours % 12 + (afternoon ? 12 : 0);
    }
    *time += hours * TICKS_PER_HOUR;
    return hours < 24;
}

bool scan_local_date(tcb_string text, date_order order, int64_t *ticks)
{
    date when = {0};
    int64_t time = 0;
    tcb_string rest = text;
    if (!take_local_date(&rest, order, &when)) {
        rest = text;
        if (!take_named_date(&rest, &when))
            return false;
    }
    return (rest.size == 0 || scan_local_time(rest, &time)) && count_ticks(when, time, ticks);
}

bool scan_timespan(tcb_string text, int64_t *ticks)
{
    int64_t sign = take_char(&text, '-') ? -1 : 1, hours, rest;
    if (!take_number(&text, 1, 10, &hours))
        return false;
    if (take_char(&text, '.')) {
        int64_t days = hours;
        if (!take_number(&text, 2, 2, &hours) || hours > 23)
            return false;
        hours += days * 24;
    }
    /* Without seconds, 12:30 could as well be minutes and seconds. */
    return text.size >= strlen(":mm:ss") && take_minutes_onward(&text, &rest) && text.size == 0 &&
           !tcb_mul_overflows(sign * hours, TICKS_PER_HOUR, ticks) &&
           !tcb_add_overflows(*ticks, sign * rest, ticks);
}

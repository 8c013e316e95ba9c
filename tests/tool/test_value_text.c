/* The tool's own formatting against the C library's. */
#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "cli/report.h"
#include "support/test.h"
#include "text/value_text.h"

enum { ROUNDS = 40000 };

static char text[VALUE_TEXT_SIZE];

static const char *ended(char *end)
{
    *end = '\0';
    return text;
}

static void require_text(char *end, const char *expected)
{
    if (strcmp(ended(end), expected) != 0)
        ck_abort_msg("\"%s\" instead of \"%s\"", text, expected);
}

START_TEST(integers_are_as_printf_has_them)
{
    test_random random = test_random_start(1);
    char expected[VALUE_TEXT_SIZE];
    for (int round = 0; round < ROUNDS; round++) {
        int64_t value = (int64_t)test_random_next(&random) >> round % 64;
        (void)snprintf(expected, sizeof expected, "%" PRId64, value);
        require_text(format_integer(text, value), expected);
    }
    require_text(format_integer(text, 99999999), "99999999");
    require_text(format_integer(text, 10000000000000000), "10000000000000000");
    require_text(format_integer(text, INT64_MIN), "-9223372036854775808");
    require_text(format_unsigned(text, UINT64_MAX), "18446744073709551615");
}
END_TEST

static int significant_digits(const char *number)
{
    number += strcspn(number, "123456789");
    int digits = 0;
    for (int seen = 0; *number && *number != 'e'; number++) {
        seen += *number != '.';
        digits = *number > '0' ? seen : digits;
    }
    return digits;
}

static bool reads_back(const char *number, double value, bool single)
{
    return (single ? strtof(number, NULL) : strtod(number, NULL)) == value;
}

/* It reads back, one digit fewer does not, and printf has nothing nearer of the same length. */
static void require_shortest(double value, bool single)
{
    if (!isfinite(value) || value == 0)
        return;
    ended(single ? format_float(text, (float)value) : format_double(text, value));
    int digits = significant_digits(text);
    char shorter[DBL_MAX_10_EXP * 2];
    char nearest[DBL_MAX_10_EXP * 2];
    (void)snprintf(shorter, sizeof shorter, "%.*g", digits - 1, value);
    (void)snprintf(nearest, sizeof nearest, "%.*g", digits, value);
    if (!reads_back(text, value, single) || (digits > 1 && reads_back(shorter, value, single)) ||
        (reads_back(nearest, value, single) && strtold(nearest, NULL) != strtold(text, NULL)))
        ck_abort_msg("\"%s\" for %a", text, value);
}

START_TEST(floats_have_the_shortest_digits)
{
    for (int exponent = -1074; exponent < 1024; exponent++) {
        double power = ldexp(1, exponent);
        require_shortest(power, false);
        require_shortest(nextafter(power, 0), false);
        require_shortest(nextafter(power, INFINITY), false);
        if (exponent < 128)
            require_shortest((float)power, true);
    }
    test_random random = test_random_start(2);
    for (int round = 0; round < ROUNDS; round++) {
        uint64_t bits = test_random_next(&random);
        tcb_value any;
        memcpy(&any, &bits, sizeof bits);
        require_shortest(any.f64, false);
        require_shortest(any.f32, true);
        require_shortest((double)(bits >> round % 64) / 1000, false);
    }
}
END_TEST

START_TEST(floats_have_a_point_or_an_exponent)
{
    static const char *const examples[] = {
        "0.0",   "-0.0",  "1.0",    "1200.0",  "0.0001",    "1e-05", "1000000000000000.0",
        "1e+16", "1e+23", "5e-324", "-123.25", "-Infinity", "NaN",   "1.7976931348623157e+308"};
    for (size_t i = 0; i < COUNT_OF(examples); i++)
        require_text(format_double(text, strtod(examples[i], NULL)), examples[i]);
    require_text(format_float(text, 0.1F), "0.1");
    require_text(format_float(text, 1e-45F), "1e-45");
}
END_TEST

START_TEST(datetimes_follow_the_calendar)
{
    test_random random = test_random_start(3);
    for (int round = 0; round < ROUNDS; round++) {
        /* The years 1019 to 9999, or as many of them as time_t holds. */
        time_t seconds =
            (time_t)((int64_t)(test_random_next(&random) % 283400000000) - 30000000000);
        struct tm parts;
        char expected[VALUE_TEXT_SIZE];
        require(
            strftime(expected, sizeof expected, "%Y-%m-%dT%H:%M:%SZ", gmtime_r(&seconds, &parts)));
        int64_t ticks = seconds * TCB_TICKS_PER_SECOND + TCB_UNIX_EPOCH_TICKS;
        require_text(format_datetime(text, ticks, true), expected);
    }
    require_text(format_datetime(text, -1, false), "0000-12-31T23:59:59.9999999");
    require_text(format_datetime(text, INT64_MAX, false), "+029228-09-14T02:48:05.4775807");
    require_text(format_datetime(text, INT64_MIN, false), "-029227-04-19T21:11:54.5224192");
}
END_TEST

START_TEST(timespans_and_uuids_are_exact)
{
    require_text(format_timespan(text, 0), "00:00:00");
    require_text(format_timespan(text, 937840000000), "1.02:03:04");
    require_text(format_timespan(text, INT64_MIN), "-10675199.02:48:05.4775808");
    tcb_uuid uuid = {{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 0xFF}};
    require_text(format_uuid(text, uuid), "03020100-0504-0706-0809-0a0b0c0d0eff");
}
END_TEST

Suite *test_suite(void)
{
    TCase *tests = tcase_create("value text");
    tcase_add_test(tests, integers_are_as_printf_has_them);
    tcase_add_test(tests, floats_have_the_shortest_digits);
    tcase_add_test(tests, floats_have_a_point_or_an_exponent);
    tcase_add_test(tests, datetimes_follow_the_calendar);
    tcase_add_test(tests, timespans_and_uuids_are_exact);
    Suite *suite = suite_create("tool");
    suite_add_tcase(suite, tests);
    return suite;
}

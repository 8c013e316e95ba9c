/* Single values: against the C library, against the tool's own printing, and by example. */
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "cases.h"
#include "import/infer.h"
#include "text/base64.h"
#include "text/parse.h"
#include "text/powers.h"
#include "text/value_text.h"

static const tcb_type types[] = {
    {.element = TCB_INT},
    {.element = TCB_BIGINT},
    {.element = TCB_FLOAT},
    {.element = TCB_DOUBLE},
    {.element = TCB_UUID},
    {.element = TCB_BIGINT, .logical = TCB_DATETIME},
    {.element = TCB_BIGINT, .logical = TCB_DATETIME_UTC},
    {.element = TCB_BIGINT, .logical = TCB_TIMESPAN},
    {.element = TCB_BIGINT, .logical = TCB_UINT64},
    {.element = TCB_BIGINT, .logical = TCB_DECIMAL, .precision = 76, .scale = 76},
    {.element = TCB_BIGINT, .logical = TCB_DECIMAL, .precision = 19, .scale = 4},
    {.element = TCB_BOOL},
    {.element = TCB_BIGINT, .logical = TCB_DECIMAL, .precision = 5, .scale = 2},
    {.element = TCB_BIGINT, .logical = TCB_DATE},
};
enum {
    INT,
    BIGINT,
    FLOAT,
    DOUBLE,
    UUID,
    DATETIME,
    DATETIME_UTC,
    TIMESPAN,
    UINT64,
    TINY,
    MONEY,
    BOOL,
    PRICE,
    DATE
};

static bool same_bits(const void *a, const void *b, size_t size)
{
    return memcmp(a, b, size) == 0;
}

START_TEST(printed_values_read_back_bit_for_bit)
{
    static const uint64_t edges[] = {0, 1, UINT64_MAX, INT64_MAX, UINT64_C(1) << 63, 1U << 31};
    test_random random = test_random_start((uint64_t)_i);
    tcb_type type = types[_i];
    for (size_t i = 0; i < 30000; i++) {
        uint64_t bits[] = {test_random_next(&random) >> i % 4 * 3, test_random_next(&random)};
        if (i < COUNT_OF(edges))
            bits[0] = edges[i];
        tcb_value value, read;
        memcpy(&value, bits, sizeof(tcb_uuid));
        if ((_i == FLOAT && isnan(value.f32)) || (_i == DOUBLE && isnan(value.f64)))
            continue;
        char text[VALUE_TEXT_SIZE + 1];
        *format_value(text, type, &value) = '\0';
        if (parse_value(string_of(text), type, &read, NULL) ||
            !same_bits(&value, &read, tcb_ctype_size(tcb_element_ctype(type.element))))
            ck_abort_msg("%s did not read back", text);
    }
}
END_TEST

static void compare_with_the_c_library(const char *text)
{
    scanned_number number;
    require(scan_number(string_of(text), &number));
    double full = number_to_double(&number), right_full = strtod(text, NULL);
    float narrow = number_to_float(&number), right_narrow = strtof(text, NULL);
    if (!same_bits(&full, &right_full, sizeof full) ||
        !same_bits(&narrow, &right_narrow, sizeof narrow))
        ck_abort_msg("%s is rounded wrongly", text);
}

START_TEST(numbers_are_rounded_once)
{
    static const char *const hard[] = {"7.038531e-26",
                                       "16777217.0000000000000000001",
                                       "9007199254740993",
                                       "9007199254740993.00000000000000001",
                                       "2.4703282292062328e-324",
                                       "3.4028235677973366e38",
                                       "-0e999999999999999999999",
                                       "1e23"};
    for (size_t i = 0; i < COUNT_OF(hard); i++)
        compare_with_the_c_library(hard[i]);
    test_random random = test_random_start(20);
    for (size_t i = 0; i < 200000; i++) {
        char text[64];
        uint64_t digits = test_random_next(&random) >> test_random_below(&random, i % 2 ? 12 : 64);
        (void)snprintf(text, sizeof text, "%" PRIu64 "e%d", digits,
                       i % 8 ? (int)test_random_below(&random, 90) - 60
                             : (int)test_random_below(&random, 680) - 350);
        compare_with_the_c_library(text);
    }
}
END_TEST

START_TEST(a_double_is_inferred_only_if_it_keeps_every_digit)
{
    test_random random = test_random_start(22);
    for (size_t i = 0; i < 50000; i++) {
        char text[64], rounded[64], shortest[VALUE_TEXT_SIZE];
        int places = 15 + (int)(i % 2);
        (void)snprintf(text, sizeof text, "%d.%0*" PRIu64 "%de%+03d", (int)(1 + i % 9), places - 1,
                       test_random_next(&random) % (uint64_t)pow(10, places - 1),
                       1 + (int)test_random_below(&random, 9), 17 + (int)(i % 71));
        double value = strtod(text, NULL);
        (void)snprintf(rounded, sizeof rounded, "%.*e", places, value);
        *format_double(shortest, value) = '\0';
        bool kept = strcmp(text, rounded) == 0 || strcmp(text, shortest) == 0;
        if (kept !=
            (class_of(&(cell){string_of(text), CELL_BARE}, MARKS_POINT_ASSUMED) != SEEN_TEXT))
            ck_abort_msg("%s is misjudged", text);
    }
}
END_TEST

START_TEST(printed_doubles_are_inferred_as_doubles)
{
    test_random random = test_random_start(21);
    for (int i = 0; i < 20000; i++) {
        double value = i < 2098 ? ldexp(1, i - 1074)
                                : ldexp((double)(test_random_next(&random) >> 11), i % 120 - 120);
        char text[VALUE_TEXT_SIZE];
        cell shortest = {text_between(text, format_double(text, value)), CELL_BARE};
        require(type_for(class_of(&shortest, MARKS_POINT_ASSUMED)).element == TCB_DOUBLE);
        cell full = {{text, (size_t)snprintf(text, sizeof text, "%.16e", value)}, CELL_BARE};
        require(type_for(class_of(&full, MARKS_POINT_ASSUMED)).element == TCB_DOUBLE);
    }
}
END_TEST

static const struct {
    size_t type;
    const char *text, *printed; /* NULL if it is refused */
} examples[] = {
    {INT, " +0870 ", "870"},
    {INT, "12.0", "12"},
    {INT, "1.5e3", "1500"},
    {INT, "1.5", NULL},
    {INT, "1.000", NULL},
    {INT, "1,000", NULL},
    {INT, "2147483648", NULL},
    {INT, "0x10", NULL},
    {INT, "-", NULL},
    {BIGINT, "9223372036854775808", NULL},
    {BIGINT, "-9223372036854775809", NULL},
    {BIGINT, "1.00000000000000000001", NULL},
    {FLOAT, "1e39", NULL},
    {FLOAT, "1e-50", NULL},
    {FLOAT, "-inf", "-Infinity"},
    {DOUBLE, "-0", "-0.0"},
    {DOUBLE, "1e", NULL},
    {DOUBLE, "1,5", NULL},
    {BOOL, "Yes", "true"},
    {BOOL, "2", NULL},
    {UUID, "{7B7D9F6A-1E2C-4C1A-9A5F-2B6D0C3E4F51}", "7b7d9f6a-1e2c-4c1a-9a5f-2b6d0c3e4f51"},
    {UUID, "7b7d9f6a-1e2c-4c1a-9a5f-2b6d0c3e4f5g", NULL},
    {DATETIME, "2024-02-29 13:05", "2024-02-29T13:05:00"},
    {DATETIME, "2024-02-29T13:05:09.123456700", "2024-02-29T13:05:09.1234567"},
    {DATETIME, "2024-02-29T13:05:09.12345678", NULL},
    {DATETIME, "2023-02-29", NULL},
    {DATETIME, "1900-02-29", NULL},
    {DATETIME, "2024-02-29T24:00:00", NULL},
    {DATETIME, "2024-02-29T13:05:09+02:00", NULL},
    {DATETIME, "+999999-01-01", NULL},
    {DATETIME, "43904", NULL},
    {DATETIME_UTC, "2024-03-01T01:00:00+02:30", "2024-02-29T22:30:00Z"},
    {TIMESPAN, "36:00:00.5", "1.12:00:00.5000000"},
    {TIMESPAN, "12:30", NULL},
    {TIMESPAN, "10675200.00:00:00", NULL},
    {UINT64, "18446744073709551615", "18446744073709551615"},
    {UINT64, "1.8446744073709551615e19", "18446744073709551615"},
    {UINT64, "18446744073709551616", NULL},
    {UINT64, "18446744073709551611.5", NULL},
    {UINT64, "100000000000000000001", NULL},
    {UINT64, "-1", NULL},
    {PRICE, "-.5", "-0.50"},
    {PRICE, "999.990", "999.99"},
    {PRICE, "1e2", "100.00"},
    {PRICE, "1000", NULL},
    {PRICE, "0.001", NULL},
    {PRICE, "NaN", NULL},
    {MONEY, "922337203685477.5808", NULL},
    {DATE, "2024-02-29", "2024-02-29"},
    {DATE, "2024-02-29 00:00:00", "2024-02-29"},
    {DATE, "2024-02-29T00:00:01", NULL},
};

START_TEST(declared_values_are_read_or_refused)
{
    for (size_t i = 0; i < COUNT_OF(examples); i++) {
        tcb_value value;
        char text[VALUE_TEXT_SIZE + 1] = "refused";
        tcb_type type = types[examples[i].type];
        if (!parse_value(string_of(examples[i].text), type, &value, NULL))
            *format_value(text, type, &value) = '\0';
        ck_assert_msg(strcmp(text, examples[i].printed ? examples[i].printed : "refused") == 0,
                      "%s gave %s", examples[i].text, text);
    }
}
END_TEST

START_TEST(base64_reads_back_and_nothing_else_does)
{
    char bytes[40], text[56], room[56];
    tcb_string read;
    require(texts_equal(text_between(text, format_base64(text, string_of("fooba\xFF\xFE"))),
                        string_of("Zm9vYmH//g==")));
    require(scan_base64(string_of("__-A"), room, &read) &&
            texts_equal(read, string_of("\xFF\xFF\x80")));
    require(scan_base64(string_of("Zg"), room, &read) && texts_equal(read, string_of("f")));
    static const char *const wrong[] = {"Z", "Zh==", "Zg=", "====", "Z===", "Zg==Zg==", "Zm 9"};
    for (size_t i = 0; i < COUNT_OF(wrong); i++)
        require(!scan_base64(string_of(wrong[i]), room, &read));
    test_random random = test_random_start(23);
    for (size_t i = 0; i < 2000; i++) {
        tcb_string value = {bytes, i % sizeof bytes};
        for (size_t at = 0; at < value.size; at++)
            bytes[at] = (char)test_random_next(&random);
        require(scan_base64(text_between(text, format_base64(text, value)), room, &read));
        require(texts_equal(read, value));
    }
}
END_TEST

/* The bits of 10^power are those of 5^power, here in fixed point with room for 5^324 and 5^-292. */
static wide compute_power(int power)
{
    enum { LIMBS = 52, UNITS_LIMB = 27 };
    uint32_t limbs[LIMBS] = {[UNITS_LIMB] = 1};
    for (int step = 0; step < abs(power); step++) {
        uint64_t carry = 0;
        for (int i = 0; power > 0 && i < LIMBS; i++, carry >>= 32) {
            carry += (uint64_t)limbs[i] * 5;
            limbs[i] = (uint32_t)carry;
        }
        for (int i = LIMBS - 1; power < 0 && i >= 0; i--, carry %= 5) {
            carry = carry << 32 | limbs[i];
            limbs[i] = (uint32_t)(carry / 5);
        }
    }
    wide bits = {0, 0};
    for (int at = LIMBS * 32 - 1; !(bits.high >> 63); at--) {
        uint64_t bit = limbs[at / 32] >> (at % 32) & 1;
        bits = (wide){bits.high << 1 | bits.low >> 63, bits.low << 1 | bit};
    }
    bits.low += power < 0 || power > 55; /* 5^55 is the last below 2^128 */
    return bits;
}

START_TEST(the_powers_of_ten_are_right)
{
    for (int power = LEAST_POWER; power <= MOST_POWER; power++) {
        wide listed = power_of_ten(power), right = compute_power(power);
        require(listed.high == right.high && listed.low == right.low);
    }
}
END_TEST

TCase *values_case(void)
{
    TCase *cases = tcase_create("values");
    tcase_add_loop_test(cases, printed_values_read_back_bit_for_bit, 0, BOOL);
    tcase_add_test(cases, numbers_are_rounded_once);
    tcase_add_test(cases, a_double_is_inferred_only_if_it_keeps_every_digit);
    tcase_add_test(cases, printed_doubles_are_inferred_as_doubles);
    tcase_add_test(cases, declared_values_are_read_or_refused);
    tcase_add_test(cases, base64_reads_back_and_nothing_else_does);
    tcase_add_test(cases, the_powers_of_ten_are_right);
    return cases;
}

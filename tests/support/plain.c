#include "support/plain.h"

#include <math.h>
#include <stdlib.h>

#include "base/arith.h"
#include "base/error.h"

#define EXPECT(reading, condition)                                                                 \
    do {                                                                                           \
        if (!(condition))                                                                          \
            (reading)->breach = "not so: " #condition;                                             \
    } while (0)

static int compare_strings(tcb_string a, tcb_string b)
{
    int order = a.data == b.data ? 0 : memcmp(a.data, b.data, TCB_MIN(a.size, b.size));
    return order ? order : (a.size > b.size) - (a.size < b.size);
}

bool plain_same(tcb_ctype as, const tcb_value *a, const tcb_value *b)
{
    if (as != TCB_AS_STRING)
        return !memcmp(a, b, tcb_ctype_size(as));
    return a->string.data && b->string.data && !compare_strings(a->string, b->string);
}

tcb_status plain_check_values(test_reading *reading, tcb_error *error)
{
    tcb_value empty = {.uuid = {{0}}};
    tcb_string text = {0};
    if (reading->as == TCB_AS_STRING) {
        empty.string.data = "";
        TCB_TRY(tcb_column_text(reading->column, &text, error));
    }
    for (size_t i = 0; !reading->arrays && i < reading->rows.count; i++) {
        tcb_value value = test_reading_value(reading, i);
        EXPECT(reading, tcb_bit(reading->presence, i) || plain_same(reading->as, &value, &empty));
        if (reading->as == TCB_AS_BOOL)
            EXPECT(reading, reading->values[i] <= 1);
        if (reading->as == TCB_AS_STRING && value.string.size)
            EXPECT(reading, tcb_within((uintptr_t)value.string.data - (uintptr_t)text.data,
                                       value.string.size, text.size));
    }
    return TCB_OK;
}

static bool is_real(tcb_ctype as)
{
    return as == TCB_AS_F32 || as == TCB_AS_F64;
}

static int64_t integer_of(tcb_ctype as, const tcb_value *value)
{
    return as == TCB_AS_BOOL ? value->boolean : as == TCB_AS_I32 ? value->i32 : value->i64;
}

static double real_of(tcb_ctype as, const tcb_value *value)
{
    if (is_real(as))
        return as == TCB_AS_F32 ? value->f32 : value->f64;
    return (double)integer_of(as, value);
}

void plain_check_promotion(test_reading *promoted, const test_reading *own)
{
    for (size_t i = 0; i < own->rows.count; i++) {
        tcb_value before = test_reading_value(own, i), after = test_reading_value(promoted, i);
        double narrow = real_of(own->as, &before), wide = real_of(promoted->as, &after);
        EXPECT(promoted, wide == narrow || (isnan(wide) && isnan(narrow)));
        EXPECT(promoted, !signbit(wide) == !signbit(narrow) || isnan(wide));
        EXPECT(promoted, tcb_bit(promoted->presence, i) == tcb_bit(own->presence, i));
    }
}

static bool is_present(const test_reading *reading, size_t row)
{
    return tcb_bit(reading->presence, row - reading->rows.first);
}

static void check_list(test_reading *reading, tcb_range range, bool present, const uint32_t *rows,
                       size_t found)
{
    size_t listed = 0;
    for (size_t row = range.first; row < range.first + range.count; row++)
        if (is_present(reading, row) == present)
            EXPECT(reading, listed++ < found && rows[listed - 1] == row);
    EXPECT(reading, listed == found);
}

static tcb_status check_lists(test_reading *reading, tcb_range range, uint8_t *bits, uint32_t *rows,
                              tcb_error *error)
{
    const tcb_column *column = reading->column;
    size_t found, counted;
    TCB_TRY(tcb_list_absent(column, range.first, range.count, rows, &found, error));
    check_list(reading, range, false, rows, found);
    TCB_TRY(tcb_list_present(column, range.first, range.count, rows, &found, error));
    check_list(reading, range, true, rows, found);
    TCB_TRY(tcb_count_present(column, range.first, range.count, &counted, error));
    TCB_TRY(tcb_read_presence(column, range.first, range.count, bits, error));
    EXPECT(reading, counted == found && tcb_bitmap_count(bits, range.count) == found);
    EXPECT(reading, tcb_bitmap_count(bits, tcb_bitmap_size(range.count) * 8) == found);
    check_list(reading, range, true, rows, tcb_bitmap_list(bits, range.first, range.count, rows));
    return TCB_OK;
}

static tcb_status check_combining(test_reading *reading, tcb_range range, uint8_t *bits,
                                  test_random *random, tcb_error *error)
{
    tcb_bit_op op = (tcb_bit_op)test_random_below(random, TCB_AND_NOT + 1);
    uint64_t pattern = test_random_next(random);
    size_t size = tcb_bitmap_size(range.count);
    for (size_t i = 0; i < size; i++)
        bits[i] = (uint8_t)(pattern >> i % 7 * 8);
    TCB_TRY(tcb_combine_presence(reading->column, op, range.first, range.count, bits, error));
    for (size_t i = 0; i < size * 8; i++) {
        bool ours = pattern >> i % 56 & 1;
        bool theirs = i < range.count && is_present(reading, range.first + i);
        bool both = op == TCB_OR ? ours || theirs : ours && theirs == (op == TCB_AND);
        EXPECT(reading, tcb_bit(bits, i) == (both && i < range.count));
    }
    return TCB_OK;
}

static size_t plain_next(const test_reading *reading, size_t row, bool present)
{
    while (row < reading->rows.first + reading->rows.count && is_present(reading, row) != present)
        row++;
    return row;
}

/* A search may end beyond the reading, where nothing is known. */
static tcb_status check_searches(test_reading *reading, size_t from, tcb_error *error)
{
    size_t length, row, end = reading->rows.first + reading->rows.count;
    TCB_TRY(tcb_column_length(reading->column, &length, error));
    for (int present = 0; present <= 1; present++) {
        tcb_status status =
            (present ? tcb_next_present : tcb_next_absent)(reading->column, from, &row, error);
        TCB_TRY(status);
        EXPECT(reading, TCB_MIN(row, end) == plain_next(reading, from, present));
        EXPECT(reading, row <= length && status == (row < length ? TCB_OK : TCB_END));
    }
    tcb_range run;
    tcb_status status = tcb_next_present_run(reading->column, from, &run, error);
    TCB_TRY(status);
    EXPECT(reading, status == TCB_END ? row == length : run.first == row && run.count);
    if (row < end)
        EXPECT(reading, TCB_MIN(row + run.count, end) == plain_next(reading, row, false));
    if (from == end)
        return TCB_OK;
    status = tcb_is_present(reading->column, from, error);
    TCB_TRY(status);
    EXPECT(reading, (status == TCB_OK) == is_present(reading, from));
    return TCB_OK;
}

tcb_status plain_check_presence(test_reading *reading, test_random *random, tcb_error *error)
{
    tcb_range range = reading->rows;
    tcb_status status = TCB_OK;
    for (int round = 0; status == TCB_OK && round < 4; round++) {
        uint8_t *bits = test_junk(tcb_bitmap_size(range.count));
        uint32_t *rows = test_junk(range.count * sizeof *rows);
        status = check_lists(reading, range, bits, rows, error);
        if (status == TCB_OK)
            status = check_combining(reading, range, bits, random, error);
        if (status == TCB_OK)
            status = check_searches(reading, range.first, error);
        free(bits);
        free(rows);
        size_t skipped = test_random_below(random, reading->rows.count + 1);
        range = (tcb_range){reading->rows.first + skipped,
                            test_random_below(random, reading->rows.count - skipped + 1)};
    }
    return status;
}

static bool is_unsigned(const test_reading *reading)
{
    return tcb_column_type(reading->column).logical == TCB_UINT64;
}

/* NaN is above all else. */
static bool is_less(const test_reading *reading, const tcb_value *a, const tcb_value *b)
{
    tcb_ctype as = reading->as;
    if (is_unsigned(reading))
        return (uint64_t)a->i64 < (uint64_t)b->i64;
    if (is_real(as) && isnan(real_of(as, b)))
        return !isnan(real_of(as, a));
    if (as == TCB_AS_STRING)
        return compare_strings(a->string, b->string) < 0;
    if (as == TCB_AS_UUID)
        return memcmp(tcb_uuid_swap(a->uuid).bytes, tcb_uuid_swap(b->uuid).bytes, 16) < 0;
    return is_real(as) ? real_of(as, a) < real_of(as, b) : integer_of(as, a) < integer_of(as, b);
}

typedef struct plain_stats {
    tcb_stats stats;
    int64_t upper_halves, lower_halves; /* of the integers, which cannot overflow apart */
    double magnitude;                   /* what rounding errors are measured against */
} plain_stats;

static void count_row(plain_stats *plain, const test_reading *reading, size_t row)
{
    tcb_stats *stats = &plain->stats;
    tcb_ctype as = reading->as;
    bool present = tcb_bit(reading->presence, row);
    stats->present += present;
    stats->absent += !present;
    if (!present || reading->arrays)
        return;
    tcb_value value = test_reading_value(reading, row);
    if (is_real(as) && isnan(real_of(as, &value)))
        return;
    if (!stats->has_bounds || is_less(reading, &value, &stats->min))
        stats->min = value;
    if (!stats->has_bounds || is_less(reading, &stats->max, &value))
        stats->max = value;
    stats->has_bounds = true;
    if (as == TCB_AS_STRING || as == TCB_AS_UUID)
        return;
    bool wraps = is_unsigned(reading) && value.i64 < 0;
    double real = wraps ? (double)(uint64_t)value.i64 : real_of(as, &value);
    stats->real_sum += real;
    plain->magnitude += fabs(real);
    if (!is_real(as)) {
        plain->upper_halves += (integer_of(as, &value) >> 32) + ((int64_t)wraps << 32);
        plain->lower_halves += integer_of(as, &value) & UINT32_MAX;
    }
}

/* Either zero may stand for both. */
static bool same_bound(tcb_ctype as, const tcb_value *a, const tcb_value *b)
{
    return is_real(as) ? real_of(as, a) == real_of(as, b) : plain_same(as, a, b);
}

tcb_status plain_check_stats(test_reading *reading, const test_reading *arrays, tcb_error *error)
{
    tcb_stats got;
    TCB_TRY(tcb_column_stats(reading->column, &got, error));
    plain_stats plain = {0};
    const tcb_range *ranges = arrays ? (const void *)arrays->values : &reading->rows;
    for (size_t i = 0; i < (arrays ? arrays->rows.count : 1); i++)
        for (size_t row = ranges[i].first; row < ranges[i].first + ranges[i].count; row++)
            count_row(&plain, reading, row);

    const tcb_stats *want = &plain.stats;
    EXPECT(reading, got.present == want->present && got.absent == want->absent);
    EXPECT(reading, got.has_bounds == want->has_bounds);
    if (got.has_bounds && want->has_bounds)
        EXPECT(reading, same_bound(reading->as, &got.min, &want->min) &&
                            same_bound(reading->as, &got.max, &want->max));
    int64_t upper = plain.upper_halves + (plain.lower_halves >> 32);
    uint64_t low = (uint64_t)upper << 32 | (uint32_t)plain.lower_halves;
    EXPECT(reading, (uint64_t)got.sum == low && got.sum_high == upper >> 32);
    EXPECT(reading, got.sum_overflows == (upper < INT32_MIN || upper > INT32_MAX));
    /* Near overflow, the order of the additions decides. */
    if (plain.magnitude < 1e300)
        EXPECT(reading, fabs(got.real_sum - want->real_sum) <= plain.magnitude * 1e-9);
    return TCB_OK;
}

tcb_status plain_check_filter(test_reading *reading, test_random *random, tcb_error *error)
{
    /* For each comparison, whether it holds of a value below, equal to and above the constant. */
    static const char holds[][4] = {"010", "101", "100", "110", "001", "011"};
    tcb_range rows = reading->rows;
    if (reading->arrays || !rows.count)
        return TCB_OK;
    tcb_value constant = test_reading_value(reading, test_random_below(random, rows.count));
    tcb_condition condition = {.op = (tcb_operator)test_random_below(random, TCB_COUNT_OF(holds)),
                               .value = {reading->as, constant}};
    uint8_t *bits = test_junk(tcb_bitmap_size(rows.count));
    tcb_status status =
        tcb_filter_all(&reading->column, &condition, 1, rows.first, rows.count, bits, error);
    for (size_t i = 0; status == TCB_OK && i < rows.count; i++) {
        tcb_value value = test_reading_value(reading, i);
        int side = 1 + is_less(reading, &constant, &value) - is_less(reading, &value, &constant);
        bool meets = tcb_bit(reading->presence, i) && holds[condition.op][side] == '1';
        EXPECT(reading, tcb_bit(bits, i) == meets);
    }
    free(bits);
    return status;
}

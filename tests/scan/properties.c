/* Random conditions, ranges and bitmaps on random tables, against a plain loop: in every layout,
 * with and without extensions, and with every variant of the kernels. */
#include <math.h>
#include <stdlib.h>

#include "kernels/kernels.h"
#include "scan/sample.h"

enum { TABLES = 96, QUESTIONS = 8, MOST_LISTED = 300, COLUMNS = 2 };

static const tcb_type scalar_types[] = {
    {.element = TCB_ENUM},
    {.element = TCB_BOOL},
    {.element = TCB_INT},
    {.element = TCB_BIGINT},
    {.element = TCB_FLOAT},
    {.element = TCB_DOUBLE},
    {.element = TCB_STRING},
    {.element = TCB_UUID},
    {.element = TCB_BIGINT, .logical = TCB_UINT64},
    {.element = TCB_BIGINT, .logical = TCB_DATE},
    {.element = TCB_BIGINT, .logical = TCB_DECIMAL, .precision = 19, .scale = 2},
    {.element = TCB_STRING, .logical = TCB_BYTES},
};

/* Wherever these tests run, a long double holds every 64-bit integer. */
static long double number_of(tcb_type type, tcb_key key)
{
    switch (key.as) {
    case TCB_AS_BOOL: return key.value.boolean;
    case TCB_AS_I32: return key.value.i32;
    case TCB_AS_F32: return key.value.f32;
    case TCB_AS_F64: return key.value.f64;
    default:
        return type.logical == TCB_UINT64 ? (long double)(uint64_t)key.value.i64
                                          : (long double)key.value.i64;
    }
}

static int compare_keys(tcb_type type, tcb_key a, tcb_key b)
{
    if (a.as == TCB_AS_UUID)
        return memcmp(tcb_uuid_swap(a.value.uuid).bytes, tcb_uuid_swap(b.value.uuid).bytes, 16);
    if (a.as == TCB_AS_STRING) {
        tcb_string x = a.value.string, y = b.value.string;
        int order = memcmp(x.data, y.data, TCB_MIN(x.size, y.size));
        return order ? order : (x.size > y.size) - (x.size < y.size);
    }
    long double x = number_of(type, a), y = number_of(type, b);
    return isnan(x) || isnan(y) ? !!isnan(x) - !!isnan(y) : (x > y) - (x < y);
}

static bool is_listed(tcb_type type, tcb_key key, const tcb_condition *condition)
{
    for (size_t i = 0; i < condition->list_count; i++)
        if (compare_keys(type, key, condition->list[i]) == 0)
            return true;
    return false;
}

static bool value_meets(tcb_type type, tcb_key key, const tcb_condition *condition)
{
    int order = compare_keys(type, key, condition->value);
    order = order ? order : -condition->remainder;
    tcb_string text = key.value.string, prefix = condition->value.value.string;
    switch (condition->op) {
    case TCB_CONTAINS:
    case TCB_EQUAL: return order == 0;
    case TCB_NOT_EQUAL: return order != 0;
    case TCB_LESS: return order < 0;
    case TCB_LESS_OR_EQUAL: return order <= 0;
    case TCB_GREATER: return order > 0;
    case TCB_GREATER_OR_EQUAL: return order >= 0;
    case TCB_BETWEEN: return order >= 0 && compare_keys(type, key, condition->high) <= 0;
    case TCB_IN: return is_listed(type, key, condition);
    case TCB_STARTS_WITH: break;
    }
    return text.size >= prefix.size && !memcmp(text.data, prefix.data, prefix.size);
}

static tcb_range items_of(const sample_column *column, size_t row)
{
    if (!column->offsets)
        return (tcb_range){row, 1};
    return (tcb_range){(size_t)column->offsets[row],
                       (size_t)(column->offsets[row + 1] - column->offsets[row])};
}

static bool row_meets(const sample_column *column, size_t row, const tcb_condition *condition)
{
    tcb_range items = items_of(column, row);
    for (size_t i = items.first; tcb_bit(column->presence, row) && i < items.first + items.count;
         i++)
        if (tcb_bit(column->element_presence, i) &&
            value_meets(column->type, sample_item(column, i), condition))
            return true;
    return false;
}

/* One of the column's values, or something near one, perhaps in another type. */
static tcb_key any_constant(test_random *random, const sample_column *column)
{
    static const double reals[] = {NAN,  INFINITY, -INFINITY, 0,       -0.5,
                                   1e39, 1e-50,    0x1p63,    -0x1p63, 0x1p64};
    tcb_key key = sample_item(column, test_random_below(random, sample_item_count(column)));
    size_t change = test_random_below(random, 8);
    if (key.as == TCB_AS_STRING && change < 3)
        key.value.string.size -= TCB_MIN(key.value.string.size, change + 1);
    if (key.as == TCB_AS_UUID && change < 2)
        key.value.uuid.bytes[test_random_below(random, 16)]++;
    if (key.as == TCB_AS_BOOL || key.as == TCB_AS_STRING || key.as == TCB_AS_UUID || change > 3)
        return key;
    long double number = number_of(column->type, key);
    bool takes_reals = column->type.logical == TCB_PLAIN || column->type.logical == TCB_UINT64;
    if (takes_reals && change == 0)
        return tcb_key_real(reals[test_random_below(random, TCB_COUNT_OF(reals))]);
    if (takes_reals && change == 1)
        return tcb_key_real((double)number + (double)test_random_below(random, 3) / 2 - 0.5);
    return fabsl(number) < 9e18 ? tcb_key_int((int64_t)number + (change == 2 ? 1 : -1)) : key;
}

static tcb_condition any_condition(test_random *random, const sample_column *column, size_t rows,
                                   tcb_key *list)
{
    bool is_text = column->type.element == TCB_STRING || column->type.element == TCB_UUID;
    size_t operators = column->type.element == TCB_STRING ? TCB_STARTS_WITH + 1 : TCB_IN + 1;
    tcb_condition condition = {.op = (tcb_operator)test_random_below(random, operators)};
    condition.op = column->type.array ? TCB_CONTAINS : condition.op;
    condition.value = any_constant(random, column);
    condition.high = any_constant(random, column);
    if (condition.op == TCB_IN) {
        condition.list = list;
        condition.list_count = test_random_below(random, rows < 3000 ? MOST_LISTED : 16);
        for (size_t i = 0; i < condition.list_count; i++)
            list[i] = any_constant(random, column);
    } else if (!is_text && condition.op != TCB_BETWEEN && test_random_below(random, 4) == 0) {
        condition.remainder = test_random_below(random, 2) ? 1 : -1;
    }
    return condition;
}

static tcb_range any_range(test_random *random, size_t rows)
{
    if (test_random_below(random, 2))
        return (tcb_range){0, rows};
    size_t first = test_random_below(random, rows + 1);
    return (tcb_range){first, test_random_below(random, rows - first + 1)};
}

/* Chooses each variant in turn. After the last it returns false, and the best is chosen again. */
static bool choose_variant(size_t index)
{
    const tcb_kernel_table *variant = tcb_kernel_variant(index);
    require(setenv("TCB_KERNELS", variant ? variant->name : "", 1) == 0);
    tcb_choose_kernels();
    return variant;
}

typedef struct sample {
    sample_column columns[COLUMNS];
    size_t rows;
    tcb_table *table;
    test_random random;
} sample;

static void put_bit(uint8_t *bits, size_t index, bool one)
{
    bits[index / 8] =
        (uint8_t)((bits[index / 8] & ~(1U << index % 8)) | (unsigned)one << index % 8);
}

static void check_filter(sample *at)
{
    tcb_key list[MOST_LISTED];
    tcb_range rows = any_range(&at->random, at->rows);
    tcb_condition condition = any_condition(&at->random, at->columns, rows.count, list);
    tcb_bit_op op = (tcb_bit_op)test_random_below(&at->random, 3);
    size_t size = tcb_bitmap_size(rows.count);
    uint8_t *before = sample_bitmap(&at->random, rows.count);
    uint8_t *expected = calloc(size + 1, 1), *found = malloc(TCB_MAX(size, 1));
    require(expected && found);
    for (size_t i = 0; i < rows.count; i++) {
        bool was = tcb_bit(before, i), meets = row_meets(at->columns, rows.first + i, &condition);
        put_bit(expected, i, op == TCB_OR ? was || meets : was && meets == (op == TCB_AND));
    }
    for (size_t variant = 0; choose_variant(variant); variant++) {
        memcpy(found, before, size);
        assert_ok(tcb_filter(tcb_column_at(at->table, 0), &condition, op, rows.first, rows.count,
                             found, &test_error));
        require(memcmp(found, expected, size) == 0);
    }
    free(before);
    free(expected);
    free(found);
}

static void check_filter_all(sample *at)
{
    enum { MOST_CONDITIONS = 3 };
    static tcb_key lists[MOST_CONDITIONS][MOST_LISTED];
    const sample_column *samples[MOST_CONDITIONS];
    const tcb_column *columns[MOST_CONDITIONS];
    tcb_condition conditions[MOST_CONDITIONS];
    tcb_range rows = any_range(&at->random, at->rows);
    size_t count = test_random_below(&at->random, MOST_CONDITIONS + 1);
    for (size_t i = 0; i < count; i++) {
        size_t number = test_random_below(&at->random, COLUMNS);
        samples[i] = &at->columns[number];
        columns[i] = tcb_column_at(at->table, number);
        conditions[i] = any_condition(&at->random, samples[i], rows.count, lists[i]);
    }
    uint8_t *found = sample_bitmap(&at->random, rows.count);
    assert_ok(
        tcb_filter_all(columns, conditions, count, rows.first, rows.count, found, &test_error));
    for (size_t row = 0; row < rows.count; row++) {
        bool meets = true;
        for (size_t i = 0; i < count && meets; i++)
            meets = row_meets(samples[i], rows.first + row, &conditions[i]);
        require(tcb_bit(found, row) == meets);
    }
    free(found);
}

typedef struct plain_totals {
    size_t present, absent, bounded;
    tcb_key min, max;
    uint64_t low, high; /* the sum of integers */
    long double sum, magnitudes;
} plain_totals;

static void add_item(plain_totals *totals, tcb_type type, tcb_key key)
{
    bool is_text = key.as == TCB_AS_STRING || key.as == TCB_AS_UUID;
    long double number = is_text ? 0 : number_of(type, key);
    totals->present++;
    if (isnan(number))
        return;
    if (!totals->bounded || compare_keys(type, key, totals->min) < 0)
        totals->min = key;
    if (!totals->bounded++ || compare_keys(type, key, totals->max) > 0)
        totals->max = key;
    totals->sum += number;
    totals->magnitudes += fabsl(number);
    if (key.as == TCB_AS_F32 || key.as == TCB_AS_F64)
        return;
    uint64_t bits = number < 0 ? (uint64_t)(int64_t)number : (uint64_t)number;
    totals->low += bits;
    totals->high += (uint64_t)(totals->low < bits) - (number < 0);
}

static plain_totals plain_totals_of(const sample_column *column, tcb_range rows,
                                    const uint8_t *bits)
{
    plain_totals totals = {0};
    for (size_t row = rows.first; row < rows.first + rows.count; row++) {
        if (!tcb_bit(bits, row - rows.first))
            continue;
        bool present = tcb_bit(column->presence, row);
        totals.absent += !present && !column->type.array;
        tcb_range items = items_of(column, row);
        for (size_t i = items.first; present && i < items.first + items.count; i++) {
            if (tcb_bit(column->element_presence, i))
                add_item(&totals, column->type, sample_item(column, i));
            else
                totals.absent++;
        }
    }
    return totals;
}

static void require_totals(tcb_type type, const tcb_stats *stats, const plain_totals *totals)
{
    require(stats->present == totals->present && stats->absent == totals->absent);
    require(stats->has_bounds == (totals->bounded > 0));
    if (totals->bounded) {
        require(!compare_keys(type, (tcb_key){totals->min.as, stats->min}, totals->min));
        require(!compare_keys(type, (tcb_key){totals->max.as, stats->max}, totals->max));
    }
    require((uint64_t)stats->sum == totals->low && (uint64_t)stats->sum_high == totals->high);
    if (isfinite(totals->sum))
        require(fabsl(stats->real_sum - totals->sum) <= totals->magnitudes * 1e-12L);
    else
        require(isnan(totals->sum) ? isnan(stats->real_sum) : stats->real_sum == totals->sum);
}

static void check_stats(sample *at)
{
    tcb_type type = at->columns->type;
    tcb_range rows = any_range(&at->random, at->rows);
    uint8_t *bits =
        test_random_below(&at->random, 2) ? sample_bitmap(&at->random, rows.count) : NULL;
    plain_totals totals = plain_totals_of(at->columns, rows, bits);
    uint64_t first_sum = 0;
    for (size_t variant = 0; choose_variant(variant); variant++) {
        tcb_stats stats;
        assert_ok((type.array ? tcb_element_stats : tcb_range_stats)(
            tcb_column_at(at->table, 0), rows.first, rows.count, bits, &stats, &test_error));
        require_totals(type, &stats, &totals);
        first_sum = variant ? first_sum : tcb_load_u64(&stats.real_sum);
        require(tcb_load_u64(&stats.real_sum) == first_sum);
    }
    free(bits);
}

static tcb_type any_type(test_random *random, size_t number)
{
    tcb_type type = scalar_types[number % TCB_COUNT_OF(scalar_types)];
    type.nullable = test_random_below(random, 2);
    type.array = type.logical != TCB_BYTES && test_random_below(random, 6) == 0;
    type.element_nullable = type.array && test_random_below(random, 2);
    type.fixed_length = type.array && test_random_below(random, 3) == 0 ? 2 : 0;
    return type;
}

START_TEST(scans_agree_with_a_plain_loop)
{
    static const size_t sizes[] = {70, 3000, 20000, 70000};
    static const tcb_layout layouts[] = {TCB_LAYOUT_FAST, TCB_LAYOUT_SMALL, TCB_LAYOUT_FAST,
                                         TCB_LAYOUT_RAW};
    sample at = {.random = test_random_start((uint64_t)_i)};
    size_t number = (size_t)_i, round = number / TCB_COUNT_OF(scalar_types);
    at.rows = 20 + test_random_below(&at.random, sizes[test_random_below(&at.random, 4)]);
    at.columns[0] = sample_random(&at.random, any_type(&at.random, number), at.rows);
    at.columns[1] =
        sample_random(&at.random, any_type(&at.random, test_random_below(&at.random, 99)), at.rows);
    tcb_writer_options options = {.layout = layouts[round % 4], .bare = round == 5 || round == 6};
    at.table = sample_table(at.columns, COLUMNS, options);
    for (size_t i = 0; i < QUESTIONS; i++) {
        check_filter(&at);
        if (i % 3 == 0)
            check_stats(&at);
        if (i % 4 == 0)
            check_filter_all(&at);
    }
    assert_ok(tcb_verify(at.table, &test_error));
    tcb_close(at.table);
    for (size_t i = 0; i < COLUMNS; i++)
        sample_free(&at.columns[i]);
}
END_TEST

TCase *properties_case(void)
{
    TCase *tests = tcase_create("properties");
    tcase_add_loop_test(tests, scans_agree_with_a_plain_loop, 0, TABLES);
    return tests;
}

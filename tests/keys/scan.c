/* Every kind of lookup against a plain scan, on random tables. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "keys/fixture.h"

enum { MOST_ROWS = 3000, MOST_PARTS = 3, TEXT_SIZE = 48, TABLES = 60, PROBES = 24 };

typedef enum spread {
    SEQUENCE,
    SHUFFLED_SEQUENCE,
    RISING,
    FEW,
    DENSE,
    SPARSE,
    SKEWED,
    ANY,
    SPREAD_COUNT
} spread;

typedef struct model_column {
    tcb_element element;
    int64_t numbers[MOST_ROWS]; /* what each key is made from */
    tcb_key keys[MOST_ROWS];
    char texts[MOST_ROWS][TEXT_SIZE];
    tcb_value packed[MOST_ROWS];
    uint8_t presence[MOST_ROWS / 8];
} model_column;

static struct {
    size_t rows, parts;
    model_column columns[MOST_PARTS];
    uint32_t sorted[MOST_ROWS]; /* the rows that have a key */
    size_t present;
} model;

typedef struct probe {
    tcb_key key[MOST_PARTS];
    char texts[MOST_PARTS][TEXT_SIZE];
    size_t parts;
} probe;

static double real_from(int64_t number)
{
    static const double special[] = {0.0, -0.0, NAN, -NAN, INFINITY, -INFINITY, 5e-324};
    return (uint64_t)number < TCB_COUNT_OF(special) ? special[number] : (double)number / 4;
}

/* Long shared prefixes, NULs, and strings that start with one another. */
static tcb_string string_from(int64_t number, char *text)
{
    uint64_t bits = (uint64_t)number;
    size_t size = (size_t)snprintf(text, TEXT_SIZE, "%.*s", (int)(bits % 3 * 7), "items/weapons/");
    for (bits /= 3; bits; bits /= 4)
        text[size++] = "\0ab~"[bits % 4];
    return (tcb_string){text, size};
}

static tcb_key key_from(tcb_element element, int64_t number, char *text)
{
    tcb_key key = {.as = tcb_element_ctype(element)};
    switch (key.as) {
    case TCB_AS_BOOL: key.value.boolean = number & 1; break;
    case TCB_AS_I32: key.value.i32 = (int32_t)number; break;
    case TCB_AS_I64: key.value.i64 = number; break;
    case TCB_AS_F32: key.value.f32 = (float)real_from(number); break;
    case TCB_AS_F64: key.value.f64 = real_from(number); break;
    case TCB_AS_STRING: key.value.string = string_from(number, text); break;
    case TCB_AS_UUID:
        for (size_t i = 0; i < 16; i++)
            key.value.uuid.bytes[i * 7 % 16] = (uint8_t)(((uint64_t)number >> 4 * i & 15) * 17);
    }
    return key;
}

#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

static int compare_reals(double a, double b)
{
    return isnan(a) || isnan(b) ? !isnan(b) - !isnan(a) : COMPARE(a, b);
}

static int compare_values(tcb_ctype ctype, const tcb_value *a, const tcb_value *b)
{
    switch (ctype) {
    case TCB_AS_BOOL: return a->boolean - b->boolean;
    case TCB_AS_I32: return COMPARE(a->i32, b->i32);
    case TCB_AS_I64: return COMPARE(a->i64, b->i64);
    case TCB_AS_F32: return compare_reals(a->f32, b->f32);
    case TCB_AS_F64: return compare_reals(a->f64, b->f64);
    case TCB_AS_UUID: return memcmp(tcb_uuid_swap(a->uuid).bytes, tcb_uuid_swap(b->uuid).bytes, 16);
    case TCB_AS_STRING: break;
    }
    int order = memcmp(a->string.data, b->string.data, TCB_MIN(a->string.size, b->string.size));
    return order ? order : COMPARE(a->string.size, b->string.size);
}

static int compare_row(size_t row, const probe *with)
{
    int order = 0;
    for (size_t part = 0; part < with->parts && !order; part++)
        order = compare_values(with->key[part].as, &model.columns[part].keys[row].value,
                               &with->key[part].value);
    return order;
}

static probe key_of_row(size_t row, size_t parts)
{
    probe made = {.parts = parts};
    for (size_t part = 0; part < parts; part++)
        made.key[part] = model.columns[part].keys[row];
    return made;
}

static int by_key_then_row(const void *left, const void *right)
{
    uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
    probe key = key_of_row(b, model.parts);
    int order = compare_row(a, &key);
    return order ? order : COMPARE(a, b);
}

static void draw_numbers(test_random *random, int64_t *numbers)
{
    static const int64_t starts[] = {0, 1, -700, INT32_MAX - 20, INT32_MIN, INT64_MAX - 50};
    spread kind = (spread)test_random_below(random, SPREAD_COUNT);
    uint64_t start = (uint64_t)starts[test_random_below(random, TCB_COUNT_OF(starts))];
    uint64_t step = test_random_below(random, 7) - 3;
    for (size_t row = 0; row < model.rows; row++) {
        uint64_t bits = test_random_next(random);
        switch (kind) {
        case SEQUENCE:
        case SHUFFLED_SEQUENCE: bits = step * row; break;
        case RISING: bits = 2 * row + bits % 3; break;
        case FEW: bits %= 7; break;
        case DENSE: bits %= model.rows; break;
        case SPARSE: bits %= 1000000; break;
        case SKEWED: bits >>= test_random_below(random, 64); break;
        default: break;
        }
        size_t place = kind == SHUFFLED_SEQUENCE ? test_random_below(random, row + 1) : row;
        numbers[row] = numbers[place];
        numbers[place] = (int64_t)(start + bits);
    }
}

static fixture_column draw_column(test_random *random, tcb_element element, model_column *column)
{
    size_t width = tcb_ctype_size(tcb_element_ctype(element));
    size_t absence = test_random_below(random, 6), cut = test_random_below(random, model.rows + 1);
    column->element = element;
    draw_numbers(random, column->numbers);
    memset(column->presence, 0, sizeof column->presence);
    for (size_t row = 0; row < model.rows; row++) {
        column->keys[row] = key_from(element, column->numbers[row], column->texts[row]);
        memcpy((char *)column->packed + row * width, &column->keys[row].value, width);
        bool absent = absence == 0 ? !test_random_below(random, 4) : absence == 1 && row < cut;
        column->presence[row / 8] |= (uint8_t)(!absent << row % 8);
    }
    return (fixture_column){element, column->packed, absence <= 2 ? column->presence : NULL};
}

static void draw_model(test_random *random, tcb_element first, fixture_column *columns)
{
    static const size_t limits[] = {4, 40, 400, 400, MOST_ROWS};
    model.rows = test_random_below(random, limits[test_random_below(random, TCB_COUNT_OF(limits))]);
    model.parts = test_random_below(random, 3) ? 1 : 2 + test_random_below(random, MOST_PARTS - 1);
    for (size_t part = 0; part < model.parts; part++) {
        tcb_element element = part ? (tcb_element)test_random_below(random, TCB_UNKNOWN) : first;
        columns[part] = draw_column(random, element, &model.columns[part]);
    }
    model.present = 0;
    for (uint32_t row = 0; row < model.rows; row++) {
        bool present = true;
        for (size_t part = 0; part < model.parts; part++)
            present &= tcb_bit(model.columns[part].presence, row);
        if (present)
            model.sorted[model.present++] = row;
    }
    qsort(model.sorted, model.present, sizeof *model.sorted, by_key_then_row);
}

/* Some row's key, a neighbour of it, or anything. */
static void draw_probe(test_random *random, probe *drawn)
{
    size_t row = model.rows ? test_random_below(random, model.rows) : 0;
    drawn->parts = 1 + test_random_below(random, model.parts);
    for (size_t part = 0; part < drawn->parts; part++) {
        const uint64_t changes[] = {0, 0, 0, 1, UINT64_MAX, test_random_next(random)};
        uint64_t number = (uint64_t)model.columns[part].numbers[row] +
                          changes[test_random_below(random, TCB_COUNT_OF(changes))];
        drawn->key[part] =
            key_from(model.columns[part].element, (int64_t)number, drawn->texts[part]);
    }
}

static void require_scan(tcb_status status, const tcb_matches *matches, const probe *low,
                         const probe *high)
{
    uint32_t rows[MOST_ROWS];
    size_t count = 0;
    for (size_t i = 0; i < model.present; i++)
        if (compare_row(model.sorted[i], low) >= 0 && compare_row(model.sorted[i], high) <= 0)
            rows[count++] = model.sorted[i];
    require_matches(status, matches, rows, count);
}

static void check_nearest(const tcb_index *index, const probe *at, bool below)
{
    probe nearest = *at;
    for (size_t i = 0; i < model.present; i++) {
        uint32_t row = model.sorted[below ? i : model.present - 1 - i];
        if (below ? compare_row(row, at) <= 0 : compare_row(row, at) >= 0)
            nearest = key_of_row(row, at->parts);
    }
    tcb_matches matches;
    require_scan((below ? tcb_index_at_or_below : tcb_index_at_or_above)(index, at->key, at->parts,
                                                                         &matches, &test_error),
                 &matches, &nearest, &nearest);
}

static void check_probes(test_random *random, const tcb_index *index)
{
    probe low, high;
    tcb_matches matches;
    draw_probe(random, &low);
    draw_probe(random, &high);
    require_scan(tcb_index_find(index, low.key, low.parts, &matches, &test_error), &matches, &low,
                 &low);
    check_nearest(index, &low, true);
    check_nearest(index, &high, false);
    low.parts *= test_random_below(random, 5) != 0;
    high.parts *= test_random_below(random, 5) != 0;
    require_scan(
        tcb_index_range(index, low.key, low.parts, high.key, high.parts, &matches, &test_error),
        &matches, &low, &high);
}

static void check_batches(test_random *random, const tcb_index *index)
{
    enum { MOST_KEYS = 300 };
    static probe probes[MOST_KEYS];
    static tcb_key keys[MOST_KEYS * MOST_PARTS];
    size_t count = 1 + test_random_below(random, MOST_KEYS);
    size_t parts = test_random_below(random, 3) ? model.parts : 1;
    for (size_t i = 0; i < count; i++) {
        do
            draw_probe(random, &probes[i]);
        while (probes[i].parts < parts);
        memcpy(keys + i * parts, probes[i].key, parts * sizeof *keys);
    }
    require_batches_agree(index, keys, parts, count);
}

static void check_short_call(const tcb_column *column, tcb_key key, size_t wanted)
{
    size_t row;
    if (key.as == TCB_AS_I32 || key.as == TCB_AS_I64)
        assert_ok(tcb_find_int(column, key.as == TCB_AS_I32 ? key.value.i32 : key.value.i64, &row,
                               &test_error));
    else
        assert_ok(tcb_find(column, key, &row, &test_error));
    require(row == wanted);
}

static void check_every_key(const tcb_index *index)
{
    tcb_index_info info = tcb_index_describe(index);
    const uint32_t *repeats = NULL;
    size_t distinct = 0, clash[2];
    for (size_t first = 0, end; first < model.present; first = end, distinct++) {
        probe key = key_of_row(model.sorted[first], model.parts);
        for (end = first; end < model.present && !compare_row(model.sorted[end], &key);)
            end++;
        tcb_matches matches;
        require_matches(tcb_index_find(index, key.key, key.parts, &matches, &test_error), &matches,
                        model.sorted + first, end - first);
        if (model.parts == 1)
            check_short_call(info.columns[0], key.key[0], model.sorted[first]);
        if (!repeats && end - first > 1)
            repeats = model.sorted + first;
    }
    require(info.rows == model.present && info.distinct == distinct);
    assert_status(tcb_index_check_unique(index, clash, &test_error),
                  repeats ? TCB_ERR_DUPLICATE : TCB_OK);
    require(!repeats || (clash[0] == repeats[0] && clash[1] == repeats[1]));
}

START_TEST(lookups_agree_with_a_scan)
{
    test_random random = test_random_start((uint64_t)_i);
    for (int round = 0; round < TABLES; round++) {
        fixture_column columns[MOST_PARTS];
        draw_model(&random, (tcb_element)_i, columns);
        for (int kind = 0; kind < INDEX_KINDS; kind++) {
            tcb_layout layout = (tcb_layout)test_random_below(&random, TCB_LAYOUT_RAW + 1);
            tcb_table *table =
                fixture_open(fixture_write(columns, model.parts, model.rows, kind, layout));
            const tcb_index *index = fixture_index(table);
            require(tcb_index_describe(index).stored == (kind == STORED));
            for (int i = 0; i < PROBES; i++)
                check_probes(&random, index);
            check_batches(&random, index);
            check_every_key(index);
            assert_ok(tcb_verify(table, &test_error));
            tcb_close(table);
        }
    }
}
END_TEST

TCase *scan_case(void)
{
    TCase *tests = tcase_create("scan");
    tcase_add_loop_test(tests, lookups_agree_with_a_scan, 0, TCB_UNKNOWN);
    return tests;
}

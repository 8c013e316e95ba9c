/* Random tables: those of the writer, and streams that it would never choose, spelled here straight
 * from the format's rules. */
#include "reader/fixture.h"

#include "format/format.h"

static size_t any_length(test_random *random)
{
    static const size_t scales[] = {10, 300, 300, 3000, 3000, 36000};
    return test_random_below(random, scales[test_random_below(random, TCB_COUNT_OF(scales))]);
}

START_TEST(written_tables_read_back_in_every_way)
{
    test_random random = test_random_start(1000 + (uint64_t)_i);
    model_table model = {.rows = _i < 2 ? 17000 : test_random_below(&random, 1500)};
    spelling bytes = write_at_random(&model, 6, _i % 2, &random);
    tcb_table *table = open_spelled(bytes, &(tcb_options){.skip_checksums = _i % 8 == 6});
    for (size_t i = 0; i < model.count; i++)
        require_agreement(tcb_column_at(table, i), MOST_ITEMS, &random);
    assert_ok(model_compare_cells(&model, table));
    tcb_close(table);
    model_free(&model);
    free(bytes.data);
}
END_TEST

/* Stretches of noise, of one value or of equal steps, within `mask`. Many are 0 or all ones. */
static uint32_t *any_numbers(test_random *random, size_t count, uint32_t mask)
{
    uint32_t *numbers = test_junk(count * sizeof *numbers);
    size_t longest = 1 + any_length(random);
    for (size_t at = 0; at < count;) {
        size_t sort = test_random_below(random, 6),
               end = at + 1 + test_random_below(random, longest);
        uint32_t value = sort == 0 ? 0 : sort == 1 ? mask : (uint32_t)test_random_next(random);
        uint32_t step = (uint32_t)test_random_next(random) >> test_random_below(random, 32);
        for (; at < TCB_MIN(end, count); at++) {
            numbers[at] = value & mask;
            value += sort == 2 ? step : sort == 3 ? (uint32_t)test_random_next(random) : sort == 4;
        }
    }
    return numbers;
}

/* At times in a longer form than it needs. */
static void spell_loosely(spelling *out, uint32_t number, test_random *random)
{
    size_t start = out->size;
    spell_counter(out, (int32_t)number);
    while (out->size - start < TCB_COUNTER32_MAX_SIZE && !test_random_below(random, 50)) {
        out->data[out->size - 1] |= 0x80;
        spell(out, "x00");
    }
}

/* VARINT, DELTA, RLE or DELTA_RLE. Runs may end before they need to. */
static void spell_integers(spelling *out, unsigned encoding, const uint32_t *numbers, size_t count,
                           test_random *random)
{
    bool sums = encoding == TCB_DELTA || encoding == TCB_DELTA_RLE;
    size_t longest = 1 + any_length(random) * 8;
    for (size_t at = 0, run; at < count; at += run) {
        uint32_t stored = numbers[at] - (sums && at ? numbers[at - 1] : 0);
        run = 1;
        if (encoding == TCB_RLE || (encoding == TCB_DELTA_RLE && at)) {
            while (at + run < count && run < longest &&
                   numbers[at + run] - (sums ? numbers[at + run - 1] : 0) == stored)
                run++;
            spell_loosely(out, (uint32_t)run, random);
        }
        spell_loosely(out, stored, random);
    }
}

/* Spells a byte stream in any encoding, and returns its bytes. */
static uint8_t *spell_any_bytes(spelling *out, size_t count, test_random *random)
{
    uint32_t *numbers = any_numbers(random, count, UINT8_MAX);
    uint8_t *bytes = test_junk(count), encoding = (uint8_t)test_random_below(random, 5);
    for (size_t i = 0; i < count; i++)
        bytes[i] = (uint8_t)numbers[i];
    spell_bytes(out, &encoding, 1);
    if (encoding == TCB_RAW)
        spell_bytes(out, bytes, count);
    else
        spell_integers(out, encoding, numbers, count, random);
    free(numbers);
    return bytes;
}

static test_reading read_whole(const tcb_column *column, tcb_ctype as, test_random *random)
{
    size_t length;
    assert_ok(tcb_column_length(column, &length, &test_error));
    test_reading reading = test_reading_start(column, as, (tcb_range){0, length});
    assert_ok(test_read(&reading, BY_RANGE, random, &test_error));
    return reading;
}

/* Frees `values`, and `bits`. What is stored under a 0 bit must not show. */
static void require_items(const tcb_column *column, int64_t *values, uint8_t *bits, size_t count,
                          test_random *random)
{
    bool is_bool = test_own_ctype(column) == TCB_AS_BOOL;
    test_reading got = read_whole(column, is_bool ? TCB_AS_BOOL : TCB_AS_I64, random);
    require(got.rows.count == count);
    for (size_t i = 0; i < count; i++) {
        int64_t expected = !tcb_bit(bits, i) ? 0 : is_bool ? values[i] != 0 : values[i];
        require(tcb_bit(got.presence, i) == tcb_bit(bits, i));
        require(test_reading_value(&got, i).i64 == expected);
    }
    test_reading_free(&got);
    free(values);
    free(bits);
}

static int64_t *spell_any_ints(spelling *out, unsigned encoding, size_t count, test_random *random)
{
    uint32_t *numbers = any_numbers(random, count, test_random_below(random, 2) ? 63 : UINT32_MAX);
    int64_t *values = test_junk(count * sizeof *values);
    for (size_t i = 0; i < count; i++)
        values[i] = (int32_t)numbers[i];
    spell_integers(out, encoding, numbers, count, random);
    free(numbers);
    return values;
}

static tcb_table *open_agreed(size_t rows, const char *declaration, spelling block,
                              test_random *random)
{
    spelling bytes = spell_table_around(rows, declaration, block);
    tcb_table *table = open_spelled(bytes, &(tcb_options){.mode = TCB_MODE_COPY});
    free(bytes.data);
    require_agreement(tcb_column_at(table, 0), MOST_ITEMS, random);
    return table;
}

START_TEST(any_integers_under_any_bitmap)
{
    static const char *const declarations[] = {"int? VARINT", "int? DELTA", "int? RLE",
                                               "int? DELTA_RLE"};
    test_random random = test_random_start(2000 + (uint64_t)_i);
    size_t rows = any_length(&random);
    spelling block = {0};
    uint8_t *bits = spell_any_bytes(&block, tcb_bitmap_size(rows), &random);
    int64_t *values = spell_any_ints(&block, TCB_VARINT + (unsigned)_i % 4, rows, &random);
    tcb_table *table = open_agreed(rows, declarations[_i % 4], block, &random);
    require_items(tcb_column_at(table, 0), values, bits, rows, &random);
    tcb_close(table);
}
END_TEST

START_TEST(any_width_for_any_packed_element)
{
    static const char *const declarations[] = {"bigint? BITPACK", "int? BITPACK", "bool? BITPACK"};
    test_random random = test_random_start(3000 + (uint64_t)_i);
    size_t rows = any_length(&random) / 4;
    uint8_t width = (uint8_t)(1 + _i / 3);
    uint64_t base = test_random_below(&random, 2) ? 0 : test_random_next(&random);
    spelling block = {0};
    uint8_t *bits = spell_any_bytes(&block, tcb_bitmap_size(rows), &random);
    spell_bytes(&block, &width, 1);
    spell_counter(&block, (int64_t)base);
    uint8_t *packed = spell_any_bytes(&block, tcb_bitmap_size(rows * width), &random);
    int64_t *values = test_junk(rows * sizeof *values);
    for (size_t row = 0; row < rows; row++) {
        uint64_t sum = base;
        for (size_t bit = 0; bit < width; bit++)
            sum += (uint64_t)tcb_bit(packed, row * width + bit) << bit;
        values[row] = _i % 3 ? (int32_t)sum : (int64_t)sum;
    }
    free(packed);
    tcb_table *table = open_agreed(rows, declarations[_i % 3], block, &random);
    require_items(tcb_column_at(table, 0), values, bits, rows, &random);
    tcb_close(table);
}
END_TEST

START_TEST(absent_rows_may_hold_elements)
{
    test_random random = test_random_start(4000 + (uint64_t)_i);
    size_t rows = any_length(&random) / 2, total = 0;
    uint32_t *lengths = any_numbers(&random, rows, rows < 200 ? 127 : 3);
    for (size_t row = 0; row < rows; row++)
        total += lengths[row];
    uint8_t encodings[] = {(uint8_t)(TCB_VARINT + _i % 4), _i / 4 % 2 ? TCB_RLE : TCB_RAW};
    spelling block = {0};
    uint8_t *row_bits = spell_any_bytes(&block, tcb_bitmap_size(rows), &random);
    spell_counter(&block, (int64_t)total);
    uint8_t *bits = spell_any_bytes(&block, tcb_bitmap_size(total), &random);
    spell_bytes(&block, encodings, sizeof encodings);
    spell_integers(&block, encodings[1] ? TCB_RLE : TCB_VARINT, lengths, rows, &random);
    int64_t *values = spell_any_ints(&block, encodings[0], total, &random);

    tcb_table *table = open_agreed(rows, "int?[]? ARRAY", block, &random);
    const tcb_column *column = tcb_column_at(table, 0);
    require_items(tcb_column_elements(column), values, bits, total, &random);
    for (size_t row = 0, first = 0; row < rows; first += lengths[row++]) {
        tcb_range range;
        bool present = tcb_bit(row_bits, row);
        assert_status(tcb_get_array(column, row, &range, &test_error),
                      present ? TCB_OK : TCB_ABSENT);
        require(range.first == first && range.count == (present ? lengths[row] : 0));
    }
    tcb_close(table);
    free(row_bits);
    free(lengths);
}
END_TEST

/* Unsorted entries whose prefixes reach back over many groups, built one code at a time. Odd rounds
 * take them as segments, one to an entry, of which a table spells its first few without a group. */
START_TEST(front_coded_entries_are_built_in_any_order)
{
    enum { ENTRIES = 700, LONGEST = 200 };
    static char texts[ENTRIES + 1][LONGEST];
    size_t sizes[ENTRIES + 1] = {0};
    test_random random = test_random_start(5000 + (uint64_t)_i);
    spelling block = {0};
    spell_counter(&block, ENTRIES);
    for (size_t i = 1; i <= ENTRIES; i++) {
        size_t dropped = test_random_below(&random, test_random_below(&random, 99) ? 4 : LONGEST);
        size_t shared = sizes[i - 1] - TCB_MIN(dropped, sizes[i - 1]);
        size_t rest = test_random_below(&random, test_random_below(&random, 99) ? 5 : LONGEST);
        sizes[i] = TCB_MIN(shared + rest, LONGEST);
        memcpy(texts[i], texts[i - 1], shared);
        for (size_t at = shared; at < sizes[i]; at++)
            texts[i][at] = (char)test_random_below(&random, 128);
        spell_counter(&block, (int64_t)shared);
        spell_counter(&block, (int64_t)(sizes[i] - shared));
        spell_bytes(&block, texts[i] + shared, sizes[i] - shared);
    }
    if (_i % 2)
        spell_counter(&block, ENTRIES);
    for (int64_t index = 0; _i % 2 && index < ENTRIES; index++) {
        spell_counter(&block, 1);
        spell_counter(&block, index);
    }
    for (int64_t code = 0; code < ENTRIES; code++)
        spell_counter(&block, code);
    spelling bytes =
        spell_table_around(ENTRIES, _i % 2 ? "string DICT_SEG" : "string DICT_FRONT", block);
    tcb_table *table = NULL;
    for (int probe = 0; probe < 120; probe++) {
        if (probe <= 60 && probe % 6 == 0) {
            tcb_close(table);
            table = open_spelled(bytes, NULL);
        }
        size_t row = test_random_below(&random, ENTRIES);
        tcb_string text;
        assert_ok(tcb_get_string(tcb_column_at(table, 0), row, &text, &test_error));
        require(text.size == sizes[row + 1] && !memcmp(text.data, texts[row + 1], text.size));
    }
    require_agreement(tcb_column_at(table, 0), MOST_ITEMS, &random);
    tcb_close(table);
    free(bytes.data);
}
END_TEST

TCase *properties_case(void)
{
    TCase *tests = tcase_create("properties");
    tcase_add_loop_test(tests, written_tables_read_back_in_every_way, 0, 32);
    tcase_add_loop_test(tests, any_integers_under_any_bitmap, 0, 48);
    tcase_add_loop_test(tests, any_width_for_any_packed_element, 0, 3 * 64);
    tcase_add_loop_test(tests, absent_rows_may_hold_elements, 0, 32);
    tcase_add_loop_test(tests, front_coded_entries_are_built_in_any_order, 0, 32);
    return tests;
}

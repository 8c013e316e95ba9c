/* Stored bounds and indexes: their bytes, what they spare a filter, and damage to them. */
#include <math.h>
#include <stdlib.h>

#include "base/hash.h"
#include "format/bounds.h"
#include "scan/sample.h"

enum { ZONES = 12, ROWS = ZONES * TCB_ZONE_ROWS - 100, MIDDLE = 5 * TCB_ZONE_ROWS + 4000 };
enum { RECORD_SIZE = 24, ZONE_SIZE = TCB_ZONE_ROWS * sizeof(int32_t) };

static int32_t rising[ROWS], shuffled[ROWS];
static uint8_t found[ROWS / 8 + 1];

static const sample_column columns[] = {
    {.type = {.element = TCB_INT}, .rows = ROWS, .values = rising},
    {.type = {.element = TCB_INT}, .rows = ROWS, .values = shuffled},
    {.type = {.element = TCB_INT}, .rows = ROWS, .values = shuffled, .indexed = true},
};

/* In the RAW layout a row's bytes are at a known place. */
static test_file three_columns(void)
{
    for (int32_t row = 0; row < ROWS; row++) {
        rising[row] = row;
        shuffled[row] = (int32_t)(row * INT64_C(7919) % ROWS);
    }
    return sample_write(columns, 3, (tcb_writer_options){.layout = TCB_LAYOUT_RAW});
}

/* Inverts all of a column but the zone of row MIDDLE, and the checksummed chunks that it shares.
 * Reading any of those bytes then fails a checksum. */
static void spoil_column(test_file file, size_t column, bool spare_middle)
{
    tcb_table *table = sample_open(file, columns, 3);
    tcb_range extent = tcb_column_extent(tcb_column_at(table, column));
    tcb_close(table);
    for (size_t at = 0; at < extent.count; at++)
        if (!spare_middle || at / ZONE_SIZE != MIDDLE / TCB_ZONE_ROWS)
            file.bytes[extent.first + at] ^= 0xFF;
}

static tcb_status filter_between(const tcb_table *table, size_t column, int64_t low, int64_t high)
{
    tcb_condition between = {
        .op = TCB_BETWEEN, .value = tcb_key_int(low), .high = tcb_key_int(high)};
    memset(found, UINT8_MAX, sizeof found);
    return tcb_filter(tcb_column_at(table, column), &between, TCB_AND, 0, ROWS, found, &test_error);
}

START_TEST(decided_zones_and_other_columns_are_not_read)
{
    test_file file = three_columns();
    for (size_t i = 0; i < 3; i++)
        spoil_column(file, i, i == 0);
    tcb_table *table = sample_open(file, columns, 3);
    /* The zones before the middle one hold no match, and those after it nothing else. */
    assert_ok(filter_between(table, 0, MIDDLE, INT32_MAX));
    ck_assert_uint_eq(tcb_bitmap_count(found, ROWS), ROWS - MIDDLE);
    assert_status(filter_between(table, 0, MIDDLE - TCB_ZONE_ROWS, INT32_MAX), TCB_ERR_CORRUPT);
    tcb_close(table);
    free(file.bytes);
}
END_TEST

START_TEST(rows_that_are_ruled_out_are_not_read)
{
    test_file file = three_columns();
    spoil_column(file, 1, true);
    tcb_table *table = sample_open(file, columns, 3);
    const tcb_column *both[] = {tcb_column_at(table, 1), tcb_column_at(table, 0)};
    tcb_condition conditions[] = {{.op = TCB_NOT_EQUAL, .value = tcb_key_int(shuffled[MIDDLE] + 1)},
                                  {.op = TCB_EQUAL, .value = tcb_key_int(MIDDLE)}};
    assert_ok(tcb_filter_all(both, conditions, 2, 0, ROWS, found, &test_error));
    ck_assert(tcb_bitmap_count(found, ROWS) == 1 && tcb_bit(found, MIDDLE));
    tcb_stats stats;
    assert_ok(tcb_range_stats(both[0], 0, ROWS, found, &stats, &test_error));
    ck_assert_int_eq(stats.sum, shuffled[MIDDLE]);
    assert_status(tcb_column_stats(both[0], &stats, &test_error), TCB_ERR_CORRUPT);
    tcb_close(table);
    free(file.bytes);
}
END_TEST

START_TEST(a_stored_index_is_used_only_for_few_rows)
{
    test_file file = three_columns();
    spoil_column(file, 1, true);
    spoil_column(file, 2, true);
    tcb_table *table = sample_open(file, columns, 3);
    tcb_condition equal = {.op = TCB_EQUAL, .value = tcb_key_int(shuffled[MIDDLE])};
    const tcb_column *plain = tcb_column_at(table, 1), *indexed = tcb_column_at(table, 2);
    assert_ok(tcb_filter_all(&indexed, &equal, 1, 0, ROWS, found, &test_error));
    ck_assert(tcb_bitmap_count(found, ROWS) == 1 && tcb_bit(found, MIDDLE));
    assert_status(tcb_filter_all(&plain, &equal, 1, 0, ROWS, found, &test_error), TCB_ERR_CORRUPT);
    assert_status(filter_between(table, 2, 1000, ROWS / 2), TCB_ERR_CORRUPT);
    tcb_close(table);
    free(file.bytes);
}
END_TEST

static void spell_record(uint8_t *record, const uint64_t *words, size_t count, uint64_t tag,
                         uint64_t zone)
{
    memcpy(record, words, count * 8);
    tcb_store_u64(record + count * 8, XXH3_64bits_withSeed(record, count * 8, tag << 32 | zone));
}

static uint8_t *find_bytes(test_file file, const uint8_t *bytes, size_t size)
{
    for (size_t at = 0; at + size <= file.size; at++)
        if (memcmp(file.bytes + at, bytes, size) == 0)
            return file.bytes + at;
    ck_abort_msg("the file lacks the record");
    return NULL;
}

static uint8_t *find_record(test_file file, const uint64_t *words, size_t count, uint64_t tag,
                            uint64_t zone)
{
    uint8_t record[sizeof(tcb_bounds) + 8];
    spell_record(record, words, count, tag, zone);
    return find_bytes(file, record, count * 8 + 8);
}

#define ZERO (UINT64_C(1) << 63)

static uint8_t *first_record(test_file file)
{
    return find_record(file, (uint64_t[]){ZERO, ZERO + TCB_ZONE_ROWS - 1}, 2, 1, 0);
}

/* The second zone of each column has two rows. */
START_TEST(the_records_are_as_specified)
{
    enum { COUNT = TCB_ZONE_ROWS + 2 };
    static double reals[COUNT] = {[COUNT - 2] = NAN, -1};
    static tcb_string strings[COUNT] = {[COUNT - 2] = {"0123456789abcdef0123456789abcdefXYZ", 35},
                                        {"", 0}};
    static tcb_uuid uuids[COUNT] = {[COUNT - 1] = {{1, 2, 3, 4, 5, 6, 7, 8, 9}}};
    static const uint8_t none[COUNT / 8 + 1];
    sample_column kinds[] = {
        {.type = {.element = TCB_DOUBLE}, .rows = COUNT, .values = reals},
        {.type = {.element = TCB_STRING}, .rows = COUNT, .values = strings},
        {.type = {.element = TCB_UUID}, .rows = COUNT, .values = uuids},
        {{.element = TCB_DOUBLE, .nullable = true}, COUNT, .values = reals, .presence = none}};
    test_file file = sample_write(kinds, 4, (tcb_writer_options){0});
    const uint64_t digits = 0x3031323334353637, letters = 0x3839616263646566;
    uint8_t *real = find_record(file, (uint64_t[]){ZERO - 0x3FF0000000000000, UINT64_MAX}, 2, 1, 1);
    uint8_t *string =
        find_record(file, (uint64_t[8]){[4] = digits, letters, digits, letters}, 8, 2, 1);
    uint8_t *uuid = find_record(file, (uint64_t[]){0, 0, 0x0403020106050807, 9ULL << 56}, 4, 3, 1);
    uint8_t *absent = find_record(file, (uint64_t[]){UINT64_MAX, 0}, 2, 4, 1);
    ck_assert(string - real == 24 + 72 && uuid - string == 72 + 40 && absent - uuid == 40 + 24);
    free(file.bytes);
}
END_TEST

START_TEST(damaged_bounds_lose_no_rows)
{
    test_file file = three_columns();
    uint8_t *records = first_record(file);
    tcb_options options = {.skip_checksums = _i};
    for (size_t at = 0; at < (size_t)ZONES * RECORD_SIZE; at++) {
        records[at] ^= (uint8_t)(1U << at % 7);
        tcb_table *table;
        assert_ok(tcb_open_memory(file.bytes, file.size, &options, &table, &test_error));
        assert_fails(filter_between(table, 0, 10, MIDDLE), TCB_ERR_CORRUPT, "the bounds of zone");
        tcb_close(table);
        records[at] ^= (uint8_t)(1U << at % 7);
    }
    /* Whole records in each other's places. */
    memcpy(records, records + RECORD_SIZE, RECORD_SIZE);
    tcb_table *table = sample_open(file, columns, 3);
    assert_fails(filter_between(table, 0, 10, 20), TCB_ERR_CORRUPT, "zone 0 are damaged");
    tcb_close(table);
    free(file.bytes);
}
END_TEST

START_TEST(verifying_holds_the_bounds_against_the_values)
{
    test_file file = three_columns();
    spell_record(first_record(file), (uint64_t[]){ZERO + 1, ZERO + TCB_ZONE_ROWS - 1}, 2, 1, 0);
    tcb_table *table = sample_open(file, columns, 3);
    assert_fails(tcb_column_verify(tcb_column_at(table, 0), &test_error), TCB_ERR_CORRUPT,
                 "the bounds of zone 0 are not those of its values");
    assert_status(tcb_verify(table, &test_error), TCB_ERR_CORRUPT);
    tcb_close(table);
    free(file.bytes);
}
END_TEST

TCase *bounds_case(void)
{
    TCase *tests = tcase_create("bounds");
    tcase_add_test(tests, decided_zones_and_other_columns_are_not_read);
    tcase_add_test(tests, rows_that_are_ruled_out_are_not_read);
    tcase_add_test(tests, a_stored_index_is_used_only_for_few_rows);
    tcase_add_test(tests, the_records_are_as_specified);
    tcase_add_loop_test(tests, damaged_bounds_lose_no_rows, 0, 2);
    tcase_add_test(tests, verifying_holds_the_bounds_against_the_values);
    return tests;
}

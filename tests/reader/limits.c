/* Each limit, from both sides of its edge. The far side of the format's own is in bad.c. */
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

#include "reader/fixture.h"
#include "support/scratch.h"

enum { SMALL_HEAP = 64 << 10 };

static const char *const longest_columns[] = {
    "int DELTA_RLE: 0 2147483646 1",
    "string? DICT_RLE: RLE 268435455 255 1 63  1 'a'  MOST 0",
    "bigint BITPACK: x40 0 RLE  MOST 0 MOST 0 MOST 0 MOST 0 MOST 0 MOST 0 MOST 0 MOST 255",
    "double WHOLE: RLE 2147483646 1  1 2",
    "int[] ARRAY: DELTA_RLE RLE MOST 1  0 2147483646 1",
    "bool?[1] ARRAY: MOST RLE 268435456 255  RLE MOST 1",
};

START_TEST(the_most_rows_and_elements_need_next_to_no_memory)
{
    test_random random = test_random_start(70);
    spelling bytes = spell_table(106, TCB_MAX_ROWS, longest_columns[_i]);
    tcb_table *table = open_spelled(bytes, &(tcb_options){.memory_limit = SMALL_HEAP});
    const tcb_column *column = tcb_column_at(table, 0);
    require_agreement(column, 3000, &random);
    tcb_stats stats;
    assert_ok(tcb_column_stats(tcb_column_elements(column) ? tcb_column_elements(column) : column,
                               &stats, &test_error));
    ck_assert_uint_eq(stats.present + stats.absent, TCB_MAX_ROWS);
    tcb_close(table);
    free(bytes.data);
}
END_TEST

START_TEST(a_run_of_a_mixed_presence_byte_is_counted_whole)
{
    tcb_table *table = table_of(TCB_MAX_ROWS, "int? RLE: RLE 268435456 7  MOST 5");
    size_t present;
    assert_ok(
        tcb_count_present(tcb_column_at(table, 0), 2, TCB_MAX_ROWS - 8, &present, &test_error));
    ck_assert_uint_eq(present, 1 + 3 * (268435456 - 2) + 1);
    tcb_close(table);
}
END_TEST

START_TEST(one_row_may_hold_the_most_elements)
{
    tcb_table *table = table_of(2, "int[] ARRAY: DELTA_RLE RAW MOST 0  0 2147483646 1");
    const tcb_column *column = tcb_column_at(table, 0);
    tcb_range row;
    int32_t last;
    assert_ok(tcb_get_array(column, 0, &row, &test_error));
    assert_ok(tcb_get_i32(tcb_column_elements(column), row.count - 1, &last, &test_error));
    require(row.count == TCB_MAX_ROWS && last == TCB_MAX_ROWS - 1);
    tcb_close(table);
}
END_TEST

/* Three of them make a file of 6 GiB, which is all holes but for its head and its last byte. */
START_TEST(the_largest_blocks_fit_if_the_address_space_does)
{
    spelling head = {0};
    spell(&head, HEADER_106 "MOST 3  1 x01 RAW 1 i0x7FFFFFFF  2 x01 RAW 1 i0x7FFFFFFF "
                            "3 x01 RAW 1 i0x7FFFFFFF");
    test_put_file("t.tcb", head.data, head.size);
    int fd = open("t.tcb", O_WRONLY);
    require(pwrite(fd, "\1", 1, (off_t)head.size + 3 * (off_t)TCB_MAX_ROWS - 1) == 1 && !close(fd));
    free(head.data);
    tcb_table *table;
    tcb_status status =
        tcb_open("t.tcb", &(tcb_options){.memory_limit = SMALL_HEAP}, &table, &test_error);
    if (SIZE_MAX <= UINT32_MAX || !CAN_MAP) {
        assert_fails(status, TCB_ERR_LIMIT,
                     SIZE_MAX <= UINT32_MAX ? "limit of the address space" : "memory limit");
        return;
    }
    assert_ok(status);
    bool last[2];
    assert_ok(tcb_read_bool(tcb_column_at(table, 2), TCB_MAX_ROWS - 2, 2, last, NULL, &test_error));
    require(!last[0] && last[1]);
    require_agreement(tcb_column_at(table, 2), 100, &(test_random){0});
    tcb_close(table);
}
END_TEST

/* No rows, and tags that fall, so that they have to be sorted. */
static spelling wide_table(int64_t columns)
{
    spelling bytes = {0};
    spell(&bytes, HEADER_106 "0");
    spell_counter(&bytes, columns);
    for (int64_t tag = columns; tag; tag--) {
        spell_counter(&bytes, tag);
        spell(&bytes, "x02000200000000");
    }
    return bytes;
}

START_TEST(the_descriptor_limit_is_exact)
{
    spelling bytes = wide_table(131072);
    tcb_table *table = open_spelled(bytes, NULL);
    ck_assert_uint_eq(tcb_column_count(table), 131072);
    ck_assert_ptr_eq(tcb_column_by_tag(table, 131072), tcb_column_at(table, 0));
    ck_assert_ptr_eq(tcb_column_by_name(table, "c1"), tcb_column_at(table, 131071));
    require(!tcb_column_by_name(table, "c0") && !tcb_column_by_name(table, "d"));
    tcb_close(table);
    free(bytes.data);

    bytes = wide_table(131073);
    assert_fails(tcb_open_memory(bytes.data, bytes.size, &(tcb_options){.memory_limit = SMALL_HEAP},
                                 &table, &test_error),
                 TCB_ERR_LIMIT, "131073 columns are over the limit of 131072 descriptors");
    free(bytes.data);
}
END_TEST

static tcb_status view_within(spelling bytes, tcb_options options, uint64_t *allocated)
{
    tcb_table *table = open_spelled(bytes, &options);
    const tcb_column *column = tcb_column_at(table, 0);
    int32_t cell;
    assert_ok(tcb_get_i32(column, 0, &cell, &test_error));
    uint64_t before = tcb_table_describe(table).allocated_bytes;
    tcb_status status = tcb_column_view(column, TCB_AS_I32, &(tcb_view){0}, &test_error);
    *allocated = tcb_table_describe(table).allocated_bytes;
    require(status == TCB_OK || *allocated == before);
    assert_ok(tcb_get_i32(column, 1, &cell, NULL));
    tcb_close(table);
    return status;
}

START_TEST(the_memory_limit_is_exact)
{
    spelling bytes = spell_table(106, 10000, "int RLE: 10000 7");
    uint64_t needed, allocated;
    assert_ok(view_within(bytes, (tcb_options){0}, &needed));
    assert_ok(view_within(bytes, (tcb_options){.memory_limit = needed}, &allocated));
    char words[64];
    (void)snprintf(words, sizeof words, "memory limit of %" PRIu64 " bytes", needed - 1);
    assert_fails(view_within(bytes, (tcb_options){.memory_limit = needed - 1}, &allocated),
                 TCB_ERR_LIMIT, words);
    tcb_table *table;
    assert_fails(tcb_open_memory(bytes.data, bytes.size, &(tcb_options){.memory_limit = 1}, &table,
                                 &test_error),
                 TCB_ERR_LIMIT, "memory limit of 1 bytes");
    free(bytes.data);
}
END_TEST

static void *allocate_if_small(void *context, size_t size)
{
    (void)context;
    return size < SMALL_HEAP ? malloc(size) : NULL;
}

static void release_small(void *context, void *memory, size_t size)
{
    (void)context;
    (void)size;
    free(memory);
}

/* What the limit lets through reaches this, and is TCB_ERR_MEMORY. */
static const tcb_allocator small_allocator = {allocate_if_small, release_small, NULL};

/* A run of `rows` ints, in a file that an unknown extension fills up to `size`. */
static tcb_status view_by_default(size_t rows, size_t size)
{
    char words[128];
    spelling bytes = {0};
    (void)snprintf(words, sizeof words,
                   HEADER_106 "%zu 2  1 x02 RLE 1 i6  MOST x06 xff 1 i%zu  %zu 7", rows, size - 74,
                   rows);
    spell(&bytes, words);
    require(bytes.size == 74);
    spelling padded = {.data = calloc(size, 1), .size = size};
    require(padded.data);
    memcpy(padded.data, bytes.data, bytes.size);
    uint64_t allocated;
    tcb_status status =
        view_within(padded, (tcb_options){.allocator = &small_allocator}, &allocated);
    free(padded.data);
    free(bytes.data);
    return status;
}

START_TEST(the_default_is_a_gibibyte_or_64_times_the_file)
{
    const size_t gibibyte_of_ints = 1 << 28, margin = SMALL_HEAP / 4;
    assert_status(view_by_default(gibibyte_of_ints - margin, 100), TCB_ERR_MEMORY);
    assert_fails(view_by_default(gibibyte_of_ints, 16 << 20), TCB_ERR_LIMIT,
                 "memory limit of 1073741824 bytes");
    assert_status(view_by_default(gibibyte_of_ints / 2 * 3 - margin, 24 << 20), TCB_ERR_MEMORY);
    assert_fails(view_by_default(gibibyte_of_ints / 2 * 3, 24 << 20), TCB_ERR_LIMIT,
                 "memory limit of 1610612736 bytes");
}
END_TEST

START_TEST(a_dictionary_is_added_up_before_it_is_built)
{
    /* Each spells 4 GiB. */
    static const char *const columns[] = {
        "string? DICT_FRONT: RAW x01  65536  0 65536 x78*65536  x80800800*65535  0",
        "string? DICT_SEG: RAW x01  1 0 8192 x78*8192  1 524288 0*524288  0"};
    spelling bytes = spell_table(106, 1, columns[_i]);
    tcb_table *table = open_spelled(bytes, &(tcb_options){.allocator = &small_allocator});
    require_refusal(tcb_column_at(table, 0), TCB_ERR_LIMIT);
    assert_fails(tcb_verify(table, &test_error), TCB_ERR_LIMIT, "memory limit of 1073741824 bytes");
    assert_ok(tcb_is_present(tcb_column_at(table, 0), 0, &test_error));
    tcb_close(table);
    free(bytes.data);
}
END_TEST

/* Rows 1, 3, 5... are absent and hold an element. Leaving one out counts as 256 values, so a
 * fraction of the work reaches the limit. `filler` runs of one element make the block larger. */
static tcb_status stats_of_broken_arrays(size_t rows, size_t filler)
{
    char column[128];
    (void)snprintf(column, sizeof column, "int[1]? ARRAY: RLE %zu 85  RLE x0200*%zu %zu 7",
                   rows / 8, filler, rows - filler);
    tcb_table *table = table_of(rows, column);
    tcb_stats stats;
    tcb_status status =
        tcb_column_stats(tcb_column_elements(tcb_column_at(table, 0)), &stats, &test_error);
    require(status < 0 || stats.present == rows / 2);
    tcb_close(table);
    return status;
}

START_TEST(statistics_expand_only_so_far)
{
    /* Each pair of rows counts as 256 + 2 + 1 values. */
    const size_t most_rows = (size_t)((1 << 28) / 259) * 2 / 8 * 8;
    assert_ok(stats_of_broken_arrays(most_rows, 0));
    assert_fails(stats_of_broken_arrays(most_rows + 8, 0), TCB_ERR_LIMIT,
                 "expansion limit of 268435456 values");
    assert_ok(stats_of_broken_arrays(most_rows + 8, (1 << 28) / 4096 / 2));
}
END_TEST

TCase *limits_case(void)
{
    TCase *tests = test_case_with_scratch("limits");
    tcase_add_loop_test(tests, the_most_rows_and_elements_need_next_to_no_memory, 0,
                        TCB_COUNT_OF(longest_columns));
    tcase_add_test(tests, a_run_of_a_mixed_presence_byte_is_counted_whole);
    tcase_add_test(tests, one_row_may_hold_the_most_elements);
    tcase_add_test(tests, the_largest_blocks_fit_if_the_address_space_does);
    tcase_add_test(tests, the_descriptor_limit_is_exact);
    tcase_add_test(tests, the_memory_limit_is_exact);
    tcase_add_test(tests, the_default_is_a_gibibyte_or_64_times_the_file);
    tcase_add_loop_test(tests, a_dictionary_is_added_up_before_it_is_built, 0, 2);
    tcase_add_test(tests, statistics_expand_only_so_far);
    return tests;
}

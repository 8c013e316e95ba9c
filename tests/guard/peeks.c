/* The first chunks of a large table are checked from the file, and not from the mapping. */
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "guard/cases.h"
#include "table/table.h"

enum { LARGE_ROWS = TCB_LARGE_TABLE / sizeof(int32_t), LEAD = 5000 };

static void put_large_table(const char *path, int32_t mark)
{
    int32_t *numbers = malloc(LARGE_ROWS * sizeof *numbers);
    require(numbers);
    for (int32_t row = 0; row < LARGE_ROWS; row++)
        numbers[row] = mark + row;
    const tcb_field field = {"number", NUMBER_TAG, {.element = TCB_INT}};
    tcb_writer *writer;
    tcb_bytes bytes;
    assert_ok(
        tcb_writer_open(&(tcb_writer_options){.layout = TCB_LAYOUT_RAW}, &writer, &test_error));
    assert_ok(tcb_writer_add_column(writer, &field, &test_error));
    assert_ok(tcb_append(writer, 0, TCB_AS_I32, numbers, LARGE_ROWS, NULL, &test_error));
    assert_ok(tcb_writer_finish_memory(writer, &bytes.data, &bytes.size, &test_error));
    test_put_file(path, bytes.data, bytes.size);
    tcb_writer_close(writer);
    free(numbers);
}

static tcb_status read_old_number(const tcb_table *table, size_t row)
{
    int32_t number;
    TCB_TRY(tcb_get_i32(tcb_column_at(table, 0), row, &number, &test_error));
    ck_assert_int_eq(number, OLD_MARK + (int32_t)row);
    return TCB_OK;
}

static bool can_peek(const tcb_table *table, size_t at)
{
    uint8_t copy[100];
    const uint8_t *bytes = table->source.data + at;
    if (!tcb_guard_peek(table->guard, bytes, sizeof copy, copy))
        return false;
    ck_assert_mem_eq(copy, bytes, sizeof copy);
    return true;
}

START_TEST(a_large_mapping_has_a_few_peeks_at_its_own_bytes)
{
    if (!has_leases())
        return;
    test_random random = test_random_start(1);
    put_large_table("live.tcb", OLD_MARK);
    shell("head -c 5000 /dev/zero | cat - live.tcb >behind");
    int fd = open("behind", O_RDONLY);
    tcb_table *table;
    assert_ok(tcb_open_fd(fd, LEAD, TCB_TO_END, NULL, &table, &test_error));
    require(close(fd) == 0);
    ck_assert(!can_peek(table, table->source.size - 1));
    size_t peeks = 0;
    while (peeks < 100 && can_peek(table, test_random_below(&random, TCB_LARGE_TABLE)))
        peeks++;
    ck_assert(peeks >= 2 && peeks < 100);
    tcb_close(table);
}
END_TEST

START_TEST(a_first_cell_finds_damage_to_its_chunk_or_its_checksum)
{
    put_large_table("live.tcb", OLD_MARK);
    size_t end = extent_in_file("live.tcb", NUMBER_TAG).first + TCB_LARGE_TABLE;
    tcb_table *table;
    assert_ok(tcb_open("live.tcb", NULL, &table, &test_error));
    size_t end_of_sums = (size_t)table->slots[2].offset;
    tcb_close(table);
    test_damage_file("live.tcb", (_i ? end_of_sums : end) - 1);
    tcb_status status = tcb_open("live.tcb", NULL, &table, &test_error);
    if (status == TCB_OK) { /* without a lease, opening checks the checksums themselves */
        assert_ok(read_old_number(table, 0));
        status = read_old_number(table, LARGE_ROWS - 2);
    }
    assert_fails(status, TCB_ERR_CORRUPT, "checksum");
    tcb_close(table);
}
END_TEST

START_TEST(there_is_no_peek_at_an_overwritten_file)
{
    if (!has_leases())
        return;
    put_large_table("live.tcb", OLD_MARK);
    put_large_table("new.tcb", NEW_MARK);
    tcb_table *table;
    assert_ok(tcb_open("live.tcb", NULL, &table, &test_error));
    assert_ok(read_old_number(table, 0));
    shell("cp new.tcb live.tcb");
    ck_assert(!can_peek(table, LEAD));
    assert_ok(read_old_number(table, LARGE_ROWS / 2));
    tcb_close(table);
}
END_TEST

TCase *peeks_case(void)
{
    TCase *tests = test_case_with_scratch("peeks");
    tcase_add_test(tests, a_large_mapping_has_a_few_peeks_at_its_own_bytes);
    tcase_add_loop_test(tests, a_first_cell_finds_damage_to_its_chunk_or_its_checksum, 0, 2);
    tcase_add_test(tests, there_is_no_peek_at_an_overwritten_file);
    return tests;
}

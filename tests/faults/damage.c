/* Files that are cut short, or in which one byte has changed. */
#include "faults/cases.h"
#include "faults/samples.h"
#include "format/format.h"
#include "support/oracle.h"
#include "writer/model.h"

enum { FEW_ROWS = 2, ROWS_WITH_LISTS = 130, MOST_CHANGED_BYTES = 400 };

static void cut_at_every_length(tcb_bytes whole)
{
    for (size_t size = 0; size < whole.size; size++) {
        fenced_bytes cut = fence_in((tcb_bytes){whole.data, size}, true);
        tcb_table *table;
        assert_status(tcb_open_memory(cut.data, size, NULL, &table, &test_error),
                      size < TCB_VERSION_AT ? TCB_ERR_NOT_TCB : TCB_ERR_CORRUPT);
        require(!table);
    }
}

START_TEST(every_truncation_is_refused)
{
    visit_each_encoding(FEW_ROWS, _i, cut_at_every_length);
}
END_TEST

/* The samples of a version share their header, so only the first needs it changed. */
static size_t first_unseen_byte(tcb_bytes bytes)
{
    static bool seen[2];
    bool is_signed = bytes.data[0] == 'T', was_seen = seen[is_signed];
    seen[is_signed] = true;
    return !was_seen ? 0 : is_signed ? TCB_SIGNED_HEADER_SIZE : TCB_VERSION_AT + 1;
}

static void require_oracle_agrees(test_digester *digester, fenced_bytes file, size_t at)
{
    const tcb_options options = {.accept_102 = true, .skip_checksums = true};
    test_compare_with_oracle(digester, file.data, file.size, &options, 1);
    if (digester->breach)
        ck_abort_msg("byte %zu of %zu as 0x%02x: %s (%s)", at, file.size, file.data[at],
                     digester->breach, digester->error.message);
}

static void try_every_value_of_every_byte(tcb_bytes whole)
{
    test_digester digester = start_digester(whole.size);
    digester.most = 100;
    fenced_bytes file = fence_in(whole, true);
    for (size_t at = first_unseen_byte(whole); at < whole.size; at++) {
        /* The last turn puts the byte back. */
        for (unsigned turn = 0; turn < 256; turn++) {
            file.writable[at]++;
            require_oracle_agrees(&digester, file, at);
        }
    }
}

START_TEST(a_changed_bare_file_reads_as_verifying_and_the_parser_say)
{
    visit_each_encoding(FEW_ROWS, true, try_every_value_of_every_byte);
}
END_TEST

static void require_error_or_truth(const tcb_table *table, const uint64_t truth[PATH_COUNT],
                                   test_digester *digester)
{
    unsigned path = (unsigned)test_random_below(&digester->random, PATH_COUNT);
    tcb_status status = test_digest_by(digester, tcb_column_at(table, 0), path);
    require(!digester->breach);
    if (status == TCB_OK ? digester->digest != truth[path] : status != TCB_ERR_CORRUPT)
        ck_abort_msg("path %u: %s", path, status ? digester->error.message : "a wrong answer");
    assert_status(tcb_verify(table, &test_error), TCB_ERR_CORRUPT);
}

/* Gives each byte `changes` of its 255 other values. Of a large sample, as many bytes are drawn as
 * a small one has. */
static void change_checksummed_bytes(tcb_bytes whole, unsigned changes)
{
    uint64_t truth[PATH_COUNT];
    tcb_table *table = open_bytes(whole);
    bool is_signed = tcb_table_describe(table).version >= TCB_SINCE_SIGNED_HEADER;
    for (unsigned path = 0; path < PATH_COUNT; path++)
        truth[path] = digest_of(tcb_column_at(table, 0), path);
    tcb_close(table);

    test_digester digester = start_digester(whole.size);
    digester.sound = true;
    fenced_bytes file = fence_in(whole, true);
    size_t reach = 2 * (whole.size / MOST_CHANGED_BYTES) + 1;
    for (size_t at = 0; at < whole.size; at += 1 + test_random_below(&digester.random, reach)) {
        if (is_signed && at >= TCB_MAC_AT && at < TCB_KEY_CHECK_AT)
            continue; /* a reader without the key ignores the MAC */
        size_t first = test_random_below(&digester.random, 255);
        for (size_t i = 0; i < changes; i++) {
            file.writable[at] = (uint8_t)(whole.data[at] + 1 + (first + i) % 255);
            if (tcb_open_memory(file.data, file.size, NULL, &table, NULL) == TCB_OK)
                require_error_or_truth(table, truth, &digester);
            tcb_close(table);
        }
        file.writable[at] = whole.data[at];
    }
}

static void change_in_every_way(tcb_bytes whole)
{
    change_checksummed_bytes(whole, 255);
}

static void change_once(tcb_bytes whole)
{
    change_checksummed_bytes(whole, 1);
}

START_TEST(a_changed_file_with_checksums_gives_an_error_or_the_truth)
{
    visit_each_index(FEW_ROWS, change_in_every_way);
    visit_each_encoding(FEW_ROWS, false, change_in_every_way);
    visit_each_encoding(ROWS_WITH_LISTS, false, change_once);
}
END_TEST

/* The extensions lie between the descriptors and the data. */
static void change_unguarded_extensions(tcb_bytes whole)
{
    test_digester digester = start_digester(whole.size);
    tcb_table *table = open_bytes(whole);
    size_t end = tcb_column_extent(tcb_column_at(table, 0)).first;
    size_t first = end - (size_t)tcb_table_describe(table).extension_bytes;
    tcb_close(table);
    fenced_bytes file = fence_in(whole, true);
    for (size_t at = first; at < end; at++) {
        file.writable[at] ^= (uint8_t)(1U << test_random_below(&digester.random, 8));
        require_oracle_agrees(&digester, file, at);
        file.writable[at] = whole.data[at];
    }
}

START_TEST(with_checksums_skipped_changed_extensions_keep_reads_in_bounds)
{
    visit_each_index(20, change_unguarded_extensions);
    visit_each_encoding(ROWS_WITH_LISTS, false, change_unguarded_extensions);
}
END_TEST

/* A cell is loaded as the 8 bytes that start with it, but for the last few of a table. */
START_TEST(cells_of_any_width_are_read_within_the_table)
{
    enum { MOST_ROWS = 200 };
    test_random random = test_random_start(70 + (uint64_t)_i);
    for (unsigned width = 1; width <= 64; width++) {
        int64_t values[MOST_ROWS], cell;
        size_t rows = MOST_ROWS - test_random_below(&random, MOST_ROWS);
        for (size_t row = 0; row < rows; row++)
            values[row] = (int64_t)test_random_next(&random) >> (64 - width);
        tcb_writer *writer = open_writer((tcb_writer_options){.bare = _i});
        declare(writer, "c", (tcb_type){.element = TCB_BIGINT});
        assert_ok(tcb_append(writer, 0, TCB_AS_I64, values, rows, NULL, &test_error));
        fenced_bytes file = fence_in(finish(writer), true);
        tcb_table *table = open_bytes((tcb_bytes){file.data, file.size});
        for (size_t row = 0; row < rows; row++)
            require(tcb_get_i64(tcb_column_at(table, 0), row, &cell, NULL) == TCB_OK &&
                    cell == values[row]);
        require(tcb_get_i64(tcb_column_at(table, 0), rows, &cell, NULL) == TCB_ERR_RANGE && !cell);
        tcb_close(table);
        tcb_writer_close(writer);
    }
}
END_TEST

TCase *damage_case(void)
{
    TCase *tests = tcase_create("damage");
    tcase_add_loop_test(tests, every_truncation_is_refused, 0, 2);
    tcase_add_test(tests, a_changed_bare_file_reads_as_verifying_and_the_parser_say);
    tcase_add_test(tests, a_changed_file_with_checksums_gives_an_error_or_the_truth);
    tcase_add_test(tests, with_checksums_skipped_changed_extensions_keep_reads_in_bounds);
    tcase_add_loop_test(tests, cells_of_any_width_are_read_within_the_table, 0, 2);
    return tests;
}

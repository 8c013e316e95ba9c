/* Files with our extensions: damage is found where it lies, and a wrong root is refused. */
#include "format/extension.h"
#include "kernels/kernels.h"
#include "reader/fixture.h"

enum { CHUNK = 1 << TCB_DEFAULT_CHUNK_SHIFT };

START_TEST(damage_in_one_column_leaves_the_rest)
{
    test_random random = test_random_start(80 + (uint64_t)_i);
    model_table model = {.rows = 1 + test_random_below(&random, 3000)};
    spelling bytes = write_at_random(&model, 4, false, &random);
    size_t victim = test_random_below(&random, model.count);
    tcb_table *table = open_spelled(bytes, NULL);
    tcb_range extent = tcb_column_extent(tcb_column_at(table, victim));
    size_t damaged = test_random_below(&random, extent.count);
    bytes.data[extent.first + damaged] ^= (uint8_t)(1U << test_random_below(&random, 8));

    /* A cell may fail, but none may be wrong. */
    require(model_compare_cells(&model, table) != TCB_ERR_LIMIT);
    assert_fails(tcb_verify(table, &test_error), TCB_ERR_CORRUPT, "checksum mismatch");
    ck_assert_int_eq(test_error.tag, model.columns[victim].field.tag);
    ck_assert_uint_eq(test_error.offset, extent.first + damaged / CHUNK * CHUNK);
    assert_status(tcb_column_warm(tcb_column_at(table, victim), NULL), TCB_ERR_CORRUPT);
    agree_verdict verdict;
    ck_assert_msg(agree_on_table(table, 200, &random, &verdict), "%s", verdict.fault);
    for (size_t i = 0; i < model.count; i++)
        if (i != victim)
            require_agreement(tcb_column_at(table, i), 200, &random);
    tcb_close(table);
    model_free(&model);
    free(bytes.data);
}
END_TEST

START_TEST(only_the_damaged_chunk_is_lost_unless_checksums_are_skipped)
{
    enum { PER_CHUNK = CHUNK / sizeof(int32_t), ROWS = 3 * PER_CHUNK };
    static int32_t values[ROWS];
    tcb_writer *writer = open_writer((tcb_writer_options){.layout = TCB_LAYOUT_RAW});
    declare(writer, "id", (tcb_type){.element = TCB_INT});
    assert_ok(tcb_append(writer, 0, TCB_AS_I32, values, ROWS, NULL, &test_error));
    tcb_bytes written = finish(writer);
    spelling bytes = {0};
    spell_bytes(&bytes, written.data, written.size);
    tcb_writer_close(writer);

    tcb_table *table = open_spelled(bytes, &(tcb_options){.skip_checksums = _i});
    const tcb_column *column = tcb_column_at(table, 0);
    bytes.data[tcb_column_extent(column).first + CHUNK] = 9;
    tcb_status in_the_chunk = _i ? TCB_OK : TCB_ERR_CORRUPT;
    const uint8_t *borrowed;
    for (uint32_t row = 0; row < ROWS; row++) {
        tcb_status expected = row / PER_CHUNK == 1 ? in_the_chunk : TCB_OK;
        assert_status(tcb_get_i32(column, row, values, &test_error), expected);
        assert_status(tcb_gather_i32(column, &row, 1, values, NULL, &test_error), expected);
        assert_status(tcb_borrow_values(column, row, 1, &borrowed, &test_error), expected);
    }
    assert_status(tcb_read_i32(column, 0, ROWS, values, NULL, &test_error), in_the_chunk);
    assert_status(tcb_column_view(column, TCB_AS_I32, &(tcb_view){0}, &test_error), in_the_chunk);
    assert_status(tcb_column_stats(column, &(tcb_stats){0}, &test_error), in_the_chunk);
    assert_fails(tcb_verify(table, &test_error), TCB_ERR_CORRUPT,
                 "column 1 (id): checksum mismatch in the chunk");
    tcb_close(table);
    free(bytes.data);
}
END_TEST

static void spell_extension(spelling *out, int32_t tag, size_t size)
{
    spell_counter(out, tag);
    spell(out, "x06 xff 1");
    spell_bytes(out, &(uint32_t){(uint32_t)size}, sizeof(uint32_t));
}

static void spell_sum(spelling *out, uint64_t sum)
{
    spell_bytes(out, &sum, sizeof sum);
}

/* 130 varints of 7, with this ROOT and this SEEK, and the right checksums. */
static spelling extended_table(const char *root_words, const char *seek_words)
{
    spelling root = {0}, seek = {0}, block = {0}, out = {0};
    spell(&root, root_words);
    spell(&seek, seek_words);
    spell(&block, "7*130");
    spell(&out, HEADER_106 "130 4");
    spell_extension(&out, TCB_TAG_ROOT, root.size + TCB_CHECKSUM_SIZE);
    spell_extension(&out, TCB_TAG_SUMS, 2 * (size_t)TCB_CHECKSUM_SIZE);
    spell_extension(&out, TCB_TAG_SEEK, seek.size);
    spell(&out, "1 x02 VARINT 1 i130");
    spell_bytes(&out, root.data, root.size);
    spell_sum(&out, tcb_root_checksum(out.data, out.size, 106));
    spell_sum(&out, tcb_kernels()->checksum(seek.data, seek.size));
    spell_sum(&out, tcb_kernels()->checksum(block.data, block.size));
    spell_bytes(&out, seek.data, seek.size);
    spell_bytes(&out, block.data, block.size);
    free(root.data);
    free(seek.data);
    free(block.data);
    return out;
}

#define STRIDE_OF_1 "1 0 0  0*6"

static const struct {
    const char *root;
    const char *seek;
    tcb_status at_open, at_reading, at_verifying;
    const char *words;
} roots[] = {
    {"x01 x0c  x00 9 'id'", STRIDE_OF_1, TCB_OK, TCB_OK, TCB_OK, ""},
    {"x01 x1e  x63 9 ''", STRIDE_OF_1, TCB_OK, TCB_OK, TCB_OK, ""},
    {"x02 x0c  x00 9 'id'", STRIDE_OF_1, TCB_ERR_UNSUPPORTED,
     .words = "extension version 2 is not supported (expected 1)"},
    {"x01 x05  x00 9 'id'", STRIDE_OF_1, TCB_ERR_CORRUPT, .words = "chunk size is out of range"},
    {"x01 x1f  x00 9 'id'", STRIDE_OF_1, TCB_ERR_CORRUPT, .words = "chunk size is out of range"},
    {"x01 x06  x00 9 'id'", STRIDE_OF_1, TCB_ERR_CORRUPT, .words = "one checksum for each chunk"},
    {"x01 x0c  x00 9 1 x00", STRIDE_OF_1, TCB_ERR_CORRUPT, .words = "name holds NUL"},
    {"x01 x0c  x00 9 1 xff", STRIDE_OF_1, TCB_ERR_CORRUPT, .words = "name is not UTF-8"},
    {"x01 x0c  x00 9 5 x61", STRIDE_OF_1, TCB_ERR_CORRUPT, .words = "data ends early"},
    {"x01 x0c  x00 9 '' x00", STRIDE_OF_1, TCB_ERR_CORRUPT, .words = "goes on after the last"},
    {"x01 x0c  x00 8 'id'", STRIDE_OF_1, TCB_ERR_CORRUPT, .words = "seek points differ in size"},
    {"x01 x0c  x00 9 'id'", "6 0 0  0*6", TCB_OK, TCB_ERR_CORRUPT, TCB_ERR_CORRUPT,
     "does not match its seek points"},
    {"x01 x0c  x00 9 'id'", "2 0 0  0*6", TCB_OK, TCB_ERR_CORRUPT, TCB_ERR_CORRUPT,
     "does not match its seek points"},
    {"x01 x0c  x00 9 'id'", "0 0 0  0*5 4", TCB_OK, TCB_ERR_CORRUPT, TCB_ERR_CORRUPT,
     "does not match its seek points"},
    /* A point may lie anywhere, and reading from it stays within the block. */
    {"x01 x0c  x00 13 'id'", "0 0 0  0*5 4  i-1", TCB_OK, TCB_ERR_CORRUPT, TCB_ERR_CORRUPT,
     "does not match its seek points"},
};

START_TEST(extensions_are_checked_beyond_their_checksums)
{
    spelling bytes = extended_table(roots[_i].root, roots[_i].seek);
    tcb_table *table;
    test_error.message[0] = '\0';
    assert_status(tcb_open_memory(bytes.data, bytes.size, NULL, &table, &test_error),
                  roots[_i].at_open);
    if (table) {
        int32_t last;
        assert_status(tcb_get_i32(tcb_column_at(table, 0), 129, &last, NULL), roots[_i].at_reading);
        assert_status(tcb_verify(table, &test_error), roots[_i].at_verifying);
    }
    ck_assert_msg(strstr(test_error.message, roots[_i].words), "%s", test_error.message);
    tcb_close(table);
    free(bytes.data);
}
END_TEST

TCase *checksums_case(void)
{
    TCase *tests = tcase_create("checksums");
    tcase_add_loop_test(tests, damage_in_one_column_leaves_the_rest, 0, 32);
    tcase_add_loop_test(tests, only_the_damaged_chunk_is_lost_unless_checksums_are_skipped, 0, 2);
    tcase_add_loop_test(tests, extensions_are_checked_beyond_their_checksums, 0,
                        TCB_COUNT_OF(roots));
    return tests;
}

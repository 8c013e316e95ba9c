/* Files with our extensions: damage is found where it lies, and their contents are not trusted. */
#include <stdio.h>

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

#define INTS "x02 VARINT 1"

static const struct {
    const char *root;
    tcb_status status;
    const char *words;
} roots[] = {
    {"x01 x0c  x00 9 0 'id'", TCB_OK, ""},
    {"x01 x1e  x63 9 0 ''", TCB_OK, ""},
    {"x02 x0c 7 0 0 0 0 0 0 0 x04  x00 '' 9 0 0 0 0 'id'", TCB_OK, ""},
    {"x03 x0c  x00 9 0 'id'", TCB_ERR_UNSUPPORTED, "extension version 3 is not supported"},
    {"x01 x05  x00 9 0 'id'", TCB_ERR_CORRUPT, "the chunk size is out of range"},
    {"x01 x1f  x00 9 0 'id'", TCB_ERR_CORRUPT, "the chunk size is out of range"},
    {"x01 x06  x00 9 0 'id'", TCB_ERR_CORRUPT, "there is not one checksum for each chunk"},
    {"x01 x0c  x00 9 0 1 x00", TCB_ERR_CORRUPT, "a column name holds NUL"},
    {"x01 x0c  x00 9 0 1 xff", TCB_ERR_CORRUPT, "a column name is not UTF-8"},
    {"x01 x0c  x00 9 0 5 x61", TCB_ERR_CORRUPT, "data ends early"},
    {"x01 x0c  x00 9 0 '' x00", TCB_ERR_CORRUPT, "the root extension goes on"},
    {"x01 x0c  x00 8 0 'id'", TCB_ERR_CORRUPT, "slices differ in size"},
};

START_TEST(the_root_is_checked_beyond_its_checksum)
{
    spelling bytes = extended_table(roots[_i].root, TCB_SLICE_SEEK, "1 0 0  0*6", INTS, "7*130");
    tcb_table *table;
    tcb_status status = tcb_open_memory(bytes.data, bytes.size, NULL, &table, &test_error);
    assert_fails(table ? tcb_verify(table, &test_error) : status, roots[_i].status,
                 roots[_i].words);
    require(status == roots[_i].status);
    tcb_close(table);
    free(bytes.data);
}
END_TEST

/* Fields come from an outline while it lasts. The block has one-bit values over 7. */
static const struct {
    const char *outline;
    tcb_status at_reading;
    const char *words; /* of verifying, which comes to the needless seek points last */
} outlines[] = {
    {"3 x01 7 RAW", TCB_OK, "does not match its seek points"},
    {"1 x01", TCB_OK, "does not match its outline"},
    {"3 x01 8 RAW", TCB_OK, "does not match its outline"},
    {"3 x40 7 RAW", TCB_ERR_CORRUPT, "does not match its outline"},
    {"2 x01 xff", TCB_ERR_CORRUPT, "does not match its outline"},
};

START_TEST(an_outline_is_bounded_and_verified)
{
    char root[48];
    (void)snprintf(root, sizeof root, "x01 x0c  x00 9 %s ''", outlines[_i].outline);
    spelling bytes =
        extended_table(root, TCB_SLICE_SEEK, "0 0 0  0*6", "x02 BITPACK 1", "x01 7 RAW x00*17");
    tcb_table *table = open_spelled(bytes, NULL);
    assert_status(tcb_get_i32(tcb_column_at(table, 0), 129, &(int32_t){0}, &test_error),
                  outlines[_i].at_reading);
    assert_fails(tcb_verify(table, &test_error), TCB_ERR_CORRUPT, outlines[_i].words);
    tcb_close(table);
    free(bytes.data);
}
END_TEST

START_TEST(varints_of_one_length_are_addressed)
{
    static const char *const blocks[] = {"-64*65 63*65", "-8192*65 64*65", "-1048576*65 8192*65",
                                         "-134217728*65 1048576*65", "-2147483648*65 MOST*65"};
    char seek[32];
    (void)snprintf(seek, sizeof seek, "%d 0 0  0*6", _i + 1);
    spelling bytes = extended_table("x01 x0c  x00 9 0 ''", TCB_SLICE_SEEK, seek, INTS, blocks[_i]);
    tcb_table *table = open_spelled(bytes, NULL);
    require_agreement(tcb_column_at(table, 0), MOST_ITEMS, &(test_random){0});
    tcb_close(table);
    free(bytes.data);
}
END_TEST

START_TEST(a_long_name_is_cut_between_characters_and_leaves_the_cause)
{
    spelling bytes = extended_table(_i ? "x01 x0c  x00 9 0 901 x61 xeab280*300"
                                       : "x01 x0c  x00 9 0 900 xeab280*300",
                                    TCB_SLICE_SEEK, "1 0 0  0*6", INTS, "7*130");
    tcb_table *table = open_spelled(bytes, NULL);
    assert_fails(tcb_is_present(tcb_column_at(table, 0), 130, &test_error), TCB_ERR_RANGE,
                 "\xea\xb2\x80): row 130 is out of range; there are 130");
    tcb_close(table);
    free(bytes.data);
}
END_TEST

START_TEST(a_message_stays_one_line_of_utf8)
{
    spelling bytes =
        extended_table("x01 x0c  x00 9 0 4 x610d0a62", TCB_SLICE_SEEK, "1 0 0  0*6", INTS, "7*130");
    tcb_table *table = open_spelled(bytes, NULL);
    assert_fails(tcb_is_present(tcb_column_at(table, 0), 130, &test_error), TCB_ERR_RANGE,
                 "(a\\r\\nb): row 130");
    assert_fails(tcb_pack_folder("caf\xE9", "pack", NULL, &test_error), TCB_ERR_IO, "caf\\xe9");
    tcb_close(table);
    free(bytes.data);
}
END_TEST

/* Two groups of entries, the second at offset 97, and 130 codes of the last entry. */
#define TWO_GROUPS(last) "x06 DICT_FRONT_RLE 1", "33  0 'a' x020261*31 " last " 130 32"

/* Each reads row 100, and of arrays element 500. SEEK starts with a stride, two sizes of text
 * and the sizes of the six lists of points. */
static const struct {
    const char *seek;
    const char *shape;
    const char *block;
    const char *words;
} misled[] = {
    {"6 0 0  0*6", INTS, "7*130", "an impossible varint length"},
    {"2 0 0  0*6", INTS, "7*130", "the directory does not fit the counters"},
    {"0 0 0  0*5 4", INTS, "7*130", "data ends early"},
    {"1 0 0  0*6", INTS, "7*100 xff*6 7*24", "a varint is unfinished"},
    {"2 0 0  0*6", INTS, "64*100 xff*6 64*27", "a varint is unfinished"},
    {"3 0 0  0*6", INTS, "8192*100 xff*6 8192*28", "a varint is unfinished"},
    {"1 0 0  0*6", "x06 DICT 1", "1 'a'  0*100 1 0*29", "outside the dictionary"},
    {"2 0 0  0*6", "x03 DICT 1", "1 l7  x8000*100 x8100 x8000*29", "outside the dictionary"},
    {"0 0 0  0*5 16  i-1 i0 l50", "x02 RLE 1", "65 7 65 8", "data ends early"},
    {"0 0 0  0*6", "x06 DICT_RLE 1", "33 ''*33  130 0", "the seek points do not fit"},
    {"0 0 1  0*4 16 0  i97 i0 l0", TWO_GROUPS("1 'a'"), "larger than it was found to be"},
    {"0 0 99  0*4 16 0  i97 i5 l0", TWO_GROUPS("1 'a'"), "has no entry to come from"},
    {"0 0 99  0*4 16 0  i97 i0 l0", TWO_GROUPS("9 'a'"), "longer than the entry before it"},
    {"0 0 0  0*6", "x22 ARRAY 0", "RLE RAW 1*100 -1 1*29  128 7", "lengths do not fit"},
    {"0 0 0  0*5 20  i260 i130 l999 i0", "x20 RAW 0", "x020e*130", "too few elements"},
};

static tcb_status read_misled(const tcb_column *column, bool by_gather)
{
    tcb_value value;
    if (tcb_column_elements(column)) {
        TCB_TRY(tcb_get_array(column, 100, &(tcb_range){0}, &test_error));
        return tcb_get_i32(tcb_column_elements(column), 500, &value.i32, &test_error);
    }
    tcb_ctype as = test_own_ctype(column);
    return by_gather ? tcb_gather(column, as, &(uint32_t){100}, 1, &value, NULL, &test_error)
                     : tcb_get(column, as, 100, &value, &test_error);
}

START_TEST(wrong_seek_points_lead_to_errors_within_the_block)
{
    spelling seek = {0};
    char root[32];
    spell(&seek, misled[_i].seek);
    (void)snprintf(root, sizeof root, "x01 x0c  x00 %zu 0 ''", seek.size);
    spelling bytes =
        extended_table(root, TCB_SLICE_SEEK, misled[_i].seek, misled[_i].shape, misled[_i].block);
    tcb_table *table = open_spelled(bytes, NULL);
    const tcb_column *column = tcb_column_at(table, 0);
    for (int pass = 0; pass < 3; pass++)
        assert_fails(read_misled(column, pass == 1), TCB_ERR_CORRUPT, misled[_i].words);
    assert_status(tcb_verify(table, &test_error), TCB_ERR_CORRUPT);
    agree_verdict verdict;
    ck_assert_msg(agree_on_table(table, MOST_ITEMS, &(test_random){0}, &verdict), "%s",
                  verdict.fault);
    tcb_close(table);
    free(seek.data);
    free(bytes.data);
}
END_TEST

/* Gathers list their chunks first. Rows near the damage find the items that straddle two. */
START_TEST(a_gather_checks_the_chunks_that_its_cells_do)
{
    enum { ROWS = 9000, MOST_PICKS = 600 };
    static const tcb_element elements[] = {TCB_INT, TCB_BIGINT, TCB_DOUBLE, TCB_UUID};
    test_random random = test_random_start(700 + (uint64_t)_i);
    model_table model = {.rows = ROWS};
    model_add_column(&model, &random, (tcb_type){.element = elements[_i % 4], .nullable = _i & 4});
    tcb_writer *writer;
    tcb_bytes written = model_bytes(&model, &(tcb_writer_options){0}, &random, &writer);
    spelling bytes = {0};
    spell_bytes(&bytes, written.data, written.size);
    tcb_table *table = open_spelled(bytes, NULL);
    tcb_range block = tcb_column_extent(tcb_column_at(table, 0));
    tcb_ctype as = test_own_ctype(tcb_column_at(table, 0));
    tcb_close(table);
    bytes.data[block.first + test_random_below(&random, block.count)] ^= 1;

    static tcb_value values[MOST_PICKS];
    static bool is_damaged[ROWS];
    table = open_spelled(bytes, NULL);
    for (size_t row = 0; row < ROWS; row++)
        is_damaged[row] = tcb_get(tcb_column_at(table, 0), as, row, values, NULL) < 0;
    tcb_close(table);
    for (size_t edge = 0; edge < ROWS; edge++) {
        if (edge && edge + 1 < ROWS && is_damaged[edge - 1] == is_damaged[edge + 1])
            continue;
        uint32_t rows[MOST_PICKS];
        size_t count = 2 + test_random_below(&random, MOST_PICKS - 1);
        for (size_t i = 0; i < count; i++) {
            rows[i] = (uint32_t)test_random_below(&random, ROWS);
            rows[i] = is_damaged[rows[i]] ? (uint32_t)edge : rows[i];
        }
        rows[count / 2] = (uint32_t)edge;
        table = open_spelled(bytes, NULL);
        assert_status(
            tcb_gather(tcb_column_at(table, 0), as, rows, count, values, NULL, &test_error),
            is_damaged[edge] ? TCB_ERR_CORRUPT : TCB_OK);
        tcb_close(table);
    }
    tcb_writer_close(writer);
    model_free(&model);
    free(bytes.data);
}
END_TEST

TCase *checksums_case(void)
{
    TCase *tests = tcase_create("checksums");
    tcase_add_loop_test(tests, damage_in_one_column_leaves_the_rest, 0, 32);
    tcase_add_loop_test(tests, only_the_damaged_chunk_is_lost_unless_checksums_are_skipped, 0, 2);
    tcase_add_loop_test(tests, the_root_is_checked_beyond_its_checksum, 0, TCB_COUNT_OF(roots));
    tcase_add_loop_test(tests, varints_of_one_length_are_addressed, 0, TCB_COUNTER32_MAX_SIZE);
    tcase_add_loop_test(tests, a_long_name_is_cut_between_characters_and_leaves_the_cause, 0, 2);
    tcase_add_test(tests, a_message_stays_one_line_of_utf8);
    tcase_add_loop_test(tests, wrong_seek_points_lead_to_errors_within_the_block, 0,
                        TCB_COUNT_OF(misled));
    tcase_add_loop_test(tests, an_outline_is_bounded_and_verified, 0, TCB_COUNT_OF(outlines));
    tcase_add_loop_test(tests, a_gather_checks_the_chunks_that_its_cells_do, 0, 32);
    return tests;
}

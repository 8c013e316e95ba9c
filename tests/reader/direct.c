/* The direct route: which columns take it, what it costs, and directories that lie. */
#include <stdio.h>

#include "column/cell.h"
#include "reader/fixture.h"

static bool has_direct_cells(const tcb_column *column)
{
    const tcb_column *holder = tcb_value_holder(column);
    size_t length;
    assert_ok(tcb_column_length(holder, &length, &test_error));
    return tcb_direct_rows(holder, holder->ctype) == length;
}

START_TEST(the_default_layout_is_direct_with_nothing_built)
{
    test_random random = test_random_start(100 + (uint64_t)_i);
    model_table model = {.rows = _i < 2 ? 40 : 3000};
    tcb_writer_options options = {.version = _i % 2 ? 106 : 107};
    while (model.count < MODEL_MOST_COLUMNS)
        model_add_column(&model, &random, model_random_type(&random, options.version));
    tcb_writer *writer;
    tcb_table *table = open_bytes(model_bytes(&model, &options, &random, &writer));
    for (size_t i = 0; i < model.count; i++) {
        const tcb_column *column = tcb_column_at(table, i);
        uint64_t closed = tcb_table_describe(table).allocated_bytes;
        assert_ok(tcb_column_encodings(column, &(tcb_encodings){0}, &test_error));
        uint64_t open = tcb_table_describe(table).allocated_bytes;
        assert_ok(tcb_column_warm(column, &test_error));
        require(has_direct_cells(column) && open - closed < 4096);
        ck_assert_uint_eq(tcb_table_describe(table).allocated_bytes, open);
    }
    assert_ok(model_compare_cells(&model, table));
    tcb_close(table);
    tcb_writer_close(writer);
    model_free(&model);
}
END_TEST

START_TEST(warming_makes_any_encoding_direct)
{
    test_random random = test_random_start(110 + (uint64_t)_i);
    model_table model = {.rows = 1 + test_random_below(&random, 3000)};
    spelling bytes = write_at_random(&model, MODEL_MOST_COLUMNS, _i % 2, &random);
    tcb_table *table = open_spelled(bytes, NULL);
    for (size_t i = 0; i < model.count; i++) {
        assert_ok(tcb_column_warm(tcb_column_at(table, i), &test_error));
        require(has_direct_cells(tcb_column_at(table, i)));
    }
    assert_ok(model_compare_cells(&model, table));
    tcb_close(table);
    model_free(&model);
    free(bytes.data);
}
END_TEST

START_TEST(warming_leaves_half_of_the_memory_limit)
{
    spelling bytes = spell_table(106, 100000, "int DELTA: 1*100000");
    tcb_table *table = open_spelled(bytes, &(tcb_options){.memory_limit = _i ? 700000 : 500000});
    const tcb_column *column = tcb_column_at(table, 0);
    assert_ok(tcb_column_warm(column, &test_error));
    require(has_direct_cells(column) == _i);
    require_agreement(column, 300, &(test_random){0});
    tcb_close(table);
    free(bytes.data);
}
END_TEST

static tcb_table *table_of_values(tcb_writer **writer, tcb_writer_options options, tcb_ctype as,
                                  const void *values, size_t count)
{
    *writer = open_writer(options);
    declare(*writer, "c", (tcb_type){.element = as == TCB_AS_I32 ? TCB_INT : TCB_STRING});
    assert_ok(tcb_append(*writer, 0, as, values, count, NULL, &test_error));
    return open_bytes(finish(*writer));
}

/* On both sides of the lengths at which a rank, and an upper rank, has no start. */
START_TEST(runs_of_any_length_are_found)
{
    enum { ROWS = 20000 };
    static const size_t longest[] = {150, 20, 400, 70, 1500, 1500, 5000, 5000, 9000, 9000};
    static int32_t values[ROWS], read[ROWS];
    test_random random = test_random_start(120 + (uint64_t)_i);
    for (size_t row = 0, left = 0; row < ROWS; row++, left--) {
        values[row] = left ? values[row - 1] : (int32_t)test_random_next(&random) >> _i * 2;
        if (!left)
            left = 1 + test_random_below(&random, test_random_below(&random, 4) ? longest[_i] : 3);
    }
    tcb_writer *writer;
    tcb_writer_options options = {.bare = _i % 2, .layout = _i % 2 ? TCB_LAYOUT_SMALL : 0};
    tcb_table *table = table_of_values(&writer, options, TCB_AS_I32, values, ROWS);
    const tcb_column *column = tcb_column_at(table, 0);
    require_agreement(column, MOST_ITEMS, &random);
    require(has_direct_cells(column) && column->cells.direct->runs != TCB_NO_RUNS);
    assert_ok(tcb_read_i32(column, 0, ROWS, read, NULL, &test_error));
    require(!memcmp(read, values, sizeof values));
    tcb_close(table);
    tcb_writer_close(writer);
}
END_TEST

/* Each length is the last, or the first, for some size of its counter or of a group of offsets. */
START_TEST(strings_of_any_length_are_found)
{
    static const size_t lengths[] = {0,     63,    64,    8191,          8192,
                                     32764, 32765, 65536, (1 << 20) - 1, 1 << 20};
    static char text[(1 << 20) + 64];
    enum { ROWS = 41 };
    tcb_string strings[ROWS], cell;
    for (size_t i = 0; i < sizeof text; i++)
        text[i] = (char)('a' + i % 23);
    for (size_t row = 0; row < ROWS; row++)
        strings[row] = (tcb_string){text + row, row % 20 < 2 ? lengths[_i / 2] : row};
    tcb_writer *writer;
    tcb_writer_options options = {.bare = _i % 2, .layout = TCB_LAYOUT_RAW};
    tcb_table *table = table_of_values(&writer, options, TCB_AS_STRING, strings, ROWS);
    const tcb_column *column = tcb_column_at(table, 0);
    assert_ok(tcb_verify(table, &test_error));
    for (int warm = 0; warm <= 1; warm++) {
        for (size_t row = 0; row < ROWS; row++) {
            assert_ok(tcb_get_string(column, row, &cell, &test_error));
            require(cell.size == strings[row].size && !memcmp(cell.data, text + row, cell.size));
        }
        assert_ok(tcb_column_warm(column, &test_error));
        require(has_direct_cells(column) && column->cells.direct->value == TCB_VALUE_TEXT);
    }
    tcb_close(table);
    tcb_writer_close(writer);
}
END_TEST

START_TEST(reads_check_what_they_touch_until_little_is_left)
{
    enum { ROWS = 40000, SIZE = 8 };
    static char text[ROWS][SIZE + 1];
    static tcb_string strings[ROWS];
    for (unsigned row = 0; row < ROWS; row++) {
        (void)snprintf(text[row], sizeof text[row], "%0*u", SIZE, row);
        strings[row] = (tcb_string){text[row], SIZE};
    }
    tcb_writer *writer;
    tcb_table *table =
        table_of_values(&writer, (tcb_writer_options){0}, TCB_AS_STRING, strings, ROWS);
    const tcb_column *column = tcb_column_at(table, 0);
    const uint32_t rows[] = {ROWS - 1, 0, ROWS / 2};
    assert_ok(tcb_gather_string(column, rows, 3, strings, NULL, &test_error));
    const tcb_checklist *chunks = &column->decoder->block.chunks;
    require(chunks->count > 80 && chunks->count - chunks->pending <= 6);

    test_random random = test_random_start(130);
    for (size_t reads = 0; !has_direct_cells(column); reads++) {
        assert_ok(tcb_get_string(column, test_random_below(&random, ROWS), strings, &test_error));
        require(reads < ROWS / 8);
    }
    tcb_close(table);
    tcb_writer_close(writer);
}
END_TEST

/* Heads, as ROOT has them: a size, the flags and the fields. */
#define RUNS(runs) "4 xe0 1 2 " #runs
#define THREE_RUNS "x02 RLE 1", "x8600 5  xbc00 6  97 7"
#define LATER_RANKS " i0 i3  i0 i3  i0 i3"
#define TEXT(total) "4 x18 1 " #total
#define STRINGS(first) "x06 RAW 1", first " ''*128"
#define ROW_OFFSETS "6 x07 1 130 130"

/* Each reads row 1. The lists of offsets have groups of one, and so are plain u32s. */
static const struct {
    const char *head, *lists, *shape, *block;
    tcb_status at_reading;
    const char *words; /* of a failed read, or else of verifying */
} directories[] = {
    {RUNS(3), "i9 i0  i2 i2" LATER_RANKS, THREE_RUNS, TCB_OK, NULL},
    {RUNS(3), "i5 i0  i2 i2" LATER_RANKS, THREE_RUNS, TCB_OK, "does not match its directory"},
    {RUNS(3), "i9 i3  i2 i2" LATER_RANKS, THREE_RUNS, TCB_ERR_CORRUPT, "points outside"},
    {RUNS(3), "i8 i0  i2 i2" LATER_RANKS, THREE_RUNS, TCB_ERR_CORRUPT, "points outside"},
    {RUNS(3), "i9 i0  i2 i2", THREE_RUNS, TCB_ERR_CORRUPT, "does not fit the runs"},
    {RUNS(4), "i9 i0  i2 i2" LATER_RANKS, THREE_RUNS, TCB_ERR_CORRUPT, "not fit the counters"},
    {"2 x20 6", "i0", THREE_RUNS, TCB_ERR_CORRUPT, "out of range in the directory head"},
    {"2 x08 3", "i0", STRINGS("'' ''"), TCB_ERR_CORRUPT, "out of range in the directory head"},
    {TEXT(130), "i0*131", STRINGS("'' ''"), TCB_ERR_CORRUPT, "data ends early"},
    {TEXT(130), "i0*132", STRINGS("'' ''"), TCB_ERR_CORRUPT, "points outside"},
    {TEXT(130), "i0 i1 i131*130", STRINGS("'' ''"), TCB_ERR_CORRUPT, "points outside"},
    /* Low bits of 0, 1, 2, 0, 4, 4...: only spans in the middle of the group are wrong. */
    {"5 x18 256 130", "i65536 i2 i262148*64 i0 i0", STRINGS("'' ''"), TCB_ERR_CORRUPT,
     "points outside"},
    {TEXT(131), "i0*132", STRINGS("'' ''"), TCB_ERR_CORRUPT, "data ends early"},
    {TEXT(129), "i0*132", STRINGS("'' ''"), TCB_ERR_CORRUPT, "goes on after its last value"},
    {TEXT(132), "i0 i1 i4*130", STRINGS("2 xc3a9 ''"), TCB_ERR_CORRUPT, "is not UTF-8"},
    {ROW_OFFSETS, "i0 i1 i2*130", "x22 ARRAY 0", "RLE RAW 1*130 130 7", TCB_OK, "does not match"},
    {ROW_OFFSETS, "i0 i1 i131*130", "x22 ARRAY 0", "RLE RAW 1*130 130 7", TCB_ERR_CORRUPT,
     "lengths do not fit"},
};

START_TEST(a_directory_is_bounded_and_verified)
{
    spelling lists = {0};
    char root[96];
    spell(&lists, directories[_i].lists);
    (void)snprintf(root, sizeof root, "x02 x0c x01*8 x02  x00 '' 0 %zu %s ''", lists.size,
                   directories[_i].head);
    spelling bytes = extended_table(root, TCB_SLICE_DIRECTORY, directories[_i].lists,
                                    directories[_i].shape, directories[_i].block);
    tcb_table *table = open_spelled(bytes, NULL);
    const tcb_column *column = tcb_column_at(table, 0);
    const char *words = directories[_i].words;
    for (int pass = 0; pass < 2; pass++) {
        tcb_status status =
            tcb_column_elements(column)
                ? tcb_get_array(column, 1, &(tcb_range){0}, &test_error)
                : tcb_get(column, test_own_ctype(column), 1, &(tcb_value){0}, &test_error);
        assert_fails(status, directories[_i].at_reading, status ? words : "");
    }
    tcb_status verified = tcb_verify(table, &test_error);
    assert_fails(verified, words ? TCB_ERR_CORRUPT : TCB_OK,
                 words && !directories[_i].at_reading ? words : "");
    agree_verdict verdict;
    ck_assert_msg(agree_on_table(table, MOST_ITEMS, &(test_random){0}, &verdict), "%s",
                  verdict.fault);
    tcb_close(table);
    free(lists.data);
    free(bytes.data);
}
END_TEST

START_TEST(threads_that_verify_report_the_first_damage)
{
    test_random random = test_random_start(140);
    model_table model = {.rows = 9000};
    for (int i = 0; i < 4; i++)
        model_add_column(&model, &random, (tcb_type){.element = TCB_UUID});
    spelling bytes = write_at_random(&model, 4, false, &random);
    tcb_table *table = open_spelled(bytes, &(tcb_options){.threads = 4});
    assert_ok(tcb_verify(table, &test_error));
    for (size_t i = model.count; i--;) {
        bytes.data[tcb_column_extent(tcb_column_at(table, i)).first] ^= 1;
        assert_fails(tcb_verify(table, &test_error), TCB_ERR_CORRUPT, "checksum mismatch");
        ck_assert_int_eq(test_error.tag, model.columns[i].field.tag);
    }
    tcb_close(table);
    model_free(&model);
    free(bytes.data);
}
END_TEST

START_TEST(a_missing_column_is_not_found_by_any_call)
{
    const tcb_column *none = NULL;
    tcb_error *error = &test_error;
    tcb_value value;
    tcb_range range;
    tcb_view view;
    tcb_cursor *cursor;
    const uint8_t *lent;
    int32_t numbers[2];
    uint32_t row = 0;
    uint8_t bits = 0;
    size_t size;
    const tcb_status statuses[] = {tcb_get_i32(none, 0, &value.i32, error),
                                   tcb_get(none, TCB_AS_STRING, 0, &value, error),
                                   tcb_read_f64(none, 0, 1, &value.f64, NULL, error),
                                   tcb_gather_uuid(none, &row, 1, &value.uuid, NULL, error),
                                   tcb_read_codes(none, 0, 1, numbers, NULL, error),
                                   tcb_get_array(none, 0, &range, error),
                                   tcb_gather_arrays(none, &row, 1, &range, NULL, error),
                                   tcb_read_offsets(none, 0, 1, numbers, NULL, error),
                                   tcb_is_present(none, 0, error),
                                   tcb_count_present(none, 0, 1, &size, error),
                                   tcb_next_present(none, 0, &size, error),
                                   tcb_next_absent(none, 0, &size, error),
                                   tcb_next_present_run(none, 0, &range, error),
                                   tcb_list_present(none, 0, 1, &row, &size, error),
                                   tcb_list_absent(none, 0, 1, &row, &size, error),
                                   tcb_read_presence(none, 0, 1, &bits, error),
                                   tcb_combine_presence(none, TCB_AND, 0, 1, &bits, error),
                                   tcb_column_view(none, TCB_AS_I32, &view, error),
                                   tcb_column_dictionary(none, &view, error),
                                   tcb_column_text(none, &value.string, error),
                                   tcb_borrow_values(none, 0, 1, &lent, error),
                                   tcb_borrow_presence(none, 0, 1, &lent, error),
                                   tcb_cursor_open(none, TCB_AS_I32, &cursor, error),
                                   tcb_column_length(none, &size, error),
                                   tcb_column_encodings(none, &(tcb_encodings){0}, error),
                                   tcb_column_stats(none, &(tcb_stats){0}, error),
                                   tcb_column_verify(none, error),
                                   tcb_column_warm(none, error)};
    for (size_t i = 0; i < TCB_COUNT_OF(statuses); i++)
        ck_assert_msg(statuses[i] == TCB_ERR_NOT_FOUND, "call %zu", i);
    tcb_column_prefetch(none);
    tcb_column_evict(none);
    require(!cursor && !tcb_column_table(none) && !tcb_column_elements(none) &&
            !tcb_column_tag(none));
    require(!*tcb_column_name(none) && !tcb_column_has_name(none) &&
            !tcb_column_extent(none).count);
    require(tcb_column_type(none).element == TCB_UNKNOWN);
}
END_TEST

TCase *direct_case(void)
{
    TCase *tests = tcase_create("direct");
    tcase_add_loop_test(tests, the_default_layout_is_direct_with_nothing_built, 0, 8);
    tcase_add_loop_test(tests, warming_makes_any_encoding_direct, 0, 12);
    tcase_add_loop_test(tests, warming_leaves_half_of_the_memory_limit, 0, 2);
    tcase_add_loop_test(tests, runs_of_any_length_are_found, 0, 10);
    tcase_add_loop_test(tests, strings_of_any_length_are_found, 0, 20);
    tcase_add_test(tests, reads_check_what_they_touch_until_little_is_left);
    tcase_add_loop_test(tests, a_directory_is_bounded_and_verified, 0, TCB_COUNT_OF(directories));
    tcase_add_test(tests, threads_that_verify_report_the_first_damage);
    tcase_add_test(tests, a_missing_column_is_not_found_by_any_call);
    return tests;
}

/* What each call promises beyond its values: types, ranges, borrowing and runs. */
#include <math.h>
#include <stdio.h>

#include "reader/fixture.h"

#define AS(ctype) (1U << TCB_AS_##ctype)

static const struct {
    const char *column;
    unsigned reads_as;
} elements[] = {
    {"enum RAW: 1", AS(I32) | AS(I64)},
    {"bool RAW: x01", AS(BOOL)},
    {"int RAW: i1", AS(I32) | AS(I64) | AS(F64)},
    {"bigint RAW: l1", AS(I64)},
    {"float RAW: f1", AS(F32) | AS(F64)},
    {"double RAW: d1", AS(F64)},
    {"string RAW: '1'", AS(STRING)},
    {"uuid RAW: x01*16", AS(UUID)},
};

START_TEST(only_lossless_promotions_are_offered)
{
    static const char *const names[] = {"bool",   "int32",  "int64", "float",
                                        "double", "string", "uuid",  "an unknown type"};
    tcb_table *table = table_of(1, elements[_i].column);
    const tcb_column *column = tcb_column_at(table, 0);
    for (unsigned as = 0; as < TCB_COUNT_OF(names); as++) {
        bool offered = elements[_i].reads_as >> as & 1;
        tcb_status status = offered ? TCB_OK : TCB_ERR_TYPE;
        tcb_value value;
        tcb_view view;
        tcb_cursor *cursor;
        require(tcb_reads_as((tcb_element)_i, as) == offered);
        assert_status(tcb_read(column, as, 0, 1, &value, NULL, NULL), status);
        assert_status(tcb_gather(column, as, &(uint32_t){0}, 1, &value, NULL, NULL), status);
        assert_status(tcb_column_view(column, as, &view, NULL), status);
        assert_status(tcb_cursor_open(column, as, &cursor, NULL), status);
        require(!cursor == !offered);
        tcb_cursor_close(cursor);
        assert_status(tcb_get(column, as, 0, &value, &test_error), status);
        char message[80];
        (void)snprintf(message, sizeof message, "column 1: %s cannot be read as %s",
                       tcb_type_name(tcb_column_type(column)).text, names[as]);
        require(offered || !strcmp(test_error.message, message));
    }
    tcb_close(table);
}
END_TEST

#define REQUIRE_TYPED_READS(suffix, type, tag, holds)                                              \
    do {                                                                                           \
        const tcb_column *column = tcb_column_by_tag(table, tag);                                  \
        type got[3];                                                                               \
        assert_ok(tcb_get_##suffix(column, 0, &got[0], NULL));                                     \
        assert_ok(tcb_read_##suffix(column, 0, 1, &got[1], NULL, NULL));                           \
        assert_ok(tcb_gather_##suffix(column, &(uint32_t){0}, 1, &got[2], NULL, NULL));            \
        for (size_t i = 0; i < 3; i++)                                                             \
            require(got[i] holds); /* NOLINT(bugprone-macro-parentheses) */                        \
    } while (0)

START_TEST(each_typed_name_reads_its_type)
{
    tcb_table *table = table_of(
        1, "bool RAW: x02 | int RAW: i-7 | float RAW: f0.1 | string RAW: 'ab' | uuid RAW: x09*16");
    REQUIRE_TYPED_READS(bool, bool, 1, == true);
    REQUIRE_TYPED_READS(i32, int32_t, 2, == -7);
    REQUIRE_TYPED_READS(i64, int64_t, 2, == -7);
    REQUIRE_TYPED_READS(f32, float, 3, == (float)0.1);
    REQUIRE_TYPED_READS(f64, double, 3, == (float)0.1);
    REQUIRE_TYPED_READS(string, tcb_string, 4, .size == 2);
    REQUIRE_TYPED_READS(uuid, tcb_uuid, 5, .bytes[15] == 9);
    tcb_close(table);
}
END_TEST

START_TEST(arrays_scalars_and_dictionaries_are_not_mistaken)
{
    tcb_table *table = table_of(1, "int[] RAW: 1 i5 | int RAW: i5");
    const tcb_column *array = tcb_column_at(table, 0), *scalar = tcb_column_at(table, 1);
    int32_t numbers[2];
    tcb_range range;
    tcb_view view;
    tcb_string text;
    assert_fails(tcb_get_i32(array, 0, numbers, &test_error), TCB_ERR_TYPE,
                 "column 1: int[] cannot be read as int32; read its elements instead");
    assert_fails(tcb_column_view(array, TCB_AS_I64, &view, &test_error), TCB_ERR_TYPE,
                 "view its offsets as int32");
    assert_fails(tcb_get_array(scalar, 0, &range, &test_error), TCB_ERR_TYPE,
                 "column 2: int cannot be read as an array");
    assert_status(tcb_gather_arrays(scalar, NULL, 0, NULL, NULL, NULL), TCB_ERR_TYPE);
    require(!tcb_column_elements(scalar) && !tcb_column_elements(tcb_column_elements(array)));
    assert_status(tcb_column_dictionary(scalar, &view, NULL), TCB_ABSENT);
    assert_fails(tcb_read_codes(scalar, 0, 1, numbers, NULL, &test_error), TCB_ERR_TYPE,
                 "stored as RAW, without a dictionary");
    assert_status(tcb_column_text(scalar, &text, NULL), TCB_ERR_TYPE);
    assert_status(tcb_combine_presence(scalar, (tcb_bit_op)3, 0, 1, &(uint8_t){0}, NULL),
                  TCB_ERR_ARGUMENT);
    tcb_close(table);
}
END_TEST

START_TEST(no_call_passes_the_last_row)
{
    static const tcb_range outside[] = {{40, 1}, {39, 2}, {41, 0}, {1, SIZE_MAX}, {SIZE_MAX, 2}};
    tcb_table *table = table_of(40, "int? RAW: RAW xff*5 i1*40 | int[2] ARRAY: RLE 80 1");
    const tcb_column *column = tcb_column_at(table, 0), *array = tcb_column_at(table, 1);
    if (_i)
        assert_ok(tcb_column_warm(column, &test_error));
    int32_t values[3];
    uint32_t rows[3] = {39, 0, 40};
    uint8_t bits;
    size_t found;
    const uint8_t *bytes;
    for (const tcb_range *r = outside; r < outside + TCB_COUNT_OF(outside); r++) {
        const tcb_status answers[] = {
            tcb_read_i32(column, r->first, r->count, values, &bits, NULL),
            tcb_read_offsets(array, r->first, r->count, values, &bits, NULL),
            tcb_borrow_values(column, r->first, r->count, &bytes, NULL),
            tcb_borrow_presence(column, r->first, r->count, &bytes, NULL),
            tcb_count_present(column, r->first, r->count, &found, NULL),
            tcb_list_absent(column, r->first, r->count, rows, &found, NULL),
            tcb_read_presence(column, r->first, r->count, &bits, NULL),
            tcb_combine_presence(column, TCB_OR, r->first, r->count, &bits, NULL)};
        for (size_t i = 0; i < TCB_COUNT_OF(answers); i++)
            assert_status(answers[i], TCB_ERR_RANGE);
    }
    assert_fails(tcb_gather_i32(column, rows, 3, values, NULL, &test_error), TCB_ERR_RANGE,
                 "column 1: row 40 is out of range; there are 40");
    assert_status(tcb_gather_i32(column, (uint32_t[]){39, 40}, 2, values, NULL, NULL),
                  TCB_ERR_RANGE);
    assert_status(tcb_gather_i32(column, &(uint32_t){UINT32_MAX}, 1, values, NULL, NULL),
                  TCB_ERR_RANGE);
    assert_status(tcb_gather_arrays(array, rows, 3, (tcb_range[3]){{0}}, NULL, NULL),
                  TCB_ERR_RANGE);
    assert_status(tcb_get_i32(column, SIZE_MAX, values, NULL), TCB_ERR_RANGE);
    assert_status(tcb_is_present(column, 40, NULL), TCB_ERR_RANGE);
    assert_fails(tcb_get_i32(tcb_column_elements(array), 80, values, &test_error), TCB_ERR_RANGE,
                 "column 2: element 80 is out of range; there are 80");
    assert_status(tcb_next_present(column, SIZE_MAX, &found, NULL), TCB_END);
    ck_assert_uint_eq(found, 40);

    /* Nothing at all may be asked for without a buffer. */
    assert_ok(tcb_read_i32(column, 40, 0, NULL, NULL, NULL));
    assert_ok(tcb_gather_i32(column, NULL, 0, NULL, NULL, NULL));
    assert_ok(tcb_read_presence(column, 40, 0, NULL, NULL));
    tcb_close(table);
}
END_TEST

static const struct {
    const char *column;
    bool borrowed, presence_borrowed;
    const char *encodings; /* block, elements, inner, lengths, row bitmap, element bitmap */
} views[] = {
    {"bigint? RAW: RAW x01 l7", true, true, "RAW - - - RAW -"},
    {"bool? RAW: RLE 1 1 x01", true, false, "RAW - - - RLE -"},
    {"string RAW: 'a'", true, false, "RAW - - - - -"},
    {"string DICT: 1 'a' 0", true, false, "DICT - - - - -"},
    {"string DICT_FRONT: 1 0 'a' 0", false, false, "DICT_FRONT - - - - -"},
    {"enum? RAW: RAW x01 7", false, true, "RAW - - - RAW -"},
    {"float WHOLE: DELTA 7", false, false, "WHOLE - DELTA - - -"},
    {"int[1] RAW: i7", true, false, "RAW - - - - -"},
    {"int?[] ARRAY: 1 DELTA 1  BITPACK RLE 1 1  x01 0 VARINT 1", false, false,
     "ARRAY BITPACK VARINT RLE - DELTA"},
};

static bool lies_in(const void *address, spelling bytes)
{
    return (uintptr_t)address - (uintptr_t)bytes.data < bytes.size;
}

START_TEST(a_view_is_borrowed_where_it_can_be_and_otherwise_kept)
{
    spelling bytes = spell_table(106, 1, views[_i].column);
    tcb_table *table = open_spelled(bytes, NULL);
    const tcb_column *column = tcb_column_at(table, 0);
    column = tcb_column_elements(column) ? tcb_column_elements(column) : column;
    tcb_view view, again;
    assert_ok(tcb_column_view(column, test_own_ctype(column), &view, &test_error));
    uint64_t allocated = tcb_table_describe(table).allocated_bytes;
    assert_ok(tcb_column_view(column, view.ctype, &again, &test_error));
    require(again.bytes == view.bytes && again.presence == view.presence);
    ck_assert_uint_eq(tcb_table_describe(table).allocated_bytes, allocated);

    const void *data =
        view.ctype == TCB_AS_STRING ? (const void *)tcb_view_string(&view, 0).data : view.bytes;
    require(view.borrowed == views[_i].borrowed && view.borrowed == lies_in(data, bytes));
    require(view.presence_borrowed == views[_i].presence_borrowed);
    require(view.presence_borrowed == lies_in(view.presence, bytes));

    tcb_encodings e;
    assert_ok(tcb_column_encodings(column, &e, &test_error));
    const char *parts[] = {e.block, e.elements, e.inner, e.lengths, e.row_bitmap, e.element_bitmap};
    char names[80] = "";
    for (size_t i = 0, at = 0; i < TCB_COUNT_OF(parts); i++)
        at += (size_t)snprintf(names + at, sizeof names - at, " %s", parts[i] ? parts[i] : "-");
    ck_assert_str_eq(names + 1, views[_i].encodings);
    tcb_close(table);
    free(bytes.data);
}
END_TEST

static void require_run(tcb_cursor *cursor, size_t count, bool present, int64_t value, int32_t step)
{
    tcb_run run;
    assert_ok(tcb_cursor_next_run(cursor, &run, &test_error));
    ck_assert_uint_eq(run.rows.count, count);
    require(run.present == present && run.value.i64 == value && run.step == step);
}

START_TEST(a_cursor_gives_stored_runs_whole)
{
    tcb_table *table = table_of(1600000000, "int? DELTA_RLE: RLE 100000000 255  1 0  99999999 255 "
                                            "5  499999999 1  1100000000 0");
    tcb_cursor *cursor;
    assert_ok(tcb_cursor_open(tcb_column_at(table, 0), TCB_AS_I64, &cursor, &test_error));
    require_run(cursor, 500000000, true, 5, 1);
    require_run(cursor, 300000000, true, 500000004, 0);
    require_run(cursor, 8, false, 0, 0);
    require_run(cursor, 799999992, true, 500000004, 0);
    assert_status(tcb_cursor_next_run(cursor, &(tcb_run){0}, NULL), TCB_END);
    tcb_cursor_seek(cursor, 10);
    int64_t value;
    require(tcb_cursor_next(cursor, &value, NULL) == TCB_OK && value == 15);
    require_run(cursor, 499999989, true, 16, 1);
    tcb_cursor_close(cursor);
    tcb_close(table);
}
END_TEST

static tcb_stats stats_of(size_t rows, const char *column)
{
    tcb_table *table = table_of(rows, column);
    const tcb_column *first = tcb_column_at(table, 0);
    tcb_stats stats;
    assert_ok(tcb_column_stats(tcb_column_elements(first) ? tcb_column_elements(first) : first,
                               &stats, &test_error));
    tcb_close(table);
    return stats;
}

START_TEST(statistics_have_known_answers)
{
    tcb_stats s = stats_of(4, "int? VARINT: RAW x0d  5 99 -7 3");
    require(s.present == 3 && s.absent == 1 && s.min.i32 == -7 && s.max.i32 == 5 && s.sum == 1);
    s = stats_of(3, "double RAW: dnan d2 d-1.5");
    require(s.present == 3 && s.min.f64 == -1.5 && s.max.f64 == 2 && s.real_sum == 0.5);
    s = stats_of(300, "float DICT_RLE: 1 fnan  300 0");
    require(s.present == 300 && !s.has_bounds && s.real_sum == 0);
    s = stats_of(TCB_MAX_ROWS, "bigint DICT_RLE: 1 l-9223372036854775808  MOST 0");
    require(s.sum_overflows && s.sum == INT64_MIN && s.sum_high == -(INT64_C(1) << 30));
    require(s.real_sum == -ldexp(TCB_MAX_ROWS, 63));
    s = stats_of(TCB_MAX_ROWS, "int DELTA_RLE: 1 2147483646 1");
    require(s.max.i32 == INT32_MAX && s.sum == (int64_t)INT32_MAX << 30 && !s.sum_overflows);
    s = stats_of(800, "int? DELTA_RLE: RLE 100 85  0 799 1");
    require(s.present == 400 && s.max.i32 == 798 && s.sum == 399 * INT64_C(400));
    s = stats_of(3, "enum[]? RAW: RAW x05  1 1  2 50 60  1 2");
    require(s.present == 2 && s.absent == 0 && s.max.i32 == 2 && s.sum == 3);
    s = stats_of(1 << 30, "int[1]? ARRAY: RLE 1 1 134217727 0  RLE 1073741824 7");
    require(s.present == 1 && s.sum == 7);
}
END_TEST

START_TEST(every_status_has_words_of_its_own)
{
    for (int status = TCB_ERR_STALE; status <= TCB_END + 1; status++)
        for (int other = TCB_ERR_STALE; other < status; other++)
            require(strcmp(tcb_status_text(status), tcb_status_text(other)) != 0);
    ck_assert_str_eq(tcb_version(), TCB_VERSION);
}
END_TEST

TCase *access_case(void)
{
    TCase *tests = tcase_create("access");
    tcase_add_loop_test(tests, only_lossless_promotions_are_offered, 0, TCB_COUNT_OF(elements));
    tcase_add_test(tests, each_typed_name_reads_its_type);
    tcase_add_test(tests, arrays_scalars_and_dictionaries_are_not_mistaken);
    tcase_add_loop_test(tests, no_call_passes_the_last_row, 0, 2);
    tcase_add_loop_test(tests, a_view_is_borrowed_where_it_can_be_and_otherwise_kept, 0,
                        TCB_COUNT_OF(views));
    tcase_add_test(tests, a_cursor_gives_stored_runs_whole);
    tcase_add_test(tests, statistics_have_known_answers);
    tcase_add_test(tests, every_status_has_words_of_its_own);
    return tests;
}

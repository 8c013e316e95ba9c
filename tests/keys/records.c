/* Binding structs, and filling them from a row, a range and a list of rows. */
#include <stdlib.h>

#include "keys/fixture.h"
#include "support/counting_allocator.h"

/* More than two batches of rows, and one array that is longer than a batch. */
enum { ROWS = 4500, MOST_TAGS = 3, LONG_ARRAY = 5000, UNTOUCHED = 0xAB };

typedef struct item {
    int64_t id;
    double price;
    tcb_string name;
    tcb_string tags[MOST_TAGS];
    size_t tag_count;
    tcb_range tag_range;
    tcb_string later;
    int32_t later_list[2];
    uint32_t later_count;
    bool has_price;
    bool has_tags;
    bool has_tag[MOST_TAGS];
    bool has_later;
    uint8_t own;
} item;

static const tcb_member item_members[] = {
    {TCB_MEMBER(item, id, TCB_AS_I64)},
    {TCB_MEMBER(item, price, TCB_AS_F64), .presence = TCB_PLACE(item, has_price)},
    {TCB_MEMBER(item, name, TCB_AS_STRING), .tag = 3},
    {TCB_MEMBER(item, tags, TCB_AS_STRING), .shape = TCB_SHAPE_ARRAY,
     .presence = TCB_PLACE(item, has_tags), .length = TCB_PLACE(item, tag_count),
     .element_presence = TCB_PLACE(item, has_tag)},
    {TCB_MEMBER(item, tag_range, TCB_AS_STRING), .tag = 4, .shape = TCB_SHAPE_RANGE},
    {TCB_MEMBER(item, later, TCB_AS_STRING), .optional = true,
     .presence = TCB_PLACE(item, has_later)},
    {TCB_MEMBER(item, later_list, TCB_AS_I32), .optional = true, .shape = TCB_SHAPE_ARRAY,
     .length = TCB_PLACE(item, later_count)},
};

/* Row r has the id 3r, and the rest follows from r too. */
static tcb_string word(size_t number)
{
    return (tcb_string){&"abcdefghijklmnop"[number % 11], 1 + number % 5};
}

static void append_item(tcb_writer *writer, size_t row)
{
    const int32_t id = (int32_t)(3 * row), offsets[] = {0, (int32_t)(row % (MOST_TAGS + 1))};
    const float price = (float)row / 2;
    const tcb_string words[] = {word(row), word(row + 1), word(row + 2)};
    const uint8_t has_price = row % 3 != 0, has_tags = row % 7 != 0, has_tag = (uint8_t)(row / 4);
    assert_ok(tcb_append(writer, 0, TCB_AS_I32, &id, 1, NULL, &test_error));
    assert_ok(tcb_append(writer, 1, TCB_AS_F32, &price, 1, &has_price, &test_error));
    assert_ok(tcb_append(writer, 2, TCB_AS_STRING, words, 1, NULL, &test_error));
    assert_ok(tcb_append_arrays(writer, 3, TCB_AS_STRING, offsets, 1, &has_tags, words, &has_tag,
                                &test_error));
}

static test_file write_item_rows(tcb_writer_options options, size_t rows)
{
    static const tcb_field fields[] = {
        {.name = "id", .type = {.element = TCB_INT}},
        {.name = "price", .type = {.element = TCB_FLOAT, .nullable = true}},
        {.name = "renamed", .type = {.element = TCB_STRING}},
        {.name = "tags",
         .type =
             {.element = TCB_STRING, .nullable = true, .array = true, .element_nullable = true}},
    };
    tcb_writer *writer;
    assert_ok(tcb_writer_open(&options, &writer, &test_error));
    for (size_t i = 0; i < TCB_COUNT_OF(fields); i++)
        assert_ok(tcb_writer_add_column(writer, &fields[i], &test_error));
    for (size_t row = 0; row < rows; row++)
        append_item(writer, row);
    return test_finish(writer);
}

static tcb_table *open_items(tcb_writer_options options, size_t rows)
{
    return fixture_open(write_item_rows(options, rows));
}

static void require_string(tcb_string found, bool present, size_t number)
{
    require(found.data && found.size == (present ? word(number).size : 0));
    require(memcmp(found.data, word(number).data, found.size) == 0);
}

static void require_item(const tcb_binding *binding, const item *found, size_t row)
{
    require(found->id == 3 * (int64_t)row && found->own == UNTOUCHED);
    require(found->has_price == (row % 3 != 0));
    require(found->price == (found->has_price ? (double)row / 2 : 0));
    require_string(found->name, true, row);
    require(found->has_tags == (row % 7 != 0));
    require(found->tag_count == (found->has_tags ? row % (MOST_TAGS + 1) : 0));
    for (size_t i = 0; i < MOST_TAGS; i++) {
        require(found->has_tag[i] == (i < found->tag_count && (row / 4 >> i & 1)));
        require_string(found->tags[i], found->has_tag[i], row + i);
    }
    tcb_range range;
    require(tcb_get_array(tcb_bound_column(binding, 4), row, &range, NULL) >= 0);
    require(found->tag_range.count == range.count);
    require(!range.count || found->tag_range.first == range.first);
    require_string(found->later, false, 0);
    require(!found->has_later && !found->later_count && !found->later_list[1]);
}

static tcb_binding *bind_items(const tcb_table *table)
{
    tcb_binding *binding;
    assert_ok(tcb_bind(table, item_members, TCB_COUNT_OF(item_members), sizeof(item), &binding,
                       &test_error));
    return binding;
}

static void fill_in_every_way(const tcb_binding *binding)
{
    static item items[ROWS];
    static uint32_t rows[ROWS];
    memset(items, UNTOUCHED, sizeof items);
    assert_ok(tcb_fill_range(binding, 5, ROWS - 5, items, &test_error));
    for (size_t row = 5; row < ROWS; row++)
        require_item(binding, &items[row - 5], row);

    test_random random = test_random_start(0);
    for (size_t i = 0; i < ROWS; i++)
        rows[i] = (uint32_t)test_random_below(&random, ROWS);
    memset(items, UNTOUCHED, sizeof items);
    assert_ok(tcb_fill_rows(binding, rows, ROWS, items, &test_error));
    for (size_t i = 0; i < ROWS; i++) {
        require_item(binding, &items[i], rows[i]);
        assert_ok(tcb_fill(binding, i, &items[i], &test_error));
        require_item(binding, &items[i], i);
    }

    assert_status(tcb_fill(binding, TCB_NO_ROW, items, &test_error), TCB_ERR_RANGE);
    assert_status(tcb_fill_range(binding, ROWS - 1, 2, items, &test_error), TCB_ERR_RANGE);
    assert_status(tcb_fill_rows(binding, (uint32_t[]){0, ROWS}, 2, items, &test_error),
                  TCB_ERR_RANGE);
}

START_TEST(every_way_of_filling_gives_the_rows)
{
    tcb_table *table = open_items((tcb_writer_options){.layout = (tcb_layout)_i}, ROWS);
    tcb_binding *binding = bind_items(table);
    tcb_close(table);
    require(!tcb_bound_column(binding, 5));
    fill_in_every_way(binding);
    tcb_binding_close(binding);
}
END_TEST

START_TEST(warm_fills_allocate_nothing)
{
    static test_allocations allocations;
    tcb_allocator allocator = test_counting_allocator(&allocations);
    test_file file = write_item_rows((tcb_writer_options){.layout = (tcb_layout)_i}, ROWS);
    tcb_table *table;
    assert_ok(tcb_open_memory(file.bytes, file.size, &(tcb_options){.allocator = &allocator},
                              &table, &test_error));
    tcb_binding *binding = bind_items(table);
    assert_ok(tcb_binding_warm(binding, &test_error));
    size_t requests = allocations.requests;
    fill_in_every_way(binding);
    ck_assert_uint_eq(allocations.requests, requests);
    tcb_binding_close(binding);
    tcb_close(table);
    free(file.bytes);
}
END_TEST

/* Runs of values and of absent rows, so that neither can be addressed. */
START_TEST(warming_keeps_no_decoded_copy)
{
    enum { MOST = 1 << 16 };
    static int32_t values[MOST];
    static uint8_t presence[MOST / 8];
    size_t rows = MOST;
    for (size_t row = 0; row < rows; row++) {
        values[row] = (int32_t)(row / 1000);
        presence[row / 8] = row / 800 % 2 ? 0 : UINT8_MAX;
    }
    tcb_table *table = fixture_open(fixture_write(&(fixture_column){TCB_INT, values, presence}, 1,
                                                  rows, LAZY, TCB_LAYOUT_SMALL));
    tcb_member member = {TCB_MEMBER(item, price, TCB_AS_F64), .tag = 1,
                         .presence = TCB_PLACE(item, has_price)};
    tcb_binding *binding;
    assert_ok(tcb_bind(table, &member, 1, sizeof(item), &binding, &test_error));
    assert_ok(tcb_binding_warm(binding, &test_error));
    ck_assert_uint_lt(tcb_table_describe(table).decoded_bytes, MOST);
    for (uint32_t row = 0; row < rows; row += 255) {
        item found[2];
        assert_ok(tcb_fill(binding, row, &found[0], &test_error));
        assert_ok(tcb_fill_rows(binding, &row, 1, &found[1], &test_error));
        for (size_t i = 0; i < 2; i++)
            require(found[i].has_price == tcb_bit(presence, row) &&
                    found[i].price == (found[i].has_price ? values[row] : 0));
    }
    tcb_binding_close(binding);
    tcb_close(table);
}
END_TEST

START_TEST(an_array_is_copied_whole_or_refused)
{
    static int32_t elements[LONG_ARRAY], copy[LONG_ARRAY];
    for (int32_t i = 0; i < LONG_ARRAY; i++)
        elements[i] = i * i;
    tcb_writer *writer;
    assert_ok(tcb_writer_open(NULL, &writer, &test_error));
    for (uint32_t fixed = 0; fixed < 2; fixed++) {
        tcb_type type = {.element = TCB_INT, .array = true, .fixed_length = fixed * LONG_ARRAY};
        assert_ok(tcb_writer_add_column(writer, &(tcb_field){.type = type}, &test_error));
        assert_ok(tcb_append_arrays(writer, fixed, TCB_AS_I32, (int32_t[]){0, LONG_ARRAY}, 1, NULL,
                                    elements, NULL, &test_error));
    }
    tcb_table *table = fixture_open(test_finish(writer));
    tcb_member member = {
        .tag = 1, .as = TCB_AS_I32, .value.size = sizeof copy, .shape = TCB_SHAPE_ARRAY};
    tcb_binding *roomy, *tight, *refused;
    assert_ok(tcb_bind(table, &member, 1, sizeof copy, &roomy, &test_error));
    assert_ok(tcb_fill(roomy, 0, copy, &test_error));
    require(memcmp(copy, elements, sizeof copy) == 0);

    member.value.size -= sizeof *copy;
    assert_ok(tcb_bind(table, &member, 1, sizeof copy, &tight, &test_error));
    assert_fails(tcb_fill(tight, 0, copy, &test_error), TCB_ERR_RANGE, "row 0 has 5000 elements");
    member.tag = 2;
    assert_fails(tcb_bind(table, &member, 1, sizeof copy, &refused, &test_error), TCB_ERR_TYPE,
                 "int[5000] does not fit");
    tcb_binding_close(roomy);
    tcb_binding_close(tight);
    tcb_close(table);
}
END_TEST

static const struct {
    tcb_member member;
    tcb_status status;
    const char *words;
} refusals[] = {
    {{TCB_MEMBER(item, later, TCB_AS_STRING)}, TCB_ERR_NOT_FOUND, "member \"later\""},
    {{TCB_MEMBER(item, later, TCB_AS_STRING), .tag = 9}, TCB_ERR_NOT_FOUND, "tag 9"},
    {{TCB_MEMBER(item, id, TCB_AS_I64), .tag = 2}, TCB_ERR_SCHEMA, "has tag 1"},
    {{TCB_MEMBER(item, id, TCB_AS_I64), .tag = 9, .optional = true}, TCB_ERR_SCHEMA, "has tag 1"},
    {{TCB_MEMBER(item, id, TCB_AS_I64), .reserved = {0, 1}}, TCB_ERR_ARGUMENT, "reserved"},
    {{"price", TCB_AS_I64, TCB_PLACE(item, id), .optional = true}, TCB_ERR_TYPE, "float?"},
    {{TCB_MEMBER(item, later, TCB_AS_STRING), .tag = 4}, TCB_ERR_TYPE, "string?[]?"},
    {{TCB_MEMBER(item, id, TCB_AS_I64), .shape = TCB_SHAPE_ARRAY}, TCB_ERR_TYPE, "(id)"},
    {{.name = "id", .as = TCB_AS_I32, .value = TCB_PLACE(item, id)}, TCB_ERR_ARGUMENT, "8 bytes"},
    {{TCB_MEMBER(item, id, TCB_AS_I64), .presence = TCB_PLACE(item, price)},
     TCB_ERR_ARGUMENT,
     "bool"},
    {{TCB_MEMBER(item, id, TCB_AS_I64), .presence = {sizeof(item), 1}},
     TCB_ERR_ARGUMENT,
     "outside"},
    {{TCB_MEMBER(item, tags, TCB_AS_STRING), .shape = TCB_SHAPE_ARRAY,
      .length = TCB_PLACE(item, own)},
     TCB_ERR_ARGUMENT,
     "length"},
    {{TCB_MEMBER(item, tags, TCB_AS_STRING), .shape = TCB_SHAPE_ARRAY,
      .element_presence = TCB_PLACE(item, has_tags)},
     TCB_ERR_ARGUMENT,
     "each element"},
    {{.as = TCB_AS_I64, .value = TCB_PLACE(item, id)}, TCB_ERR_ARGUMENT, "member 0"},
};

START_TEST(wrong_members_are_refused)
{
    tcb_table *table = open_items((tcb_writer_options){0}, 1);
    tcb_binding *binding;
    assert_fails(tcb_bind(table, &refusals[_i].member, 1, sizeof(item), &binding, &test_error),
                 refusals[_i].status, refusals[_i].words);
    ck_assert_ptr_null(binding);
    tcb_close(table);
}
END_TEST

START_TEST(a_table_without_names_needs_tags)
{
    tcb_table *table = open_items((tcb_writer_options){.bare = true}, 2);
    tcb_member member = {TCB_MEMBER(item, id, TCB_AS_I64), .optional = true};
    tcb_binding *binding;
    item found;
    assert_fails(tcb_bind(table, &member, 1, sizeof found, &binding, &test_error),
                 TCB_ERR_NOT_FOUND, "no column names");
    member.tag = 1;
    assert_ok(tcb_bind(table, &member, 1, sizeof found, &binding, &test_error));
    assert_ok(tcb_fill(binding, 1, &found, &test_error));
    ck_assert_int_eq(found.id, 3);
    tcb_binding_close(binding);
    tcb_close(table);
}
END_TEST

TCase *records_case(void)
{
    TCase *tests = tcase_create("records");
    tcase_add_loop_test(tests, every_way_of_filling_gives_the_rows, 0, TCB_LAYOUT_RAW + 1);
    tcase_add_loop_test(tests, warm_fills_allocate_nothing, 0, TCB_LAYOUT_RAW + 1);
    tcase_add_test(tests, warming_keeps_no_decoded_copy);
    tcase_add_test(tests, an_array_is_copied_whole_or_refused);
    tcase_add_loop_test(tests, wrong_members_are_refused, 0, (int)TCB_COUNT_OF(refusals));
    tcase_add_test(tests, a_table_without_names_needs_tags);
    return tests;
}

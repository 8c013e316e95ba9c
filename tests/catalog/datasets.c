/* Lists of parts, and reading parts as one table. */
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "catalog/fixture.h"
#include "format/parts.h"
#include "writer/assemble.h"

enum { MOST_PARTS = 6, MOST_ROWS = 40, NUMBER = 0, LABEL = 1 };

/* Part i has `rows[i]` rows, whose numbers count up from `marks[i]`. */
typedef struct part_set {
    size_t count;
    int32_t marks[MOST_PARTS];
    size_t rows[MOST_PARTS];
} part_set;

static const part_set three_parts = {3, {100, 200, 300}, {10, 20, 30}};

static void put_list(const char *path, const tcb_part_list *list)
{
    tcb_heap heap;
    tcb_heap_init(&heap, NULL, TCB_NO_LIMIT);
    tcb_buffer bytes = {.heap = &heap};
    assert_ok(tcb_part_list_write(&bytes, list, &test_error));
    tcb_output_block block = tcb_extension_block(TCB_TAG_PARTS, bytes.data, bytes.size, 0);
    tcb_assembly assembly = {&(tcb_writer_options){0}, 0, &block, 1};
    assert_ok(tcb_assemble_file(&assembly, path, &heap, &test_error));
    tcb_buffer_release(&bytes);
}

static tcb_bounds bounds_of_numbers(int32_t mark, size_t rows)
{
    tcb_bounds_builder builder = tcb_bounds_start(TCB_INT, false, NUMBER_TAG);
    tcb_buffer no_zones = {0};
    for (int32_t number = mark; number < mark + (int32_t)rows; number++)
        assert_ok(tcb_bounds_add(&builder, &number, NULL, 1, &no_zones, &test_error));
    assert_ok(tcb_bounds_end(&builder, &no_zones, &test_error));
    return builder.total;
}

/* Part i is the file "<mark>-<i>.part". */
static void put_dataset(const char *path, const part_set *set)
{
    char names[MOST_PARTS][32];
    tcb_bounds bounds[MOST_PARTS][2];
    tcb_listed_part parts[MOST_PARTS];
    for (size_t i = 0; i < set->count; i++) {
        (void)snprintf(names[i], sizeof names[i], "%d-%u.part", (int)set->marks[i], (unsigned)i);
        put_marked_table(names[i], set->marks[i], set->rows[i], NULL);
        tcb_table *table;
        assert_ok(tcb_open(names[i], NULL, &table, &test_error));
        bounds[i][NUMBER] = bounds_of_numbers(set->marks[i], set->rows[i]);
        bounds[i][LABEL] = TCB_ANY_BOUNDS;
        parts[i] = (tcb_listed_part){names[i], (uint32_t)set->rows[i],
                                     tcb_table_describe(table).content_id, bounds[i]};
        tcb_close(table);
    }
    put_list(path, &(tcb_part_list){parts, set->count, 2});
}

static tcb_dataset *open_dataset(const char *path, const tcb_options *options)
{
    tcb_dataset *dataset;
    assert_ok(tcb_dataset_open(path, options, &dataset, &test_error));
    return dataset;
}

static tcb_status try_dataset(const char *path)
{
    tcb_dataset *dataset;
    tcb_status status = tcb_dataset_open(path, NULL, &dataset, &test_error);
    require(!dataset == (status < 0));
    tcb_dataset_close(dataset);
    return status;
}

static int32_t number_at(const tcb_dataset *dataset, uint64_t row)
{
    size_t part, part_row;
    int32_t number;
    assert_ok(tcb_dataset_locate(dataset, row, &part, &part_row, &test_error));
    require(tcb_dataset_first_row(dataset, part) + part_row == row);
    const tcb_column *numbers = tcb_column_at(tcb_dataset_part(dataset, part), NUMBER);
    assert_ok(tcb_get_i32(numbers, part_row, &number, &test_error));
    return number;
}

START_TEST(the_list_has_these_bytes)
{
    static const uint8_t start[] = {2,    2, 12, 'a', '.', 'p', 'a', 'r', 't', 0xD8,
                                    0x04, 8, 7,  6,   5,   4,   3,   2,   1};
    const tcb_bounds bounds = {{{1, 2, 3, 4}}, {{5, 6, 7, 8}}};
    const tcb_listed_part part = {"a.part", 300, 0x0102030405060708, &bounds};
    tcb_heap heap;
    tcb_heap_init(&heap, NULL, TCB_NO_LIMIT);
    tcb_buffer bytes = {.heap = &heap};
    assert_ok(tcb_part_list_write(&bytes, &(tcb_part_list){&part, 1, 1}, &test_error));
    ck_assert_uint_eq(bytes.size, sizeof start + 64);
    ck_assert_mem_eq(bytes.data, start, sizeof start);
    for (size_t i = 0; i < 64; i++)
        require(bytes.data[sizeof start + i] == (i % 8 ? 0 : i / 8 + 1));

    assert_ok(tcb_buffer_append(&bytes, "", 1, &test_error));
    for (size_t size = 0; size <= bytes.size; size++) {
        tcb_arena arena = {.heap = &heap};
        tcb_part_list list;
        tcb_input in = {.data = bytes.data, .size = size};
        assert_status(tcb_part_list_read(&in, &arena, &list, &test_error),
                      size == bytes.size - 1 ? TCB_OK : TCB_ERR_CORRUPT);
        tcb_arena_release(&arena);
    }
    tcb_buffer_release(&bytes);
}
END_TEST

START_TEST(rows_filters_and_keys_agree_with_a_plain_loop)
{
    test_random random = test_random_start((uint64_t)_i);
    part_set set = {.count = 1 + test_random_below(&random, MOST_PARTS)};
    int32_t numbers[MOST_PARTS * MOST_ROWS];
    size_t rows = 0;
    for (size_t i = 0; i < set.count; i++) {
        set.marks[i] = (int32_t)test_random_below(&random, 100);
        set.rows[i] = test_random_below(&random, 4) ? test_random_below(&random, MOST_ROWS) : 0;
        for (size_t row = 0; row < set.rows[i]; row++)
            numbers[rows++] = set.marks[i] + (int32_t)row;
    }
    put_dataset("list", &set);
    tcb_dataset *dataset = open_dataset("list", NULL);
    ck_assert(tcb_dataset_row_count(dataset) == rows &&
              tcb_dataset_part_count(dataset) == set.count);
    for (size_t row = 0; row < rows; row++)
        require(number_at(dataset, row) == numbers[row]);
    size_t part, part_row;
    assert_status(tcb_dataset_locate(dataset, rows, &part, &part_row, &test_error), TCB_ERR_RANGE);

    for (int32_t key = -1; key < 100 + MOST_ROWS; key++) {
        size_t expected = 0;
        while (expected < rows && numbers[expected] != key)
            expected++;
        uint64_t found;
        const tcb_key value = tcb_key_int(key);
        assert_status(tcb_dataset_find(dataset, &(size_t){NUMBER}, &value, 1, &found, &test_error),
                      expected < rows ? TCB_OK : TCB_ABSENT);
        require(found == (expected < rows ? expected : UINT64_MAX));

        size_t first = test_random_below(&random, rows + 1);
        size_t count = test_random_below(&random, rows - first + 1);
        const tcb_condition near[] = {{.op = TCB_GREATER_OR_EQUAL, .value = value},
                                      {.op = TCB_LESS, .value = tcb_key_int(key + 25)}};
        uint8_t bitmap[MOST_PARTS * MOST_ROWS / 8 + 1];
        memset(bitmap, 0xFF, sizeof bitmap);
        assert_ok(tcb_dataset_filter(dataset, (size_t[]){NUMBER, NUMBER}, near, 2, first, count,
                                     bitmap, &test_error));
        for (size_t i = 0; i < count; i++)
            require(tcb_bit(bitmap, i) ==
                    (numbers[first + i] >= key && numbers[first + i] < key + 25));
        require(bitmap[(count + 7) / 8] == 0xFF);
    }
    tcb_dataset_close(dataset);
}
END_TEST

START_TEST(a_part_that_cannot_match_is_not_read)
{
    put_dataset("list", &three_parts);
    test_damage_file("100-0.part", extent_in_file("100-0.part", NUMBER_TAG).first);
    tcb_dataset *dataset = open_dataset("list", NULL);
    uint64_t row;
    uint8_t bitmap[8];
    const size_t column = NUMBER;
    tcb_condition equal = {.op = TCB_EQUAL, .value = tcb_key_int(305)};
    assert_ok(tcb_dataset_find(dataset, &column, &equal.value, 1, &row, &test_error));
    ck_assert_uint_eq(row, 35);
    assert_ok(tcb_dataset_filter(dataset, &column, &equal, 1, 0, 60, bitmap, &test_error));
    equal.value = tcb_key_int(105);
    assert_status(tcb_dataset_filter(dataset, &column, &equal, 1, 0, 60, bitmap, &test_error),
                  TCB_ERR_CORRUPT);

    assert_status(tcb_dataset_filter(dataset, &column, &equal, 1, 1, 60, bitmap, &test_error),
                  TCB_ERR_RANGE);
    assert_status(tcb_dataset_may_match(dataset, 0, &(size_t){2}, &equal, 1, &test_error),
                  TCB_ERR_NOT_FOUND);
    assert_fails(tcb_dataset_may_match(dataset, 0, &(size_t){LABEL}, &equal, 1, &test_error),
                 TCB_ERR_TYPE, "label");
    tcb_dataset_close(dataset);
}
END_TEST

START_TEST(a_list_is_no_table_and_a_table_is_one_part)
{
    put_dataset("list.tcb", &three_parts);
    tcb_table *table;
    assert_fails(tcb_open("list.tcb", NULL, &table, &test_error), TCB_ERR_TYPE, "tcb_dataset_open");
    tcb_catalog *catalog = open_catalog(".", NULL);
    ck_assert_uint_eq(tcb_catalog_count(catalog), 1);
    assert_fails(tcb_pack_catalog(catalog, "pack", NULL, &test_error), TCB_ERR_TYPE, "in parts");
    tcb_catalog_close(catalog);

    tcb_dataset *dataset = open_dataset("200-1.part", NULL);
    ck_assert(tcb_dataset_part_count(dataset) == 1 && !tcb_dataset_part_path(dataset, 0));
    ck_assert(number_at(dataset, 19) == 219 && !tcb_dataset_part(dataset, 1));
    ck_assert_uint_eq(tcb_dataset_content_id(dataset),
                      tcb_table_describe(tcb_dataset_part(dataset, 0)).content_id);
    tcb_dataset_close(dataset);

    make_folder("elsewhere");
    put_table("elsewhere/a.tcb", 1);
    pack_folder("elsewhere", "pack");
    assert_fails(try_dataset("pack"), TCB_ERR_TYPE, "a pack");
    point_link("elsewhere/link", "../list.tcb");
    assert_ok(try_dataset("elsewhere/link"));
}
END_TEST

START_TEST(only_the_listed_parts_will_do)
{
    put_dataset("list", &three_parts);
    put_marked_table("200-1.part", 201, 20, NULL);
    assert_fails(try_dataset("list"), TCB_ERR_STALE, "part 200-1.part: this is not the part");
    require(remove("200-1.part") == 0);
    assert_fails(try_dataset("list"), TCB_ERR_IO, "part 200-1.part: cannot open");

    static const char *const bad_names[] = {"../a.part", "/a.part", "list", ""};
    const tcb_bounds bounds[] = {TCB_ANY_BOUNDS};
    for (size_t i = 0; i < TCB_COUNT_OF(bad_names); i++) {
        put_list("list", &(tcb_part_list){&(tcb_listed_part){bad_names[i], 1, 0, bounds}, 1, 1});
        assert_fails(try_dataset("list"), TCB_ERR_CORRUPT, "a part's name");
    }
    put_marked_table("a.part", 1, 1, &(tcb_writer_options){.bare = true});
    put_list("list", &(tcb_part_list){&(tcb_listed_part){"a.part", 1, 0, bounds}, 1, 1});
    assert_fails(try_dataset("list"), TCB_ERR_CORRUPT, "columns differ");
}
END_TEST

/* Opening allocates at each step, so an allocator can play a writer that comes between any two. */
static size_t requests_before_replacing;

static void replace_three_parts(void)
{
    put_dataset("list", &(part_set){2, {500, 600}, {1, 1}});
    require(!remove("100-0.part") && !remove("200-1.part") && !remove("300-2.part"));
}

static void *allocate_and_replace(void *context, size_t size)
{
    (void)context;
    if (requests_before_replacing-- == 0)
        replace_three_parts();
    return malloc(size);
}

static void release_plainly(void *context, void *memory, size_t size)
{
    (void)context, (void)size;
    free(memory);
}

START_TEST(a_reader_gets_the_old_set_or_the_new)
{
    const tcb_allocator meddler = {allocate_and_replace, release_plainly, NULL};
    size_t new_sets = 0;
    for (bool is_old = false; !is_old; new_sets += !is_old) {
        put_dataset("list", &three_parts);
        requests_before_replacing = 3 * new_sets;
        tcb_dataset *dataset = open_dataset("list", &(tcb_options){.allocator = &meddler});
        is_old = tcb_dataset_part_count(dataset) == 3;
        if (requests_before_replacing <= 3 * new_sets)
            replace_three_parts();
        requests_before_replacing = SIZE_MAX;
        require(number_at(dataset, 0) == (is_old ? 100 : 500));
        require(number_at(dataset, tcb_dataset_row_count(dataset) - 1) == (is_old ? 329 : 600));
        tcb_dataset_close(dataset);
    }
    ck_assert_uint_gt(new_sets, 3);
}
END_TEST

START_TEST(a_reloader_serves_a_dataset_and_waits_for_its_parts)
{
    put_dataset("list", &three_parts);
    tcb_reloader *reloader;
    assert_ok(tcb_reloader_open_dataset("list", NULL, &reloader, &test_error));
    tcb_snapshot *old = tcb_snapshot_take(reloader);
    replace_three_parts();
    test_copy_file("600-1.part", "whole");
    test_damage_file("600-1.part", extent_in_file("whole", NUMBER_TAG).first);
    assert_status(tcb_reload(reloader, NULL, &test_error), TCB_ERR_CORRUPT);
    test_copy_file("whole", "600-1.part");
    assert_ok(tcb_reload(reloader, NULL, &test_error));
    tcb_snapshot *fresh = tcb_snapshot_take(reloader);
    ck_assert_int_eq(number_at(tcb_snapshot_dataset(old), 59), 329);
    ck_assert_int_eq(number_at(tcb_snapshot_dataset(fresh), 1), 600);
    ck_assert_uint_ne(tcb_dataset_content_id(tcb_snapshot_dataset(old)),
                      tcb_dataset_content_id(tcb_snapshot_dataset(fresh)));
    tcb_snapshot_release(old);
    tcb_snapshot_release(fresh);
    tcb_reloader_close(reloader);
}
END_TEST

static tcb_status search_with(const tcb_allocator *allocator)
{
    tcb_dataset *dataset;
    const tcb_condition any = {.op = TCB_GREATER, .value = tcb_key_int(0)};
    uint8_t bitmap[8];
    TCB_TRY(
        tcb_dataset_open("list", &(tcb_options){.allocator = allocator}, &dataset, &test_error));
    tcb_status status =
        tcb_dataset_filter(dataset, &(size_t){NUMBER}, &any, 1, 0, 60, bitmap, &test_error);
    tcb_dataset_close(dataset);
    return status;
}

START_TEST(a_dataset_survives_any_failed_allocation)
{
    put_dataset("list", &three_parts);
    test_refuse_each_request(search_with);
}
END_TEST

TCase *datasets_case(void)
{
    TCase *tests = test_case_with_scratch("datasets");
    tcase_add_test(tests, the_list_has_these_bytes);
    tcase_add_loop_test(tests, rows_filters_and_keys_agree_with_a_plain_loop, 0, 20);
    tcase_add_test(tests, a_part_that_cannot_match_is_not_read);
    tcase_add_test(tests, a_list_is_no_table_and_a_table_is_one_part);
    tcase_add_test(tests, only_the_listed_parts_will_do);
    tcase_add_test(tests, a_reader_gets_the_old_set_or_the_new);
    tcase_add_test(tests, a_reloader_serves_a_dataset_and_waits_for_its_parts);
    tcase_add_test(tests, a_dataset_survives_any_failed_allocation);
    return tests;
}

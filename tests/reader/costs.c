/* What reading costs: the pages it touches, the memory it takes, and what threads share. */
#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>

#include "reader/fixture.h"
#include "support/counting_allocator.h"
#include "support/scratch.h"

/* A copy of a table in pages of its own, any of which can be made to fault. */
static spelling in_own_pages(spelling bytes)
{
    void *pages =
        mmap(NULL, bytes.size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    require(pages != MAP_FAILED);
    memcpy(pages, bytes.data, bytes.size);
    free(bytes.data);
    bytes.data = pages;
    return bytes;
}

/* Forbids the pages that lie wholly within the range, or allows all that it touches. */
static size_t protect(spelling pages, tcb_range range, bool readable)
{
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    size_t first = (range.first + (readable ? 0 : page - 1)) / page;
    size_t end = (range.first + range.count + (readable ? page - 1 : 0)) / page;
    if (end <= first)
        return 0;
    require(!mprotect(pages.data + first * page, (end - first) * page,
                      readable ? PROT_READ : PROT_NONE));
    return end - first;
}

START_TEST(opening_and_one_column_touch_no_other_column)
{
    test_random random = test_random_start(30 + (uint64_t)_i);
    model_table model = {.rows = 9000};
    model_add_column(&model, &random, (tcb_type){.element = TCB_UUID});
    spelling pages = in_own_pages(write_at_random(&model, 8, _i % 2, &random));
    tcb_table *table = open_spelled(pages, NULL);
    size_t start = tcb_column_extent(tcb_column_at(table, 0)).first;
    tcb_close(table);

    tcb_range blocks = {start, pages.size - start};
    require(protect(pages, blocks, false) > 0);
    table = open_spelled(pages, NULL);
    for (size_t i = 0; i < model.count; i++) {
        const tcb_column *column = tcb_column_by_tag(table, model.columns[i].field.tag);
        protect(pages, tcb_column_extent(column), true);
        require_agreement(column, 1000, &random);
        protect(pages, blocks, false);
    }
    tcb_close(table);
    model_free(&model);
    require(munmap(pages.data, pages.size) == 0);
}
END_TEST

START_TEST(a_cell_or_a_bitmap_touches_little_of_its_own_column)
{
    spelling pages =
        in_own_pages(spell_table(106, 400000,
                                 "bool RAW: x00*399999 x01 | "
                                 "string? DICT: RLE 50000 1  400000 ^ ''*400000 0*400000"));
    require(protect(pages, (tcb_range){100, 399000}, false) > 0);
    require(protect(pages, (tcb_range){pages.mark + 64, 799000}, false) > 0);
    tcb_table *table = open_spelled(pages, NULL);
    bool last;
    size_t present;
    assert_ok(tcb_get_bool(tcb_column_at(table, 0), 399999, &last, &test_error));
    assert_ok(tcb_count_present(tcb_column_at(table, 1), 0, 400000, &present, &test_error));
    require(last && present == 50000);
    tcb_close(table);
    require(munmap(pages.data, pages.size) == 0);
}
END_TEST

START_TEST(only_a_first_use_and_warming_allocate)
{
    static const test_access_path paths[] = {BY_CELL, BY_GATHER, BY_BATCHES, BY_RANGE, BY_CODES};
    test_random random = test_random_start(40 + (uint64_t)_i);
    model_table model = {.rows = 1500};
    spelling bytes = write_at_random(&model, MODEL_MOST_COLUMNS, _i % 2, &random);
    test_allocations allocations = {0};
    tcb_allocator allocator = test_counting_allocator(&allocations);
    tcb_table *table = open_spelled(bytes, &(tcb_options){.allocator = &allocator});
    for (size_t i = 0; i < model.count; i++) {
        const tcb_column *column = tcb_column_at(table, i);
        assert_ok(tcb_column_encodings(column, &(tcb_encodings){0}, &test_error));
        for (int warm = 0; warm <= 1; warm++) {
            size_t requests = allocations.requests;
            for (size_t path = 0; path < TCB_COUNT_OF(paths); path++)
                require(test_read_all(column, paths[path], MOST_ITEMS, &random, &test_error) >= 0);
            assert_ok(tcb_column_stats(column, &(tcb_stats){0}, &test_error));
            ck_assert_uint_eq(allocations.requests, requests);
            assert_ok(tcb_column_warm(column, &test_error));
        }
    }
    tcb_close(table);
    model_free(&model);
    free(bytes.data);
}
END_TEST

START_TEST(seek_points_are_a_small_part_of_the_decoded_column)
{
    static const char *const columns[] = {"int VARINT: 1*100000", "int DELTA: 1*100000",
                                          "int RLE: 1*200000", "string RAW: ''*100000",
                                          "enum[] RAW: 1*200000"};
    spelling bytes = spell_table(106, 100000, columns[_i]);
    tcb_table *table = open_spelled(bytes, NULL);
    assert_ok(test_read_all(tcb_column_at(table, 0), BY_CELL, 1, &(test_random){0}, &test_error));
    size_t decoded = (_i < 3 ? 100000 : 200000) * sizeof(int32_t);
    ck_assert_uint_lt(tcb_table_describe(table).allocated_bytes, decoded / 10);
    tcb_close(table);
    free(bytes.data);
}
END_TEST

START_TEST(hints_about_pages_change_no_value)
{
    test_random random = test_random_start(50);
    model_table model = {.rows = 4000};
    spelling bytes = write_at_random(&model, 6, false, &random);
    test_put_file("t.tcb", bytes.data, bytes.size);
    tcb_table *table;
    assert_ok(tcb_open("t.tcb", &(tcb_options){.mode = (tcb_mode)_i}, &table, &test_error));
    for (int evicting = 0; evicting <= 1; evicting++) {
        for (size_t i = 0; i < model.count; i++)
            (evicting ? tcb_column_evict : tcb_column_prefetch)(tcb_column_at(table, i));
        assert_ok(model_compare_cells(&model, table));
    }
    tcb_close(table);
    model_free(&model);
    free(bytes.data);
}
END_TEST

enum { THREADS = 6 };

typedef struct racer {
    const tcb_table *table;
    pthread_barrier_t *start;
    test_random random;
    agree_verdict verdict; /* of the first column with a fault or an error */
} racer;

/* All start each column together, and most begin with a read, to meet in its first use. */
static void *race(void *context)
{
    racer *self = context;
    for (size_t i = 0; i < tcb_column_count(self->table); i++) {
        const tcb_column *column = tcb_column_at(self->table, i);
        test_access_path path = (test_access_path)test_random_below(&self->random, READ_PATH_COUNT);
        pthread_barrier_wait(self->start);
        if (!self->verdict.fault[0] && self->verdict.error.status == TCB_OK &&
            test_read_all(column, path, MOST_ITEMS, &self->random, &self->verdict.error) >= 0)
            agree_on_column(column, 300, &self->random, &self->verdict);
    }
    return NULL;
}

START_TEST(threads_share_every_first_use)
{
    test_random random = test_random_start(60 + (uint64_t)_i);
    model_table model = {.rows = _i % 4 < 2 ? 3000 : 250};
    spelling bytes = write_at_random(&model, 12, _i % 2, &random);
    tcb_table *table = open_spelled(bytes, NULL);
    pthread_barrier_t start;
    pthread_t threads[THREADS];
    racer racers[THREADS];
    require(pthread_barrier_init(&start, NULL, THREADS) == 0);
    for (size_t i = 0; i < THREADS; i++) {
        racers[i] = (racer){table, &start, .random = {test_random_next(&random)}};
        require(pthread_create(&threads[i], NULL, race, &racers[i]) == 0);
    }
    for (size_t i = 0; i < THREADS; i++) {
        require(pthread_join(threads[i], NULL) == 0);
        ck_assert_str_eq(racers[i].verdict.fault, "");
        ck_assert_str_eq(racers[i].verdict.error.message, "");
    }
    assert_ok(model_compare_cells(&model, table));
    require(pthread_barrier_destroy(&start) == 0);
    tcb_close(table);
    model_free(&model);
    free(bytes.data);
}
END_TEST

TCase *costs_case(void)
{
    TCase *tests = test_case_with_scratch("costs");
    tcase_add_loop_test(tests, opening_and_one_column_touch_no_other_column, 0, 4);
    tcase_add_test(tests, a_cell_or_a_bitmap_touches_little_of_its_own_column);
    tcase_add_loop_test(tests, only_a_first_use_and_warming_allocate, 0, 6);
    tcase_add_loop_test(tests, seek_points_are_a_small_part_of_the_decoded_column, 0, 5);
    tcase_add_loop_test(tests, hints_about_pages_change_no_value, TCB_MODE_MAP, TCB_MODE_COPY + 1);
    tcase_add_loop_test(tests, threads_share_every_first_use, 0, 8);
    return tests;
}

/* The memory limit and the threads: what they bound, and that they never show in the bytes. */
#include <stdio.h>
#include <stdlib.h>

#include "base/arith.h"
#include "support/counting_allocator.h"
#include "support/scratch.h"
#include "writer/model.h"
#include "writer/writer.h"

static tcb_type random_key_type(test_random *random)
{
    tcb_type type = model_random_type(random, 106);
    return (tcb_type){type.element, type.logical, .nullable = type.nullable};
}

static tcb_bytes write_with_keys(const model_table *table, tcb_writer_options options, bool sorts,
                                 test_random *random, tcb_writer **writer)
{
    *writer = open_writer(options);
    assert_ok(model_write(table, *writer, random));
    assert_ok(tcb_writer_add_index(*writer, (size_t[]){0}, 1, &test_error));
    assert_ok(tcb_writer_add_index(*writer, (size_t[]){1, 0}, 2, &test_error));
    if (sorts)
        assert_ok(tcb_writer_sort_by(*writer, (size_t[]){1}, 1, &test_error));
    return finish(*writer);
}

START_TEST(bytes_depend_on_neither_the_limit_nor_the_threads)
{
    test_random random = test_random_start(800 + (uint64_t)_i);
    for (int round = 0; round < 6; round++) {
        model_table table = {.rows = round ? test_random_below(&random, 3000) : 18000};
        while (table.count < 6)
            model_add_column(&table, &random,
                             table.count < 2 ? random_key_type(&random)
                                             : model_random_type(&random, 106));
        tcb_writer *roomy, *tight;
        tcb_writer_options options = {.layout = (tcb_layout)(_i % 3)};
        tcb_bytes bytes = write_with_keys(&table, options, _i >= 3, &random, &roomy);
        options.memory_limit = round % 2 ? 1 : 200000;
        options.threads = 3;
        ck_assert(same_bytes(bytes, write_with_keys(&table, options, _i >= 3, &random, &tight)));
        ck_assert(!roomy->spill.file.is_open && (round || tight->spill.file.is_open));
        tcb_table *read = open_bytes(bytes);
        assert_ok(tcb_verify(read, &test_error));
        tcb_close(read);
        tcb_writer_close(tight);
        tcb_writer_close(roomy);
        model_free(&table);
    }
}
END_TEST

/* Malloc, noting the most that was held at once. For one thread. */
typedef struct high_water {
    size_t held;
    size_t most;
} high_water;

static void *allocate_and_note(void *context, size_t size)
{
    high_water *mark = context;
    mark->held += size;
    mark->most = TCB_MAX(mark->most, mark->held);
    return malloc(size);
}

static void release_and_note(void *context, void *memory, size_t size)
{
    ((high_water *)context)->held -= size;
    free(memory);
}

static tcb_writer *open_noted_writer(high_water *mark, uint64_t limit)
{
    tcb_allocator allocator = {allocate_and_note, release_and_note, mark};
    return open_writer((tcb_writer_options){.allocator = &allocator, .memory_limit = limit});
}

START_TEST(a_sorted_and_indexed_table_stays_within_the_limit)
{
    enum { ROWS = 150000, LIMIT = 4 << 20 };
    high_water mark = {0};
    tcb_writer *writer = open_noted_writer(&mark, LIMIT);
    declare(writer, "id", (tcb_type){.element = TCB_BIGINT});
    declare(writer, "text", (tcb_type){.element = TCB_STRING});
    test_random random = test_random_start(810);
    for (int row = 0; row < ROWS; row++) {
        char room[100];
        uint64_t id = test_random_next(&random);
        tcb_string text = {room, (size_t)sprintf(room, "%090llx", (unsigned long long)id)};
        assert_ok(tcb_append_row(writer, (tcb_cell[]){{.values = &id}, {.values = &text}}, 2,
                                 &test_error));
    }
    assert_ok(tcb_writer_add_unique(writer, (size_t[]){0}, 1, &test_error));
    assert_ok(tcb_writer_sort_by(writer, (size_t[]){1}, 1, &test_error));
    assert_ok(tcb_writer_finish(writer, "t", &test_error));
    tcb_writer_close(writer);
    ck_assert_uint_gt(test_file_bytes("t").size, (size_t)4 * LIMIT);
    ck_assert_uint_le(mark.most, LIMIT + LIMIT / 4);
    ck_assert_uint_eq(mark.held, 0);
}
END_TEST

START_TEST(an_absent_cell_takes_about_a_bit)
{
    enum { GAP = 999, PRESENT = 1000 };
    high_water mark = {0};
    tcb_writer *writer = open_noted_writer(&mark, 0);
    declare(writer, "x", (tcb_type){_i ? TCB_STRING : TCB_DOUBLE, .nullable = true});
    for (int i = 0; i < PRESENT; i++) {
        tcb_value value = {.f64 = i + 0.5};
        if (_i)
            value.string = (tcb_string){"text", 1 + (size_t)i % 4};
        assert_ok(tcb_append_absent(writer, 0, GAP, &test_error));
        assert_ok(tcb_append_row(writer, &(tcb_cell){.values = &value}, 1, &test_error));
    }
    ck_assert_uint_lt(mark.most, (GAP + 1) * PRESENT / 2);
    tcb_writer_close(writer);
}
END_TEST

START_TEST(absent_rows_in_bulk_equal_absent_cells)
{
    test_random random = test_random_start(820);
    for (int round = 0; round < 40; round++) {
        tcb_type type = model_random_type(&random, 106);
        type.nullable = true;
        size_t count = test_random_below(&random, 1500);
        tcb_writer *bulk = open_writer((tcb_writer_options){0});
        tcb_writer *single = open_writer((tcb_writer_options){0});
        declare(bulk, "x", type);
        declare(single, "x", type);
        assert_ok(tcb_append_absent(bulk, 0, count, &test_error));
        for (size_t i = 0; i < count; i++)
            assert_ok(tcb_append_row(single, &(tcb_cell){0}, 1, &test_error));
        ck_assert(same_bytes(finish(bulk), finish(single)));
        tcb_writer_close(single);
        tcb_writer_close(bulk);
    }
}
END_TEST

typedef struct shared_copy {
    tcb_writer *writer;
    const tcb_table *source;
} shared_copy;

static tcb_status copy_one_column(void *context, size_t column, uint32_t worker, tcb_error *error)
{
    (void)worker;
    const shared_copy *copy = context;
    return tcb_append_from(copy->writer, column, tcb_column_at(copy->source, column), 0,
                           tcb_row_count(copy->source), error);
}

START_TEST(threads_append_to_different_columns)
{
    test_random random = test_random_start(830);
    model_table table = {.rows = 9000};
    while (table.count < 8)
        model_add_column(&table, &random, model_random_type(&random, 106));
    tcb_writer *first, *second = open_writer((tcb_writer_options){.memory_limit = 1});
    tcb_bytes bytes = model_bytes(&table, &(tcb_writer_options){0}, &random, &first);
    tcb_table *source = open_bytes(bytes);
    for (size_t i = 0; i < table.count; i++)
        assert_ok(tcb_writer_add_column(second, &table.columns[i].field, &test_error));
    assert_ok(tcb_parallel_for(table.count, 4, copy_one_column, &(shared_copy){second, source},
                               &test_error));
    ck_assert(same_bytes(finish(second), bytes));
    tcb_close(source);
    tcb_writer_close(second);
    tcb_writer_close(first);
    model_free(&table);
}
END_TEST

START_TEST(an_append_that_cannot_spill_is_refused_and_undone)
{
    enum { ROWS = 50000 };
    static int64_t values[ROWS];
    for (size_t i = 0; i < ROWS; i++)
        values[i] = (int64_t)(i * UINT64_C(0x9E3779B97F4A7C15));
    tcb_writer *writer = open_writer((tcb_writer_options){.memory_limit = 1});
    declare(writer, "n", (tcb_type){.element = TCB_BIGINT});
    require(setenv("TMPDIR", "missing", 1) == 0);
    assert_fails(tcb_append(writer, 0, TCB_AS_I64, values, ROWS, NULL, &test_error), TCB_ERR_IO,
                 "spilling to TMPDIR");
    require(setenv("TMPDIR", ".", 1) == 0);
    assert_ok(tcb_append(writer, 0, TCB_AS_I64, values, ROWS, NULL, &test_error));
    tcb_table *table = open_bytes(finish(writer));
    ck_assert_uint_eq(tcb_row_count(table), ROWS);
    tcb_close(table);
    tcb_writer_close(writer);
}
END_TEST

/* A cipher and a digest that are easy to see through, and have no way to take bytes in pieces. */
static bool invert_bytes(const uint8_t *key, const uint8_t *nonce, uint64_t position,
                         const uint8_t *in, uint8_t *out, size_t size)
{
    (void)key;
    (void)nonce;
    (void)position;
    for (size_t i = 0; i < size; i++)
        out[i] = (uint8_t)~in[i];
    return true;
}

static bool sum_bytes(const tcb_bytes *parts, size_t count, uint8_t *digest)
{
    memset(digest, 1, TCB_DIGEST_SIZE);
    for (size_t part = 0, at = 0; part < count; part++)
        for (size_t i = 0; i < parts[part].size; i++)
            digest[at++ % TCB_DIGEST_SIZE] += parts[part].data[i];
    return true;
}

static bool sum_with_key(const uint8_t *key, const tcb_bytes *parts, size_t count, uint8_t *digest)
{
    (void)key;
    return sum_bytes(parts, count, digest);
}

START_TEST(what_an_encrypted_table_spills_is_encrypted)
{
    enum { ROWS = 3000 };
    static const tcb_crypto crypto = {
        .chacha20 = invert_bytes, .sha256 = sum_bytes, .hmac_sha256 = sum_with_key};
    static const uint8_t key[TCB_KEY_SIZE];
    tcb_writer *writer = open_writer((tcb_writer_options){
        .crypto = &crypto, .encryption_key = _i ? key : NULL, .mac_key = key, .memory_limit = 1});
    declare(writer, "text", (tcb_type){.element = TCB_STRING});
    for (int row = 0; row < ROWS; row++) {
        char room[16];
        tcb_string text = {room, (size_t)sprintf(room, "secret %d", row)};
        assert_ok(tcb_append(writer, 0, TCB_AS_STRING, &text, 1, NULL, &test_error));
    }
    tcb_bytes bytes = finish(writer);
    static char spilled[1 << 18];
    size_t size;
    assert_ok(
        tcb_file_read_at(writer->spill.file.file, 0, spilled, sizeof spilled, &size, &test_error));
    bool is_legible = false;
    for (size_t at = 0; at + 6 <= size; at++)
        is_legible |= memcmp(spilled + at, "secret", 6) == 0;
    ck_assert(size > ROWS && is_legible == !_i);

    tcb_table *table;
    tcb_options keys = {.crypto = &crypto, .encryption_key = key, .mac_key = key};
    assert_ok(tcb_open_memory(bytes.data, bytes.size, &keys, &table, &test_error));
    tcb_string last;
    assert_ok(tcb_get_string(tcb_column_at(table, 0), ROWS - 1, &last, &test_error));
    ck_assert(last.size == 11 && memcmp(last.data, "secret 2999", 11) == 0);
    tcb_close(table);
    tcb_writer_close(writer);
}
END_TEST

TCase *large_case(void)
{
    TCase *tests = test_case_with_scratch("large");
    tcase_add_loop_test(tests, bytes_depend_on_neither_the_limit_nor_the_threads, 0, 6);
    tcase_add_test(tests, a_sorted_and_indexed_table_stays_within_the_limit);
    tcase_add_loop_test(tests, an_absent_cell_takes_about_a_bit, 0, 2);
    tcase_add_test(tests, absent_rows_in_bulk_equal_absent_cells);
    tcase_add_test(tests, threads_append_to_different_columns);
    tcase_add_test(tests, an_append_that_cannot_spill_is_refused_and_undone);
    tcase_add_loop_test(tests, what_an_encrypted_table_spills_is_encrypted, 0, 2);
    return tests;
}

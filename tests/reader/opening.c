/* Every way to open a table, and what each keeps. */
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <unistd.h>

#include "reader/fixture.h"
#include "support/counting_allocator.h"
#include "support/scratch.h"

enum { MODES = TCB_MODE_COPY + 1, LARGE = 100000 };

/* One RAW int column that counts from 0. */
static spelling counting_table(size_t rows)
{
    spelling block = {0};
    for (uint32_t row = 0; row < rows; row++)
        spell_bytes(&block, &row, sizeof row);
    return spell_table_around(rows, "int RAW", block);
}

/* Closes the table. */
static void require_counting(tcb_table *table, size_t rows, bool mapped)
{
    tcb_view view;
    assert_ok(tcb_column_view(tcb_column_at(table, 0), TCB_AS_I32, &view, &test_error));
    require(view.count == rows && view.borrowed);
    for (size_t row = 0; row < rows; row++)
        require(tcb_view_i32(&view, row) == (int32_t)row);
    tcb_table_info info = tcb_table_describe(table);
    ck_assert_uint_eq(info.mapped_bytes, mapped && CAN_MAP ? info.file_bytes : 0);
    ck_assert_uint_eq(info.decoded_bytes, 0);
    tcb_close(table);
}

static int lowest_free_descriptor(void)
{
    int fd = open(".", O_RDONLY);
    require(fd >= 0 && close(fd) == 0);
    return fd;
}

START_TEST(a_path_is_mapped_or_copied_and_its_descriptor_is_closed)
{
    static const size_t sizes[] = {3, 32700, LARGE, 1100000};
    tcb_options options = {.mode = (tcb_mode)(_i % MODES)};
    size_t rows = sizes[_i / MODES];
    spelling bytes = counting_table(rows);
    test_put_file("t.tcb", bytes.data, bytes.size);
    free(bytes.data);
    int free_before = lowest_free_descriptor();
    tcb_table *table;
    assert_ok(tcb_open("t.tcb", &options, &table, &test_error));
    ck_assert_int_eq(lowest_free_descriptor(), free_before);
    require(remove("t.tcb") == 0);
    require_counting(table, rows, options.mode ? options.mode == TCB_MODE_MAP : rows >= LARGE);
}
END_TEST

START_TEST(a_descriptor_is_read_from_any_offset)
{
    static const size_t offsets[] = {0, 1, 4095, 4096, 65537};
    tcb_options options = {.mode = (tcb_mode)(_i % MODES)};
    size_t offset = offsets[_i / MODES];
    spelling bytes = counting_table(LARGE);
    int fd = open("pack", O_RDWR | O_CREAT, 0600);
    require(pwrite(fd, bytes.data, bytes.size, (off_t)offset) == (ssize_t)bytes.size);
    require(lseek(fd, 7, SEEK_SET) == 7);

    tcb_table *to_end, *inside, *refused;
    assert_ok(tcb_open_fd(fd, offset, TCB_TO_END, &options, &to_end, &test_error));
    assert_fails(tcb_open_fd(fd, offset, bytes.size + 1, &options, &refused, &test_error),
                 TCB_ERR_RANGE, "past the end of the file");
    require(pwrite(fd, "more", 4, (off_t)(offset + bytes.size)) == 4);
    assert_ok(tcb_open_fd(fd, offset, bytes.size, &options, &inside, &test_error));
    assert_fails(tcb_open_fd(fd, offset, bytes.size - 1, &options, &refused, &test_error),
                 TCB_ERR_CORRUPT, "cut short");
    assert_status(tcb_open_fd(fd, offset, 0, &options, &refused, NULL), TCB_ERR_NOT_TCB);
    assert_status(tcb_open_fd(fd, UINT64_MAX, TCB_TO_END, &options, &refused, NULL), TCB_ERR_RANGE);
    assert_status(tcb_open_fd(fd, 2, UINT64_MAX - 1, &options, &refused, NULL), TCB_ERR_RANGE);
    require(lseek(fd, 0, SEEK_CUR) == 7 && close(fd) == 0);
    require_counting(to_end, LARGE, options.mode != TCB_MODE_COPY);
    require_counting(inside, LARGE, options.mode != TCB_MODE_COPY);
    free(bytes.data);
}
END_TEST

START_TEST(memory_is_read_at_any_address)
{
    test_random random = test_random_start(10 + (uint64_t)_i);
    model_table model = {.rows = 300};
    spelling bytes = write_at_random(&model, 8, _i % 2, &random);
    uint8_t *room = test_junk((size_t)_i + bytes.size);
    tcb_table *table =
        open_bytes((tcb_bytes){memcpy(room + _i, bytes.data, bytes.size), bytes.size});
    for (size_t i = 0; i < model.count; i++)
        require_agreement(tcb_column_at(table, i), MOST_ITEMS, &random);
    assert_ok(model_compare_cells(&model, table));
    tcb_close(table);
    model_free(&model);
    free(room);
    free(bytes.data);
}
END_TEST

START_TEST(copied_memory_may_be_freed)
{
    spelling bytes = counting_table(10);
    tcb_table *table = open_spelled(bytes, &(tcb_options){.mode = TCB_MODE_COPY});
    free(memset(bytes.data, 0, bytes.size));
    require_counting(table, 10, false);
    assert_status(tcb_open_memory(NULL, 0, &(tcb_options){.mode = (tcb_mode)_i}, &table, NULL),
                  TCB_ERR_NOT_TCB);
}
END_TEST

typedef struct feeding {
    int fd;
    spelling bytes;
} feeding;

static void *feed_pipe(void *context)
{
    feeding *feed = context;
    bool written = write(feed->fd, feed->bytes.data, feed->bytes.size) == (ssize_t)feed->bytes.size;
    return close(feed->fd) == 0 && written ? feed : NULL;
}

START_TEST(a_pipe_is_read_and_no_further_than_asked)
{
    tcb_options options = {.mode = (tcb_mode)_i};
    spelling bytes = counting_table(LARGE);
    int ends[2];
    require(pipe(ends) == 0);
    feeding feed = {.fd = ends[1]};
    spell(&feed.bytes, "xff*5001");
    spell_bytes(&feed.bytes, bytes.data, bytes.size);
    spell_bytes(&feed.bytes, bytes.data, bytes.size);
    pthread_t feeder;
    require(pthread_create(&feeder, NULL, feed_pipe, &feed) == 0);

    tcb_table *table;
    assert_ok(tcb_open_fd(ends[0], 5001, bytes.size, &options, &table, &test_error));
    require_counting(table, LARGE, false);
    assert_ok(tcb_open_fd(ends[0], 0, TCB_TO_END, &options, &table, &test_error));
    require_counting(table, LARGE, false);
    assert_status(tcb_open_fd(ends[0], 0, TCB_TO_END, &options, &table, NULL), TCB_ERR_NOT_TCB);
    assert_status(tcb_open_fd(ends[0], 1, TCB_TO_END, &options, &table, NULL), TCB_ERR_RANGE);
    assert_status(tcb_open_fd(ends[0], 0, 1, &options, &table, NULL), TCB_ERR_RANGE);
    void *fed;
    require(pthread_join(feeder, &fed) == 0 && fed && close(ends[0]) == 0);
    free(feed.bytes.data);
    free(bytes.data);
}
END_TEST

START_TEST(system_errors_are_passed_on)
{
    int free_before = lowest_free_descriptor();
    tcb_table *table;
    assert_fails(tcb_open("missing", NULL, &table, &test_error), TCB_ERR_IO, "cannot open");
    require(test_error.system_error == ENOENT && !table);
    assert_status(tcb_open(".", NULL, &table, &test_error), TCB_ERR_IO);
    require(test_error.system_error == EISDIR);
    assert_status(tcb_open_fd(-1, 0, TCB_TO_END, NULL, &table, &test_error), TCB_ERR_IO);
    require(test_error.system_error == EBADF);
    test_put_file("empty", "", 0);
    assert_status(tcb_open("empty", &(tcb_options){.mode = TCB_MODE_MAP}, &table, &test_error),
                  TCB_ERR_NOT_TCB);
    ck_assert_int_eq(lowest_free_descriptor(), free_before);
}
END_TEST

START_TEST(the_allocator_gets_back_all_it_gave_with_the_last_reference)
{
    test_random random = test_random_start(20);
    model_table model = {.rows = 500};
    spelling bytes = write_at_random(&model, MODEL_MOST_COLUMNS, _i, &random);
    test_allocations allocations = {0};
    tcb_allocator allocator = test_counting_allocator(&allocations);
    tcb_table *table =
        open_spelled(bytes, &(tcb_options){.allocator = &allocator, .mode = TCB_MODE_COPY});
    allocator = (tcb_allocator){0};
    tcb_close(tcb_retain(table));
    for (size_t i = 0; i < model.count; i++)
        require_agreement(tcb_column_at(table, i), MOST_ITEMS, &random);
    tcb_table_info info = tcb_table_describe(table);
    ck_assert_uint_eq(info.allocated_bytes, allocations.held);
    ck_assert_uint_eq(info.memory_limit, 1U << 30);
    require(info.decoded_bytes > 0 && info.decoded_bytes + bytes.size < info.allocated_bytes);
    tcb_close(table);
    tcb_close(NULL);
    ck_assert_uint_eq(allocations.held, 0);
    model_free(&model);
    free(bytes.data);
}
END_TEST

static tcb_status open_with_schema(const char *text, tcb_table **table)
{
    spelling bytes =
        spell_table(106, 1, "bigint RAW: l1 | int?[1] RAW: 1 RAW x01 i2 | (x0c 1) RAW:");
    tcb_schema *schema;
    assert_ok(tcb_schema_parse(text, strlen(text), NULL, &schema, &test_error));
    tcb_options options = {.schema = schema, .mode = TCB_MODE_COPY};
    tcb_status status = tcb_open_memory(bytes.data, bytes.size, &options, table, &test_error);
    tcb_schema_free(schema);
    free(bytes.data);
    return status;
}

START_TEST(a_schema_names_columns_and_may_not_contradict_them)
{
    tcb_table *table;
    assert_ok(open_with_schema("when datetime\nlater@3 string", &table));
    const tcb_column *when = tcb_column_by_name(table, "when");
    require(tcb_column_has_name(when) && tcb_column_type(when).logical == TCB_DATETIME);
    require(!tcb_column_has_name(tcb_column_by_name(table, "c2")));
    assert_fails(tcb_column_verify(tcb_column_by_name(table, "later"), &test_error),
                 TCB_ERR_UNSUPPORTED, "column 3 (later): ");
    tcb_close(table);

    static const char *const wrong[] = {"a@2 enum?[1]", "a@2 int",     "a@2 int[1]",
                                        "a@2 int?[]",   "a@2 int?[2]", "a@2 int?[1]?"};
    for (size_t i = 0; i < TCB_COUNT_OF(wrong); i++)
        assert_fails(open_with_schema(wrong[i], &table), TCB_ERR_SCHEMA, "the file holds int?[1]");
    assert_fails(open_with_schema("a@9 int", &table), TCB_ERR_SCHEMA, "not in the file");
    assert_fails(open_with_schema("c2 bigint", &table), TCB_ERR_SCHEMA, "has the same name");
}
END_TEST

TCase *opening_case(void)
{
    TCase *tests = test_case_with_scratch("opening");
    tcase_add_loop_test(tests, a_path_is_mapped_or_copied_and_its_descriptor_is_closed, 0,
                        4 * MODES);
    tcase_add_loop_test(tests, a_descriptor_is_read_from_any_offset, 0, 5 * MODES);
    tcase_add_loop_test(tests, memory_is_read_at_any_address, 0, 9);
    tcase_add_loop_test(tests, copied_memory_may_be_freed, 0, MODES);
    tcase_add_loop_test(tests, a_pipe_is_read_and_no_further_than_asked, 0, MODES);
    tcase_add_test(tests, system_errors_are_passed_on);
    tcase_add_loop_test(tests, the_allocator_gets_back_all_it_gave_with_the_last_reference, 0, 2);
    tcase_add_test(tests, a_schema_names_columns_and_may_not_contradict_them);
    return tests;
}

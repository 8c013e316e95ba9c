/* Tables in parts: splitting, appending, and replacing one set by another. */
#include <dirent.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <tcbmap/dataset.h>
#include <unistd.h>

#include "support/counting_allocator.h"
#include "support/scratch.h"
#include "writer/model.h"
#include "writer/writer.h"

static size_t count_files(void)
{
    DIR *folder = opendir(".");
    require(folder);
    size_t count = 0;
    while (readdir(folder))
        count++;
    closedir(folder);
    return count - 2;
}

static tcb_dataset *open_dataset(const char *path)
{
    tcb_dataset *dataset;
    assert_ok(tcb_dataset_open(path, NULL, &dataset, &test_error));
    for (size_t i = 0; i < tcb_dataset_part_count(dataset); i++)
        assert_ok(tcb_verify(tcb_dataset_part(dataset, i), &test_error));
    return dataset;
}

START_TEST(parts_hold_the_rows_of_the_whole)
{
    enum { PART_ROWS = 333, LARGEST_BLOCK = 1500 };
    test_random random = test_random_start(900 + (uint64_t)_i);
    for (int round = 0; round < 4; round++) {
        model_table table = {.rows = LARGEST_BLOCK + 1 + test_random_below(&random, 500)};
        while (table.count < 5)
            model_add_column(&table, &random, model_random_type(&random, 106));
        tcb_writer *split = open_writer((tcb_writer_options){
            .part_rows = _i ? 0 : PART_ROWS, .memory_limit = (uint64_t)round % 2, .threads = 2});
        if (_i)
            split->rules.largest_block = (uint64_t)LARGEST_BLOCK;
        assert_ok(model_write(&table, split, &random));
        assert_ok(tcb_writer_finish(split, "t", &test_error));

        tcb_dataset *dataset = open_dataset("t");
        size_t parts = tcb_dataset_part_count(dataset);
        ck_assert(_i ? parts > 1 : parts == (table.rows + PART_ROWS - 1) / PART_ROWS);
        ck_assert_uint_le(count_files(), 1 + parts);
        tcb_writer *whole, *joined = open_writer((tcb_writer_options){0});
        for (size_t i = 0; i < table.count; i++) {
            assert_ok(tcb_writer_add_column(joined, &table.columns[i].field, &test_error));
            for (size_t number = 0; number < parts; number++) {
                const tcb_table *part = tcb_dataset_part(dataset, number);
                const tcb_column *column = tcb_column_at(part, i);
                require(!_i || tcb_column_extent(column).count <= LARGEST_BLOCK);
                assert_ok(tcb_append_from(joined, i, column, 0, tcb_row_count(part), &test_error));
            }
        }
        tcb_writer_options defaults = {0};
        ck_assert(same_bytes(finish(joined), model_bytes(&table, &defaults, &random, &whole)));
        tcb_dataset_close(dataset);
        tcb_writer_close(whole);
        tcb_writer_close(joined);
        tcb_writer_close(split);
        model_free(&table);
    }
}
END_TEST

/* Rows with the ids [first, first + count). From id 1000 on, a row takes a kilobyte. */
static tcb_status write_ids(int32_t first, int32_t count, tcb_writer_options options, bool unique)
{
    static const tcb_field fields[] = {{"id", 0, {.element = TCB_INT}},
                                       {"text", 0, {.element = TCB_STRING}}};
    tcb_writer *writer;
    tcb_status status = tcb_writer_open(&options, &writer, &test_error);
    for (size_t i = 0; i < 2 && status == TCB_OK; i++)
        status = tcb_writer_add_column(writer, &fields[i], &test_error);
    for (int32_t id = first; id < first + count && status == TCB_OK; id++) {
        char room[1024];
        tcb_string text = {room, (size_t)sprintf(room, "%0*d", id < 1000 ? 1 : 1000, (int)id)};
        status = tcb_append_row(writer, (tcb_cell[]){{.values = &id}, {.values = &text}}, 2,
                                &test_error);
    }
    if (status == TCB_OK && unique)
        status = tcb_writer_add_unique(writer, (size_t[]){0}, 1, &test_error);
    if (status == TCB_OK)
        status = tcb_writer_finish(writer, "t", &test_error);
    tcb_writer_close(writer);
    return status;
}

static void expect_ids(int32_t first, int32_t count, size_t parts)
{
    tcb_dataset *dataset = open_dataset("t");
    ck_assert_uint_eq(tcb_dataset_part_count(dataset), parts);
    ck_assert_uint_eq(tcb_dataset_row_count(dataset), (uint64_t)count);
    for (int32_t i = 0; i < count; i++) {
        uint64_t row;
        tcb_key key = tcb_key_int(first + i);
        assert_ok(tcb_dataset_find(dataset, (size_t[]){0}, &key, 1, &row, &test_error));
        require(row == (uint64_t)i);
    }
    tcb_dataset_close(dataset);
}

static const tcb_writer_options in_tens = {.part_rows = 10}, appending = {.append = true};

START_TEST(a_new_set_replaces_all_of_the_old)
{
    assert_ok(write_ids(0, 40, in_tens, false));
    tcb_dataset *old = open_dataset("t");
    require(chmod("t", 0600) == 0);
    assert_ok(write_ids(10, 15, in_tens, false));
    expect_ids(10, 15, 2);
    ck_assert_uint_eq(count_files(), 3);
    assert_ok(tcb_verify(tcb_dataset_part(old, 3), &test_error));
    tcb_dataset_close(old);

    tcb_dataset *now = open_dataset("t");
    struct stat facts;
    require(stat(tcb_dataset_part_path(now, 1), &facts) == 0);
    ck_assert_uint_eq(facts.st_mode & 0777, 0600);
    tcb_dataset_close(now);

    assert_ok(write_ids(0, 10, in_tens, false));
    expect_ids(0, 10, 1);
    ck_assert_uint_eq(count_files(), 1);
}
END_TEST

START_TEST(the_parts_of_a_renamed_list_are_left_alone)
{
    assert_ok(write_ids(0, 20, in_tens, false));
    require(rename("t", "kept") == 0);
    assert_ok(write_ids(100, 20, in_tens, false));
    assert_ok(write_ids(200, 20, in_tens, false));
    tcb_dataset_close(open_dataset("kept"));
    ck_assert_uint_eq(count_files(), 6);
}
END_TEST

/* The list is cut short here, and might as well be encrypted with another key. */
START_TEST(the_parts_of_an_unreadable_list_are_not_taken_for_strays)
{
    assert_ok(write_ids(0, 20, in_tens, false));
    struct stat list;
    require(rename("t", "kept") == 0 && stat("kept", &list) == 0);
    require(truncate("kept", list.st_size - 1) == 0);
    assert_ok(write_ids(100, 20, in_tens, false));
    test_put_file("t.strays.pending", "", 0);
    assert_ok(write_ids(200, 10, in_tens, false));
    ck_assert_uint_eq(count_files(), 4);
}
END_TEST

START_TEST(a_copy_of_the_list_keeps_its_parts)
{
    assert_ok(write_ids(0, 20, in_tens, false));
    require(link("t", "backup") == 0);
    assert_ok(write_ids(100, 20, in_tens, false));
    assert_ok(write_ids(200, 5, in_tens, false));
    tcb_dataset_close(open_dataset("backup"));
    ck_assert_uint_eq(count_files(), 4);
}
END_TEST

static void kill_self(int signal_number)
{
    (void)signal_number;
    (void)raise(SIGKILL);
}

/* The limit on a file's size lets the two parts of short rows through, and stops the third. */
static int write_until_the_disk_is_full(tcb_writer_options options, void (*then)(int))
{
    pid_t child = fork();
    if (!child) {
        (void)signal(SIGXFSZ, then);
        setrlimit(RLIMIT_FSIZE, &(struct rlimit){5000, 5000});
        _exit(-write_ids(980, 30, options, false));
    }
    int result;
    require(waitpid(child, &result, 0) == child);
    return result;
}

START_TEST(a_full_disk_or_a_kill_leaves_the_old_set)
{
    tcb_writer_options options = {.part_rows = 10, .append = _i};
    assert_ok(write_ids(0, 30, in_tens, false));
    int result = write_until_the_disk_is_full(options, SIG_IGN);
    ck_assert(WIFEXITED(result) && WEXITSTATUS(result) == -TCB_ERR_IO);
    expect_ids(0, 30, 3);
    ck_assert_uint_eq(count_files(), 4);

    ck_assert(WIFSIGNALED(write_until_the_disk_is_full(options, kill_self)));
    expect_ids(0, 30, 3);
    ck_assert_uint_gt(count_files(), 4);
    assert_ok(write_ids(500, 20, in_tens, false));
    ck_assert_uint_eq(count_files(), 3);
}
END_TEST

static void *allocate_until_killed(void *requests_left, size_t size)
{
    if (!--*(size_t *)requests_left)
        kill_self(0);
    return malloc(size);
}

static void release_memory(void *context, void *memory, size_t size)
{
    (void)context, (void)size;
    free(memory);
}

START_TEST(the_next_writer_removes_whatever_a_kill_left)
{
    for (size_t requests = 1;; requests++) {
        assert_ok(write_ids(0, 2, (tcb_writer_options){.part_rows = 1}, false));
        ck_assert_uint_eq(count_files(), 3);
        pid_t child = fork();
        if (!child) {
            tcb_allocator fatal = {allocate_until_killed, release_memory, &requests};
            _exit(
                -write_ids(5, 2, (tcb_writer_options){.allocator = &fatal, .part_rows = 1}, false));
        }
        int result;
        require(waitpid(child, &result, 0) == child);
        if (!WIFSIGNALED(result))
            break;
    }
    expect_ids(5, 2, 2);
}
END_TEST

static tcb_status replace_with(const tcb_allocator *allocator)
{
    assert_ok(write_ids(0, 20, in_tens, false));
    tcb_status status =
        write_ids(10, 20, (tcb_writer_options){.allocator = allocator, .part_rows = 10}, false);
    expect_ids(status == TCB_OK ? 10 : 0, 20, 2);
    return status;
}

START_TEST(any_failure_leaves_one_whole_set)
{
    test_refuse_each_request(replace_with);
}
END_TEST

START_TEST(appending_adds_a_part_and_keeps_the_keys)
{
    assert_ok(write_ids(0, 5, appending, true));
    assert_ok(write_ids(5, 0, appending, false));
    ck_assert_uint_eq(count_files(), 1);
    assert_ok(write_ids(5, 7, appending, false));
    assert_ok(write_ids(12, 3, appending, false));
    assert_fails(write_ids(14, 2, appending, false), TCB_ERR_DUPLICATE,
                 "new row 0 has the key of the table's row 14");
    expect_ids(0, 15, 3);
    ck_assert_uint_eq(count_files(), 4);

    tcb_dataset *dataset = open_dataset("t");
    const tcb_index *index;
    assert_ok(tcb_stored_index(tcb_dataset_part(dataset, 2), 0, &index, &test_error));
    tcb_dataset_close(dataset);

    tcb_writer *writer = open_writer(appending);
    declare(writer, "id", (tcb_type){.element = TCB_BIGINT});
    assert_fails(tcb_writer_finish(writer, "t", &test_error), TCB_ERR_SCHEMA, "1 columns");
    declare(writer, "text", (tcb_type){.element = TCB_STRING});
    assert_fails(tcb_writer_finish(writer, "t", &test_error), TCB_ERR_SCHEMA,
                 "it is bigint, but the table there has id@1 int");
    tcb_writer_close(writer);
}
END_TEST

static tcb_status append_one_id(void *context, size_t id, uint32_t worker, tcb_error *error)
{
    (void)context;
    (void)worker;
    (void)error;
    return write_ids((int32_t)id, 1, appending, false);
}

START_TEST(appenders_take_turns)
{
    assert_ok(tcb_parallel_for(12, 4, append_one_id, NULL, &test_error));
    tcb_dataset *dataset = open_dataset("t");
    ck_assert_uint_eq(tcb_dataset_row_count(dataset), 12);
    tcb_dataset_close(dataset);
}
END_TEST

START_TEST(a_key_is_unique_across_parts)
{
    tcb_writer *writer = open_writer((tcb_writer_options){.part_rows = 2});
    declare(writer, "id", (tcb_type){.element = TCB_INT});
    assert_ok(tcb_append(writer, 0, TCB_AS_I32, (int32_t[]){7, 8, 7}, 3, NULL, &test_error));
    assert_ok(tcb_writer_add_unique(writer, (size_t[]){0}, 1, &test_error));
    assert_fails(tcb_writer_finish(writer, "t", &test_error), TCB_ERR_DUPLICATE, "rows 0 and 2");
    ck_assert_uint_eq(count_files(), 0);
    tcb_writer_close(writer);
}
END_TEST

TCase *parts_case(void)
{
    TCase *tests = test_case_with_scratch("parts");
    tcase_add_loop_test(tests, parts_hold_the_rows_of_the_whole, 0, 2);
    tcase_add_test(tests, a_new_set_replaces_all_of_the_old);
    tcase_add_test(tests, the_parts_of_a_renamed_list_are_left_alone);
    tcase_add_test(tests, the_parts_of_an_unreadable_list_are_not_taken_for_strays);
    tcase_add_test(tests, a_copy_of_the_list_keeps_its_parts);
    tcase_add_loop_test(tests, a_full_disk_or_a_kill_leaves_the_old_set, 0, 2);
    tcase_add_test(tests, the_next_writer_removes_whatever_a_kill_left);
    tcase_add_test(tests, any_failure_leaves_one_whole_set);
    tcase_add_test(tests, appending_adds_a_part_and_keeps_the_keys);
    tcase_add_test(tests, appenders_take_turns);
    tcase_add_test(tests, a_key_is_unique_across_parts);
    return tests;
}

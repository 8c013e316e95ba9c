/* Each way of changing a file in place, against each way of having it open. */
#include <fcntl.h>
#include <pthread.h>
#include <stdatomic.h>
#include <sys/wait.h>
#include <unistd.h>

#include "guard/cases.h"

/* truncate(1) opens without blocking, so a lease makes it fail until the copy is made. */
#define TRUNCATE(size) "until truncate -s " size " live.tcb 2>/dev/null; do sleep 0.01; done"

static const struct {
    const char *command;
    bool truncates;
} overwrites[] = {
    {"cp new.tcb live.tcb", true},
    {"cp same.tcb live.tcb", true},
    {"cp new.tcb live.tcb && cp same.tcb live.tcb", true},
    {"head -c 50001 same.tcb >live.tcb", true}, /* a download that has stalled */
    {TRUNCATE("0"), true},
    {TRUNCATE("30000"), true},
    {"dd if=new.tcb of=live.tcb conv=notrunc 2>/dev/null", false},
    {"if command -v rsync >/dev/null; then rsync -I --inplace new.tcb live.tcb; "
     "else cat new.tcb 1<>live.tcb; fi",
     false},
};

enum { OVERWRITES = TCB_COUNT_OF(overwrites) };

static const tcb_column *numbers_of(const tcb_table *table)
{
    return tcb_column_by_tag(table, NUMBER_TAG);
}

static tcb_string label_at(const tcb_table *table, size_t row)
{
    tcb_string label;
    assert_ok(tcb_get_string(tcb_column_by_tag(table, LABEL_TAG), row, &label, &test_error));
    return label;
}

static void assert_old_data(const tcb_table *table)
{
    static int32_t numbers[MAPPED_ROWS];
    for (size_t i = 0; i < tcb_column_count(table); i++)
        tcb_column_evict(tcb_column_at(table, i)); /* which must lose no copy and no tail word */
    assert_ok(tcb_read_i32(numbers_of(table), 0, MAPPED_ROWS, numbers, NULL, &test_error));
    for (int32_t row = 0; row < MAPPED_ROWS; row++)
        require(numbers[row] == OLD_MARK + row);
    ck_assert_int_eq(mark_of(table), OLD_MARK);
    assert_ok(tcb_verify(table, &test_error));
}

static void assert_stale(const tcb_table *table)
{
    int32_t number;
    for (size_t row = 0; row < MAPPED_ROWS; row += 1000)
        assert_fails(tcb_get_i32(numbers_of(table), row, &number, &test_error), TCB_ERR_STALE,
                     "overwritten");
    assert_status(tcb_check_current(table, &test_error), TCB_ERR_STALE);
    ck_assert(!tcb_is_protected(table));
}

/* Its bytes may be anything, but reading them must not kill us. */
static void touch_string(tcb_string text)
{
    for (size_t i = 0; i < text.size; i++)
        (void)((const volatile char *)text.data)[i];
}

static tcb_table *open_live(const tcb_options *options)
{
    tcb_table *table;
    assert_ok(tcb_open("live.tcb", options, &table, &test_error));
    return table;
}

START_TEST(the_owner_goes_on_with_the_old_data)
{
    if (!has_leases())
        return;
    put_old_and_new(_i / OVERWRITES % 2);
    tcb_table *table;
    if (_i / OVERWRITES / 2) {
        int fd = open("live.tcb", O_RDONLY);
        assert_ok(tcb_open_fd(fd, 0, TCB_TO_END, NULL, &table, &test_error));
        require(close(fd) == 0);
    } else {
        table = open_live(NULL);
    }
    tcb_string label = label_at(table, MAPPED_ROWS / 2);
    uint64_t allocated = tcb_table_describe(table).allocated_bytes;
    ck_assert(tcb_is_protected(table));
    shell(overwrites[_i % OVERWRITES].command);
    ck_assert_mem_eq(label.data, "100000", label.size);
    ck_assert(tcb_is_protected(table));
    tcb_table_info info = tcb_table_describe(table);
    ck_assert_uint_ge(info.allocated_bytes, allocated + info.file_bytes);
    assert_old_data(table);
    tcb_close(table);
}
END_TEST

START_TEST(another_user_is_told_that_the_table_is_stale)
{
    bool bare = _i / OVERWRITES;
    if (bare && !overwrites[_i % OVERWRITES].truncates)
        return; /* nothing tells of this */
    put_old_and_new(bare);
    tcb_table *table = open_unleased("live.tcb");
    ck_assert(!tcb_is_protected(table));
    assert_old_data(table);
    tcb_string label = label_at(table, MAPPED_ROWS / 2);
    shell(overwrites[_i % OVERWRITES].command);
    touch_string(label);
    assert_stale(table);
    shell("cp same.tcb live.tcb");
    assert_stale(table);
    tcb_close(table);
}
END_TEST

START_TEST(a_cut_within_the_last_page_zeroes_nothing)
{
    put_old_and_new(true);
    tcb_table *table = open_unleased("live.tcb");
    shell(TRUNCATE("-3"));
    assert_old_data(table);
    tcb_close(table);
}
END_TEST

START_TEST(a_table_that_ends_with_its_page_is_watched_too)
{
    put_old_and_new(true);
    tcb_bytes bytes = test_file_bytes("live.tcb");
    size_t page = (size_t)sysconf(_SC_PAGESIZE), offset = 2 * page - bytes.size % page - (size_t)_i;
    int fd = open("archive", O_RDWR | O_CREAT, 0600);
    require(pwrite(fd, bytes.data, bytes.size, (off_t)offset) == (ssize_t)bytes.size);
    tcb_table *table;
    assert_ok(tcb_open_fd(fd, offset, bytes.size, NULL, &table, &test_error));
    assert_old_data(table);
    require(ftruncate(fd, 0) == 0);
    require(pwrite(fd, bytes.data, bytes.size, (off_t)offset) == (ssize_t)bytes.size);
    assert_stale(table);
    tcb_close(table);
    close(fd);
}
END_TEST

START_TEST(a_copy_never_passes_the_memory_limit)
{
    put_old_and_new(false);
    tcb_table *table = open_live(&(tcb_options){.memory_limit = 100000});
    ck_assert(!tcb_is_protected(table));
    tcb_string label = label_at(table, MAPPED_ROWS / 2);
    shell(overwrites[_i].command);
    touch_string(label);
    assert_stale(table);
    ck_assert_uint_le(tcb_table_describe(table).allocated_bytes, 100000);
    tcb_close(table);
}
END_TEST

START_TEST(a_forked_child_is_stale_and_its_parent_is_not)
{
    put_old_and_new(_i / OVERWRITES && overwrites[_i % OVERWRITES].truncates);
    bool leased = has_leases();
    tcb_table *table = open_live(NULL);
    assert_old_data(table);
    pid_t child = fork();
    if (!child) {
        ck_assert(!tcb_is_protected(table));
        assert_old_data(table);
        shell(overwrites[_i % OVERWRITES].command);
        assert_stale(table);
        tcb_close(table);
        _exit(0);
    }
    int outcome;
    require(waitpid(child, &outcome, 0) == child && outcome == 0);
    (leased ? assert_old_data : assert_stale)(table);
    tcb_close(table);
}
END_TEST

START_TEST(the_tables_of_a_pack_share_its_guard)
{
    make_folder("data");
    for (int i = 0; i < 2; i++) {
        put_marked_table("data/a.tcb", i ? NEW_MARK : OLD_MARK, MAPPED_ROWS, NULL);
        put_table("data/b.tcb", i);
        pack_folder("data", i ? "new.tcb" : "live.tcb");
    }
    bool leased = _i && has_leases();
    int writer = leased ? -1 : open("live.tcb", O_WRONLY);
    tcb_catalog *catalog = open_catalog("live.tcb", NULL);
    const tcb_table *table;
    assert_ok(tcb_catalog_table(catalog, "a", &table, &test_error));
    assert_old_data(table);
    shell("cat new.tcb 1<>live.tcb");
    if (leased) {
        assert_old_data(table);
        ck_assert_int_eq(mark_in(catalog, "b"), 0);
    } else {
        assert_stale(table);
        assert_status(ask_for(catalog, "b"), TCB_ERR_STALE);
        close(writer);
    }
    tcb_catalog_close(catalog);
}
END_TEST

typedef struct race {
    tcb_reloader *reloader;
    atomic_bool over;
} race;

/* Every value must be that of the generation, whose mark its first good read gives. */
static void *read_snapshots(void *context)
{
    race *run = context;
    while (!run->over) {
        tcb_snapshot *snapshot = tcb_snapshot_take(run->reloader);
        const tcb_column *numbers = numbers_of(tcb_snapshot_table(snapshot));
        int32_t mark = 0, number;
        for (int32_t row = 0; row < MAPPED_ROWS; row += 7) {
            tcb_status status = tcb_get_i32(numbers, (size_t)row, &number, NULL);
            if (status == TCB_ERR_STALE)
                break;
            mark = mark ? mark : number - row;
            require(status == TCB_OK && number == mark + row);
            require(mark == OLD_MARK || mark == NEW_MARK);
        }
        tcb_snapshot_release(snapshot);
    }
    return NULL;
}

START_TEST(a_reloader_recovers_and_no_reader_sees_a_mix)
{
    put_old_and_new(false);
    int writer = _i ? open("live.tcb", O_WRONLY) : -1;
    race run = {0};
    assert_ok(tcb_reloader_open_table("live.tcb", NULL, &run.reloader, &test_error));
    pthread_t reader;
    require(pthread_create(&reader, NULL, read_snapshots, &run) == 0);
    for (int round = 0; round < 10; round++) {
        shell(round % 2 ? "cp same.tcb live.tcb" : "cat new.tcb 1<>live.tcb");
        assert_ok(tcb_reload(run.reloader, NULL, &test_error));
        tcb_snapshot *snapshot = tcb_snapshot_take(run.reloader);
        ck_assert_int_eq(mark_of(tcb_snapshot_table(snapshot)), round % 2 ? OLD_MARK : NEW_MARK);
        tcb_snapshot_release(snapshot);
    }
    run.over = true;
    require(pthread_join(reader, NULL) == 0 && (!_i || close(writer) == 0));
    tcb_reloader_close(run.reloader);
}
END_TEST

static void *cut_and_refill(void *context)
{
    race *run = context;
    tcb_bytes bytes = test_file_bytes("same.tcb");
    int fd = open("live.tcb", O_WRONLY);
    while (!run->over)
        require(!ftruncate(fd, 0) && pwrite(fd, bytes.data, bytes.size, 0) == (ssize_t)bytes.size);
    close(fd);
    return NULL;
}

START_TEST(opening_survives_a_writer_at_any_moment)
{
    put_old_and_new(_i);
    race run = {0};
    pthread_t writer;
    require(pthread_create(&writer, NULL, cut_and_refill, &run) == 0);
    for (int i = 0; i < 3000; i++) {
        tcb_table *table;
        int32_t number;
        if (tcb_open("live.tcb", NULL, &table, NULL) == TCB_OK &&
            tcb_get_i32(numbers_of(table), MAPPED_ROWS - 1, &number, NULL) >= 0)
            require(number == OLD_MARK + MAPPED_ROWS - 1);
        tcb_close(table);
    }
    run.over = true;
    require(pthread_join(writer, NULL) == 0);
}
END_TEST

TCase *overwrites_case(void)
{
    TCase *tests = test_case_with_scratch("overwrites");
    tcase_add_loop_test(tests, the_owner_goes_on_with_the_old_data, 0, 3 * OVERWRITES);
    tcase_add_loop_test(tests, another_user_is_told_that_the_table_is_stale, 0, 2 * OVERWRITES);
    tcase_add_test(tests, a_cut_within_the_last_page_zeroes_nothing);
    tcase_add_loop_test(tests, a_table_that_ends_with_its_page_is_watched_too, 0, 10);
    tcase_add_loop_test(tests, a_copy_never_passes_the_memory_limit, 0, OVERWRITES);
    tcase_add_loop_test(tests, a_forked_child_is_stale_and_its_parent_is_not, 0, 2 * OVERWRITES);
    tcase_add_loop_test(tests, the_tables_of_a_pack_share_its_guard, 0, 2);
    tcase_add_loop_test(tests, a_reloader_recovers_and_no_reader_sees_a_mix, 0, 2);
    tcase_add_loop_test(tests, opening_survives_a_writer_at_any_moment, 0, 2);
    return tests;
}

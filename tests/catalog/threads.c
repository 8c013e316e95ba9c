/* Readers at work while tables are opened and reloaded. */
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <unistd.h>

#include "catalog/fixture.h"

enum { READERS = 8, RELOADS = 1000, EDITIONS = 3, BROKEN = EDITIONS };

typedef enum served { A_TABLE, A_FOLDER, A_PACK, SERVED_KINDS } served;

static tcb_reloader *reloader;
static atomic_bool finished;

static void start_readers(pthread_t *readers, void *(*read)(void *), void *argument)
{
    for (size_t i = 0; i < READERS; i++)
        require(pthread_create(&readers[i], NULL, read, argument) == 0);
}

/* Each reader gives the same pointer, and this gives it too. */
static void *join_readers(const pthread_t *readers)
{
    void *results[READERS];
    for (size_t i = 0; i < READERS; i++)
        require(pthread_join(readers[i], &results[i]) == 0 && results[i] == results[0]);
    return results[0];
}

static void *use_first(void *catalog)
{
    const tcb_table *table;
    assert_ok(tcb_catalog_table(catalog, "a", &table, &test_error));
    require(mark_of(table) == 1);
    return (void *)table;
}

START_TEST(threads_that_meet_at_a_first_use_share_one_table)
{
    put_marked_table("a.tcb", 1, MAPPED_ROWS, NULL);
    pack_folder(".", ".pack");
    for (int round = 0; round < 40; round++) {
        tcb_catalog *catalog = open_catalog(round % 2 ? "." : ".pack", NULL);
        pthread_t readers[READERS];
        start_readers(readers, use_first, catalog);
        require(join_readers(readers));
        tcb_catalog_close(catalog);
    }
}
END_TEST

/* Generation g holds edition g % EDITIONS, which is the mark of all its tables. */
static void check_snapshot(const tcb_snapshot *snapshot)
{
    int32_t edition = (int32_t)(tcb_snapshot_generation(snapshot) % EDITIONS);
    const tcb_catalog *catalog = tcb_snapshot_catalog(snapshot);
    if (catalog)
        require(mark_in(catalog, "a") == edition && mark_in(catalog, "b") == edition);
    else
        require(mark_of(tcb_snapshot_table(snapshot)) == edition);
}

/* Holds each snapshot across a pause, so that generations end in the readers' hands. */
static void *read_until_finished(void *unused)
{
    tcb_snapshot *held = tcb_snapshot_take(reloader);
    while (!finished) {
        tcb_snapshot *fresh = tcb_snapshot_take(reloader);
        require(tcb_snapshot_generation(fresh) >= tcb_snapshot_generation(held));
        check_snapshot(fresh);
        check_snapshot(held);
        tcb_snapshot_release(held);
        held = fresh;
        usleep(100);
    }
    tcb_snapshot_release(held);
    return unused;
}

typedef struct edition_path {
    char text[32];
} edition_path;

static edition_path path_of(int edition, const char *ending)
{
    edition_path path;
    require(snprintf(path.text, sizeof path.text, "edition-%d%s", edition, ending) > 0);
    return path;
}

static void put_editions(void)
{
    for (int edition = 0; edition <= BROKEN; edition++) {
        edition_path a = path_of(edition, "/a.tcb");
        make_folder(path_of(edition, "").text);
        put_marked_table(a.text, edition, 1000, NULL);
        put_table(path_of(edition, "/b.tcb").text, edition);
        if (edition == BROKEN)
            test_damage_file(a.text, extent_in_file(a.text, LABEL_TAG).first + 100);
        pack_folder(path_of(edition, "").text, path_of(edition, ".pack").text);
    }
}

static void deploy(served kind, int edition)
{
    if (kind == A_FOLDER)
        point_link("live", path_of(edition, "").text);
    else
        test_copy_file(path_of(edition, kind == A_PACK ? ".pack" : "/a.tcb").text, "live");
}

static size_t open_descriptors(void)
{
    size_t count = 0;
    for (int fd = 0; fd < 1024; fd++)
        count += fcntl(fd, F_GETFD) != -1;
    return count;
}

/* Of files in the scratch folder; 0 where the system does not tell. */
static size_t mapped_files(void)
{
    FILE *maps = fopen("/proc/self/maps", "r");
    if (!maps)
        return 0;
    size_t count = 0;
    for (char line[1024]; fgets(line, sizeof line, maps);)
        count += strstr(line, "/tcb-test-") != NULL;
    require(fclose(maps) == 0);
    return count;
}

/* Gives the generation that now serves. */
static int reload_many_times(served kind, const test_allocations *allocations)
{
    /* Each reader holds at most two generations, and one more is the newest. */
    size_t most_held = 2 * allocations->held * (2 * READERS + 1);
    test_random random = test_random_start(kind);
    int generation = 1;
    for (int i = 0; i < RELOADS; i++) {
        size_t fault = test_random_below(&random, 10);
        bool good = fault > 1;
        if (fault == 0)
            test_put_file("live", "TCB", 4);
        else
            deploy(kind, good ? ++generation % EDITIONS : BROKEN);
        bool swapped;
        assert_status(tcb_reload(reloader, &swapped, &test_error), good ? TCB_OK : TCB_ERR_CORRUPT);
        require(swapped == good && allocations->held <= most_held);
    }
    return generation;
}

START_TEST(eight_readers_run_through_a_thousand_reloads)
{
    served kind = (served)_i;
    put_editions();
    deploy(kind, 1);
    size_t descriptors = open_descriptors();
    test_allocations allocations = {0};
    tcb_allocator allocator = test_counting_allocator(&allocations);
    tcb_reload_options options = {.open = {.mode = TCB_MODE_MAP, .allocator = &allocator}};
    assert_ok((kind == A_TABLE ? tcb_reloader_open_table : tcb_reloader_open_catalog)(
        "live", &options, &reloader, &test_error));
    size_t mappings = mapped_files();

    finished = false;
    pthread_t readers[READERS];
    start_readers(readers, read_until_finished, NULL);
    int generation = reload_many_times(kind, &allocations);
    finished = true;
    join_readers(readers);

    tcb_snapshot *last = tcb_snapshot_take(reloader);
    ck_assert_uint_eq(tcb_snapshot_generation(last), (uint64_t)generation);
    tcb_snapshot_release(last);
    ck_assert_uint_eq(open_descriptors(), descriptors);
    ck_assert_uint_eq(mapped_files(), mappings);
    tcb_reloader_close(reloader);
    ck_assert_uint_eq(mapped_files(), 0);
    ck_assert_uint_eq(allocations.held, 0);
}
END_TEST

TCase *threads_case(void)
{
    TCase *tests = test_case_with_scratch("threads");
    tcase_add_test(tests, threads_that_meet_at_a_first_use_share_one_table);
    tcase_add_loop_test(tests, eight_readers_run_through_a_thousand_reloads, 0, SERVED_KINDS);
    return tests;
}

/* Bytes that change under an open table, as when a mapped file is overwritten. Answers may then be
 * wrong, but each call must end, stay within bounds and hand out nothing that lies beyond them. */
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/time.h>

#include "base/arith.h"
#include "faults/cases.h"
#include "faults/samples.h"
#include "writer/model.h"

enum { ROWS = 300, INDEXED_ROWS = 60, TIMER_MICROSECONDS = 40 };

/* How much the table has learnt and checked before its bytes change. */
typedef enum warmth { COLD, OPENED, READ_ONCE, WARMED, WARMTH_COUNT } warmth;

static void warm_column(const tcb_column *column, warmth level, test_digester *digester)
{
    if (level == OPENED)
        assert_ok(test_read_all(column, BY_RANGE, 1, &digester->random, &test_error));
    if (level == READ_ONCE)
        digest_of(column, (unsigned)test_random_below(&digester->random, PATH_COUNT));
    if (level == WARMED) {
        digest_of(column, BY_WARMING);
        digest_of(column, BY_KEYS);
    }
}

static tcb_table *open_warmed(fenced_bytes file, warmth level, test_digester *digester)
{
    tcb_table *table;
    tcb_options options = {.skip_checksums = test_random_below(&digester->random, 2),
                           .allocator = digester->allocator};
    assert_ok(tcb_open_memory(file.data, file.size, &options, &table, &test_error));
    for (size_t i = 0; i < tcb_column_count(table); i++)
        warm_column(tcb_column_at(table, i), level, digester);
    return table;
}

/* A byte or a stretch becomes noise, or what a varint takes for its end, its middle or a limit. */
static tcb_range scribble(fenced_bytes file, test_random *random)
{
    static const uint8_t fillings[] = {0x00, 0x01, 0x7E, 0x7F, 0x80, 0xFE, 0xFF};
    size_t first = test_random_below(random, file.size);
    size_t reach = test_random_below(random, 3) ? 4 : file.size;
    size_t count = 1 + test_random_below(random, TCB_MIN(reach, file.size - first));
    size_t filling = test_random_below(random, 2 * sizeof fillings);
    for (size_t at = first; at < first + count; at++)
        file.writable[at] =
            filling < sizeof fillings ? fillings[filling] : (uint8_t)test_random_next(random);
    return (tcb_range){first, count};
}

static void take_every_path(const tcb_table *table, test_digester *digester)
{
    size_t first = test_random_below(&digester->random, PATH_COUNT);
    for (size_t i = 0; i < PATH_COUNT * tcb_column_count(table); i++) {
        unsigned path = (unsigned)((first + i) % PATH_COUNT);
        (void)test_digest_by(digester, tcb_column_at(table, i / PATH_COUNT), path);
        if (digester->breach)
            ck_abort_msg("path %u: %s", path, digester->breach);
    }
}

static void change_between_calls(tcb_bytes whole)
{
    test_digester digester = start_digester(whole.size);
    for (unsigned round = 0; round < 2 * WARMTH_COUNT; round++) {
        fenced_bytes file = fence_in(whole, round < WARMTH_COUNT);
        tcb_table *table = open_warmed(file, (warmth)(round % WARMTH_COUNT), &digester);
        for (unsigned change = 0; change < 3; change++)
            scribble(file, &digester.random);
        take_every_path(table, &digester);
        tcb_close(table);
    }
}

static struct {
    fenced_bytes file;
    const uint8_t *original;
    tcb_range changed;
    test_random random;
    atomic_bool stop;
} vandal;

/* Undoing each change lets a check pass and the use after it meet other bytes. */
static void scribble_or_restore(int signal_number)
{
    (void)signal_number;
    tcb_range changed = vandal.changed;
    memcpy(vandal.file.writable + changed.first, vandal.original + changed.first, changed.count);
    vandal.changed = changed.count ? (tcb_range){0, 0} : scribble(vandal.file, &vandal.random);
}

static void *keep_scribbling(void *unused)
{
    while (!atomic_load(&vandal.stop))
        scribble_or_restore(0);
    return unused;
}

static void set_timer(suseconds_t microseconds)
{
    const struct itimerval timer = {{0, microseconds}, {0, microseconds}};
    const struct sigaction action = {.sa_handler = scribble_or_restore, .sa_flags = SA_RESTART};
    require(sigaction(SIGALRM, &action, NULL) == 0 && setitimer(ITIMER_REAL, &timer, NULL) == 0);
}

/* A thread strikes far more often, but only while a second core is free. */
static void read_while_scribbling(tcb_table *const tables[WARMTH_COUNT], test_digester *digester)
{
    pthread_t thread;
    atomic_store(&vandal.stop, false);
    require(pthread_create(&thread, NULL, keep_scribbling, NULL) == 0);
    for (warmth level = COLD; level < WARMTH_COUNT; level++)
        take_every_path(tables[level], digester);
    atomic_store(&vandal.stop, true);
    require(pthread_join(thread, NULL) == 0);

    set_timer(TIMER_MICROSECONDS);
    for (warmth level = COLD; level < WARMTH_COUNT; level++)
        take_every_path(tables[level], digester);
    set_timer(0);
}

static void change_during_calls(tcb_bytes whole)
{
    test_digester digester = start_digester(whole.size);
    vandal.file = fence_in(whole, true);
    vandal.original = whole.data;
    vandal.changed = (tcb_range){0, 0};
    vandal.random = test_random_start(whole.size);
    tcb_table *tables[WARMTH_COUNT];
    for (warmth level = COLD; level < WARMTH_COUNT; level++)
        tables[level] = open_warmed(vandal.file, level, &digester);
    read_while_scribbling(tables, &digester);
    for (warmth level = COLD; level < WARMTH_COUNT; level++)
        tcb_close(tables[level]);
}

/* Arrow borrows a RAW bitmap, so an importer that reads it twice can get two answers. */
START_TEST(a_borrowed_bitmap_changes_during_a_copy_through_arrow)
{
    enum { MANY_ROWS = 800 };
    tcb_writer *writer = open_writer((tcb_writer_options){.layout = TCB_LAYOUT_RAW, .bare = true});
    declare(writer, "word", (tcb_type){.element = TCB_STRING, .nullable = true});
    const tcb_string word = {"a", 1};
    for (size_t row = 0; row < MANY_ROWS; row++)
        assert_ok(tcb_append_row(writer, &(tcb_cell){.values = row ? &word : NULL}, 1, NULL));
    tcb_bytes whole = finish(writer);
    test_digester digester = start_digester(0);
    fenced_bytes file = fence_in(whole, true);
    tcb_table *table = open_warmed(file, WARMED, &digester);
    const tcb_column *column = tcb_column_at(table, 0);
    const uint8_t *bitmap;
    assert_ok(tcb_borrow_presence(column, 0, MANY_ROWS, &bitmap, &test_error));

    vandal.file = (fenced_bytes){bitmap, file.writable + (bitmap - file.data), MANY_ROWS / 8};
    vandal.original = whole.data + (bitmap - file.data);
    vandal.changed = (tcb_range){0, 0};
    set_timer(TIMER_MICROSECONDS);
    for (int round = 0; round < 1000; round++) {
        tcb_status status = test_digest_by(&digester, column, BY_ARROW);
        require(status == TCB_OK || status == TCB_ERR_CORRUPT);
    }
    set_timer(0);
    tcb_close(table);
    tcb_writer_close(writer);
}
END_TEST

static void visit_live_samples(sample_visitor *visit)
{
    visit_each_encoding(ROWS, true, visit);
    visit_each_encoding(ROWS, false, visit);
    visit_each_index(INDEXED_ROWS, visit);
}

START_TEST(bytes_change_between_calls)
{
    visit_live_samples(change_between_calls);
}
END_TEST

START_TEST(bytes_change_during_calls)
{
    visit_live_samples(change_during_calls);
}
END_TEST

TCase *live_case(void)
{
    TCase *tests = tcase_create("live");
    tcase_add_test(tests, bytes_change_between_calls);
    tcase_add_test(tests, bytes_change_during_calls);
    tcase_add_test(tests, a_borrowed_bitmap_changes_during_a_copy_through_arrow);
    return tests;
}

/* Two threads that share a newly opened table and split the work, against one that does it all. */
#include <pthread.h>
#include <stdlib.h>

#include "cases.h"
#include "data/copies.h"
#include "data/random.h"
#include "visit.h"

enum { HALF_OF_PICKS = 250000 };

typedef struct job {
    const char *path;
    const uint32_t *picks;
    uint32_t (*do_half)(const struct job *work, tcb_table *table, size_t half);
    bool threaded;
} job;

typedef struct second_half {
    const job *work;
    tcb_table *table;
    uint32_t answer;
} second_half;

static uint32_t scan_half(const job *work, tcb_table *table, size_t half)
{
    (void)work;
    size_t middle = big()->rows / 2;
    tcb_range rows = half ? (tcb_range){middle, big()->rows - middle} : (tcb_range){0, middle};
    uint32_t total = 0;
    for (size_t i = 0; i < tcb_column_count(table); i++)
        total += visit_batches(tcb_column_at(table, i), rows);
    return total;
}

static uint32_t read_half(const job *work, tcb_table *table, size_t half)
{
    return (uint32_t)our_store.cells(table, big()->fields, work->picks + half * HALF_OF_PICKS,
                                     HALF_OF_PICKS);
}

static uint32_t find_half(const job *work, tcb_table *table, size_t half)
{
    uint32_t total = 0;
    for (size_t i = 0; i < HALF_OF_PICKS; i++) {
        int32_t key = big_key(work->picks[half * HALF_OF_PICKS + i]);
        total += (uint32_t)our_store.find(table, &big()->key, &key, 1);
    }
    return total;
}

static void *do_second_half(void *context)
{
    second_half *half = context;
    half->answer = half->work->do_half(half->work, half->table, 1);
    return NULL;
}

static uint64_t do_both(const void *context, trial *attempt)
{
    (void)attempt;
    const job *work = context;
    second_half second = {work, open_table(work->path), 0};
    bool threaded = work->threaded;
    pthread_t thread;
    if (threaded && pthread_create(&thread, NULL, do_second_half, &second) != 0)
        die("cannot start a thread");
    uint32_t first = work->do_half(work, second.table, 0);
    if (threaded)
        pthread_join(thread, NULL);
    else
        do_second_half(&second);
    tcb_close(second.table);
    return first + second.answer;
}

static void race(const char *id, const char *name,
                 uint32_t (*do_half)(const job *, tcb_table *, size_t))
{
    uint32_t *picks = random_rows((size_t)2 * HALF_OF_PICKS, big()->rows);
    job two = {big_file(&our_store), picks, do_half, true};
    job one = {two.path, picks, do_half, false};
    contest match = {.id = id, .name = text("%s: %s, two threads", big()->name, name)};
    enter(&match, (side){"tcbmap", do_both, &two, two.path, 0});
    enter(&match, (side){"one thread", do_both, &one, one.path, 0});
    compete(&match);
    free(picks);
}

void thread_scaling(const char *id)
{
    race(id, "visit every value", scan_half);
    race(id, "500,000 random rows", read_half);
    race(id, "500,000 lookups", find_half);
}

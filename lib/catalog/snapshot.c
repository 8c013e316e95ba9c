#include "catalog/snapshot.h"

#include "os/lock.h"
#include "os/thread.h"

tcb_status tcb_generation_create(const tcb_reload_options *options, uint64_t number,
                                 tcb_generation **generation, tcb_error *error)
{
    tcb_heap heap;
    tcb_heap_init(&heap, options->open.allocator, TCB_NO_LIMIT);
    tcb_generation *made;
    TCB_TRY(tcb_allocate(&heap, sizeof *made, &made, error));
    *made = (tcb_generation){.heap = heap,
                             .number = number,
                             .dispose = options->dispose,
                             .context = options->context,
                             .held_lanes = TCB_LANES};
    for (size_t i = 0; i < TCB_LANES; i++)
        made->lanes[i] = (tcb_snapshot){.references = 1, .generation = made};
    *generation = made;
    return TCB_OK;
}

static void free_generation(tcb_generation *generation)
{
    if (generation->data && generation->dispose)
        generation->dispose(generation->context, generation->data);
    tcb_close(generation->table);
    tcb_dataset_close(generation->dataset);
    tcb_catalog_close(generation->catalog);
    tcb_release(&generation->heap, generation, sizeof *generation);
}

/* Whether this was the last reference to the whole generation. */
static bool leave_lane(tcb_snapshot *lane)
{
    tcb_generation *generation = lane->generation;
    return atomic_fetch_sub(&lane->references, 1) == 1 &&
           atomic_fetch_sub(&generation->held_lanes, 1) == 1;
}

void tcb_snapshot_release(tcb_snapshot *snapshot)
{
    if (snapshot && leave_lane(snapshot))
        free_generation(snapshot->generation);
}

void tcb_generation_retire(tcb_generation *generation)
{
    bool last = false;
    for (size_t i = 0; i < TCB_LANES; i++)
        last = leave_lane(&generation->lanes[i]);
    if (last)
        free_generation(generation);
}

/* Readers that may have seen a publisher's `newest` and are not yet counted in its lanes. These
 * serve all publishers, so that the child of a fork can find and clear them. */
static struct {
    char gap[TCB_LANE_GAP - sizeof(size_t)];
    _Atomic size_t readers;
} arriving[TCB_LANES];

static void clear_arrivals(void)
{
    for (size_t i = 0; i < TCB_LANES; i++)
        atomic_store(&arriving[i].readers, 0);
}

/* Both functions need sequential consistency: either the publisher sees that a reader is arriving
 * and waits for it to be counted, or that reader sees the new generation. */
tcb_snapshot *tcb_publisher_take(tcb_publisher *publisher)
{
    unsigned lane = tcb_os_thread_number() % TCB_LANES;
    atomic_fetch_add(&arriving[lane].readers, 1);
    tcb_snapshot *snapshot = &atomic_load(&publisher->newest)->lanes[lane];
    atomic_fetch_add(&snapshot->references, 1);
    atomic_fetch_sub(&arriving[lane].readers, 1);
    return snapshot;
}

void tcb_publish(tcb_publisher *publisher, tcb_generation *next)
{
    static atomic_bool fork_is_handled;
    if (!atomic_exchange(&fork_is_handled, true))
        tcb_os_after_fork(clear_arrivals);
    tcb_generation *previous = atomic_exchange(&publisher->newest, next);
    if (!previous)
        return;
    for (size_t i = 0; i < TCB_LANES; i++)
        for (unsigned attempts = 0; atomic_load(&arriving[i].readers); attempts++)
            tcb_os_back_off(attempts);
    tcb_generation_retire(previous);
}

const tcb_table *tcb_snapshot_table(const tcb_snapshot *snapshot)
{
    return snapshot->generation->table;
}

const tcb_dataset *tcb_snapshot_dataset(const tcb_snapshot *snapshot)
{
    return snapshot->generation->dataset;
}

const tcb_catalog *tcb_snapshot_catalog(const tcb_snapshot *snapshot)
{
    return snapshot->generation->catalog;
}

uint64_t tcb_snapshot_generation(const tcb_snapshot *snapshot)
{
    return snapshot->generation->number;
}

void *tcb_snapshot_data(const tcb_snapshot *snapshot)
{
    return snapshot->generation->data;
}

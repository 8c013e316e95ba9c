/* Generations, and handing the newest to readers without making them wait or share a counter. */
#ifndef TCB_CATALOG_SNAPSHOT_H
#define TCB_CATALOG_SNAPSHOT_H

#include "base/heap.h"
#include "tcbmap/reload.h"

/* Each thread counts in one lane. Lanes lie as far apart as the pair of cache lines that a
 * processor may fetch together. */
enum { TCB_LANES = 32, TCB_LANE_GAP = 128 };

typedef struct tcb_generation tcb_generation;

/* A reader's snapshot points at its thread's lane, which counts references to the generation. */
struct tcb_snapshot {
    char gap[TCB_LANE_GAP - sizeof(size_t) - sizeof(void *)];
    _Atomic size_t references; /* its readers, and one until the generation is retired */
    tcb_generation *generation;
};

struct tcb_generation {
    tcb_heap heap;
    tcb_table *table;
    tcb_dataset *dataset;
    tcb_catalog *catalog;
    uint64_t number;
    void *data;
    void (*dispose)(void *context, void *data);
    void *context;
    _Atomic size_t held_lanes;
    tcb_snapshot lanes[TCB_LANES];
};

/* All zero has no generation yet. */
typedef struct tcb_publisher {
    tcb_generation *_Atomic newest;
} tcb_publisher;

/* A generation without tables. */
TCB_MUST_CHECK tcb_status tcb_generation_create(const tcb_reload_options *options, uint64_t number,
                                                tcb_generation **generation, tcb_error *error);

/* Frees a generation that no new reader can reach, once its readers are done. */
void tcb_generation_retire(tcb_generation *generation);

/* Retires the generation before it, if any. One thread at a time; `next` is NULL at the end. */
void tcb_publish(tcb_publisher *publisher, tcb_generation *next);

tcb_snapshot *tcb_publisher_take(tcb_publisher *publisher);

#endif

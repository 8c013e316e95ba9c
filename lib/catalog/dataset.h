/* A dataset, as its two files share it. */
#ifndef TCB_CATALOG_DATASET_H
#define TCB_CATALOG_DATASET_H

#include "format/parts.h"
#include "tcbmap/dataset.h"

typedef struct tcb_dataset_entry {
    tcb_table *table;
    uint64_t first_row;
    const char *path;         /* these two are NULL without a list */
    const tcb_bounds *bounds; /* for each column */
} tcb_dataset_entry;

struct tcb_dataset {
    tcb_heap heap;
    tcb_arena arena;
    tcb_dataset_entry *parts;
    size_t count;
    uint64_t rows;
    uint64_t content_id;
};

#endif

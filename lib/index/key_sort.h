/* Sorting rows by key, in time that is linear in the rows and the bytes of distinct strings. */
#ifndef TCB_INDEX_KEY_SORT_H
#define TCB_INDEX_KEY_SORT_H

#include "base/heap.h"
#include "index/key_format.h"

/* All values of one column of a key. */
typedef struct tcb_key_part {
    tcb_ctype ctype;
    size_t width;
    uint8_t *values;
} tcb_key_part;

static inline const void *tcb_key_part_at(const tcb_key_part *part, size_t row)
{
    return part->values + row * part->width;
}

typedef struct tcb_key_rows {
    uint32_t rows;
    size_t part_count;
    tcb_key_part parts[TCB_MAX_KEY_COLUMNS];
    uint8_t *presence; /* rows that have every part */
    uint32_t present;
} tcb_key_rows;

typedef struct tcb_key_entry {
    uint64_t word; /* what it was last sorted by: for a key of one number, its ordinal */
    uint32_t row;
    bool leads; /* it is the first with its key */
} tcb_key_entry;

/* Fills an entry for each present row, sorted by key and then by row. */
TCB_MUST_CHECK tcb_status tcb_key_sort(const tcb_key_rows *keys, tcb_key_entry *entries,
                                       tcb_heap *heap, tcb_error *error);

/* How many of `count` entries, at least 1, share the key of the first. */
static inline uint32_t tcb_key_group_length(const tcb_key_entry *entries, size_t count)
{
    uint32_t length = 1;
    while (length < count && !entries[length].leads)
        length++;
    return length;
}

#endif

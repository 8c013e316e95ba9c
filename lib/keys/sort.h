/* Sorting rows by key, in time that is linear in the rows and the bytes of distinct strings. */
#ifndef TCB_KEYS_SORT_H
#define TCB_KEYS_SORT_H

#include "keys/format.h"

/* All values of one column of a key. */
typedef struct tcb_key_part {
    tcb_ctype ctype;
    size_t width;
    void *values;
} tcb_key_part;

static inline const void *tcb_key_part_at(const tcb_key_part *part, size_t row)
{
    return (const uint8_t *)part->values + row * part->width;
}

typedef struct tcb_key_rows {
    uint32_t rows;
    size_t part_count;
    tcb_key_part parts[TCB_MAX_KEY_COLUMNS];
    uint8_t *presence; /* rows that have every part */
    uint32_t present;
} tcb_key_rows;

/* An entry for each present row, sorted by key and then by row, with a group for each key. For a
 * key of one number, the words are its ordinals. */
TCB_MUST_CHECK tcb_status tcb_key_sort(const tcb_key_rows *keys, tcb_arena *arena,
                                       tcb_sort_entry **sorted, tcb_error *error);

#endif

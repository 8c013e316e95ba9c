/* A key-value store that keeps each row packed under its key. bench/lmdb.so exports one. */
#ifndef BENCH_SUITE_LOOKUPS_H
#define BENCH_SUITE_LOOKUPS_H

#include "stores/store.h"
#include "tcbmap/keys.h"

static inline tcb_key key_at(const frame_column *column, size_t row)
{
    if (column->of.type == STRING)
        return tcb_key_string(((const tcb_string *)column->values)[row]);
    return tcb_key_int(column->of.type == I32 ? ((const int32_t *)column->values)[row]
                                              : ((const int64_t *)column->values)[row]);
}

typedef struct row_store {
    /* Keeps the first row of each value of `table->key`, an integer or a string. */
    void *(*create)(const frame *table, const char *path);
    void (*close)(void *store);
    /* The digest of every cell of the rows with these keys, or with the greatest keys at or below
     * them. All exist. */
    uint64_t (*read_rows)(void *store, const tcb_key *keys, size_t count, bool at_or_below);
} row_store;

#endif

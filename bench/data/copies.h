/* The same tables in each format, written on first use. */
#ifndef BENCH_COPIES_H
#define BENCH_COPIES_H

#include "stores/stores.h"
#include "tables.h"

/* The source table many times over, plus a shuffled, unique and indexed key. It leaves out
 * arrays and uuids, which not all peers have. */
typedef struct big_table {
    const char *name;
    size_t rows;
    field key;
    field fields[ROLE_COUNT];
} big_table;

/* The keys are these, for the numbers below the row count. An odd factor keeps them distinct, and
 * spreads them so that no index can be a plain array. */
static inline int32_t big_key(uint32_t number)
{
    return (int32_t)(number * UINT32_C(2654435761) & INT32_MAX);
}

const big_table *big(void);
const char *big_file(const store *format);

/* The source table once, with the same columns but no key. */
const char *single_file(const store *format);

/* A column in the peers' types. Its strings point into the table. */
frame_column load_column(const tcb_table *table, size_t index);
void free_column(frame_column *column);

/* The game as one file or as a folder of NAME.EXTENSION, whichever the format holds. */
const char *game_files(const store *format);

#endif

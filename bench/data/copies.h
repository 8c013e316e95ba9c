/* The same tables in each format, written on first use. */
#ifndef BENCH_COPIES_H
#define BENCH_COPIES_H

#include "stores/stores.h"
#include "tables.h"

/* The source table many times over, plus a shuffled, unique and indexed key from 0. It leaves out
 * arrays and uuids, which not all peers have. */
typedef struct big_table {
    const char *name;
    size_t rows;
    field key;
    field fields[ROLE_COUNT];
} big_table;

const big_table *big(void);
const char *big_file(const store *format);

/* The source table once, with the same columns but no key. */
const char *single_file(const store *format);

/* The game as one file or as a folder of NAME.EXTENSION, whichever the format holds. */
const char *game_files(const store *format);

#endif

/* Pairing the rows of two tables by a key.
 *
 * Rows are paired by a hash of the key alone. The caller compares all cells of a pair, the key's
 * too, so a collision can make a report less neat but never hides a difference. */
#ifndef TOOLS_DIFF_MATCH_H
#define TOOLS_DIFF_MATCH_H

#include "diff/cells.h"

#define NO_PARTNER UINT32_MAX

/* The most that matching and comparing allocate for each row of a table. */
enum { MATCH_BYTES_PER_ROW = 32 };

typedef struct row_hashes {
    const table_source *sources[SIDES];
    size_t rows[SIDES];
    uint64_t *hashes[SIDES];
} row_hashes;

/* Starts with a key of no columns. The source of a table that does not exist is NULL. */
row_hashes hashes_start(const table_source *const sources[SIDES]);
void hashes_free(row_hashes *key);

void hashes_add_column(row_hashes *key, column_pair pair);
bool hashes_are_unique(const row_hashes *key);

/* For each new row, its old row or NO_PARTNER. Rows with equal keys pair up in order. The caller
 * frees the array. */
uint32_t *match_rows(const row_hashes *key);

#endif

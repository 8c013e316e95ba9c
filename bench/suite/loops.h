/* The loops of R1 to R4, over our column and over a flat one. Each gives the same digest on both
 * sides: the sum of the numbers' bits, or of the strings' sizes and first bytes. */
#ifndef BENCH_SUITE_LOOPS_H
#define BENCH_SUITE_LOOPS_H

#include "tcbmap.h"

/* Arrow's layout. Absent values are zero or empty, which spares a sum the bitmap. */
typedef struct flat_column {
    const uint8_t *validity; /* NULL if all are present */
    const void *values;      /* numbers, a bit for each bool, or rows + 1 offsets into `text` */
    const char *text;
} flat_column;

typedef struct column_pair {
    const tcb_column *ours;
    flat_column flat;
    tcb_ctype as;
    size_t rows;
} column_pair;

uint64_t our_cells(const column_pair *pair, const uint32_t *rows, size_t count);
uint64_t our_gather(const column_pair *pair, const uint32_t *rows, size_t count);
uint64_t flat_cells(const column_pair *pair, const uint32_t *rows, size_t count);

uint64_t our_batches(const column_pair *pair);
uint64_t flat_batches(const column_pair *pair);

double flat_sum(const column_pair *pair);

#endif

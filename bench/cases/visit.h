/* Access paths to a column, each giving a digest that the full parse can give too. A digest adds
 * up the 32-bit words of numbers and the lengths of strings and arrays, which makes both sides
 * look at every value at little cost. Absent items add nothing. */
#ifndef BENCH_VISIT_H
#define BENCH_VISIT_H

#include "baseline/full_parse.h"
#include "data/tables.h"
#include "harness/measure.h"

uint32_t visit_cell(const tcb_column *column, size_t row);
uint32_t visit_gather(const tcb_column *column, const uint32_t *rows, size_t count);
uint32_t visit_batches(const tcb_column *column, tcb_range rows);
uint32_t visit_view(const tcb_column *column);

/* Every column in batches. */
uint32_t visit_table(const tcb_table *table);
/* Every column's cell in the middle row, if there is one. */
uint32_t visit_middle_row(const tcb_table *table);

uint32_t digest_values(tcb_ctype as, const void *values, size_t count);
uint32_t parsed_cell(const parsed_column *column, size_t row);
uint32_t parsed_all(const parsed_table *table, const void *unused);

/* Adds the time of parsing a file and freeing the result to `*seconds`. In between, and off the
 * clock, `answer` looks at the rows. */
uint64_t time_full_parse(const char *path, double *seconds,
                         uint32_t (*answer)(const parsed_table *, const void *context),
                         const void *context);

bool same_value(tcb_ctype as, const void *ours, const void *theirs);

/* Compares every value and flag with the full parse's, which a digest is too weak for. */
void check_against_full_parse(const char *path);

#endif

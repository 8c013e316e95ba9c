/* Most values tell nothing new about their column, and go straight to its items: a value fits any
 * column that took one of its class, and text fits a column of strings. */
#ifndef TOOLS_IMPORT_FAST_PATH_H
#define TOOLS_IMPORT_FAST_PATH_H

#include "import/table.h"

/* One column's cells in consecutive rows. Each has CELL_PADDING. */
typedef struct cell_run {
    const cell *first;
    size_t stride; /* from one cell to the next */
    size_t row, count;
} cell_run;

/* Does what column_add() would for as many cells as it can, from the first, and returns how many.
 * It takes only values whose classes are among the `allowed` SEEN_ bits, and empty CSV fields. */
size_t add_known_values(const staged_table *table, staged_column *column, unsigned allowed,
                        const cell_run *cells);

/* The same for a JSON number as the next element of an array. */
bool add_known_element(const staged_table *table, staged_column *column, tcb_string number);

#endif

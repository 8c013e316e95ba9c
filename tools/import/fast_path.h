/* Most values tell nothing new about their column, and go straight to its items: a value fits any
 * column that took one of its class, and text fits a column of strings. Each function here does
 * what those of column.h would, or declines. Every cell has CELL_PADDING. */
#ifndef TOOLS_IMPORT_FAST_PATH_H
#define TOOLS_IMPORT_FAST_PATH_H

#include "import/table.h"

/* One column's CSV fields in consecutive rows. */
typedef struct field_range {
    const cell *first;
    size_t stride;     /* from one field to the next */
    size_t row, count; /* at most LONGEST_VECTOR */
} field_range;

/* Adds as many fields as it can, from the first, and returns how many. */
size_t add_known_fields(const staged_table *table, staged_column *column, field_range fields);

/* For a JSON word or string, as the value in the current row or as the next element. */
bool add_known_value(const staged_table *table, staged_column *column, const json_node *node);
bool add_known_element(const staged_table *table, staged_column *column, const json_node *node);

#endif

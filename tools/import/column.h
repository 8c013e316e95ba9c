/* Adds values to a column, in the table's current row. A row to which nothing is added is absent.
 * On failure the table has the cause. */
#ifndef TOOLS_IMPORT_COLUMN_H
#define TOOLS_IMPORT_COLUMN_H

#include "import/table.h"

bool column_add(staged_table *table, staged_column *column, const cell *value);

/* Fails if the column needs a value and has none in the current row. */
bool column_check_presence(staged_table *table, const staged_column *column);

/* Exactly `length` elements must be added or skipped next. */
bool column_open_array(staged_table *table, staged_column *column, size_t length);
bool column_add_element(staged_table *table, staged_column *column, const cell *value);
bool column_skip_elements(staged_table *table, staged_column *column, size_t count);

/* Makes `member` a member of the objects in `owner`'s arrays, absent from those of earlier rows. */
bool column_adopt(staged_table *table, staged_column *owner, staged_column *member);

/* Adds an item for the absent rows before `row`. */
static inline void column_reach_row(staged_column *column, size_t row)
{
    if (column->rows >= row)
        return;
    items_put(&column->items, ITEM_ABSENT, (int64_t)(row - column->rows));
    column->absent_rows += row - column->rows;
    column->rows = row;
}

/* Keeps the value as the profile's odd one, unless there is one. */
void remember_odd_value(profile *values, const staged_table *table, tcb_string text);

#endif

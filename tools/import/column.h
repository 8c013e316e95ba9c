/* Adds values to a column, in the table's current row. Each call reports its own failure. A row
 * to which nothing is added is absent. */
#ifndef TOOLS_IMPORT_COLUMN_H
#define TOOLS_IMPORT_COLUMN_H

#include "import/draft.h"

bool column_add(draft *table, draft_column *column, const cell *value);

/* Exactly `length` elements must be added or skipped next. */
bool column_open_array(draft *table, draft_column *column, size_t length);
bool column_add_element(draft *table, draft_column *column, const cell *value);
bool column_skip_elements(draft *table, draft_column *column, size_t count);

/* Makes `member` a member of the objects in `owner`'s arrays, absent from those of earlier rows. */
void column_adopt(const draft *table, draft_column *owner, draft_column *member);

/* Puts the absent rows before `row` on the tape. */
void column_reach_row(draft_column *column, size_t row);

static inline void column_start_row(draft_column *column, size_t row)
{
    if (column->rows < row)
        column_reach_row(column, row);
    column->rows++;
}

/* Keeps the value as the survey's odd one, unless it has one. */
void survey_remember(survey *values, const draft *table, tcb_string text);

/* Parses a value, or an element, of a declared type onto the tape. */
bool store_declared(draft *table, draft_column *column, survey *values, const cell *value);

#endif

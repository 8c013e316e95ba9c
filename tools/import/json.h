/* JSON and JSON Lines. json.c finds the rows in a document, and json_row.c makes columns of one. */
#ifndef TOOLS_IMPORT_JSON_H
#define TOOLS_IMPORT_JSON_H

#include "import/input.h"
#include "import/table.h"

/* Reads the rest of the input. On failure the table has the cause. */
bool read_json(staged_table *table, input *in);

/* Adds an object as the next row, with a column for each path of members. `*last_named` is the
 * column of the member before it, or NULL. */
bool add_json_row(staged_table *table, const json_node *object, staged_column **last_named);

/* Refuses a table that is far larger than its text. */
bool check_density(staged_table *table);

#endif

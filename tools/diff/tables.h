/* Comparing two tables. */
#ifndef TOOLS_DIFF_TABLES_H
#define TOOLS_DIFF_TABLES_H

#include "diff/cells.h"

/* Prints a line for each difference, and returns whether there were any. The source of a table that
 * does not exist is NULL. Each line starts with `name`, which is NULL outside a folder or a pack.
 * Follows --by. */
bool diff_tables(const table_source *const sources[SIDES], const char *name, const arguments *args);

#endif

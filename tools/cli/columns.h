/* Columns as the command line names them. */
#ifndef TOOLS_CLI_COLUMNS_H
#define TOOLS_CLI_COLUMNS_H

#include "cli/reading.h"

/* A name that the table lacks is wrong usage. */
const tcb_column *require_column(const table_source *source, const char *name);

/* Takes the next name off "a,b,c", and sets `*list` to NULL after the last. A name may hold commas,
 * so this gives the longest that `exists`, or else all up to the first comma. The caller frees it.
 */
char *take_listed_name(const char **list, bool (*exists)(const void *context, const char *name),
                       const void *context);

typedef struct column_list {
    const tcb_column **columns; /* the caller frees it */
    size_t count;
} column_list;

/* The columns that --columns names, or else all of the table's. */
column_list chosen_columns(const table_source *source, const arguments *args);

/* As succeeded(), and says how to do without a column that cannot be read. */
bool column_succeeded(tcb_status status, const table_source *source, const tcb_error *error);

#endif

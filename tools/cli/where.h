/* Conditions as the command line writes them: COL OP VALUE. */
#ifndef TOOLS_CLI_WHERE_H
#define TOOLS_CLI_WHERE_H

#include "cli/reading.h"

typedef struct where_clause {
    const tcb_column *column; /* of the source's first part */
    tcb_condition condition;
    char *room; /* for the constant's bytes; the caller frees it */
} where_clause;

/* A column that the table lacks, or a value that does not suit it, is wrong usage. The constant may
 * point into `text`. */
where_clause parse_where(const table_source *source, const char *text);

#endif

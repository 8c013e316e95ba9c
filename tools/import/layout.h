/* Finds how CSV text is laid out, from its first records: the separator and the header. */
#ifndef TOOLS_IMPORT_LAYOUT_H
#define TOOLS_IMPORT_LAYOUT_H

#include "import/header.h"

typedef struct csv_layout {
    dialect dialect;
    header_verdict verdict;
    row_shape shape;
    size_t records_above;           /* titles and blank rows before the header */
    size_t first_line, header_line; /* as in a sample; the first is that of any title */
    size_t first_row_fields;        /* or 0 if there is no row */
} csv_layout;

/* `separator` is the one to use, or 0. `usual` is the one that the file's name or format implies.
 */
csv_layout find_layout(const staged_table *table, const input *in, char separator, char usual);

#endif

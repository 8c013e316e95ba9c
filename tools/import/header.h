/* Finds the header among the first records. Only what cannot be a row of the table is skipped, and
 * where two records could be the header, neither is chosen. */
#ifndef TOOLS_IMPORT_HEADER_H
#define TOOLS_IMPORT_HEADER_H

#include "import/sample.h"

/* How every row differs from the header. */
typedef enum row_shape {
    ROWS_PLAIN,
    ROWS_END_IN_SEPARATOR,
    ROWS_START_WITH_NAMES /* as R writes them, with no name above */
} row_shape;

typedef enum header_verdict {
    HEADER_FOUND,
    HEADER_OF_YEARS, /* found, though it could be a row */
    HEADER_IN_DOUBT, /* it may be this record or the first */
    HEADER_IS_DATA
} header_verdict;

typedef struct header_choice {
    size_t record; /* in the sample */
    header_verdict verdict;
    row_shape shape;
    size_t agreeing; /* records that fit the header, itself included */
} header_choice;

/* The sample must have a record. `is_usual` says that the file's name implies its separator. */
header_choice find_header(const import_options *options, const sample *taken, char separator,
                          bool is_usual);

#endif

/* Finds the separator and the header of CSV text from its first records. */
#ifndef TOOLS_IMPORT_DIALECT_H
#define TOOLS_IMPORT_DIALECT_H

#include "import/input.h"

enum { SAMPLE_RECORDS = 64 };

typedef struct dialect {
    char separator;
    size_t records_above; /* titles and blank rows before the header */
    bool trims;           /* the header has a space after each separator */
} dialect;

/* `separator` is the one to use, or 0. `usual` is the one that the file's name or format implies.
 */
dialect find_dialect(const draft *table, const input *in, char separator, char usual);

#endif

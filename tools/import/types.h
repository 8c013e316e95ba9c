/* Gives each column its type, once the whole input has been read. */
#ifndef TOOLS_IMPORT_TYPES_H
#define TOOLS_IMPORT_TYPES_H

#include "import/table.h"

/* Fills the table's fields, with a note on each surprising choice. On failure the table has the
 * cause. */
bool choose_types(staged_table *table);

#endif

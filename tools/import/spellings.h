/* 1.1 and 1.10 are one number, but two versions. A CSV column that has both stays text. */
#ifndef TOOLS_IMPORT_SPELLINGS_H
#define TOOLS_IMPORT_SPELLINGS_H

#include "import/table.h"

/* Makes strings of each inferred column of doubles that spells some fraction in two ways, and notes
 * those that only look as if they could. On failure the table has the cause. */
bool compare_spellings(staged_table *table);

#endif

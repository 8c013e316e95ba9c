/* Values of declared types, where the file's habits matter: decimal marks and orders of dates. */
#ifndef TOOLS_IMPORT_DECLARED_H
#define TOOLS_IMPORT_DECLARED_H

#include "import/table.h"

/* The SEEN_ bits of the values whose inferred items a column of this type can take as they are. */
unsigned classes_taken_by(tcb_type type);

/* Adds the item of a value, or of an element, to a declared column. */
bool put_declared(staged_table *table, staged_column *column, profile *values, const cell *value);

#endif

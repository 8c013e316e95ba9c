/* Constraints and their breaches, in words. */
#ifndef TOOLS_PRINT_CONSTRAINTS_H
#define TOOLS_PRINT_CONSTRAINTS_H

#include <tcbmap.h>

#include "cli/output.h"

extern const char *const constraint_kinds[TCB_CONSTRAINT_REF + 1];

/* As in a schema, such as `@ref drop items.id`, with the line's end. */
void put_constraint_line(output *out, const tcb_table *table, const tcb_constraint *constraint);

/* Such as `id 5 is repeated` or `drop 17 is not in items.id`. The caller frees it. */
char *describe_breach(const tcb_table *table, const tcb_breach *breach);

/* Reports each breach with its row. Without a catalog, references are not checked. */
bool check_constraints(const tcb_catalog *catalog, const tcb_dataset *dataset, const char *label);

#endif

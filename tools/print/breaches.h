/* Breaches of constraints, in words. */
#ifndef TOOLS_PRINT_BREACHES_H
#define TOOLS_PRINT_BREACHES_H

#include <tcbmap.h>

/* Such as `id 5 is repeated` or `drop 17 is not in items.id`. The caller frees it. */
char *describe_breach(const tcb_table *table, const tcb_breach *breach);

/* Reports each breach with its row. Without a catalog, references are not checked. */
bool check_constraints(const tcb_catalog *catalog, const tcb_dataset *dataset, const char *label);

#endif

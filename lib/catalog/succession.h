/* Whether one catalog may take the place of another. */
#ifndef TCB_CATALOG_SUCCESSION_H
#define TCB_CATALOG_SUCCESSION_H

#include "base/heap.h"
#include "tcbmap/catalog.h"

/* A folder that is being emptied and refilled must not take the place of a whole one. So a table of
 * `last` that `next` lacks is TCB_ERR_NOT_FOUND, unless `next` is the folder at `path` and has an
 * exporter's manifest that lists all its tables and not that one. */
TCB_MUST_CHECK tcb_status tcb_check_succession(const tcb_catalog *last, const tcb_catalog *next,
                                               const char *path, tcb_heap *heap, tcb_error *error);

#endif

/* What reloading needs of a catalog beyond its public functions. */
#ifndef TCB_CATALOG_CATALOG_H
#define TCB_CATALOG_CATALOG_H

#include "tcbmap/catalog.h"

/* Loads every table, and checks each with tcb_verify_known(). */
TCB_MUST_CHECK tcb_status tcb_catalog_verify_known(const tcb_catalog *catalog, tcb_error *error);

/* Whether any table that is open has gone stale. */
bool tcb_catalog_is_stale(const tcb_catalog *catalog);

#endif

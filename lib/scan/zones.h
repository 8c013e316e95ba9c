/* A column's stored bounds. */
#ifndef TCB_SCAN_ZONES_H
#define TCB_SCAN_ZONES_H

#include "column/column.h"
#include "format/bounds.h"
#include "tcbmap/column.h"

typedef struct tcb_zones {
    const tcb_column *column;
    const tcb_block *block; /* NULL if the column has no bounds */
    const uint8_t *slice;
} tcb_zones;

TCB_MUST_CHECK tcb_status tcb_zones_open(tcb_zones *zones, const tcb_column *column,
                                         tcb_error *error);

/* TCB_ANY_BOUNDS if none are stored. */
TCB_MUST_CHECK tcb_status tcb_zone_bounds(const tcb_zones *zones, size_t zone, tcb_bounds *bounds,
                                          tcb_error *error);

/* Checks that the stored bounds, if there are any, are those of the column's values. */
TCB_MUST_CHECK tcb_status tcb_verify_bounds(const tcb_column *column, tcb_error *error);

#endif

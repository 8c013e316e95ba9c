/* Adding values up into statistics. */
#ifndef TCB_SCAN_AGGREGATE_H
#define TCB_SCAN_AGGREGATE_H

#include "codec/values.h"
#include "tcbmap/stats.h"

/* Start from zeros. None of these counts rows. */

/* The values whose bit is 1, of at most TCB_TILE. `bits` may be NULL for all. */
void tcb_tally_values(tcb_stats *stats, tcb_ctype ctype, const void *values, const uint8_t *bits,
                      size_t count);

void tcb_tally_summary(tcb_stats *stats, const tcb_summary32 *summary);

/* A run of at least one value. */
void tcb_tally_run(tcb_stats *stats, tcb_ctype ctype, const tcb_value_run *run);

/* Derives the remaining fields from the sums. */
void tcb_tally_finish(tcb_stats *stats, tcb_ctype ctype);

#endif

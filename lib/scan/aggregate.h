/* The statistics of one piece of a walk. */
#ifndef TCB_SCAN_AGGREGATE_H
#define TCB_SCAN_AGGREGATE_H

#include "scan/walk.h"
#include "tcbmap/stats.h"

/* Of the wanted rows, for tcb_stats_add(). `absent` is left 0. */
tcb_stats tcb_aggregate(const tcb_piece *piece, bool is_unsigned);

/* For a piece of codes: sets used[code] to 1 for each wanted row, and counts those. */
size_t tcb_mark_used(const tcb_piece *piece, uint8_t *used);

#endif

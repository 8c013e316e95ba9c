/* Rows of a gather that lie so close together that one walk over them beats a seek for each. */
#ifndef TCB_CODEC_CLUSTER_H
#define TCB_CODEC_CLUSTER_H

#include "base/arith.h"

enum { TCB_CLUSTER_SPAN = 256 };

/* How many of `count` rows, from the first on, lie within TCB_CLUSTER_SPAN after the first. `*span`
 * is the length of the range that covers them. */
static inline size_t tcb_measure_cluster(const uint32_t *rows, size_t count, size_t *span)
{
    size_t taken = 1;
    for (*span = 1; taken < count && rows[taken] - rows[0] < TCB_CLUSTER_SPAN; taken++)
        *span = TCB_MAX(*span, (size_t)(rows[taken] - rows[0]) + 1);
    return taken;
}

#endif

/* The order of strings and uuids, which statistics and keys share. Both compare as memcmp does. */
#ifndef TCB_BASE_ORDER_H
#define TCB_BASE_ORDER_H

#include "base/arith.h"
#include "tcbmap/types.h"

/* By bytes, then by length. An empty string may have a NULL `data`. */
static inline int tcb_compare_strings(tcb_string a, tcb_string b)
{
    size_t common = TCB_MIN(a.size, b.size);
    int order = 0;
    /* Dictionary entries repeat, and most other strings differ at once. */
    if (common && a.data != b.data)
        order = a.data[0] != b.data[0] ? (uint8_t)a.data[0] - (uint8_t)b.data[0]
                                       : memcmp(a.data, b.data, common);
    return order ? order : (a.size > b.size) - (a.size < b.size);
}

/* By their text. */
static inline int tcb_compare_uuids(tcb_uuid a, tcb_uuid b)
{
    return memcmp(tcb_uuid_swap(a).bytes, tcb_uuid_swap(b).bytes, sizeof a.bytes);
}

#endif

/* Column statistics. */
#ifndef TCBMAP_STATS_H
#define TCBMAP_STATS_H

#include "types.h"

TCB_BEGIN_DECLS

typedef struct tcb_stats {
    size_t present;
    size_t absent;
    /* In the element's own C type. Strings and uuids compare as their text does, by bytes, and a
     * uint64 as unsigned. Either zero is given as +0. NaNs take no part, so `has_bounds` is false
     * if nothing else is present. */
    bool has_bounds;
    tcb_value min;
    tcb_value max;
    /* For enum, bool, int and bigint, exactly sum_high * 2^64 + (uint64_t)sum. Only a bigint
     * column can need more than `sum`, and then `sum_overflows` is set. */
    int64_t sum;
    int64_t sum_high;
    bool sum_overflows;
    double real_sum; /* for every numeric element; the same bits on every processor */
    uint64_t reserved[4];
} tcb_stats;

/* Statistics of the present rows, in constant memory. An array column has only
 * the counts; its tcb_column_elements() has the rest, over the elements of present rows.
 *
 * Stored runs are not expanded. Where that cannot be avoided, a column that expands past 2^28
 * values and past 4,096 values per stored byte is TCB_ERR_LIMIT. */
TCB_API TCB_MUST_CHECK tcb_status tcb_column_stats(const tcb_column *column, tcb_stats *stats,
                                                   tcb_error *error);

/* The same for the items of [first, first + count) whose bit is 1, such as tcb_filter() leaves. Bit
 * 0 is item `first`, and a NULL `bitmap` takes them all. No other item is counted, even as absent.
 */
TCB_API TCB_MUST_CHECK tcb_status tcb_range_stats(const tcb_column *column, size_t first,
                                                  size_t count, const uint8_t *bitmap,
                                                  tcb_stats *stats, tcb_error *error);

/* The statistics of the elements of such rows of an array column. */
TCB_API TCB_MUST_CHECK tcb_status tcb_element_stats(const tcb_column *column, size_t first,
                                                    size_t count, const uint8_t *bitmap,
                                                    tcb_stats *stats, tcb_error *error);

/* Adds the statistics of more rows of a column of this type. Start `total` from zeros. */
TCB_API void tcb_stats_add(tcb_type type, tcb_stats *total, const tcb_stats *part);

TCB_END_DECLS

#endif

/* Which rows meet a condition, as a bitmap.
 *
 *     tcb_condition late = {.op = TCB_GREATER, .value = tcb_key_int(60)};
 *     memset(bitmap, 0xFF, (rows + 7) / 8);
 *     status = tcb_filter(delay, &late, TCB_AND, 0, rows, bitmap, &error);
 *
 * tcb_bitmap_list() then gives the rows for a gather, and tcb_range_stats() takes the bitmap as it
 * is. Conditions are tested on the stored values, and rows that the file's bounds or the bitmap
 * already decide are not read.
 *
 * An absent value meets no condition, not even TCB_NOT_EQUAL. Values compare as keys do (keys.h),
 * so NaN equals NaN and is above infinity.
 */
#ifndef TCBMAP_FILTER_H
#define TCBMAP_FILTER_H

#include "keys.h"
#include "presence.h"

TCB_BEGIN_DECLS

typedef enum tcb_operator {
    TCB_EQUAL,
    TCB_NOT_EQUAL,
    TCB_LESS,
    TCB_LESS_OR_EQUAL,
    TCB_GREATER,
    TCB_GREATER_OR_EQUAL,
    TCB_BETWEEN,     /* from `value` to `high`, both included */
    TCB_IN,          /* equal to one of `list`, which may be empty and in any order */
    TCB_STARTS_WITH, /* for strings and bytes */
    TCB_CONTAINS     /* an element equals `value`; the one operator for arrays */
} tcb_operator;

/* A column of plain numbers or of uint64 takes integers and reals alike, and compares them exactly:
 * `int < 2.5` is `int <= 2`, and no float equals the double 0.1. Otherwise a constant is what the
 * column reads as: ticks for a time or a date, the scaled integer for a decimal, the same 64 bits
 * for a uint64. Any other constant is TCB_ERR_TYPE. Start from zeros. */
typedef struct tcb_condition {
    tcb_operator op;
    tcb_key value;
    tcb_key high;
    const tcb_key *list;
    size_t list_count;
    /* For a number that no key can hold, such as 2.555 for a decimal(9,2) or 2^70: give its nearest
     * neighbour as `value`, and 1 here if the number lies above that or -1 if below. */
    int remainder;
    uint64_t reserved[2];
} tcb_condition;

/* bitmap = bitmap OP condition, for rows [first, first + count). As in tcb_combine_presence(), bit
 * 0 is row `first` and the bitmap has (count + 7) / 8 bytes. After an error it holds anything.
 * A count of 0 only checks the condition. Any number of threads may filter at once. */
TCB_API TCB_MUST_CHECK tcb_status tcb_filter(const tcb_column *column,
                                             const tcb_condition *condition, tcb_bit_op op,
                                             size_t first, size_t count, uint8_t *bitmap,
                                             tcb_error *error);

/* Fills the bitmap with the rows where conditions[i] holds of columns[i] for every i, or with all
 * rows if there are no conditions. It is quicker than tcb_filter() for each, since all the bounds
 * are asked before any value is read, and two ends of a range are tested in one pass. */
TCB_API TCB_MUST_CHECK tcb_status tcb_filter_all(const tcb_column *const *columns,
                                                 const tcb_condition *conditions,
                                                 size_t condition_count, size_t first, size_t count,
                                                 uint8_t *bitmap, tcb_error *error);

TCB_END_DECLS

#endif

/* Arrays. The elements of all rows form a column of their own, and each row is a range of it:
 *
 *     null     tcb_get_array gives TCB_ABSENT
 *     []       TCB_OK and a count of 0
 *     [null]   a count of 1, and reading that element gives TCB_ABSENT
 *     [0]      a count of 1, and reading that element gives TCB_OK
 */
#ifndef TCBMAP_ARRAY_H
#define TCBMAP_ARRAY_H

#include "types.h"

TCB_BEGIN_DECLS

/* The elements as a scalar column, for any function that takes one; where that says "row", read
 * "element". NULL if `column` is not an array. */
TCB_API const tcb_column *tcb_column_elements(const tcb_column *column);

/* The elements of one row. An absent row has a count of 0. */
TCB_API TCB_MUST_CHECK tcb_status tcb_get_array(const tcb_column *column, size_t row,
                                                tcb_range *elements, tcb_error *error);

/* The same for each listed row. `presence` may be NULL. */
TCB_API TCB_MUST_CHECK tcb_status tcb_gather_arrays(const tcb_column *column, const uint32_t *rows,
                                                    size_t count, tcb_range *elements,
                                                    uint8_t *presence, tcb_error *error);

/* Fills count + 1 offsets, which never decrease: row first + i has the elements from offsets[i]
 * up to offsets[i + 1]. An absent row may span elements, which mean nothing, so go by
 * `presence` (which may be NULL). */
TCB_API TCB_MUST_CHECK tcb_status tcb_read_offsets(const tcb_column *column, size_t first,
                                                   size_t count, int32_t *offsets,
                                                   uint8_t *presence, tcb_error *error);

TCB_END_DECLS

#endif

/* Which rows have a value. These functions decode no values and allocate nothing after a column's
 * first use. In a column that is not nullable, every row is present. For the presence of an
 * array's elements, pass its tcb_column_elements(). */
#ifndef TCBMAP_PRESENCE_H
#define TCBMAP_PRESENCE_H

#include "types.h"

TCB_BEGIN_DECLS

/* TCB_OK or TCB_ABSENT. */
TCB_API TCB_MUST_CHECK tcb_status tcb_is_present(const tcb_column *column, size_t row,
                                                 tcb_error *error);

TCB_API TCB_MUST_CHECK tcb_status tcb_count_present(const tcb_column *column, size_t first,
                                                    size_t count, size_t *present,
                                                    tcb_error *error);

/* The first such row at or after `from`, or TCB_END with `*row` set to the column's length. */
TCB_API TCB_MUST_CHECK tcb_status tcb_next_present(const tcb_column *column, size_t from,
                                                   size_t *row, tcb_error *error);
TCB_API TCB_MUST_CHECK tcb_status tcb_next_absent(const tcb_column *column, size_t from,
                                                  size_t *row, tcb_error *error);

/* The first run of present rows at or after `from`, or TCB_END. To walk all runs, go on from
 * run->first + run->count; the gaps are the absent runs. */
TCB_API TCB_MUST_CHECK tcb_status tcb_next_present_run(const tcb_column *column, size_t from,
                                                       tcb_range *run, tcb_error *error);

/* Lists such rows of [first, first + count) in order. `rows` needs room for `count` of them, and
 * what lies past the `*found` that are listed is unspecified. */
TCB_API TCB_MUST_CHECK tcb_status tcb_list_present(const tcb_column *column, size_t first,
                                                   size_t count, uint32_t *rows, size_t *found,
                                                   tcb_error *error);
TCB_API TCB_MUST_CHECK tcb_status tcb_list_absent(const tcb_column *column, size_t first,
                                                  size_t count, uint32_t *rows, size_t *found,
                                                  tcb_error *error);

/* Fills (count + 7) / 8 bytes. Bit 0 is row `first`, and padding bits are 0. */
TCB_API TCB_MUST_CHECK tcb_status tcb_read_presence(const tcb_column *column, size_t first,
                                                    size_t count, uint8_t *bitmap,
                                                    tcb_error *error);

typedef enum tcb_bit_op { TCB_AND, TCB_OR, TCB_AND_NOT } tcb_bit_op;

/* bitmap = bitmap OP presence, for a bitmap of the same rows. Start from tcb_read_presence() and
 * combine as many columns as needed. */
TCB_API TCB_MUST_CHECK tcb_status tcb_combine_presence(const tcb_column *column, tcb_bit_op op,
                                                       size_t first, size_t count, uint8_t *bitmap,
                                                       tcb_error *error);

/* Count or list the 1s among the first `count` bits of the caller's bitmap. Bit 0 is listed as
 * `first`, and `rows` needs room for `count`. Both return how many there are. */
TCB_API size_t tcb_bitmap_count(const uint8_t *bitmap, size_t count);
TCB_API size_t tcb_bitmap_list(const uint8_t *bitmap, size_t first, size_t count, uint32_t *rows);

TCB_END_DECLS

#endif

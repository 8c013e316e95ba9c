/* What the code of `tcb gen` calls in every language, and what bindings written by hand may. */
#ifndef TCBMAP_GENERATED_H
#define TCBMAP_GENERATED_H

#include "types.h"

TCB_BEGIN_DECLS

/* Finds the column that a program was built for, and reads no values. `type` is in the notation of
 * schemas, and `table_name` is for messages.
 *
 * The column is found by `name`. If the table has no such name, or `name` is NULL, `tag` finds it,
 * but never a column that has another name. A missing column is TCB_ERR_NOT_FOUND. Another type is
 * TCB_ERR_TYPE, unless it only promises more: no absent values, or arrays of one length. */
TCB_API TCB_MUST_CHECK tcb_status tcb_require_column(const tcb_table *table, const char *table_name,
                                                     const char *name, int32_t tag,
                                                     const char *type, const tcb_column **column,
                                                     tcb_error *error);

/* Follows a reference: finds the first row of `target` that holds the value of `column` at `row`.
 * An absent value is TCB_ABSENT, and one that no row holds is TCB_ERR_NOT_FOUND. Unless the status
 * is TCB_OK, `*target_row` is TCB_NO_ROW. */
TCB_API TCB_MUST_CHECK tcb_status tcb_follow(const tcb_column *column, size_t row,
                                             const tcb_column *target, size_t *target_row,
                                             tcb_error *error);

TCB_END_DECLS

#endif

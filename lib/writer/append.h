/* Appending as a transaction: a refused append is undone, however many batches it had added. */
#ifndef TCB_WRITER_APPEND_H
#define TCB_WRITER_APPEND_H

#include "writer/writer.h"

/* The arguments of tcb_append_arrays(), or with no offsets those of tcb_append(). */
typedef struct tcb_new_rows {
    size_t count;
    const uint8_t *presence;
    const void *values;
    const int32_t *offsets;
    const uint8_t *element_presence;
} tcb_new_rows;

/* Starts a transaction of at most this many rows and values. */
TCB_MUST_CHECK tcb_status tcb_begin_append(tcb_writer_column *column, uint64_t rows,
                                           uint64_t values, tcb_error *error);

TCB_MUST_CHECK tcb_status tcb_add_batch(tcb_writer_column *column, const tcb_new_rows *batch,
                                        tcb_error *error);

/* Adds one present array in pieces: first its row, then all `length` of its elements. */
TCB_MUST_CHECK tcb_status tcb_add_array_row(tcb_writer_column *column, int32_t length,
                                            tcb_error *error);
TCB_MUST_CHECK tcb_status tcb_add_elements(tcb_writer_column *column, const void *values,
                                           const uint8_t *presence, size_t count, tcb_error *error);

/* Ends a transaction: if `status` is an error, undoes it and names the column. Returns `status`. */
tcb_status tcb_end_append(tcb_writer_column *column, tcb_status status, tcb_error *error);

#endif

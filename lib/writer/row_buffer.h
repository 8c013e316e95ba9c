/* Reading a column's rows back in order, and holding a stretch of them in memory. */
#ifndef TCB_WRITER_ROW_BUFFER_H
#define TCB_WRITER_ROW_BUFFER_H

#include "codec/packed/encode.h"
#include "writer/writer.h"

typedef struct tcb_rows_reader {
    tcb_type type;
    tcb_bit_reader row_bits;
    tcb_bit_reader element_bits;
    tcb_list_reader lengths;
    tcb_list_reader values;
} tcb_rows_reader;

/* The rows must be flushed. */
tcb_rows_reader tcb_rows_read(const tcb_column_rows *rows);
void tcb_rows_reader_release(tcb_rows_reader *reader);

/* Some rows of a scalar column, or elements of arrays, in the element's own C type. */
typedef struct tcb_scalars {
    size_t count;
    const void *values;
    const uint8_t *presence; /* NULL if no row may be absent */
    uint8_t bits[TCB_FRAME_VALUES / 8 + TCB_ENCODE_SLACK];
    uint8_t bools[TCB_FRAME_VALUES];
} tcb_scalars;

/* Gives the reader's next 1 to `most` scalars, valid until the next call. */
TCB_MUST_CHECK tcb_status tcb_take_scalars(tcb_rows_reader *reader, uint64_t most,
                                           tcb_scalars *scalars, tcb_error *error);

/* Appends the next `count` rows to `out`, which has the same type. */
TCB_MUST_CHECK tcb_status tcb_copy_rows(tcb_rows_reader *reader, uint64_t count,
                                        tcb_column_rows *out, tcb_error *error);

/* Rows of one column, with random access. */
typedef struct tcb_row_buffer {
    tcb_type type;
    size_t width; /* of a value, in the element's own C type */
    size_t count;
    tcb_buffer presence;
    tcb_buffer element_presence;
    tcb_buffer ends; /* of variable arrays, a size_t each */
    tcb_buffer values;
    tcb_arena text;
} tcb_row_buffer;

tcb_row_buffer tcb_row_buffer_start(tcb_type type, tcb_spill *spill);
void tcb_row_buffer_clear(tcb_row_buffer *buffer);
void tcb_row_buffer_release(tcb_row_buffer *buffer);

/* About the memory that a buffer takes for one of these rows. */
uint64_t tcb_row_buffer_row_size(const tcb_column_rows *rows);

/* Adds the next `count` rows. */
TCB_MUST_CHECK tcb_status tcb_row_buffer_load(tcb_row_buffer *buffer, tcb_rows_reader *reader,
                                              size_t count, tcb_error *error);

/* The value in a row of a scalar column, or NULL if it is absent. */
static inline const void *tcb_row_buffer_value(const tcb_row_buffer *buffer, size_t row)
{
    return tcb_bit(buffer->presence.data, row) ? buffer->values.data + row * buffer->width : NULL;
}

/* Appends the rows that `order` lists, at most a frame of them, to `out`. */
TCB_MUST_CHECK tcb_status tcb_row_buffer_gather(const tcb_row_buffer *buffer, const int32_t *order,
                                                size_t count, tcb_column_rows *out,
                                                tcb_error *error);

/* Makes `count` columns like those of `model`, without rows. Release it even on failure.
 */
TCB_MUST_CHECK tcb_status tcb_rowset_start(tcb_rowset *rowset, const tcb_writer_column *model,
                                           size_t count, tcb_spill *spill, tcb_error *error);
void tcb_rowset_release(tcb_rowset *rowset, tcb_spill *spill);

#endif

/* Some rows of one column, decoded. */
#ifndef TOOLS_PRINT_ROW_BUFFER_H
#define TOOLS_PRINT_ROW_BUFFER_H

#include <tcbmap.h>

typedef struct row_buffer {
    const tcb_column *column;
    tcb_type type;
    size_t capacity;
    tcb_range rows; /* those of the last row_buffer_read() */
    size_t width;
    void *values; /* the element's own C type; for an array column, a tcb_range of elements */
    uint8_t *presence;
    int32_t *offsets;
} row_buffer;

void row_buffer_open(row_buffer *cells, const tcb_column *column, size_t capacity);

/* Closing a buffer that is all zero does nothing. */
void row_buffer_close(row_buffer *cells);

/* Both take at most `capacity` rows. */
TCB_MUST_CHECK tcb_status row_buffer_read(row_buffer *cells, tcb_range rows, tcb_error *error);
TCB_MUST_CHECK tcb_status row_buffer_gather(row_buffer *cells, const uint32_t *rows, size_t count,
                                            tcb_error *error);

/* The entries of a large dictionary lie far apart, and prefetching overlaps their cache misses. */
void row_buffer_prefetch_text(const row_buffer *cells, size_t count);

/* The value at `index` among those just read, or NULL if it is absent. */
static inline const void *row_buffer_at(const row_buffer *cells, size_t index)
{
    return tcb_bit(cells->presence, index) ? (const char *)cells->values + index * cells->width
                                           : NULL;
}

#endif

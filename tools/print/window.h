/* Some rows of one column, decoded. */
#ifndef TOOLS_PRINT_WINDOW_H
#define TOOLS_PRINT_WINDOW_H

#include <tcbmap.h>

typedef struct window {
    const tcb_column *column;
    tcb_type type;
    size_t capacity;
    tcb_range rows; /* those of the last window_read() */
    size_t width;
    void *values; /* the element's own C type; for an array column, a tcb_range of elements */
    uint8_t *presence;
    int32_t *offsets;
} window;

void window_open(window *cells, const tcb_column *column, size_t capacity);

/* Closing a window that is all zero does nothing. */
void window_close(window *cells);

/* Both take at most `capacity` rows. */
TCB_MUST_CHECK tcb_status window_read(window *cells, tcb_range rows, tcb_error *error);
TCB_MUST_CHECK tcb_status window_gather(window *cells, const uint32_t *rows, size_t count,
                                        tcb_error *error);

/* The entries of a large dictionary lie far apart, and prefetching overlaps their cache misses. */
void window_prefetch_text(const window *cells, size_t count);

/* The value at `index` among those just read, or NULL if it is absent. */
static inline const void *window_at(const window *cells, size_t index)
{
    return tcb_bit(cells->presence, index) ? (const char *)cells->values + index * cells->width
                                           : NULL;
}

#endif

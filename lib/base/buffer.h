/* A growing run of bytes. Start one as {.heap = heap}. */
#ifndef TCB_BASE_BUFFER_H
#define TCB_BASE_BUFFER_H

#include "base/heap.h"

typedef struct tcb_buffer {
    tcb_heap *heap;
    uint8_t *data;
    size_t size;
    size_t capacity;
} tcb_buffer;

/* Makes room for `more` bytes after `size`. */
TCB_MUST_CHECK tcb_status tcb_buffer_reserve(tcb_buffer *buffer, uint64_t more, tcb_error *error);

TCB_MUST_CHECK tcb_status tcb_buffer_append(tcb_buffer *buffer, const void *bytes, size_t size,
                                            tcb_error *error);
TCB_MUST_CHECK tcb_status tcb_buffer_append_counter(tcb_buffer *buffer, int64_t value,
                                                    tcb_error *error);

/* Leaves the buffer empty and usable. */
void tcb_buffer_release(tcb_buffer *buffer);

#endif

#include "base/buffer.h"

#include "base/counter.h"

tcb_status tcb_buffer_reserve(tcb_buffer *buffer, uint64_t more, tcb_error *error)
{
    if (buffer->data && more <= buffer->capacity - buffer->size)
        return TCB_OK;
    uint64_t capacity = TCB_MAX(tcb_size_add(buffer->size, more), tcb_size_mul(buffer->size, 2));
    uint8_t *data;
    TCB_TRY(tcb_allocate(buffer->heap, capacity, &data, error));
    if (buffer->data)
        memcpy(data, buffer->data, buffer->size);
    tcb_release(buffer->heap, buffer->data, buffer->capacity);
    buffer->data = data;
    buffer->capacity = (size_t)capacity;
    return TCB_OK;
}

tcb_status tcb_buffer_append(tcb_buffer *buffer, const void *bytes, size_t size, tcb_error *error)
{
    if (!size)
        return TCB_OK;
    TCB_TRY(tcb_buffer_reserve(buffer, size, error));
    memcpy(buffer->data + buffer->size, bytes, size);
    buffer->size += size;
    return TCB_OK;
}

tcb_status tcb_buffer_append_counter(tcb_buffer *buffer, int64_t value, tcb_error *error)
{
    uint8_t bytes[TCB_COUNTER64_MAX_SIZE];
    return tcb_buffer_append(buffer, bytes, tcb_counter_put(bytes, value), error);
}

void tcb_buffer_release(tcb_buffer *buffer)
{
    tcb_release(buffer->heap, buffer->data, buffer->capacity);
    *buffer = (tcb_buffer){.heap = buffer->heap};
}

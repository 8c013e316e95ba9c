/* The import's large buffers, from the allocator in its options or else from malloc. Faulting them
 * in a small page at a time would take a fifth of a small import. */
#ifndef TOOLS_IMPORT_MEMORY_H
#define TOOLS_IMPORT_MEMORY_H

#include <stdlib.h>
#include <string.h>
#include <tcbmap.h>

#include "base/arith.h"
#include "cli/report.h"

static inline void *allocate_buffer(const tcb_allocator *allocator, size_t size)
{
    return or_exit(allocator ? allocator->allocate(allocator->context, size) : malloc(size));
}

/* `buffer` may be NULL. */
static inline void release_buffer(const tcb_allocator *allocator, void *buffer, size_t size)
{
    if (allocator && buffer)
        allocator->release(allocator->context, buffer, size);
    else
        free(buffer);
}

static inline void *resize_buffer(const tcb_allocator *allocator, void *buffer, size_t size,
                                  size_t new_size)
{
    if (!allocator)
        return reallocate(buffer, 1, new_size);
    void *resized = allocate_buffer(allocator, new_size);
    if (buffer)
        memcpy(resized, buffer, TCB_MIN(size, new_size));
    release_buffer(allocator, buffer, size);
    return resized;
}

#endif

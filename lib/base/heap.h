/* All allocation: the caller's allocator behind a counted limit. */
#ifndef TCB_BASE_HEAP_H
#define TCB_BASE_HEAP_H

#include <stdatomic.h>

#include "base/error.h"
#include "tcbmap/types.h"

/* Safe to share between threads. */
typedef struct tcb_heap {
    tcb_allocator allocator;
    _Atomic size_t limit;
    _Atomic size_t used;
} tcb_heap;

#define TCB_NO_LIMIT UINT64_MAX

extern const tcb_allocator tcb_malloc_allocator;

/* `allocator` may be NULL for malloc. */
void tcb_heap_init(tcb_heap *heap, const tcb_allocator *allocator, uint64_t limit);

/* Stores the address of `size` uninitialised bytes in the pointer that `memory` points to. */
TCB_MUST_CHECK tcb_status tcb_allocate(tcb_heap *heap, uint64_t size, void *memory,
                                       tcb_error *error);

/* `memory` may be NULL, and may hold `heap` itself. */
void tcb_release(tcb_heap *heap, void *memory, size_t size);

/* For memory that comes from elsewhere. False if it would pass the limit. */
bool tcb_heap_count(tcb_heap *heap, uint64_t size);
void tcb_heap_uncount(tcb_heap *heap, size_t size);

/* For a heap that is about to go. Releases are no longer counted, which spares each an atomic
 * operation, and nothing more can be allocated. */
static inline void tcb_heap_end(tcb_heap *heap)
{
    atomic_store_explicit(&heap->limit, 0, memory_order_relaxed);
}

/* Zeroes a secret in a way that the compiler cannot drop. */
void tcb_wipe(void *memory, size_t size);

/* Allocations that are released together. One thread at a time. */
typedef struct tcb_arena {
    tcb_heap *heap;
    struct tcb_arena_piece *newest;
} tcb_arena;

TCB_MUST_CHECK tcb_status tcb_arena_allocate(tcb_arena *arena, uint64_t size, void *memory,
                                             tcb_error *error);
TCB_MUST_CHECK tcb_status tcb_arena_allocate_zeroed(tcb_arena *arena, uint64_t size, void *memory,
                                                    tcb_error *error);

/* Releases all that was allocated since `earlier` was copied from the arena. */
void tcb_arena_rewind(tcb_arena *arena, tcb_arena earlier);
void tcb_arena_release(tcb_arena *arena);

#endif

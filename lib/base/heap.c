#include "base/heap.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/arith.h"

struct tcb_arena_piece {
    struct tcb_arena_piece *older;
    size_t size;
    max_align_t memory[];
};

static void *allocate_with_malloc(void *context, size_t size)
{
    (void)context;
    return malloc(size);
}

static void release_with_free(void *context, void *memory, size_t size)
{
    (void)context;
    (void)size;
    free(memory);
}

const tcb_allocator tcb_malloc_allocator = {allocate_with_malloc, release_with_free, NULL};

void tcb_heap_init(tcb_heap *heap, const tcb_allocator *allocator, uint64_t limit)
{
    heap->allocator = allocator ? *allocator : tcb_malloc_allocator;
    atomic_init(&heap->limit, (size_t)TCB_MIN(limit, (uint64_t)PTRDIFF_MAX));
    atomic_init(&heap->used, 0);
}

bool tcb_heap_count(tcb_heap *heap, uint64_t size)
{
    size_t used = atomic_load_explicit(&heap->used, memory_order_relaxed);
    do {
        if (!tcb_within(used, size, heap->limit))
            return false;
    } while (!atomic_compare_exchange_weak(&heap->used, &used, used + (size_t)size));
    return true;
}

void tcb_heap_uncount(tcb_heap *heap, size_t size)
{
    if (atomic_load_explicit(&heap->limit, memory_order_relaxed))
        atomic_fetch_sub(&heap->used, size);
}

tcb_status tcb_allocate(tcb_heap *heap, uint64_t size, void *memory, tcb_error *error)
{
    if (!tcb_heap_count(heap, size))
        return TCB_FAIL(error, TCB_ERR_LIMIT,
                        "%" PRIu64 " more bytes would pass the memory limit of %zu bytes", size,
                        heap->limit);
    void *address = heap->allocator.allocate(heap->allocator.context, TCB_MAX((size_t)size, 1));
    if (!address) {
        tcb_heap_uncount(heap, (size_t)size);
        return TCB_FAIL(error, TCB_ERR_MEMORY, "out of memory for %" PRIu64 " bytes", size);
    }
    memcpy(memory, &address, sizeof address);
    return TCB_OK;
}

void tcb_release(tcb_heap *heap, void *memory, size_t size)
{
    if (!memory)
        return;
    tcb_heap_uncount(heap, size);
    heap->allocator.release(heap->allocator.context, memory, TCB_MAX(size, 1));
}

void tcb_wipe(void *memory, size_t size)
{
    static void *(*const volatile opaque_memset)(void *, int, size_t) = memset;
    opaque_memset(memory, 0, size);
}

tcb_status tcb_arena_allocate(tcb_arena *arena, uint64_t size, void *memory, tcb_error *error)
{
    struct tcb_arena_piece *piece;
    uint64_t whole = tcb_size_add(sizeof *piece, size);
    TCB_TRY(tcb_allocate(arena->heap, whole, &piece, error));
    piece->older = arena->newest;
    piece->size = (size_t)whole;
    arena->newest = piece;
    void *address = piece->memory;
    memcpy(memory, &address, sizeof address);
    return TCB_OK;
}

tcb_status tcb_arena_allocate_zeroed(tcb_arena *arena, uint64_t size, void *memory,
                                     tcb_error *error)
{
    TCB_TRY(tcb_arena_allocate(arena, size, memory, error));
    memset(arena->newest->memory, 0, (size_t)size);
    return TCB_OK;
}

void tcb_arena_rewind(tcb_arena *arena, tcb_arena earlier)
{
    while (arena->newest != earlier.newest) {
        struct tcb_arena_piece *piece = arena->newest;
        arena->newest = piece->older;
        tcb_release(arena->heap, piece, piece->size);
    }
}

void tcb_arena_release(tcb_arena *arena)
{
    tcb_arena_rewind(arena, (tcb_arena){0});
}

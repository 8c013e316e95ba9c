/* How much memory warming may spend to make a stream direct.
 *
 * A few stored bytes can stand for 2^31 values, and the table's other columns need their share of
 * the memory limit. Past the allowance the answer is TCB_ERR_LIMIT, and warming leaves the stream
 * on the general route. */
#ifndef TCB_CODEC_ALLOWANCE_H
#define TCB_CODEC_ALLOWANCE_H

#include "codec/block.h"
#include "kernels/direct.h"

enum { TCB_LEAST_ALLOWANCE = 16 << 20, TCB_ALLOWANCE_PER_BYTE = 256 };

static inline tcb_status tcb_allowance_check(const tcb_arena *arena, const tcb_block *block,
                                             uint64_t size, tcb_error *error)
{
    const tcb_heap *heap = arena->heap;
    if (size <= TCB_LEAST_ALLOWANCE + (uint64_t)block->size * TCB_ALLOWANCE_PER_BYTE &&
        tcb_within(atomic_load(&heap->used), size, heap->limit / 2))
        return TCB_OK;
    return TCB_FAIL(error, TCB_ERR_LIMIT,
                    "the decoded column would take too much of the memory limit of %zu bytes",
                    heap->limit);
}

/* With room for the load of a field before the first byte, and for a word's store at the last. */
static inline tcb_status tcb_allowance_allocate(tcb_arena *arena, const tcb_block *block,
                                                uint64_t size, uint8_t **bytes, tcb_error *error)
{
    TCB_TRY(tcb_allowance_check(arena, block, size, error));
    TCB_TRY(tcb_arena_allocate(arena, TCB_FIELD_LEAD + size + sizeof(uint64_t), bytes, error));
    memset(*bytes, 0, TCB_FIELD_LEAD);
    *bytes += TCB_FIELD_LEAD;
    return TCB_OK;
}

/* Ends a step of warming whose error went to `failure`, and which began with the arena `before`. */
static inline tcb_status tcb_allowance_end(tcb_status status, const tcb_error *failure,
                                           tcb_arena *arena, tcb_arena before, tcb_error *error)
{
    if (status >= 0)
        return TCB_OK;
    tcb_arena_rewind(arena, before);
    if (status == TCB_ERR_LIMIT)
        return TCB_OK;
    if (error)
        *error = *failure;
    return status;
}

#endif

/* A block's bytes, and which of its chunks have matched their checksums. */
#ifndef TCB_CODEC_BLOCK_H
#define TCB_CODEC_BLOCK_H

#include "base/heap.h"
#include "base/input.h"

typedef struct tcb_block {
    const uint8_t *data;
    uint32_t size;
    _Atomic uint32_t unchecked; /* chunks; 0 from the start in a file without checksums */
    uint64_t origin;            /* where it lies in the table */
    const uint8_t *sums;
    _Atomic uint32_t *checked;    /* a bit per chunk */
    _Atomic uint32_t few_checked; /* the room for those, if it is enough */
    unsigned chunk_shift;
} tcb_block;

/* Arms the checks of a block whose `data`, `size` and `origin` are set. The block may then point
 * into itself, so it must not be copied. */
TCB_MUST_CHECK tcb_status tcb_block_guard(tcb_block *block, const uint8_t *sums,
                                          unsigned chunk_shift, tcb_arena *arena, tcb_error *error);

TCB_MUST_CHECK tcb_status tcb_block_check_chunks(tcb_block *block, size_t from, size_t to,
                                                 tcb_error *error);

TCB_INLINE bool tcb_block_is_checked(const tcb_block *block)
{
    return !atomic_load_explicit(&block->unchecked, memory_order_relaxed);
}

TCB_INLINE bool tcb_chunk_is_checked(const tcb_block *block, size_t chunk)
{
    uint32_t word = atomic_load_explicit(&block->checked[chunk / 32], memory_order_relaxed);
    return word >> chunk % 32 & 1;
}

/* Checks the chunks that hold bytes [from, to), which lie within the block. Parsing is safe on any
 * bytes, so this may follow it, but must come before anything parsed is kept or handed out. */
TCB_INLINE tcb_status tcb_block_check(tcb_block *block, size_t from, size_t to, tcb_error *error)
{
    if (tcb_block_is_checked(block) || from >= to)
        return TCB_OK;
    size_t chunk = from >> block->chunk_shift;
    if (TCB_LIKELY(chunk == (to - 1) >> block->chunk_shift && tcb_chunk_is_checked(block, chunk)))
        return TCB_OK;
    return tcb_block_check_chunks(block, from, to, error);
}

/* A cursor at `at`, or at the block's end if that comes first. */
TCB_INLINE tcb_input tcb_block_input(const tcb_block *block, size_t at)
{
    return (tcb_input){block->data, block->size, TCB_MIN(at, block->size), block->origin};
}

#endif

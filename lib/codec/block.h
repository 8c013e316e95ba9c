/* A block's bytes, and which of its chunks have matched their checksums. */
#ifndef TCB_CODEC_BLOCK_H
#define TCB_CODEC_BLOCK_H

#include "base/input.h"
#include "codec/checklist.h"
#include "os/guard.h"

typedef struct tcb_block {
    const uint8_t *data;
    uint32_t size;
    unsigned chunk_shift;
    tcb_checklist chunks; /* empty in a file without checksums */
    uint64_t origin;      /* where the block lies in the table */
    const uint8_t *sums;
    const tcb_guard *guard; /* for peeks at `data` and `sums`; NULL in a small table */
} tcb_block;

/* Turns on the checks of a block whose `data`, `size`, `origin` and `guard` are set. The block must
 * not be copied afterwards. */
TCB_MUST_CHECK tcb_status tcb_block_use_sums(tcb_block *block, const uint8_t *sums,
                                             unsigned chunk_shift, tcb_arena *arena,
                                             tcb_error *error);

TCB_MUST_CHECK tcb_status tcb_block_check_chunks(tcb_block *block, size_t from, size_t to,
                                                 tcb_error *error);

TCB_INLINE bool tcb_block_is_checked(const tcb_block *block)
{
    return !tcb_checklist_pending(&block->chunks);
}

TCB_INLINE bool tcb_chunk_is_checked(const tcb_block *block, size_t chunk)
{
    return tcb_checklist_is_done(&block->chunks, chunk);
}

/* Checks the chunks that hold bytes [from, to), which lie within the block. Parsing is safe on any
 * bytes, so the check may follow it, but must come before anything parsed is kept or handed out. */
TCB_INLINE tcb_status tcb_block_check(tcb_block *block, size_t from, size_t to, tcb_error *error)
{
    if (tcb_block_is_checked(block) || from >= to)
        return TCB_OK;
    size_t chunk = from >> block->chunk_shift;
    if (TCB_LIKELY(chunk == (to - 1) >> block->chunk_shift && tcb_chunk_is_checked(block, chunk)))
        return TCB_OK;
    return tcb_block_check_chunks(block, from, to, error);
}

/* The same for `size` bytes at an address within the block. */
TCB_INLINE tcb_status tcb_block_check_at(tcb_block *block, const uint8_t *bytes, size_t size,
                                         tcb_error *error)
{
    size_t from = (size_t)(bytes - block->data);
    return tcb_block_check(block, from, from + size, error);
}

/* Items of one size within a block, none longer than the smallest chunk. */
typedef struct tcb_items {
    const uint8_t *first;
    uint32_t stride, width; /* in bits */
} tcb_items;

/* The same for the items at these indexes, which exist. */
TCB_MUST_CHECK tcb_status tcb_block_check_items(tcb_block *block, tcb_items items,
                                                const uint32_t *indexes, size_t count,
                                                tcb_error *error);

/* A cursor at `at`, or at the block's end if that comes first. */
TCB_INLINE tcb_input tcb_block_input(const tcb_block *block, size_t at)
{
    return (tcb_input){block->data, block->size, TCB_MIN(at, block->size), block->origin};
}

#endif

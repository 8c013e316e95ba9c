#include "codec/block.h"

#include "format/sums.h"

tcb_status tcb_block_use_sums(tcb_block *block, const uint8_t *sums, unsigned chunk_shift,
                              tcb_arena *arena, tcb_error *error)
{
    block->sums = sums;
    block->chunk_shift = chunk_shift;
    return tcb_checklist_open(&block->chunks, tcb_chunk_count(block->size, chunk_shift), arena,
                              error);
}

static bool chunk_matches(const tcb_block *block, size_t chunk, bool may_peek)
{
    _Alignas(64) uint8_t chunk_copy[1 << TCB_DEFAULT_CHUNK_SHIFT];
    uint8_t sum_copy[TCB_CHECKSUM_SIZE];
    size_t start = chunk << block->chunk_shift;
    size_t size = TCB_MIN(block->size - start, (size_t)1 << block->chunk_shift);
    const uint8_t *bytes = block->data + start, *sum = block->sums + chunk * TCB_CHECKSUM_SIZE;
    if (may_peek && size <= sizeof chunk_copy &&
        tcb_guard_peek(block->guard, bytes, size, chunk_copy))
        bytes = chunk_copy;
    if (may_peek && tcb_guard_peek(block->guard, sum, sizeof sum_copy, sum_copy))
        sum = sum_copy;
    return tcb_chunk_matches(bytes, size, sum);
}

tcb_status tcb_block_check_chunks(tcb_block *block, size_t from, size_t to, tcb_error *error)
{
    bool is_short = (to - from) >> block->chunk_shift == 0;
    size_t first = from >> block->chunk_shift, chunk = first;
    while (chunk << block->chunk_shift < to &&
           (tcb_chunk_is_checked(block, chunk) || chunk_matches(block, chunk, is_short)))
        chunk++;
    tcb_checklist_mark_range(&block->chunks, first, chunk);
    if (chunk << block->chunk_shift < to)
        return TCB_FAIL_AT(error, TCB_ERR_CORRUPT, block->origin + (chunk << block->chunk_shift),
                           "checksum mismatch in the chunk");
    return TCB_OK;
}

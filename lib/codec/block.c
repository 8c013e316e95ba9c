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

static bool chunk_matches(const tcb_block *block, size_t chunk)
{
    size_t start = chunk << block->chunk_shift;
    size_t size = TCB_MIN(block->size - start, (size_t)1 << block->chunk_shift);
    return tcb_chunk_matches(block->data + start, size, block->sums + chunk * TCB_CHECKSUM_SIZE);
}

tcb_status tcb_block_check_chunks(tcb_block *block, size_t from, size_t to, tcb_error *error)
{
    for (size_t chunk = from >> block->chunk_shift; chunk << block->chunk_shift < to; chunk++) {
        if (tcb_chunk_is_checked(block, chunk))
            continue;
        if (!chunk_matches(block, chunk))
            return TCB_FAIL_AT(error, TCB_ERR_CORRUPT,
                               block->origin + (chunk << block->chunk_shift),
                               "checksum mismatch in the chunk");
        tcb_checklist_mark(&block->chunks, chunk);
    }
    return TCB_OK;
}

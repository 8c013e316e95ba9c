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

static const uint8_t *chunk_start(const tcb_block *block, size_t chunk)
{
    return block->data + (chunk << block->chunk_shift);
}

/* A chunk that is checked `alone` may be all that is read of its part of the file. */
static bool chunk_matches(const tcb_block *block, size_t chunk, bool alone, const uint8_t *next)
{
    TCB_LINE_ALIGNED uint8_t chunk_copy[1 << TCB_DEFAULT_CHUNK_SHIFT];
    uint8_t sum_copy[TCB_CHECKSUM_SIZE];
    const uint8_t *bytes = chunk_start(block, chunk),
                  *sum = block->sums + chunk * TCB_CHECKSUM_SIZE;
    size_t size =
        TCB_MIN((size_t)(block->data + block->size - bytes), (size_t)1 << block->chunk_shift);
    bool peeks = alone && block->guard;
    if (peeks && size <= sizeof chunk_copy && tcb_guard_peek(block->guard, bytes, size, chunk_copy))
        bytes = chunk_copy;
    if (peeks && tcb_guard_peek(block->guard, sum, sizeof sum_copy, sum_copy))
        sum = sum_copy;
    return tcb_chunk_matches(bytes, size, sum, next);
}

static tcb_status refuse_chunk(const tcb_block *block, size_t chunk, tcb_error *error)
{
    return TCB_FAIL_AT(error, TCB_ERR_CORRUPT, block->origin + (chunk << block->chunk_shift),
                       "checksum mismatch in the chunk");
}

tcb_status tcb_block_check_chunks(tcb_block *block, size_t from, size_t to, tcb_error *error)
{
    size_t first = from >> block->chunk_shift,
           end = tcb_chunk_count((uint32_t)to, block->chunk_shift);
    bool alone = (to - from) >> block->chunk_shift == 0;
    size_t chunk = first;
    while (chunk < end &&
           (tcb_chunk_is_checked(block, chunk) ||
            chunk_matches(block, chunk, alone,
                          alone || chunk + 1 == end ? NULL : chunk_start(block, chunk + 1))))
        chunk++;
    tcb_checklist_mark_range(&block->chunks, first, chunk);
    return chunk < end ? refuse_chunk(block, chunk, error) : TCB_OK;
}

/* Each chunk is fetched while the one before is hashed, and its pages are looked up before that. */
static tcb_status check_listed_chunks(tcb_block *block, const uint32_t *chunks, size_t count,
                                      tcb_error *error)
{
    enum { MOST_ALONE = 4 };
    for (size_t i = 0; i < count; i++) {
        if (i + 2 < count) {
            TCB_PREFETCH(chunk_start(block, chunks[i + 2]));
            TCB_PREFETCH(chunk_start(block, TCB_MIN(chunks[i + 2] + 1, block->chunks.count - 1)));
        }
        if (tcb_chunk_is_checked(block, chunks[i]))
            continue;
        bool alone = count <= MOST_ALONE;
        const uint8_t *next = alone || i + 1 == count ? NULL : chunk_start(block, chunks[i + 1]);
        if (!chunk_matches(block, chunks[i], alone, next))
            return refuse_chunk(block, chunks[i], error);
        tcb_checklist_mark(&block->chunks, chunks[i]);
    }
    return TCB_OK;
}

tcb_status tcb_block_check_items(tcb_block *block, tcb_items items, const uint32_t *indexes,
                                 size_t count, tcb_error *error)
{
    uint32_t chunks[256], latest = UINT32_MAX;
    uint64_t first_bit = (uint64_t)(items.first - block->data) * 8;
    for (size_t done = 0; done < count && items.width && !tcb_block_is_checked(block);) {
        size_t listed = 0;
        /* Whether a chunk has been checked is too hard to predict for a branch. */
        for (; done < count && listed + 2 <= TCB_COUNT_OF(chunks); done++) {
            uint64_t bit = first_bit + (uint64_t)indexes[done] * items.stride;
            uint32_t low = (uint32_t)(bit / 8 >> block->chunk_shift);
            uint32_t high = (uint32_t)((bit + items.width - 1) / 8 >> block->chunk_shift);
            chunks[listed] = low;
            bool is_checked = tcb_chunk_is_checked(block, low);
            listed += (bool)(!is_checked & (low != latest));
            if (TCB_UNLIKELY(high != low))
                chunks[listed++] = high;
            latest = high;
        }
        TCB_TRY(check_listed_chunks(block, chunks, listed, error));
    }
    return TCB_OK;
}

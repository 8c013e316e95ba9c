/* Distinct byte strings, numbered from 0 in order of first appearance. */
#ifndef TCB_CODEC_ENCODER_POOL_H
#define TCB_CODEC_ENCODER_POOL_H

#include "base/buffer.h"

/* Where the next string's bytes go. */
typedef struct tcb_pool_text {
    tcb_arena arena;
    char *next;
    size_t left;
    size_t bytes; /* of all the strings */
} tcb_pool_text;

typedef struct tcb_pool {
    uint32_t count;
    tcb_buffer entries; /* a tcb_string each */
    tcb_pool_text text;
    uint64_t *slots; /* the high half of a hash over its string's number + 1, or 0 */
    size_t slot_count;
    uint64_t seed;
} tcb_pool;

tcb_pool tcb_pool_start(tcb_heap *heap);

static inline const tcb_string *tcb_pool_entries(const tcb_pool *pool)
{
    return (const void *)pool->entries.data;
}

/* Sizes the hash table for so many entries in all, which spares growing it in steps. */
TCB_MUST_CHECK tcb_status tcb_pool_reserve(tcb_pool *pool, uint64_t entries, tcb_error *error);

/* Gives each string's number, and copies those that are new. A failure may leave some added. */
TCB_MUST_CHECK tcb_status tcb_pool_add(tcb_pool *pool, const tcb_string *strings, size_t count,
                                       int32_t *numbers, tcb_error *error);

/* Frees the hash table, which is most of a pool of short strings. Nothing may be added later. */
void tcb_pool_freeze(tcb_pool *pool);

void tcb_pool_release(tcb_pool *pool);

#endif

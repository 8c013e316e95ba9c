#include "codec/encoder/pool.h"

#include "base/arith.h"
#include "base/hash.h"
#include "codec/encoder/short_strings.h"

enum {
    /* Hashing this many strings before probing lets their cache misses overlap. */
    PROBE_GROUP = 64,
    MOST_CACHED_ENTRIES = 1 << 14,
    FEWEST_SLOTS = 8,
    /* A table this small costs little, so it is kept sparse and probes seldom collide. */
    MOST_SPARSE_SLOTS = 1 << 18,
    /* Each smaller table on the way is fresh memory too, which costs a small import dearly. */
    MOST_QUADRUPLED_SLOTS = 1 << 15,
    SMALLEST_TEXT_PIECE = 64,
    LARGEST_TEXT_PIECE = 1 << 20
};

tcb_pool tcb_pool_start(tcb_heap *heap)
{
    /* No output depends on the seed, and an address is hard for crafted input to guess. */
    return (tcb_pool){.entries.heap = heap, .text.arena.heap = heap, .seed = (uintptr_t)heap};
}

static uint32_t pool_hash(const tcb_pool *pool, tcb_string string)
{
    return (uint32_t)tcb_hash(string.data, string.size, pool->seed);
}

static size_t home_slot(uint64_t slot, size_t mask)
{
    return (size_t)(slot >> 32) & mask;
}

tcb_status tcb_pool_reserve(tcb_pool *pool, uint64_t entries, tcb_error *error)
{
    uint64_t count = TCB_MAX(pool->slot_count, FEWEST_SLOTS);
    while (entries > (count < MOST_SPARSE_SLOTS ? count / 3 : count / 4 * 3))
        count *= count < MOST_QUADRUPLED_SLOTS ? 4 : 2;
    if (count == pool->slot_count)
        return TCB_OK;
    uint64_t *slots;
    TCB_TRY(tcb_allocate(pool->entries.heap, count * sizeof *slots, &slots, error));
    memset(slots, 0, (size_t)count * sizeof *slots);
    size_t mask = (size_t)count - 1;
    for (size_t i = 0; i < pool->slot_count; i++) {
        if (!pool->slots[i])
            continue;
        size_t at = home_slot(pool->slots[i], mask);
        while (slots[at])
            at = (at + 1) & mask;
        slots[at] = pool->slots[i];
    }
    tcb_pool_freeze(pool);
    pool->slots = slots;
    pool->slot_count = (size_t)count;
    return TCB_OK;
}

static tcb_status keep_pool_text(tcb_pool_text *text, tcb_string *string, tcb_error *error)
{
    if (!text->next || string->size > text->left) {
        size_t usual = TCB_MIN(text->bytes + SMALLEST_TEXT_PIECE, (size_t)LARGEST_TEXT_PIECE);
        size_t size = TCB_MAX(string->size, usual);
        TCB_TRY(tcb_arena_allocate(&text->arena, size, &text->next, error));
        text->left = size;
    }
    tcb_copy_bytes((uint8_t *)text->next, string->data, string->size);
    string->data = text->next;
    text->next += string->size;
    text->left -= string->size;
    text->bytes += string->size;
    return TCB_OK;
}

static tcb_status add_pool_entry(tcb_pool *pool, tcb_string string, tcb_error *error)
{
    if (pool->count == TCB_MAX_ROWS || !tcb_within(0, string.size, TCB_MAX_ROWS))
        return TCB_FAIL(error, TCB_ERR_LIMIT, "a string is over the limit of 2 GiB for a block");
    TCB_TRY(keep_pool_text(&pool->text, &string, error));
    TCB_TRY(tcb_buffer_append(&pool->entries, &string, sizeof string, error));
    pool->count++;
    return TCB_OK;
}

TCB_INLINE bool pool_strings_equal(tcb_string a, tcb_string b)
{
    return a.size == b.size && tcb_same_bytes(a.data, b.data, a.size);
}

/* The slot that holds `string`, or the free one where it belongs. */
TCB_INLINE uint64_t *find_pool_slot(const tcb_pool *pool, tcb_string string, uint32_t hash)
{
    size_t mask = pool->slot_count - 1;
    for (size_t at = hash & mask;; at = (at + 1) & mask) {
        uint64_t slot = pool->slots[at];
        if (!slot || (slot >> 32 == hash &&
                      pool_strings_equal(tcb_pool_entries(pool)[(uint32_t)slot - 1], string)))
            return &pool->slots[at];
    }
}

/* The entry that a string will most likely be compared with, or NULL. */
TCB_INLINE const tcb_string *likely_pool_entry(const tcb_pool *pool, uint32_t hash)
{
    size_t mask = pool->slot_count - 1;
    uint64_t slot = pool->slots[hash & mask];
    uint64_t next = pool->slots[(hash + 1) & mask];
    slot = slot >> 32 == hash ? slot : next;
    return slot >> 32 == hash && slot ? &tcb_pool_entries(pool)[(uint32_t)slot - 1] : NULL;
}

/* A known string costs three misses in a row: its slot, its entry and its bytes. */
static void prefetch_pool_entries(const tcb_pool *pool, const uint32_t *hashes, size_t count)
{
    const tcb_string *likely[PROBE_GROUP];
    size_t found = 0;
    for (size_t i = 0; i < count; i++) {
        likely[found] = likely_pool_entry(pool, hashes[i]);
        TCB_PREFETCH(likely[found]);
        found += likely[found] != NULL;
    }
    for (size_t i = 0; i < found; i++)
        TCB_PREFETCH(likely[i]->data);
}

static tcb_status add_probe_group(tcb_pool *pool, const tcb_string *strings, size_t count,
                                  int32_t *numbers, tcb_error *error)
{
    uint32_t hashes[PROBE_GROUP];
    TCB_TRY(tcb_pool_reserve(pool, (uint64_t)pool->count + count, error));
    for (size_t i = 0; i < count; i++) {
        hashes[i] = pool_hash(pool, strings[i]);
        TCB_PREFETCH(&pool->slots[hashes[i] & (pool->slot_count - 1)]);
    }
    if (pool->count > MOST_CACHED_ENTRIES)
        prefetch_pool_entries(pool, hashes, count);
    for (size_t i = 0; i < count; i++) {
        uint64_t *slot = find_pool_slot(pool, strings[i], hashes[i]);
        if (!*slot) {
            TCB_TRY(add_pool_entry(pool, strings[i], error));
            *slot = (uint64_t)hashes[i] << 32 | pool->count;
        }
        numbers[i] = (int32_t)((uint32_t)*slot - 1);
    }
    return TCB_OK;
}

tcb_status tcb_pool_add(tcb_pool *pool, const tcb_string *strings, size_t count, int32_t *numbers,
                        tcb_error *error)
{
    for (size_t done = 0; done < count; done += PROBE_GROUP)
        TCB_TRY(add_probe_group(pool, strings + done, TCB_MIN(count - done, PROBE_GROUP),
                                numbers + done, error));
    return TCB_OK;
}

void tcb_pool_freeze(tcb_pool *pool)
{
    tcb_release(pool->entries.heap, pool->slots, pool->slot_count * sizeof *pool->slots);
    pool->slots = NULL;
    pool->slot_count = 0;
}

void tcb_pool_release(tcb_pool *pool)
{
    tcb_pool_freeze(pool);
    tcb_buffer_release(&pool->entries);
    tcb_arena_release(&pool->text.arena);
    *pool = tcb_pool_start(pool->entries.heap);
}

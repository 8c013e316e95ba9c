/* Seeded numbers that depend only on their position, so that any row can be made alone. */
#ifndef BENCH_RANDOM_H
#define BENCH_RANDOM_H

#include "harness/system.h"

/* SplitMix64's output function. */
static inline uint64_t random_at(uint64_t position)
{
    uint64_t bits = (position + 1) * UINT64_C(0x9E3779B97F4A7C15);
    bits = (bits ^ bits >> 30) * UINT64_C(0xBF58476D1CE4E5B9);
    bits = (bits ^ bits >> 27) * UINT64_C(0x94D049BB133111EB);
    return bits ^ bits >> 31;
}

/* A value that takes three, four or five bytes as a counter. */
static inline int32_t mixed_size_counter(uint64_t bits)
{
    return (int32_t)bits / (1 << (bits >> 32) % 3 * 6);
}

/* `count` rows below `limit`, for the caller to free. */
static inline uint32_t *random_rows(size_t count, size_t limit)
{
    uint32_t *rows = allocate(count, sizeof *rows);
    for (size_t i = 0; i < count; i++)
        rows[i] = (uint32_t)(random_at(~(uint64_t)i) % limit);
    return rows;
}

#endif

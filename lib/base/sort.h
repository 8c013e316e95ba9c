/* Radix sorting of numbers and strings. */
#ifndef TCB_BASE_SORT_H
#define TCB_BASE_SORT_H

#include "base/heap.h"
#include "base/order.h"

/* Entries that have compared equal so far form a group. */
typedef struct tcb_sort_entry {
    uint64_t word;
    uint32_t row;
    bool leads; /* it is the first of its group */
} tcb_sort_entry;

/* How many of `count` entries, at least 1, are in the group of the first. */
static inline uint32_t tcb_group_length(const tcb_sort_entry *entries, size_t count)
{
    uint32_t length = 1;
    while (length < count && !entries[length].leads)
        length++;
    return length;
}

/* More output streams than this no longer fit the cache. */
enum { TCB_RADIX_BITS = 11 };

/* One radix pass puts a word in bucket (word - least) >> shift. */
typedef struct tcb_buckets {
    uint64_t least;
    unsigned shift;
    size_t count;
    size_t largest; /* the most entries in one bucket */
} tcb_buckets;

/* At most 2^`bits` buckets, for words from `least` to `most`. `bits` is 1 to TCB_RADIX_BITS. */
static inline tcb_buckets tcb_buckets_for(uint64_t least, uint64_t most, unsigned bits)
{
    unsigned shift = TCB_MAX(tcb_bit_length(most - least), bits) - bits;
    return (tcb_buckets){least, shift, (size_t)((most - least) >> shift) + 1, 0};
}

/* Makes entry `index` of a source, or returns false to leave that index out. */
typedef bool tcb_entry_source(const void *source, uint32_t index, tcb_sort_entry *entry);

/* Deals the entries of `count` indexes stably into `out`, and sets where each bucket ends. Inlined,
 * so that a constant `entry_at` is too. */
TCB_INLINE void tcb_radix_pass(tcb_entry_source *entry_at, const void *source, uint32_t count,
                               tcb_buckets *buckets, uint32_t *ends, tcb_sort_entry *out)
{
    uint64_t least = buckets->least;
    unsigned shift = buckets->shift;
    tcb_sort_entry entry;
    memset(ends, 0, buckets->count * sizeof *ends);
    for (uint32_t i = 0; i < count; i++)
        if (entry_at(source, i, &entry))
            ends[(entry.word - least) >> shift]++;
    uint32_t largest = 0;
    for (uint32_t bucket = 0, start = 0; bucket < buckets->count; bucket++) {
        uint32_t size = ends[bucket];
        largest = TCB_MAX(largest, size);
        ends[bucket] = start;
        start += size;
    }
    buckets->largest = largest;
    for (uint32_t i = 0; i < count; i++)
        if (entry_at(source, i, &entry))
            out[ends[(entry.word - least) >> shift]++] = entry;
}

/* Sorts a group stably by word, and makes each word a group of its own. `scratch` is as long. */
void tcb_split_by_word(tcb_sort_entry *group, tcb_sort_entry *scratch, size_t count);

/* How many entries ahead a loop asks for the memory that they lead to. */
enum { TCB_ENTRY_LOOKAHEAD = 48 };

/* For a loop over the strings of `count` entries: asks for a later string, and for the text of
 * one that has had time to arrive. */
TCB_INLINE void tcb_prefetch_strings(const tcb_string *strings, const tcb_sort_entry *entries,
                                     size_t count)
{
    if (count <= TCB_ENTRY_LOOKAHEAD)
        return;
    TCB_PREFETCH(&strings[entries[TCB_ENTRY_LOOKAHEAD].row]);
    TCB_PREFETCH(strings[entries[TCB_ENTRY_LOOKAHEAD / 2].row].data);
}

/* Sorts a group whose words are 0 by its rows' strings, by bytes and then length, and makes each
 * string a group of its own. */
void tcb_sort_strings(const tcb_string *strings, tcb_sort_entry *group, tcb_sort_entry *scratch,
                      size_t count);

/* Gives each of fewer than 2^31 strings its place among the distinct ones, working in two arrays
 * of `count` entries. Many strings at one address are read once. */
void tcb_place_strings(const tcb_string *strings, uint32_t count, uint32_t *places,
                       tcb_sort_entry *entries, tcb_sort_entry *scratch);

#endif

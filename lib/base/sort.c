#include "base/sort.h"

enum {
    INSERTION_SORT_MOST = 24,
    /* A string is sorted this many bytes at a time. The word's last byte tells how many were
     * left, which puts "a" before "a\0". */
    STRING_WORD_BYTES = 7
};

#define STRING_SORTED UINT64_MAX
#define STRING_ALIAS UINT32_C(0x80000000)

static void insertion_sort_entries(tcb_sort_entry *entries, size_t count)
{
    for (size_t i = 1; i < count; i++) {
        if (entries[i - 1].word <= entries[i].word)
            continue;
        tcb_sort_entry entry = entries[i];
        size_t at = i;
        for (; at && entries[at - 1].word > entry.word; at--)
            entries[at] = entries[at - 1];
        entries[at] = entry;
    }
}

static inline bool stored_entry(const void *entries, uint32_t index, tcb_sort_entry *entry)
{
    *entry = ((const tcb_sort_entry *)entries)[index];
    return true;
}

/* Not inlined, to keep `ends` out of the recursion's stack frames. */
static TCB_NOINLINE void sort_by_bucket(tcb_sort_entry *entries, tcb_sort_entry *scratch,
                                        size_t count, tcb_buckets *buckets)
{
    uint32_t ends[1 << TCB_RADIX_BITS];
    tcb_radix_pass(stored_entry, entries, (uint32_t)count, buckets, ends, scratch);
    memcpy(entries, scratch, count * sizeof *entries);
}

/* A stable radix sort from the top. Each level takes its digit from the range that is left, so
 * skewed words cost no empty passes. */
/* NOLINTNEXTLINE(misc-no-recursion): each level uses up some of the 64 bits. */
static void sort_by_word(tcb_sort_entry *entries, tcb_sort_entry *scratch, size_t count)
{
    if (count <= INSERTION_SORT_MOST) {
        insertion_sort_entries(entries, count);
        return;
    }
    uint64_t least = entries[0].word, most = least;
    bool sorted = true;
    for (size_t i = 1; i < count; i++) {
        sorted &= entries[i].word >= most;
        least = TCB_MIN(least, entries[i].word);
        most = TCB_MAX(most, entries[i].word);
    }
    if (sorted)
        return;
    unsigned bits = TCB_MIN(tcb_bit_length(count) + 1, (unsigned)TCB_RADIX_BITS);
    tcb_buckets buckets = tcb_buckets_for(least, most, bits);
    sort_by_bucket(entries, scratch, count, &buckets);
    unsigned shift = buckets.shift;
    if (!shift)
        return;
    if (buckets.largest <= INSERTION_SORT_MOST) {
        insertion_sort_entries(entries, count);
        return;
    }
    for (size_t first = 0, end; first < count; first = end) {
        uint64_t digit = (entries[first].word - least) >> shift;
        for (end = first + 1; end < count && (entries[end].word - least) >> shift == digit;)
            end++;
        if (end - first > 1)
            sort_by_word(entries + first, scratch, end - first);
    }
}

void tcb_split_by_word(tcb_sort_entry *group, tcb_sort_entry *scratch, size_t count)
{
    sort_by_word(group, scratch, count);
    for (size_t i = 0; i < count; i++)
        group[i].leads = !i || group[i].word != group[i - 1].word;
}

/* A short rest is loaded with the bytes before it, which spares a loop of unknown length. */
TCB_INLINE uint64_t ordinal_from(tcb_string string, size_t depth)
{
    if (depth == string.size)
        return 0;
    if (string.size < sizeof(uint64_t))
        return tcb_bytes_ordinal(string.data + depth, string.size - depth);
    size_t start = TCB_MIN(depth, string.size - sizeof(uint64_t));
    return tcb_bytes_ordinal(string.data + start, sizeof(uint64_t)) << 8 * (depth - start);
}

/* Splits a group of strings that agree in their first `depth` bytes, and leaves in each word the
 * depth to go on from. */
static void split_strings(const tcb_string *strings, tcb_sort_entry *group, tcb_sort_entry *scratch,
                          size_t count, size_t depth)
{
    for (size_t i = 0; i < count; i++) {
        tcb_prefetch_strings(strings, group + i, count - i);
        tcb_string string = strings[group[i].row];
        size_t left = string.size - depth;
        uint64_t bytes = ordinal_from(string, depth);
        group[i].word = (bytes & ~UINT64_C(0xFF)) | TCB_MIN(left, STRING_WORD_BYTES + 1);
    }
    tcb_split_by_word(group, scratch, count);
    for (size_t i = 0; i < count; i++) {
        bool goes_on = (group[i].word & 0xFF) > STRING_WORD_BYTES;
        group[i].word = goes_on ? depth + STRING_WORD_BYTES : STRING_SORTED;
    }
}

/* Dictionary columns repeat one address many times. Moves one entry for each address to the front
 * and points the places of the others at it, so that a long string is read once. */
static size_t drop_string_aliases(const tcb_string *strings, tcb_sort_entry *entries,
                                  tcb_sort_entry *scratch, size_t count, uint32_t *places)
{
    /* An empty string may have the address of the next one, and must not split up its rows. */
    for (uint32_t i = 0; i < count; i++)
        entries[i] = (tcb_sort_entry){strings[i].size ? (uintptr_t)strings[i].data : 0, i, false};
    sort_by_word(entries, scratch, count);
    size_t kept = 0;
    tcb_sort_entry original = {0};
    for (size_t i = 0; i < count; i++) {
        tcb_sort_entry entry = entries[i];
        if (kept && entry.word == original.word &&
            strings[entry.row].size == strings[original.row].size) {
            places[entry.row] = STRING_ALIAS | original.row;
        } else {
            entries[kept] = (tcb_sort_entry){.row = entry.row, .leads = !kept};
            original = entry;
            kept++;
        }
    }
    return kept;
}

void tcb_sort_strings(const tcb_string *strings, tcb_sort_entry *group, tcb_sort_entry *scratch,
                      size_t count)
{
    for (size_t at = 0, fetched = 0; at < count;) {
        size_t length = tcb_group_length(group + at, count - at);
        if (length == 1 || group[at].word == STRING_SORTED) {
            at += length;
            continue;
        }
        /* A short group is split before its own loop gets far enough to ask for anything. */
        for (fetched = TCB_MAX(fetched, at); length <= TCB_ENTRY_LOOKAHEAD && fetched < at + length;
             fetched++)
            tcb_prefetch_strings(strings, group + fetched, count - fetched);
        split_strings(strings, group + at, scratch, length, (size_t)group[at].word);
    }
}

void tcb_place_strings(const tcb_string *strings, uint32_t count, uint32_t *places,
                       tcb_sort_entry *entries, tcb_sort_entry *scratch)
{
    size_t kept = drop_string_aliases(strings, entries, scratch, count, places);
    tcb_sort_strings(strings, entries, scratch, kept);
    for (uint32_t at = 0, groups = 0; at < kept; at++) {
        groups += entries[at].leads;
        places[entries[at].row] = groups - 1;
    }
    for (size_t i = 0; i < count; i++)
        if (places[i] & STRING_ALIAS)
            places[i] = places[places[i] & ~STRING_ALIAS];
}

#include "keys/sort.h"

/* Rows are first dealt into buckets by the leading bits of their ordinals. A bucket is then sorted
 * within the cache, and needs scratch memory only of its own size. */
enum { ROWS_PER_BUCKET = 1024 };

typedef struct key_source {
    tcb_key_part part;
    const uint8_t *presence;
} key_source;

static inline bool key_entry(const void *source, uint32_t row, tcb_sort_entry *entry)
{
    const key_source *keys = source;
    if (!tcb_bit(keys->presence, row))
        return false;
    uint64_t ordinal = tcb_key_ordinal(keys->part.ctype, tcb_key_part_at(&keys->part, row));
    *entry = (tcb_sort_entry){ordinal, row, false};
    return true;
}

TCB_INLINE tcb_buckets deal_keys(const tcb_key_rows *keys, tcb_key_part part, uint32_t *ends,
                                 tcb_sort_entry *entries)
{
    key_source source = {part, keys->presence};
    uint64_t least = UINT64_MAX, most = 0;
    tcb_sort_entry entry;
    for (uint32_t row = 0; row < keys->rows; row++) {
        if (key_entry(&source, row, &entry)) {
            least = TCB_MIN(least, entry.word);
            most = TCB_MAX(most, entry.word);
        }
    }
    unsigned bits = tcb_bit_length(keys->present / ROWS_PER_BUCKET + 1);
    tcb_buckets buckets = tcb_buckets_for(least, most, TCB_MIN(bits, (unsigned)TCB_RADIX_BITS));
    tcb_radix_pass(key_entry, &source, keys->rows, &buckets, ends, entries);
    return buckets;
}

/* A constant type takes the choice of an ordinal out of the loops. */
static tcb_buckets deal_keys_of_type(const tcb_key_rows *keys, tcb_key_part part, uint32_t *ends,
                                     tcb_sort_entry *entries)
{
    switch (part.ctype) {
    case TCB_AS_I32:
        return deal_keys(keys, (tcb_key_part){TCB_AS_I32, 4, part.values}, ends, entries);
    case TCB_AS_I64:
        return deal_keys(keys, (tcb_key_part){TCB_AS_I64, 8, part.values}, ends, entries);
    default: return deal_keys(keys, part, ends, entries);
    }
}

/* Splits every group by the ordinals of `part`, or by the half of a uuid that those leave out. */
static void split_groups(tcb_sort_entry *entries, tcb_sort_entry *scratch, size_t count,
                         tcb_key_part part, bool second_half)
{
    for (size_t at = 0, length; at < count; at += length) {
        length = tcb_group_length(entries + at, count - at);
        if (length == 1)
            continue;
        for (size_t i = at; i < at + length; i++) {
            const uint8_t *value = tcb_key_part_at(&part, entries[i].row);
            entries[i].word =
                second_half ? tcb_bytes_ordinal(value + 8, 8) : tcb_key_ordinal(part.ctype, value);
        }
        tcb_split_by_word(entries + at, scratch, length);
    }
}

/* Stands in for a part of strings with their ranks, which sort the same way. */
static tcb_status rank_key_part(const tcb_key_rows *keys, tcb_key_part *part,
                                tcb_sort_entry *entries, tcb_arena *arena, tcb_error *error)
{
    tcb_string *strings = part->values;
    for (size_t row = 0; row < keys->rows; row++)
        if (!tcb_bit(keys->presence, row))
            strings[row] = (tcb_string){"", 0};
    uint32_t *ranks;
    tcb_sort_entry *scratch;
    TCB_TRY(tcb_arena_allocate(arena, tcb_size_mul(keys->rows, sizeof *ranks), &ranks, error));
    tcb_arena ranked = *arena;
    TCB_TRY(tcb_arena_allocate(arena, tcb_size_mul(keys->rows, sizeof *scratch), &scratch, error));
    tcb_rank_strings_in(strings, keys->rows, ranks, entries, scratch);
    tcb_arena_rewind(arena, ranked);
    *part = (tcb_key_part){TCB_AS_I32, sizeof *ranks, ranks};
    return TCB_OK;
}

static tcb_status sort_key_entries(const tcb_key_rows *keys, const tcb_key_part *parts,
                                   tcb_sort_entry *entries, tcb_arena *arena, tcb_error *error)
{
    uint32_t ends[1 << TCB_RADIX_BITS];
    tcb_buckets buckets = deal_keys_of_type(keys, parts[0], ends, entries);
    tcb_sort_entry *scratch;
    TCB_TRY(
        tcb_arena_allocate(arena, tcb_size_mul(buckets.largest, sizeof *scratch), &scratch, error));
    for (size_t bucket = 0, start = 0; bucket < buckets.count; start = ends[bucket++])
        tcb_split_by_word(entries + start, scratch, ends[bucket] - start);
    for (size_t i = 0; i < keys->part_count; i++) {
        if (i)
            split_groups(entries, scratch, keys->present, parts[i], false);
        if (parts[i].ctype == TCB_AS_UUID)
            split_groups(entries, scratch, keys->present, parts[i], true);
    }
    return TCB_OK;
}

tcb_status tcb_key_sort(const tcb_key_rows *keys, tcb_arena *arena, tcb_sort_entry **sorted,
                        tcb_error *error)
{
    /* Absent strings are ranked too. */
    size_t room = keys->present;
    for (size_t i = 0; i < keys->part_count; i++)
        if (keys->parts[i].ctype == TCB_AS_STRING)
            room = keys->rows;
    TCB_TRY(tcb_arena_allocate(arena, tcb_size_mul(room, sizeof **sorted), sorted, error));
    if (!keys->present)
        return TCB_OK;

    tcb_arena kept = *arena;
    tcb_key_part parts[TCB_MAX_KEY_COLUMNS];
    memcpy(parts, keys->parts, sizeof parts);
    for (size_t i = 0; i < keys->part_count; i++)
        if (parts[i].ctype == TCB_AS_STRING)
            TCB_TRY(rank_key_part(keys, &parts[i], *sorted, arena, error));
    TCB_TRY(sort_key_entries(keys, parts, *sorted, arena, error));
    tcb_arena_rewind(arena, kept);
    return TCB_OK;
}

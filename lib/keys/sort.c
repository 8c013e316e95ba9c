#include "keys/sort.h"

/* Rows are first dealt into piles by the leading bits of their ordinals. A pile is then sorted
 * within the cache, and needs scratch memory only of its own size. */
enum { MOST_PILES = 2048, ROWS_PER_PILE = 1024 };

typedef struct key_piles {
    uint64_t least;
    unsigned shift;
    size_t count;
    uint32_t ends[MOST_PILES];
} key_piles;

TCB_INLINE void choose_key_piles(const tcb_key_rows *keys, tcb_key_part part, key_piles *piles)
{
    uint64_t least = UINT64_MAX, most = 0;
    for (size_t row = 0; row < keys->rows; row++) {
        if (tcb_bit(keys->presence, row)) {
            uint64_t ordinal = tcb_key_ordinal(part.ctype, tcb_key_part_at(&part, row));
            least = TCB_MIN(least, ordinal);
            most = TCB_MAX(most, ordinal);
        }
    }
    size_t wanted = TCB_MIN(keys->present / ROWS_PER_PILE + 2, MOST_PILES);
    piles->least = least;
    for (piles->shift = 0; (most - least) >> piles->shift >= wanted;)
        piles->shift++;
    piles->count = (size_t)((most - least) >> piles->shift) + 1;
}

/* Gives the size of the largest pile. */
TCB_INLINE size_t deal_key_piles(const tcb_key_rows *keys, tcb_key_part part, key_piles *piles,
                                 tcb_sort_entry *entries)
{
    choose_key_piles(keys, part, piles);
    const uint8_t *presence = keys->presence;
    uint64_t least = piles->least;
    unsigned shift = piles->shift;
    uint32_t rows = keys->rows, *next = piles->ends, largest = 0;
    memset(next, 0, piles->count * sizeof *next);
    for (uint32_t row = 0; row < rows; row++)
        if (tcb_bit(presence, row))
            next[(tcb_key_ordinal(part.ctype, tcb_key_part_at(&part, row)) - least) >> shift]++;
    for (uint32_t pile = 0, start = 0; pile < piles->count; pile++) {
        uint32_t size = next[pile];
        largest = TCB_MAX(largest, size);
        next[pile] = start;
        start += size;
    }
    for (uint32_t row = 0; row < rows; row++) {
        if (tcb_bit(presence, row)) {
            uint64_t ordinal = tcb_key_ordinal(part.ctype, tcb_key_part_at(&part, row));
            entries[next[(ordinal - least) >> shift]++] = (tcb_sort_entry){ordinal, row, false};
        }
    }
    return largest;
}

/* A constant type takes the choice of an ordinal out of the loops. */
static size_t deal_key_piles_of_type(const tcb_key_rows *keys, tcb_key_part part, key_piles *piles,
                                     tcb_sort_entry *entries)
{
    switch (part.ctype) {
    case TCB_AS_I32:
        return deal_key_piles(keys, (tcb_key_part){TCB_AS_I32, 4, part.values}, piles, entries);
    case TCB_AS_I64:
        return deal_key_piles(keys, (tcb_key_part){TCB_AS_I64, 8, part.values}, piles, entries);
    default: return deal_key_piles(keys, part, piles, entries);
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
    key_piles piles;
    size_t largest = deal_key_piles_of_type(keys, parts[0], &piles, entries);
    tcb_sort_entry *scratch;
    TCB_TRY(tcb_arena_allocate(arena, tcb_size_mul(largest, sizeof *scratch), &scratch, error));
    for (size_t pile = 0, start = 0; pile < piles.count; start = piles.ends[pile++])
        tcb_split_by_word(entries + start, scratch, piles.ends[pile] - start);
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

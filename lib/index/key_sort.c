#include "index/key_sort.h"

#include "os/map.h"

tcb_status tcb_key_allocate(tcb_arena *arena, size_t count, size_t width, void *memory,
                            tcb_error *error)
{
    void *address;
    TCB_TRY(tcb_arena_allocate(arena, tcb_size_mul(count, width), &address, error));
    tcb_os_prefer_huge_pages(arena->heap, address, count * width);
    memcpy(memory, &address, sizeof address);
    return TCB_OK;
}

/* Lists the present rows as one group. */
static void list_key_entries(const tcb_key_rows *keys, tcb_sort_entry *entries)
{
    size_t count = 0;
    for (uint32_t row = 0; row < keys->rows; row++) {
        if (tcb_bit(keys->presence, row)) {
            entries[count] = (tcb_sort_entry){.row = row, .leads = !count};
            count++;
        }
    }
}

/* Splits every group by the ordinals of `part`, or by the half of a uuid that those leave out. */
static void split_groups(tcb_sort_entry *entries, tcb_sort_entry *scratch, size_t count,
                         tcb_key_part part, bool second_half)
{
    for (size_t at = 0, length; at < count; at += length) {
        length = tcb_group_length(entries + at, count - at);
        if (length == 1 && count > 1)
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
                                tcb_sort_entry *entries, tcb_sort_entry *scratch, tcb_arena *arena,
                                tcb_error *error)
{
    tcb_string *strings = part->values;
    for (size_t row = 0; row < keys->rows; row++)
        if (!tcb_bit(keys->presence, row))
            strings[row] = (tcb_string){"", 0};
    uint32_t *ranks;
    TCB_TRY(tcb_key_allocate(arena, keys->rows, sizeof *ranks, &ranks, error));
    *part = (tcb_key_part){TCB_AS_I32, sizeof *ranks, ranks};
    tcb_rank_strings_in(strings, keys->rows, ranks, entries, scratch);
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
    tcb_sort_entry *entries, *scratch;
    TCB_TRY(tcb_key_allocate(arena, room, sizeof *entries, &entries, error));
    tcb_arena kept = *arena;
    TCB_TRY(tcb_key_allocate(arena, room, sizeof *scratch, &scratch, error));

    tcb_key_part parts[TCB_MAX_KEY_COLUMNS];
    for (size_t i = 0; i < keys->part_count; i++) {
        parts[i] = keys->parts[i];
        if (parts[i].ctype == TCB_AS_STRING)
            TCB_TRY(rank_key_part(keys, &parts[i], entries, scratch, arena, error));
    }
    list_key_entries(keys, entries);
    for (size_t i = 0; i < keys->part_count; i++) {
        split_groups(entries, scratch, keys->present, parts[i], false);
        if (parts[i].ctype == TCB_AS_UUID)
            split_groups(entries, scratch, keys->present, parts[i], true);
    }
    tcb_arena_rewind(arena, kept);
    *sorted = entries;
    return TCB_OK;
}

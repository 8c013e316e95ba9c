/* Sorting rows by key in memory, in time that is linear in the rows and the bytes of distinct
 * strings. */
#include "kernels/kernels.h"
#include "keys/build.h"

/* Rows are first dealt into buckets by the leading bits of their ordinals. A bucket is then sorted
 * within the cache, and needs scratch memory only of its own size. */
enum { ROWS_PER_BUCKET = 1024 };

/* All values of one column of a key. */
typedef struct key_part {
    tcb_key_part_type type;
    size_t width;
    void *values;
} key_part;

typedef struct key_rows {
    const tcb_key_type *type;
    uint32_t rows;
    key_part parts[TCB_MAX_KEY_COLUMNS];
    uint8_t *presence; /* rows that have every part */
    uint32_t present;
    /* One for each present row, sorted by key and then by row, with a group for each key. The
     * words of a numeric key are its ordinals. */
    tcb_sort_entry *entries;
} key_rows;

static inline const void *key_part_at(const key_part *part, size_t row)
{
    return (const uint8_t *)part->values + row * part->width;
}

static tcb_status load_key_rows(const tcb_key_source *source, key_rows *keys, tcb_arena *arena,
                                tcb_error *error)
{
    *keys = (key_rows){.type = &source->type, .rows = source->rows};
    for (size_t i = 0; i < source->type.count; i++) {
        key_part *part = &keys->parts[i];
        part->type = source->type.parts[i];
        part->width = tcb_ctype_size(part->type.ctype);
        TCB_TRY(
            tcb_arena_allocate(arena, tcb_size_mul(keys->rows, part->width), &part->values, error));
    }
    size_t size = tcb_bitmap_size(keys->rows);
    TCB_TRY(tcb_arena_allocate(arena, tcb_size_mul(size, 2), &keys->presence, error));
    uint8_t *presence = keys->presence + size;
    memset(keys->presence, 0xFF, size);
    for (size_t i = 0; i < source->type.count; i++) {
        memset(presence, 0xFF, size);
        TCB_TRY(source->read(source->context, i, keys->parts[i].values, presence, error));
        tcb_kernels()->combine_bits(keys->presence, presence, size, TCB_AND);
    }
    keys->present = (uint32_t)tcb_kernels()->count_bits(keys->presence, keys->rows);
    return TCB_OK;
}

typedef struct leading_part {
    key_part part;
    const uint8_t *presence;
} leading_part;

static inline bool key_entry(const void *source, uint32_t row, tcb_sort_entry *entry)
{
    const leading_part *keys = source;
    if (!tcb_bit(keys->presence, row))
        return false;
    uint64_t ordinal = tcb_key_part_ordinal(&keys->part.type, key_part_at(&keys->part, row));
    *entry = (tcb_sort_entry){ordinal, row, false};
    return true;
}

TCB_INLINE tcb_buckets deal_keys(const key_rows *keys, key_part part, uint32_t *ends,
                                 tcb_sort_entry *entries)
{
    leading_part source = {part, keys->presence};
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
static tcb_buckets deal_keys_of_type(const key_rows *keys, key_part part, uint32_t *ends,
                                     tcb_sort_entry *entries)
{
    uint64_t flip = part.type.flip;
    if (part.type.ctype == TCB_AS_I32)
        return deal_keys(keys, (key_part){{TCB_AS_I32, 0}, 4, part.values}, ends, entries);
    if (part.type.ctype == TCB_AS_I64)
        return deal_keys(keys, (key_part){{TCB_AS_I64, flip}, 8, part.values}, ends, entries);
    return deal_keys(keys, part, ends, entries);
}

/* Splits every group by the ordinals of `part`, or by the half of a uuid that those leave out. */
static void split_groups(tcb_sort_entry *entries, tcb_sort_entry *scratch, size_t count,
                         key_part part, bool second_half)
{
    for (size_t at = 0, length; at < count; at += length) {
        length = tcb_group_length(entries + at, count - at);
        if (length == 1)
            continue;
        for (size_t i = at; i < at + length; i++) {
            const uint8_t *value = key_part_at(&part, entries[i].row);
            entries[i].word = second_half ? tcb_bytes_ordinal(value + 8, 8)
                                          : tcb_key_part_ordinal(&part.type, value);
        }
        tcb_split_by_word(entries + at, scratch, length);
    }
}

/* Stands in for a part of strings with their places in sorted order, which sort the same way. */
static tcb_status place_key_part(const key_rows *keys, key_part *part, tcb_sort_entry *entries,
                                 tcb_arena *arena, tcb_error *error)
{
    tcb_string *strings = part->values;
    for (size_t row = 0; row < keys->rows; row++)
        if (!tcb_bit(keys->presence, row))
            strings[row] = (tcb_string){"", 0};
    uint32_t *places;
    tcb_sort_entry *scratch;
    TCB_TRY(tcb_arena_allocate(arena, tcb_size_mul(keys->rows, sizeof *places), &places, error));
    tcb_arena placed = *arena;
    TCB_TRY(tcb_arena_allocate(arena, tcb_size_mul(keys->rows, sizeof *scratch), &scratch, error));
    tcb_place_strings(strings, keys->rows, places, entries, scratch);
    tcb_arena_rewind(arena, placed);
    *part = (key_part){{TCB_AS_I32, 0}, sizeof *places, places};
    return TCB_OK;
}

static tcb_status sort_key_entries(const key_rows *keys, const key_part *parts,
                                   tcb_sort_entry *entries, tcb_arena *arena, tcb_error *error)
{
    uint32_t ends[1 << TCB_RADIX_BITS];
    tcb_buckets buckets = deal_keys_of_type(keys, parts[0], ends, entries);
    tcb_sort_entry *scratch;
    TCB_TRY(
        tcb_arena_allocate(arena, tcb_size_mul(buckets.largest, sizeof *scratch), &scratch, error));
    for (size_t bucket = 0, start = 0; bucket < buckets.count; start = ends[bucket++])
        tcb_split_by_word(entries + start, scratch, ends[bucket] - start);
    for (size_t i = 0; i < keys->type->count; i++) {
        if (i)
            split_groups(entries, scratch, keys->present, parts[i], false);
        if (parts[i].type.ctype == TCB_AS_UUID)
            split_groups(entries, scratch, keys->present, parts[i], true);
    }
    return TCB_OK;
}

static tcb_status sort_key_rows(key_rows *keys, tcb_arena *arena, tcb_error *error)
{
    /* Absent strings get places too. */
    size_t room = keys->present;
    for (size_t i = 0; i < keys->type->count; i++)
        if (keys->parts[i].type.ctype == TCB_AS_STRING)
            room = keys->rows;
    TCB_TRY(tcb_arena_allocate(arena, tcb_size_mul(room, sizeof *keys->entries), &keys->entries,
                               error));
    if (!keys->present)
        return TCB_OK;

    tcb_arena kept = *arena;
    key_part parts[TCB_MAX_KEY_COLUMNS];
    memcpy(parts, keys->parts, sizeof parts);
    for (size_t i = 0; i < keys->type->count; i++)
        if (parts[i].type.ctype == TCB_AS_STRING)
            TCB_TRY(place_key_part(keys, &parts[i], keys->entries, arena, error));
    TCB_TRY(sort_key_entries(keys, parts, keys->entries, arena, error));
    tcb_arena_rewind(arena, kept);
    return TCB_OK;
}

/* The values lie all over their columns, so later ones are asked for on the way. */
static void hash_sorted_part(const key_rows *keys, const key_part *part, size_t position,
                             tcb_key_batch *batch)
{
    const tcb_sort_entry *entries = keys->entries + position;
    for (size_t i = 0, left = keys->present - position; i < batch->count; i++, left--) {
        if (part->type.ctype == TCB_AS_STRING)
            tcb_prefetch_strings(part->values, entries + i, left);
        else if (left > TCB_ENTRY_LOOKAHEAD)
            TCB_PREFETCH(key_part_at(part, entries[i + TCB_ENTRY_LOOKAHEAD].row));
        const void *value = key_part_at(part, entries[i].row);
        if (part == keys->parts) {
            batch->ordinals[i] = tcb_key_part_ordinal(&part->type, value);
            batch->hashes[i] = 0;
        }
        if (entries[i].leads)
            batch->hashes[i] = tcb_key_part_hash(&part->type, value, batch->hashes[i]);
    }
}

static tcb_status next_sorted_keys(void *context, size_t position, bool whole, tcb_key_batch *batch,
                                   tcb_error *error)
{
    (void)error;
    const key_rows *keys = context;
    const tcb_sort_entry *entries = keys->entries + position;
    size_t count = batch->count = TCB_MIN(keys->present - position, TCB_KEY_BATCH);
    /* The builder's own cache misses come between batches, and stop the processor's prefetcher. */
    size_t ahead = TCB_MIN(keys->present - position - count, TCB_KEY_BATCH);
    for (size_t i = 0; i < count; i++) {
        TCB_PREFETCH(entries + i + ahead);
        batch->rows[i] = entries[i].row;
        batch->leads[i] = entries[i].leads;
        batch->ordinals[i] = entries[i].word;
    }
    for (size_t i = 0; whole && !tcb_key_is_numeric(keys->type) && i < keys->type->count; i++)
        hash_sorted_part(keys, &keys->parts[i], position, batch);
    return TCB_OK;
}

tcb_status tcb_key_index_build(const tcb_key_source *source, tcb_buffer *out, size_t alignment,
                               size_t *start, tcb_error *error)
{
    tcb_arena arena = {.heap = out->heap};
    key_rows keys;
    tcb_key_stream stream = {&source->type, next_sorted_keys, &keys};
    tcb_status status = load_key_rows(source, &keys, &arena, error);
    if (status == TCB_OK)
        status = sort_key_rows(&keys, &arena, error);
    if (status == TCB_OK)
        status = tcb_key_index_append(&stream, out, alignment, start, error);
    tcb_arena_release(&arena);
    return status;
}

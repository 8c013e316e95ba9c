#include "keys/build.h"

#include "kernels/kernels.h"
#include "keys/sort.h"

/* At three quarters full, about one key in twenty lies past its home bucket. */
enum { KEYS_PER_BUCKET = 6 };

static tcb_status load_key_rows(const tcb_key_source *source, tcb_key_rows *keys, tcb_arena *arena,
                                tcb_error *error)
{
    *keys = (tcb_key_rows){.rows = source->rows, .part_count = source->parts};
    for (size_t i = 0; i < source->parts; i++) {
        tcb_key_part *part = &keys->parts[i];
        part->ctype = tcb_element_ctype(source->elements[i]);
        part->width = tcb_ctype_size(part->ctype);
        TCB_TRY(
            tcb_arena_allocate(arena, tcb_size_mul(keys->rows, part->width), &part->values, error));
    }
    size_t size = tcb_bitmap_size(keys->rows);
    TCB_TRY(tcb_arena_allocate(arena, tcb_size_mul(size, 2), &keys->presence, error));
    uint8_t *presence = keys->presence + size;
    memset(keys->presence, 0xFF, size);
    for (size_t i = 0; i < source->parts; i++) {
        memset(presence, 0xFF, size);
        TCB_TRY(source->read(source->context, i, keys->parts[i].values, presence, error));
        for (size_t byte = 0; byte < size; byte++)
            keys->presence[byte] &= presence[byte];
    }
    keys->present = (uint32_t)tcb_kernels()->count_bits(keys->presence, keys->rows);
    return TCB_OK;
}

static void plan_key_order(const tcb_sort_entry *entries, tcb_key_head *head)
{
    bool ascending = true, descending = true;
    for (size_t i = 1; i < head->count && (ascending || descending); i++) {
        ascending &= entries[i].row == entries[i - 1].row + 1;
        descending &= entries[i].row + 1 == entries[i - 1].row;
    }
    if (ascending || descending) {
        head->order = ascending ? TCB_ORDER_ASCENDING : TCB_ORDER_DESCENDING;
        head->first_row = entries[0].row;
    } else {
        head->order = TCB_ORDER_LISTED;
    }
}

static bool words_are_arithmetic(const tcb_sort_entry *entries, size_t count)
{
    for (size_t i = 2; i < count; i++)
        if (entries[i].word - entries[i - 1].word != entries[1].word - entries[0].word)
            return false;
    return true;
}

static bool key_is_numeric(const tcb_key_rows *keys)
{
    return keys->part_count == 1 && tcb_ordinal_is_exact(keys->parts[0].ctype);
}

static void plan_key_map(const tcb_key_rows *keys, const tcb_sort_entry *entries,
                         tcb_key_head *head)
{
    bool number = key_is_numeric(keys);
    uint64_t span = number ? entries[head->count - 1].word - entries[0].word : UINT64_MAX;
    head->map = TCB_MAP_WIDE;
    head->slots = (uint32_t)tcb_divide_up(head->distinct, KEYS_PER_BUCKET);
    if (number && words_are_arithmetic(entries, head->count)) {
        head->map = TCB_MAP_ARITHMETIC;
        head->stride = head->count > 1 ? entries[1].word - entries[0].word : 0;
        head->slots = head->groups = 0;
    } else if (span < UINT32_MAX && 4 * span < (uint64_t)head->slots * TCB_BUCKET_SIZE) {
        head->map = TCB_MAP_DIRECT;
        head->slots = (uint32_t)span + 1;
    } else if (span <= UINT32_MAX) {
        head->map = TCB_MAP_NARROW;
    }
    if (head->map != TCB_MAP_WIDE)
        head->base = entries[0].word;
}

static tcb_key_head plan_key_index(const tcb_key_source *source, const tcb_key_rows *keys,
                                   const tcb_sort_entry *entries)
{
    tcb_key_head head = {.parts = (uint32_t)source->parts, .count = keys->present};
    memcpy(head.tags, source->tags, source->parts * sizeof *head.tags);
    if (!head.count)
        return head;
    for (size_t i = 0; i < head.count; i++) {
        head.distinct += entries[i].leads;
        head.groups += i && entries[i - 1].leads && !entries[i].leads;
    }
    plan_key_order(entries, &head);
    plan_key_map(keys, entries, &head);
    return head;
}

static void write_key_samples(const tcb_key_part *part, const tcb_sort_entry *entries, size_t count,
                              uint8_t *samples)
{
    for (size_t i = 0; i < count; i += TCB_KEY_SAMPLE_INTERVAL, samples += 8)
        tcb_store_u64(samples, tcb_key_ordinal(part->ctype, tcb_key_part_at(part, entries[i].row)));
}

/* Writes the groups, and leaves one entry for each key, with its target in place of the row. */
static void write_key_groups(tcb_sort_entry *entries, uint32_t count, uint8_t *groups)
{
    size_t keys = 0, group = 0;
    for (uint32_t at = 0, length; at < count; at += length, keys++) {
        length = tcb_group_length(entries + at, count - at);
        uint32_t target = entries[at].row + 1;
        if (length > 1) {
            tcb_store_u32(groups + group * TCB_KEY_GROUP_SIZE, at);
            tcb_store_u32(groups + group * TCB_KEY_GROUP_SIZE + 4, length);
            target = TCB_TARGET_GROUP | (uint32_t)group++;
        }
        entries[keys] = (tcb_sort_entry){.word = entries[at].word, .row = target};
    }
}

/* Gives each entry a word that holds the upper half of its hash, and its label. */
static void hash_numeric_keys(const tcb_key_head *head, tcb_sort_entry *entries)
{
    for (size_t i = 0; i < head->count; i++) {
        uint64_t ordinal = entries[i].word, hash = tcb_ordinal_hash(ordinal, 0);
        entries[i].word =
            head->map == TCB_MAP_NARROW ? hash >> 32 << 32 | (ordinal - head->base) : hash;
    }
}

/* The same for each other key's first entry. The values lie all over their columns. */
static void hash_key_parts(const tcb_key_rows *keys, tcb_sort_entry *entries)
{
    for (const tcb_key_part *part = keys->parts; part < keys->parts + keys->part_count; part++) {
        for (size_t i = 0, left = keys->present; left; i++, left--) {
            if (part->ctype == TCB_AS_STRING)
                tcb_prefetch_strings(part->values, entries + i, left);
            else if (left > TCB_ENTRY_LOOKAHEAD)
                TCB_PREFETCH(tcb_key_part_at(part, entries[i + TCB_ENTRY_LOOKAHEAD].row));
            uint64_t seed = part == keys->parts ? 0 : entries[i].word;
            if (entries[i].leads)
                entries[i].word =
                    tcb_key_hash(part->ctype, tcb_key_part_at(part, entries[i].row), seed);
        }
    }
}

static void insert_in_bucket(uint8_t *buckets, uint32_t count, uint64_t word, uint32_t target)
{
    uint32_t number = tcb_home_bucket(word, count), label = (uint32_t)word;
    for (int probe = 0; probe < TCB_BUCKET_PROBES; probe++) {
        uint8_t *bucket = buckets + (size_t)number * TCB_BUCKET_SIZE;
        /* A lookup would stop at this other key, see that it differs, and search. */
        if (tcb_bucket_target(bucket, label))
            return;
        size_t used = 0;
        for (size_t slot = 0; slot < TCB_BUCKET_SLOTS; slot++)
            used += tcb_bucket_target_at(bucket, slot) != 0;
        if (used < TCB_BUCKET_SLOTS) {
            tcb_store_u32(bucket + 4 * used, label);
            tcb_store_u32(bucket + TCB_BUCKET_TARGETS_AT + 4 * used, target);
            return;
        }
        number = tcb_next_bucket(number, count);
    }
}

static void write_key_slots(const tcb_key_head *head, const tcb_sort_entry *keys, uint8_t *slots)
{
    for (size_t i = 0; i < head->distinct; i++) {
        if (head->map == TCB_MAP_DIRECT) {
            tcb_store_u32(slots + 4 * (size_t)(keys[i].word - head->base), keys[i].row);
            continue;
        }
        uint64_t later = keys[TCB_MIN(i + TCB_ENTRY_LOOKAHEAD, head->distinct - 1)].word;
        TCB_PREFETCH(slots + (size_t)tcb_home_bucket(later, head->slots) * TCB_BUCKET_SIZE);
        insert_in_bucket(slots, head->slots, keys[i].word, keys[i].row);
    }
}

/* Uses up `entries`. */
static void write_key_index(const tcb_key_rows *keys, const tcb_key_head *head,
                            tcb_sort_entry *entries, uint8_t *block)
{
    tcb_key_sections at = tcb_key_sections_of(head);
    memset(block, 0, (size_t)at.samples);
    tcb_key_head_write(head, block);
    if (head->order == TCB_ORDER_LISTED)
        for (size_t i = 0; i < head->count; i++)
            tcb_store_u32(block + at.order + 4 * i, entries[i].row);
    if (head->map == TCB_MAP_ARITHMETIC)
        return;
    write_key_samples(&keys->parts[0], entries, head->count, block + at.samples);
    if (!key_is_numeric(keys))
        hash_key_parts(keys, entries);
    else if (head->map != TCB_MAP_DIRECT)
        hash_numeric_keys(head, entries);
    write_key_groups(entries, head->count, block + at.groups);
    write_key_slots(head, entries, block + at.slots);
}

static tcb_status build_key_index(const tcb_key_source *source, tcb_arena *arena, tcb_buffer *out,
                                  size_t alignment, size_t *start, tcb_error *error)
{
    tcb_key_rows keys;
    tcb_sort_entry *entries;
    TCB_TRY(load_key_rows(source, &keys, arena, error));
    TCB_TRY(tcb_key_sort(&keys, arena, &entries, error));

    tcb_key_head head = plan_key_index(source, &keys, entries);
    uint64_t size = tcb_key_sections_of(&head).end;
    TCB_TRY(tcb_buffer_reserve(out, size + alignment - 1, error));
    *start = out->size + (0 - (uintptr_t)(out->data + out->size)) % alignment;
    write_key_index(&keys, &head, entries, out->data + *start);
    out->size = *start + (size_t)size;
    return TCB_OK;
}

static tcb_status append_key_index(const tcb_key_source *source, tcb_buffer *out, size_t alignment,
                                   size_t *start, tcb_error *error)
{
    tcb_arena arena = {.heap = out->heap};
    tcb_status status = build_key_index(source, &arena, out, alignment, start, error);
    tcb_arena_release(&arena);
    return status;
}

tcb_status tcb_key_index_build(const tcb_key_source *source, tcb_buffer *out, tcb_error *error)
{
    size_t start;
    return append_key_index(source, out, 1, &start, error);
}

tcb_status tcb_key_index_build_aligned(const tcb_key_source *source, tcb_buffer *out, size_t *start,
                                       tcb_error *error)
{
    return append_key_index(source, out, TCB_KEY_INDEX_ALIGNMENT, start, error);
}

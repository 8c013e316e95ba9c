/* Front-coded lists, in which an entry starts with some bytes of the one before.
 *
 * A group is built without building those before it. The point after a group holds in `value` the
 * least that any of its entries shares: bytes below that passed through the group unchanged. In
 * `item` it holds the last earlier point with a smaller `value`, which is the next place to look.
 */
#include "codec/dictionary/decode.h"
#include "codec/raw/decode.h"

enum { LONGEST_SHORT_ENTRY = 2 + 63 };

typedef struct front_entry {
    uint32_t shared;
    tcb_string rest;
} front_entry;

/* `size` goes from that of the entry before to that of this one. */
TCB_INLINE tcb_status read_front_entry(tcb_input *in, uint64_t *size, front_entry *entry,
                                       tcb_error *error)
{
    /* Nearly always both counters are one byte, and then one load gives both. */
    if (TCB_LIKELY(tcb_input_left(in) >= LONGEST_SHORT_ENTRY)) {
        const uint8_t *head = tcb_input_next(in);
        size_t shared = head[0];
        size_t rest = head[1];
        if (TCB_LIKELY(!((shared | rest) & 0x81) && shared / 2 <= *size)) {
            *entry = (front_entry){(uint32_t)shared / 2, {(const char *)head + 2, rest / 2}};
            in->at += 2 + rest / 2;
            *size = shared / 2 + rest / 2;
            return TCB_OK;
        }
    }
    TCB_TRY(tcb_input_count(in, &entry->shared, error));
    if (TCB_UNLIKELY(entry->shared > *size))
        return TCB_MALFORMED(in, error, "a shared prefix is longer than the entry before it");
    TCB_TRY(tcb_raw_text(in, &entry->rest, error));
    *size = (uint64_t)entry->shared + entry->rest.size;
    return TCB_OK;
}

/* No entry is longer than its block. */
static uint64_t most_shared_into(const tcb_dictionary *dictionary, uint32_t group)
{
    return group ? dictionary->block->size : 0;
}

/* A link must lead backwards, or a search could go on for ever. */
static uint32_t follow_link(const tcb_position *point, uint32_t index)
{
    return (uint32_t)TCB_MIN(point->item, index - 1);
}

static tcb_status skip_front(const tcb_dictionary *dictionary, tcb_input *in, uint32_t first,
                             uint32_t count, tcb_error *error)
{
    uint64_t size = most_shared_into(dictionary, first / TCB_GROUP_SIZE);
    for (uint32_t i = 0; i < count; i++) {
        front_entry entry;
        TCB_TRY(read_front_entry(in, &size, &entry, error));
    }
    return TCB_OK;
}

static tcb_status add_front_point(tcb_seek *seek, size_t offset, uint32_t least, tcb_error *error)
{
    uint32_t link = tcb_seek_known(seek);
    while (link) {
        tcb_position earlier;
        TCB_TRY(tcb_seek_point(seek, link, &earlier, error));
        if ((uint32_t)earlier.value < least)
            break;
        link = follow_link(&earlier, link);
    }
    tcb_seek_add(
        seek, &(tcb_position){.offset = (uint32_t)offset, .value = (int32_t)least, .item = link});
    return TCB_OK;
}

/* What the entries that were passed add up to. */
typedef struct front_totals {
    uint64_t size; /* of the last */
    uint64_t text_size;
    uint32_t least; /* that any shares */
} front_totals;

TCB_INLINE void add_front_entry(front_totals *totals, uint32_t shared, uint32_t *size)
{
    totals->least = TCB_MIN(totals->least, shared);
    totals->text_size += totals->size;
    *size = (uint32_t)totals->size;
}

/* Passes up to `most` entries whose counters are one byte each. Each waits for the one before, so
 * the way from one to the next is kept to a load, a shift and an addition. */
TCB_INLINE size_t measure_short_entries(tcb_input *in, size_t most, front_totals *totals,
                                        uint32_t *sizes)
{
    if (tcb_input_left(in) < LONGEST_SHORT_ENTRY)
        return 0;
    const uint8_t *head = tcb_input_next(in), *last = in->data + in->size - LONGEST_SHORT_ENTRY;
    size_t passed = 0;
    for (; passed < most && head <= last; passed++) {
        size_t shared = head[0], rest = head[1];
        if (TCB_UNLIKELY((shared | rest) & 0x81 || shared / 2 > totals->size))
            break;
        head += 2 + rest / 2;
        totals->size = shared / 2 + rest / 2;
        add_front_entry(totals, (uint32_t)shared / 2, sizes + passed);
    }
    in->at = (size_t)(head - in->data);
    return passed;
}

static tcb_status measure_front(tcb_dictionary *dictionary, tcb_input *in, tcb_error *error)
{
    tcb_input local = *in; /* a copy stays in registers */
    front_totals totals = {0};
    for (uint32_t first = 0; first < dictionary->count; first += TCB_GROUP_SIZE) {
        uint32_t unwanted[TCB_GROUP_SIZE];
        uint32_t *sizes = dictionary->sizes ? dictionary->sizes + first : unwanted;
        uint32_t count = tcb_entries_from(dictionary, first, TCB_GROUP_SIZE);
        totals.least = INT32_MAX;
        for (size_t i = 0;
             (i += measure_short_entries(&local, count - i, &totals, sizes + i)) < count; i++) {
            front_entry entry;
            TCB_TRY(read_front_entry(&local, &totals.size, &entry, error));
            add_front_entry(&totals, entry.shared, sizes + i);
        }
        TCB_TRY(add_front_point(&dictionary->seek, local.at, totals.least, error));
    }
    in->at = local.at;
    dictionary->text_size = totals.text_size;
    return TCB_OK;
}

/* `prefix` still lacks the first `*missing` bytes of entry `last`. Writes the ones that its group
 * stores, and leaves in `*missing` how many come from earlier groups. */
static tcb_status replay_group(const tcb_dictionary *dictionary, uint32_t last, char *prefix,
                               uint32_t *missing, tcb_error *error)
{
    uint32_t group = last / TCB_GROUP_SIZE, count = last % TCB_GROUP_SIZE + 1;
    tcb_position point;
    TCB_TRY(tcb_seek_point(&dictionary->seek, group, &point, error));
    tcb_input in = tcb_block_input(dictionary->block, point.offset);
    uint64_t size = most_shared_into(dictionary, group);
    front_entry entries[TCB_GROUP_SIZE];
    for (uint32_t i = 0; i < count; i++)
        TCB_TRY(read_front_entry(&in, &size, &entries[i], error));
    if (size < *missing)
        return TCB_MALFORMED(&in, error, "a shared prefix is longer than the entry before it");
    /* Each entry is at least as long as the next one shares, so it has the bytes that are taken. */
    while (*missing && count--) {
        const front_entry *entry = &entries[count];
        if (entry->shared < *missing) {
            memcpy(prefix + entry->shared, entry->rest.data, *missing - entry->shared);
            *missing = entry->shared;
        }
    }
    return tcb_block_check(dictionary->block, point.offset, in.at, error);
}

/* Writes the first `missing` bytes of the entry before `group`. */
static tcb_status recover_prefix(const tcb_dictionary *dictionary, const tcb_input *in,
                                 uint32_t group, char *prefix, uint32_t missing, tcb_error *error)
{
    while (missing && group) {
        uint32_t last = group * TCB_GROUP_SIZE - 1;
        if (tcb_entry_is_built(dictionary, last) && dictionary->strings[last].size >= missing) {
            memcpy(prefix, dictionary->strings[last].data, missing);
            return TCB_OK;
        }
        tcb_position point;
        TCB_TRY(tcb_seek_point(&dictionary->seek, group, &point, error));
        if ((uint32_t)point.value < missing)
            TCB_TRY(replay_group(dictionary, last, prefix, &missing, error));
        group = follow_link(&point, group);
    }
    if (missing)
        return TCB_MALFORMED(in, error, "a shared prefix has no entry to come from");
    return TCB_OK;
}

tcb_status tcb_spell_front_entry(const tcb_dictionary *list, const tcb_input *in, uint32_t index,
                                 char *text, uint32_t size, tcb_error *error)
{
    TCB_TRY(replay_group(list, index, text, &size, error));
    return recover_prefix(list, in, index / TCB_GROUP_SIZE, text, size, error);
}

static tcb_status build_front(tcb_dictionary *dictionary, tcb_input *in, uint32_t first,
                              uint32_t count, size_t *text_used, tcb_error *error)
{
    uint32_t group = first / TCB_GROUP_SIZE;
    uint64_t size = most_shared_into(dictionary, group);
    tcb_input local = *in;
    size_t used = *text_used;
    const char *previous = NULL;
    for (tcb_string *out = dictionary->strings + first; count; count--) {
        front_entry entry;
        char *text;
        TCB_TRY(read_front_entry(&local, &size, &entry, error));
        TCB_TRY(tcb_dictionary_claim(dictionary, &local, &used, size, &text, error));
        if (previous)
            tcb_spell(text, previous, entry.shared, TCB_TEXT_SLACK);
        else
            TCB_TRY(recover_prefix(dictionary, in, group, text, entry.shared, error));
        tcb_spell(text + entry.shared, entry.rest.data, entry.rest.size,
                  entry.rest.size + tcb_input_left(&local));
        *out++ = (tcb_string){text, (size_t)size};
        previous = text;
    }
    in->at = local.at;
    *text_used = used;
    return TCB_OK;
}

const tcb_list_format tcb_front_coded_list = {.point_size = TCB_POINT_ITEM,
                                              .spelled = true,
                                              .unit_shift = TCB_GROUP_SHIFT,
                                              .skip = skip_front,
                                              .measure = measure_front,
                                              .build = build_front};

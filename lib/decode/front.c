/* Front-coded lists, in which an entry starts with some bytes of the one before.
 *
 * A group is built without building those before it. The point after a group holds in `value` the
 * least that any of its entries shares: bytes below that passed through the group unchanged. In
 * `left` it holds the last earlier point with a smaller `value`, which is the next place to look.
 */
#include "decode/dictionary.h"
#include "decode/raw.h"

typedef struct front_entry {
    uint32_t shared;
    tcb_string rest;
} front_entry;

/* `size` goes from that of the entry before to that of this one. */
TCB_INLINE tcb_status read_front_entry(tcb_input *in, uint64_t *size, front_entry *entry,
                                       tcb_error *error)
{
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
    return TCB_MIN(point->left, index - 1);
}

static tcb_status pass_front(tcb_dictionary *dictionary, tcb_input *in, uint32_t group,
                             uint32_t count, tcb_position *position, tcb_error *error)
{
    tcb_input local = *in;
    /* A walk that came through the group before knows the size of its last entry. */
    uint64_t size =
        dictionary->seek.home ? most_shared_into(dictionary, group) : (uint32_t)position->step;
    uint64_t text_size = 0;
    uint32_t least = INT32_MAX;
    for (uint32_t i = 0; i < count; i++) {
        front_entry entry;
        TCB_TRY(read_front_entry(&local, &size, &entry, error));
        least = TCB_MIN(least, entry.shared);
        text_size += size;
    }
    in->at = local.at;

    uint32_t link = dictionary->seek.home ? 0 : group;
    while (link) {
        tcb_position earlier;
        TCB_TRY(tcb_seek_point(&dictionary->seek, link, &earlier, error));
        if ((uint32_t)earlier.value < least)
            break;
        link = follow_link(&earlier, link);
    }
    *position = (tcb_position){.value = (int32_t)least,
                               .item = tcb_size_add(position->item, text_size),
                               .left = link,
                               .step = (int32_t)size};
    return TCB_OK;
}

/* Writes those of the first `*missing` bytes of a group's last entry that the group spells. */
static tcb_status replay_group(const tcb_dictionary *dictionary, uint32_t group, char *prefix,
                               uint32_t *missing, tcb_error *error)
{
    tcb_position point;
    TCB_TRY(tcb_seek_point(&dictionary->seek, group, &point, error));
    tcb_input in = tcb_block_input(dictionary->block, point.offset);
    uint64_t size = most_shared_into(dictionary, group);
    uint32_t wanted = *missing;
    for (uint32_t i = 0; i < TCB_GROUP_SIZE; i++) {
        front_entry entry;
        TCB_TRY(read_front_entry(&in, &size, &entry, error));
        if (entry.shared < wanted)
            memcpy(prefix + entry.shared, entry.rest.data,
                   TCB_MIN(entry.rest.size, wanted - entry.shared));
        *missing = TCB_MIN(*missing, entry.shared);
    }
    if (size < wanted)
        return TCB_MALFORMED(&in, error, "a shared prefix is longer than the entry before it");
    return tcb_block_check(dictionary->block, point.offset, in.at, error);
}

/* Writes the first `missing` bytes of the entry before `group`. */
static tcb_status recover_prefix(const tcb_dictionary *dictionary, const tcb_input *in,
                                 uint32_t group, char *prefix, uint32_t missing, tcb_error *error)
{
    while (missing && group) {
        const tcb_string *last = &dictionary->strings[(size_t)group * TCB_GROUP_SIZE - 1];
        if (tcb_group_is_built(dictionary, group - 1) && last->size >= missing) {
            memmove(prefix, last->data, missing);
            return TCB_OK;
        }
        tcb_position point;
        TCB_TRY(tcb_seek_point(&dictionary->seek, group, &point, error));
        if ((uint32_t)point.value < missing)
            TCB_TRY(replay_group(dictionary, group - 1, prefix, &missing, error));
        group = follow_link(&point, group);
    }
    if (missing)
        return TCB_MALFORMED(in, error, "a shared prefix has no entry to come from");
    return TCB_OK;
}

static tcb_status build_front(tcb_dictionary *dictionary, tcb_input *in, uint32_t group,
                              uint32_t count, size_t text_at, tcb_string *out, tcb_error *error)
{
    uint64_t size = most_shared_into(dictionary, group);
    for (uint32_t i = 0; i < count; i++) {
        front_entry entry;
        char *text;
        TCB_TRY(read_front_entry(in, &size, &entry, error));
        TCB_TRY(tcb_dictionary_claim(dictionary, in, &text_at, size, &text, error));
        if (i)
            memcpy(text, out[i - 1].data, entry.shared);
        else
            TCB_TRY(recover_prefix(dictionary, in, group, text, entry.shared, error));
        memcpy(text + entry.shared, entry.rest.data, entry.rest.size);
        out[i] = (tcb_string){text, (size_t)size};
    }
    return TCB_OK;
}

const tcb_list_format tcb_front_coded_list = {TCB_POINT_LEFT, pass_front, build_front};

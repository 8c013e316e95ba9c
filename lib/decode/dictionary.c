#include "decode/dictionary.h"

#include "decode/raw.h"
#include "kernels/kernels.h"

static tcb_status pass_plain(tcb_dictionary *dictionary, tcb_input *in, uint32_t group,
                             uint32_t count, tcb_position *position, tcb_error *error)
{
    (void)dictionary;
    (void)group;
    (void)position;
    return tcb_raw_skip(in, TCB_STRING, count, error);
}

static tcb_status build_plain(tcb_dictionary *dictionary, tcb_input *in, uint32_t group,
                              uint32_t count, size_t text_at, tcb_string *out, tcb_error *error)
{
    (void)dictionary;
    (void)group;
    (void)text_at;
    return tcb_raw_read(in, TCB_STRING, count, out, error);
}

static const tcb_list_format plain_list = {TCB_POINT_OFFSET, pass_plain, build_plain};

static uint32_t group_count(const tcb_dictionary *dictionary)
{
    return (uint32_t)tcb_divide_up(dictionary->count, TCB_GROUP_SIZE);
}

static uint32_t entries_in_group(const tcb_dictionary *dictionary, uint32_t group)
{
    return TCB_MIN(dictionary->count - group * TCB_GROUP_SIZE, (uint32_t)TCB_GROUP_SIZE);
}

static tcb_status create_dictionary(tcb_dictionary **created, tcb_parser *parser, size_t width,
                                    tcb_error *error)
{
    tcb_input at_count = parser->in;
    uint32_t count;
    TCB_TRY(tcb_parse_count(parser, &count, error));
    if (count > tcb_input_left(&parser->in))
        return TCB_MALFORMED(&at_count, error, "a dictionary has more entries than bytes");

    tcb_dictionary *dictionary;
    uint64_t words = tcb_divide_up(count, (uint64_t)TCB_GROUP_SIZE * 32);
    TCB_TRY(tcb_arena_allocate_zeroed(
        parser->arena, sizeof *dictionary + words * sizeof *dictionary->built, &dictionary, error));
    dictionary->built = (_Atomic uint32_t *)(dictionary + 1);
    dictionary->count = count;
    dictionary->width = (uint32_t)width;
    dictionary->block = parser->block;
    atomic_init(&dictionary->unbuilt, group_count(dictionary));
    *created = dictionary;
    return TCB_OK;
}

/* Finds the list's end and the size of its text, starting from the last known point. */
static tcb_status walk_list(tcb_dictionary *dictionary, tcb_parser *parser, uint64_t *text_size,
                            tcb_error *error)
{
    uint32_t groups = group_count(dictionary);
    uint32_t known = tcb_seek_known(&dictionary->seek);
    if (dictionary->seek.home && known + 1 != TCB_MAX(groups, 1))
        return TCB_MALFORMED(&parser->in, error, "the seek points do not fit the dictionary");
    tcb_position position;
    TCB_TRY(tcb_seek_point(&dictionary->seek, known, &position, error));
    parser->in = tcb_block_input(parser->block, position.offset);
    size_t start = parser->in.at;
    for (uint32_t group = known; group < groups; group++) {
        TCB_TRY(dictionary->format->pass(dictionary, &parser->in, group,
                                         entries_in_group(dictionary, group), &position, error));
        position.offset = (uint32_t)parser->in.at;
        tcb_seek_add(&dictionary->seek, &position);
    }
    *text_size = position.item;
    return tcb_parser_check_since(parser, start, error);
}

static tcb_status open_list(tcb_dictionary **opened, tcb_parser *parser, tcb_part part,
                            const tcb_list_format *format, tcb_dictionary *segments,
                            tcb_error *error)
{
    TCB_TRY(create_dictionary(opened, parser, sizeof(tcb_string), error));
    tcb_dictionary *dictionary = *opened;
    dictionary->format = format;
    dictionary->segments = segments;
    dictionary->is_segments = part == TCB_PART_SEGMENTS;
    TCB_TRY(tcb_seek_open(&dictionary->seek, parser, part, format->point_size, 0,
                          TCB_MAX(group_count(dictionary), 1) - 1, error));
    uint64_t text_size;
    TCB_TRY(walk_list(dictionary, parser, &text_size, error));

    uint64_t table_size = (uint64_t)dictionary->count * sizeof(tcb_string);
    TCB_TRY(tcb_arena_allocate(parser->arena, tcb_size_add(table_size, text_size),
                               &dictionary->strings, error));
    dictionary->entries = (const uint8_t *)dictionary->strings;
    if (format != &plain_list) {
        dictionary->text = (char *)(dictionary->strings + dictionary->count);
        dictionary->text_size = (size_t)text_size;
    }
    return TCB_OK;
}

tcb_status tcb_dictionary_open(tcb_dictionary **dictionary, tcb_parser *parser, tcb_element element,
                               tcb_encoding encoding, tcb_error *error)
{
    if (element != TCB_STRING) {
        size_t width = tcb_raw_width(element);
        TCB_TRY(create_dictionary(dictionary, parser, width, error));
        return tcb_input_take(&parser->in, (uint64_t)(*dictionary)->count * width,
                              &(*dictionary)->entries, error);
    }
    if (encoding == TCB_DICT || encoding == TCB_DICT_RLE)
        return open_list(dictionary, parser, TCB_PART_ENTRIES, &plain_list, NULL, error);
    if (encoding == TCB_DICT_FRONT || encoding == TCB_DICT_FRONT_RLE)
        return open_list(dictionary, parser, TCB_PART_ENTRIES, &tcb_front_coded_list, NULL, error);
    tcb_dictionary *segments;
    TCB_TRY(open_list(&segments, parser, TCB_PART_SEGMENTS, &tcb_front_coded_list, NULL, error));
    return open_list(dictionary, parser, TCB_PART_ENTRIES, &tcb_segment_list, segments, error);
}

/* The entries lie end to end, so each is UTF-8 if the whole is and none starts mid-character. */
static bool spelled_entries_are_utf8(const tcb_string *entries, uint32_t count)
{
    size_t size = 0;
    for (uint32_t i = 0; i < count; i++) {
        if (entries[i].size && ((uint8_t)entries[i].data[0] & 0xC0) == 0x80)
            return false;
        size += entries[i].size;
    }
    return tcb_kernels()->is_utf8((const uint8_t *)entries[0].data, size);
}

static tcb_status build_strings(tcb_dictionary *dictionary, uint32_t group, tcb_error *error)
{
    tcb_position position;
    TCB_TRY(tcb_seek_point(&dictionary->seek, group, &position, error));
    tcb_input start = tcb_block_input(dictionary->block, position.offset);
    tcb_input in = start;
    uint32_t count = entries_in_group(dictionary, group);
    tcb_string *out = dictionary->strings + (size_t)group * TCB_GROUP_SIZE;
    size_t text_at = (size_t)TCB_MIN(position.item, dictionary->text_size);
    TCB_TRY(dictionary->format->build(dictionary, &in, group, count, text_at, out, error));
    TCB_TRY(tcb_block_check(dictionary->block, start.at, in.at, error));
    if (dictionary->text && !dictionary->is_segments && !spelled_entries_are_utf8(out, count))
        return TCB_MALFORMED(&start, error, "a string is not UTF-8, among the entries that start");
    return TCB_OK;
}

static tcb_status check_numbers(tcb_dictionary *dictionary, uint32_t group, tcb_error *error)
{
    size_t from = (size_t)(dictionary->entries - dictionary->block->data) +
                  (size_t)group * TCB_GROUP_SIZE * dictionary->width;
    size_t size = (size_t)entries_in_group(dictionary, group) * dictionary->width;
    return tcb_block_check(dictionary->block, from, from + size, error);
}

/* The caller holds the lock. */
static tcb_status build_groups_locked(tcb_dictionary *dictionary, uint32_t first, uint32_t end,
                                      tcb_error *error)
{
    for (uint32_t group = first; group < end; group++) {
        if (tcb_group_is_built(dictionary, group))
            continue;
        TCB_TRY(dictionary->format ? build_strings(dictionary, group, error)
                                   : check_numbers(dictionary, group, error));
        atomic_fetch_or(&dictionary->built[group / 32], UINT32_C(1) << group % 32);
        atomic_fetch_sub(&dictionary->unbuilt, 1);
    }
    return TCB_OK;
}

static tcb_status build_groups(tcb_dictionary *dictionary, uint32_t first, uint32_t end,
                               tcb_error *error)
{
    if (!atomic_load_explicit(&dictionary->unbuilt, memory_order_acquire))
        return TCB_OK;
    tcb_lock_acquire(&dictionary->lock);
    tcb_status status = build_groups_locked(dictionary, first, end, error);
    tcb_lock_release(&dictionary->lock);
    return status;
}

tcb_status tcb_dictionary_build_group(tcb_dictionary *dictionary, uint32_t group, tcb_error *error)
{
    return build_groups(dictionary, group, group + 1, error);
}

tcb_status tcb_dictionary_build_all(tcb_dictionary *dictionary, tcb_error *error)
{
    if (dictionary->segments)
        TCB_TRY(tcb_dictionary_build_all(dictionary->segments, error));
    return build_groups(dictionary, 0, group_count(dictionary), error);
}

tcb_status tcb_dictionary_build_for(tcb_dictionary *dictionary, const int32_t *codes, size_t count,
                                    tcb_error *error)
{
    uint32_t unbuilt = atomic_load_explicit(&dictionary->unbuilt, memory_order_acquire);
    if (TCB_LIKELY(!unbuilt))
        return TCB_OK;
    /* These codes could need every group that is left, and a whole dictionary needs no tests. */
    if (unbuilt <= count)
        return build_groups(dictionary, 0, group_count(dictionary), error);
    for (size_t i = 0; i < count; i++)
        TCB_TRY(tcb_dictionary_build_entry(dictionary, (uint32_t)codes[i], error));
    return TCB_OK;
}

size_t tcb_dictionary_decoded_size(const tcb_dictionary *dictionary)
{
    if (!dictionary || !dictionary->strings)
        return 0;
    return dictionary->count * sizeof(tcb_string) + dictionary->text_size +
           tcb_dictionary_decoded_size(dictionary->segments);
}

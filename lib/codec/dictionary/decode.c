#include "codec/dictionary/decode.h"

#include "codec/raw/decode.h"
#include "kernels/kernels.h"

enum { SMALLEST_SCANNING_READ = 256, SCANNED_SHARE = 32 };

static tcb_status skip_plain(const tcb_dictionary *dictionary, tcb_input *in, uint32_t first,
                             uint32_t count, tcb_error *error)
{
    (void)dictionary;
    (void)first;
    return tcb_raw_skip(in, TCB_STRING, count, error);
}

static tcb_status measure_plain(tcb_dictionary *dictionary, tcb_input *in, tcb_error *error)
{
    for (uint32_t first = 0; first < dictionary->count; first += TCB_GROUP_SIZE) {
        TCB_TRY(tcb_raw_skip(in, TCB_STRING, tcb_entries_from(dictionary, first, TCB_GROUP_SIZE),
                             error));
        tcb_seek_add(&dictionary->seek, &(tcb_position){.offset = (uint32_t)in->at});
    }
    return TCB_OK;
}

static tcb_status build_plain(tcb_dictionary *dictionary, tcb_input *in, uint32_t first,
                              uint32_t count, size_t *text_used, tcb_error *error)
{
    *text_used = 0;
    return tcb_raw_read(in, TCB_STRING, count, dictionary->strings + first, error);
}

static const tcb_list_format plain_list = {.point_size = TCB_POINT_OFFSET,
                                           .unit_shift = TCB_GROUP_SHIFT,
                                           .skip = skip_plain,
                                           .measure = measure_plain,
                                           .build = build_plain};

static uint32_t unit_count(uint32_t entries, unsigned unit_shift)
{
    return (entries + (1U << unit_shift) - 1) >> unit_shift;
}

static tcb_status create_dictionary(tcb_dictionary **created, tcb_parser *parser, size_t width,
                                    unsigned unit_shift, tcb_error *error)
{
    tcb_input at_count = parser->in;
    uint32_t count;
    TCB_TRY(tcb_parse_count(parser, &count, error));
    if (count > tcb_input_left(&parser->in))
        return TCB_MALFORMED(&at_count, error, "a dictionary has more entries than bytes");

    tcb_dictionary *dictionary;
    TCB_TRY(tcb_arena_allocate_zeroed(parser->arena, sizeof *dictionary, &dictionary, error));
    TCB_TRY(tcb_checklist_open(&dictionary->units, unit_count(count, unit_shift), parser->arena,
                               error));
    dictionary->count = count;
    dictionary->width = (uint32_t)width;
    dictionary->unit_shift = unit_shift;
    dictionary->block = parser->block;
    *created = dictionary;
    return TCB_OK;
}

static uint32_t last_group(const tcb_dictionary *dictionary)
{
    return (TCB_MAX(dictionary->count, 1) - 1) / TCB_GROUP_SIZE;
}

/* Puts `in` at `entry`, and `*from` at the first byte that getting there looked at. */
static tcb_status reach_entry(const tcb_dictionary *dictionary, uint32_t group, uint32_t entry,
                              tcb_input *in, size_t *from, tcb_error *error)
{
    tcb_position point;
    TCB_TRY(tcb_seek_point(&dictionary->seek, group, &point, error));
    *in = tcb_block_input(dictionary->block, point.offset);
    *from = in->at;
    uint32_t first = group * TCB_GROUP_SIZE;
    return dictionary->format->skip(dictionary, in, first, entry - first, error);
}

/* Finds the list's end and the size of its text. */
static tcb_status find_list_end(tcb_dictionary *dictionary, tcb_parser *parser, tcb_error *error)
{
    size_t from = parser->in.at;
    if (parser->stored.home) {
        if (tcb_seek_known(&dictionary->seek) != last_group(dictionary))
            return TCB_MALFORMED(&parser->in, error, "the seek points do not fit the dictionary");
        dictionary->text_size =
            dictionary->is_segments ? parser->stored.segment_text : parser->stored.entry_text;
        TCB_TRY(reach_entry(dictionary, last_group(dictionary), dictionary->count, &parser->in,
                            &from, error));
    } else {
        /* A segment list keeps a spare size of 0 at its end, which measuring the entries uses. */
        uint64_t sizes_size = ((uint64_t)dictionary->count + 1) * sizeof *dictionary->sizes;
        if (dictionary->is_segments)
            TCB_TRY(
                tcb_arena_allocate_zeroed(parser->arena, sizes_size, &dictionary->sizes, error));
        TCB_TRY(dictionary->format->measure(dictionary, &parser->in, error));
    }
    return tcb_block_check(parser->block, from, parser->in.at, error);
}

static tcb_status open_list(tcb_dictionary **opened, tcb_parser *parser, tcb_stream_role role,
                            const tcb_list_format *format, tcb_dictionary *segments,
                            tcb_error *error)
{
    TCB_TRY(create_dictionary(opened, parser, sizeof(tcb_string), format->unit_shift, error));
    tcb_dictionary *dictionary = *opened;
    dictionary->format = format;
    dictionary->segments = segments;
    dictionary->is_segments = role == TCB_ROLE_SEGMENTS;
    TCB_TRY(tcb_seek_open(&dictionary->seek, parser, role, format->point_size, 0,
                          last_group(dictionary), error));
    TCB_TRY(find_list_end(dictionary, parser, error));

    uint64_t size = (uint64_t)dictionary->count * sizeof(tcb_string) + TCB_TEXT_SLACK;
    TCB_TRY(tcb_arena_allocate(parser->arena, tcb_size_add(size, dictionary->text_size),
                               &dictionary->strings, error));
    dictionary->entries = (const uint8_t *)dictionary->strings;
    if (format->spelled)
        dictionary->text = (char *)(dictionary->strings + dictionary->count);
    return TCB_OK;
}

tcb_status tcb_dictionary_open(tcb_dictionary **dictionary, tcb_parser *parser, tcb_element element,
                               tcb_encoding encoding, tcb_error *error)
{
    if (element != TCB_STRING) {
        size_t width = tcb_raw_width(element);
        TCB_TRY(create_dictionary(dictionary, parser, width, TCB_GROUP_SHIFT, error));
        return tcb_input_take(&parser->in, (uint64_t)(*dictionary)->count * width,
                              &(*dictionary)->entries, error);
    }
    if (encoding == TCB_DICT || encoding == TCB_DICT_RLE)
        return open_list(dictionary, parser, TCB_ROLE_ENTRIES, &plain_list, NULL, error);
    if (encoding == TCB_DICT_FRONT || encoding == TCB_DICT_FRONT_RLE)
        return open_list(dictionary, parser, TCB_ROLE_ENTRIES, &tcb_front_coded_list, NULL, error);
    tcb_dictionary *segments;
    TCB_TRY(open_list(&segments, parser, TCB_ROLE_SEGMENTS, &tcb_front_coded_list, NULL, error));
    return open_list(dictionary, parser, TCB_ROLE_ENTRIES, &tcb_segment_list, segments, error);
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

/* Where building stands in a list: `in` is at `entry`. */
typedef struct list_place {
    uint32_t entry;
    tcb_input in;
} list_place;

static tcb_status build_strings(tcb_dictionary *dictionary, list_place *place, uint32_t first,
                                uint32_t count, tcb_error *error)
{
    size_t from = place->in.at;
    if (place->entry != first)
        TCB_TRY(reach_entry(dictionary, first / TCB_GROUP_SIZE, first, &place->in, &from, error));
    tcb_input start = place->in;
    size_t text_used = dictionary->text_used;
    TCB_TRY(dictionary->format->build(dictionary, &place->in, first, count, &text_used, error));
    TCB_TRY(tcb_block_check(dictionary->block, from, place->in.at, error));
    if (dictionary->text && !dictionary->is_segments &&
        !spelled_entries_are_utf8(dictionary->strings + first, count))
        return TCB_MALFORMED(&start, error, "a string is not UTF-8, among the entries that start");
    dictionary->text_used = text_used;
    place->entry = first + count;
    return TCB_OK;
}

static tcb_status check_numbers(tcb_dictionary *dictionary, uint32_t first, uint32_t count,
                                tcb_error *error)
{
    size_t width = dictionary->width;
    size_t from = (size_t)(dictionary->entries - dictionary->block->data) + first * width;
    return tcb_block_check(dictionary->block, from, from + count * width, error);
}

static tcb_status build_units(tcb_dictionary *dictionary, uint32_t first, uint32_t end,
                              tcb_error *error)
{
    uint32_t unit_size = 1U << dictionary->unit_shift;
    list_place place = {.entry = UINT32_MAX};
    for (first &= ~(unit_size - 1); first < end; first += unit_size) {
        if (tcb_entry_is_built(dictionary, first))
            continue;
        uint32_t count = tcb_entries_from(dictionary, first, unit_size);
        TCB_TRY(dictionary->format ? build_strings(dictionary, &place, first, count, error)
                                   : check_numbers(dictionary, first, count, error));
        tcb_checklist_mark(&dictionary->units, first >> dictionary->unit_shift);
    }
    return TCB_OK;
}

static tcb_status build_locked(tcb_dictionary *dictionary, uint32_t first, uint32_t end,
                               bool all_segments, tcb_error *error)
{
    if (tcb_dictionary_is_built(dictionary))
        return TCB_OK;
    /* This lock covers the segments too, since spelling reads a little past each one. */
    tcb_lock_acquire(&dictionary->lock);
    tcb_dictionary *segments = all_segments ? dictionary->segments : NULL;
    tcb_status status = segments ? build_units(segments, 0, segments->count, error) : TCB_OK;
    if (status == TCB_OK)
        status = build_units(dictionary, first, end, error);
    tcb_lock_release(&dictionary->lock);
    return status;
}

tcb_status tcb_dictionary_build_range(tcb_dictionary *dictionary, size_t first, size_t end,
                                      tcb_error *error)
{
    return first < end ? build_locked(dictionary, (uint32_t)first, (uint32_t)end, false, error)
                       : TCB_OK;
}

tcb_status tcb_dictionary_build_all(tcb_dictionary *dictionary, tcb_error *error)
{
    return build_locked(dictionary, 0, dictionary->count, true, error);
}

/* Units are several times cheaper to build in order than at random, so large reads build them all
 * once they have asked for a good share. A cell never does. */
static bool is_being_scanned(const tcb_dictionary *dictionary, uint32_t unbuilt, size_t count)
{
    uint32_t units = dictionary->units.count;
    return count >= SMALLEST_SCANNING_READ && units - unbuilt + count >= units / SCANNED_SHARE;
}

tcb_status tcb_dictionary_build_for(tcb_dictionary *dictionary, const int32_t *codes, size_t count,
                                    bool neighbours, tcb_error *error)
{
    uint32_t unbuilt = tcb_checklist_pending(&dictionary->units);
    if (TCB_LIKELY(!unbuilt))
        return TCB_OK;
    if (neighbours && (unbuilt <= count || is_being_scanned(dictionary, unbuilt, count)))
        return tcb_dictionary_build_all(dictionary, error);
    for (size_t i = 0; i < count; i++)
        TCB_TRY(tcb_dictionary_build_entry(dictionary, (uint32_t)codes[i], error));
    return TCB_OK;
}

static size_t list_size(const tcb_dictionary *list)
{
    return list && list->strings ? list->count * sizeof(tcb_string) + (size_t)list->text_size : 0;
}

size_t tcb_dictionary_decoded_size(const tcb_dictionary *dictionary)
{
    return list_size(dictionary) + list_size(dictionary->segments);
}

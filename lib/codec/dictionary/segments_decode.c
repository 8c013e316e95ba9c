/* Segment lists, in which an entry is joined from the pieces of a front-coded list. An entry can
 * need many groups of those, so entries are built one at a time. */
#include "codec/dictionary/decode.h"
#include "codec/raw/decode.h"
#include "kernels/kernels.h"

static const char piece_fault[] = "an index is outside the list of segments";

static tcb_status skip_joined(const tcb_dictionary *dictionary, tcb_input *in, uint32_t first,
                              uint32_t count, tcb_error *error)
{
    (void)dictionary;
    (void)first;
    for (; count; count--) {
        uint32_t pieces;
        TCB_TRY(tcb_input_count(in, &pieces, error));
        TCB_TRY(tcb_raw_skip(in, TCB_ENUM, pieces, error));
    }
    return TCB_OK;
}

/* The list is nothing but counters, so measuring decodes them in tiles. */
typedef struct counter_tile {
    tcb_input in; /* at counter `next` of the tile */
    int32_t tile[TCB_TILE];
    size_t count;
    size_t next;
    uint32_t pieces_left; /* in the current entry */
    uint32_t entries_begun;
} counter_tile;

/* Hops from one entry's count to the next, and returns where it stopped: at the end of the tile or
 * of entry `last`, or at a negative count. Each count becomes `blank`, so that what was passed
 * holds only indexes. */
static size_t blank_counts(counter_tile *walk, uint32_t last, int32_t blank)
{
    uint64_t at = (uint64_t)walk->next + walk->pieces_left;
    uint32_t begun = walk->entries_begun;
    for (; at < walk->count && begun < last && walk->tile[at] >= 0; begun++) {
        uint32_t pieces = (uint32_t)walk->tile[at];
        walk->tile[at] = blank;
        at += (uint64_t)pieces + 1;
    }
    size_t end = (size_t)TCB_MIN(at, walk->count);
    walk->entries_begun = begun;
    walk->pieces_left = (uint32_t)(at - end);
    return end;
}

/* `in` is at the first of `indexes`, one of which is above `most`. */
static TCB_COLD tcb_status refuse_index(tcb_input *in, const int32_t *indexes, uint32_t most,
                                        tcb_error *error)
{
    size_t valid = 0;
    while ((uint32_t)indexes[valid] <= most)
        valid++;
    TCB_TRY(tcb_raw_skip(in, TCB_ENUM, valid, error));
    return TCB_MALFORMED(in, error, "%s", piece_fault);
}

static tcb_status measure_stretch(counter_tile *walk, tcb_dictionary *dictionary, uint32_t last,
                                  tcb_error *error)
{
    const tcb_kernel_table *kernels = tcb_kernels();
    const tcb_dictionary *segments = dictionary->segments;
    const int32_t *indexes = walk->tile + walk->next;
    /* The spare size after the last is 0. Building refuses a stored index that names it. */
    size_t count = blank_counts(walk, last, (int32_t)segments->count) - walk->next;
    if (!count)
        return TCB_MALFORMED(&walk->in, error, "a count or length is negative");
    if (!kernels->all_below(indexes, count, segments->count + 1))
        return refuse_index(&walk->in, indexes, segments->count, error);

    TCB_LINE_ALIGNED int32_t sizes[TCB_TILE];
    tcb_summary32 summary = {INT32_MAX, INT32_MIN, 0};
    kernels->gather(segments->sizes, sizeof *sizes, indexes, sizes, count);
    kernels->summarize32(sizes, NULL, count, &summary);
    dictionary->text_size += (uint64_t)summary.sum;
    walk->next += count;
    return tcb_raw_skip(&walk->in, TCB_ENUM, count, error);
}

static tcb_status measure_joined(tcb_dictionary *dictionary, tcb_input *in, tcb_error *error)
{
    counter_tile walk;
    walk.in = *in;
    walk.count = walk.next = walk.entries_begun = walk.pieces_left = 0;
    for (uint32_t first = 0; first < dictionary->count; first += TCB_GROUP_SIZE) {
        uint32_t last = first + tcb_entries_from(dictionary, first, TCB_GROUP_SIZE);
        while (walk.pieces_left || walk.entries_begun < last) {
            if (walk.next == walk.count) {
                walk.count = tcb_kernels()
                                 ->decode_varints(tcb_input_next(&walk.in),
                                                  tcb_input_left(&walk.in), walk.tile, TCB_TILE)
                                 .items;
                walk.next = 0;
            }
            if (!walk.count)
                return tcb_input_pass_counter(&walk.in, 0, error);
            TCB_TRY(measure_stretch(&walk, dictionary, last, error));
        }
        tcb_seek_add(&dictionary->seek, &(tcb_position){.offset = (uint32_t)walk.in.at});
    }
    in->at = walk.in.at;
    return TCB_OK;
}

static tcb_status build_joined(tcb_dictionary *dictionary, tcb_input *in, uint32_t first,
                               uint32_t count, size_t *text_used, tcb_error *error)
{
    (void)count;
    tcb_dictionary *segments = dictionary->segments;
    bool all_built = tcb_dictionary_is_built(segments);
    /* A group for each piece is much fresh memory, which pays only if more entries follow. */
    enum { FEW_ENTRIES = 4 };
    bool by_groups = all_built || !segments->sizes ||
                     dictionary->count - tcb_checklist_pending(&dictionary->units) >= FEW_ENTRIES;
    tcb_input local = *in; /* copies stay in registers */
    size_t used = *text_used;
    uint32_t pieces;
    TCB_TRY(tcb_input_count(&local, &pieces, error));
    for (; pieces; pieces--) {
        uint32_t index;
        char *text;
        tcb_input at_index = local;
        TCB_TRY(tcb_input_count(&local, &index, error));
        if (TCB_UNLIKELY(index >= segments->count))
            return TCB_MALFORMED(&at_index, error, "%s", piece_fault);
        if (!by_groups) {
            uint32_t size = segments->sizes[index];
            TCB_TRY(tcb_dictionary_claim(dictionary, &local, &used, size, &text, error));
            TCB_TRY(tcb_spell_front_entry(segments, in, index, text, size, error));
            continue;
        }
        if (!all_built)
            TCB_TRY(tcb_dictionary_build_entry(segments, index, error));
        tcb_string piece = segments->strings[index];
        TCB_TRY(tcb_dictionary_claim(dictionary, &local, &used, piece.size, &text, error));
        tcb_spell(text, piece.data, piece.size, TCB_TEXT_SLACK);
    }
    dictionary->strings[first] = (tcb_string){dictionary->text + *text_used, used - *text_used};
    in->at = local.at;
    *text_used = used;
    return TCB_OK;
}

const tcb_list_format tcb_segment_list = {.point_size = TCB_POINT_OFFSET,
                                          .spelled = true,
                                          .skip = skip_joined,
                                          .measure = measure_joined,
                                          .build = build_joined};

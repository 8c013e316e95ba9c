/* Segment lists, in which an entry is joined from the pieces of a front-coded list. An entry can
 * need many groups of those, so entries are built one at a time. */
#include "decode/dictionary.h"
#include "decode/raw.h"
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

/* The list is nothing but counters, so a survey decodes them in tiles. */
typedef struct survey {
    tcb_input in; /* at counter `passed` of the tile */
    int32_t tile[TCB_TILE];
    size_t count;
    size_t passed;
    size_t next;
    uint32_t pieces_left; /* in the current entry */
    uint32_t entries_begun;
    uint64_t text_size;
} survey;

static void catch_up(survey *walk)
{
    walk->in.at += tcb_kernels()
                       ->skip_varints(tcb_input_next(&walk->in), tcb_input_left(&walk->in),
                                      walk->next - walk->passed)
                       .bytes;
    walk->passed = walk->next;
}

/* Takes the tile's counters up to its end, or to the end of entry `last`. Entries are short, so
 * one loop without a branch on their ends is quicker than a loop for each. */
static tcb_status survey_counters(survey *walk, const tcb_dictionary *segments, uint32_t last,
                                  tcb_error *error)
{
    uint32_t left = walk->pieces_left;
    uint32_t begun = walk->entries_begun;
    uint64_t text_size = 0;
    size_t at = walk->next;
    for (; at < walk->count && (left | (begun ^ last)); at++) {
        uint32_t counter = (uint32_t)walk->tile[at];
        uint32_t is_piece = 0 - (uint32_t)(left != 0);
        if (TCB_UNLIKELY(counter >= (is_piece & segments->count) + (~is_piece & 1U << 31))) {
            walk->next = at;
            catch_up(walk);
            return TCB_MALFORMED(&walk->in, error, "%s",
                                 left ? piece_fault : "a count or length is negative");
        }
        text_size += segments->sizes[counter & is_piece] & is_piece;
        begun += is_piece + 1;
        left = left ? left - 1 : counter;
    }
    walk->pieces_left = left;
    walk->entries_begun = begun;
    walk->next = at;
    walk->text_size += text_size;
    catch_up(walk);
    return TCB_OK;
}

static tcb_status survey_joined(tcb_dictionary *dictionary, tcb_input *in, tcb_error *error)
{
    survey walk;
    walk.in = *in;
    walk.count = walk.passed = walk.next = 0;
    walk.text_size = walk.entries_begun = walk.pieces_left = 0;
    for (uint32_t first = 0; first < dictionary->count; first += TCB_GROUP_SIZE) {
        uint32_t last = first + tcb_entries_from(dictionary, first, TCB_GROUP_SIZE);
        while (walk.pieces_left || walk.entries_begun < last) {
            if (walk.next == walk.count) {
                walk.count = tcb_kernels()
                                 ->decode_varints(tcb_input_next(&walk.in),
                                                  tcb_input_left(&walk.in), walk.tile, TCB_TILE)
                                 .items;
                walk.passed = walk.next = 0;
            }
            if (!walk.count)
                return tcb_input_pass_counter(&walk.in, 0, error);
            TCB_TRY(survey_counters(&walk, dictionary->segments, last, error));
        }
        tcb_seek_add(&dictionary->seek, &(tcb_position){.offset = (uint32_t)walk.in.at});
    }
    in->at = walk.in.at;
    dictionary->text_size = walk.text_size;
    return TCB_OK;
}

static tcb_status build_joined(tcb_dictionary *dictionary, tcb_input *in, uint32_t first,
                               uint32_t count, size_t *text_used, tcb_error *error)
{
    (void)count;
    tcb_dictionary *segments = dictionary->segments;
    size_t start = *text_used;
    uint32_t pieces;
    TCB_TRY(tcb_input_count(in, &pieces, error));
    for (; pieces; pieces--) {
        uint32_t index;
        char *text;
        TCB_TRY(tcb_input_count(in, &index, error));
        if (TCB_UNLIKELY(index >= segments->count))
            return TCB_MALFORMED(in, error, "%s", piece_fault);
        TCB_TRY(tcb_dictionary_build_entry(segments, index, error));
        tcb_string piece = segments->strings[index];
        TCB_TRY(tcb_dictionary_claim(dictionary, in, text_used, piece.size, &text, error));
        tcb_spell(text, piece.data, piece.size, TCB_TEXT_SLACK);
    }
    dictionary->strings[first] = (tcb_string){dictionary->text + start, *text_used - start};
    return TCB_OK;
}

const tcb_list_format tcb_segment_list = {.point_size = TCB_POINT_OFFSET,
                                          .spelled = true,
                                          .skip = skip_joined,
                                          .survey = survey_joined,
                                          .build = build_joined};

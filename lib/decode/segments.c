/* Segment lists, in which an entry is joined from the pieces of a front-coded list. */
#include "decode/dictionary.h"

TCB_INLINE tcb_status read_piece(tcb_dictionary *segments, tcb_input *in, tcb_string *piece,
                                 tcb_error *error)
{
    uint32_t index;
    TCB_TRY(tcb_input_count(in, &index, error));
    if (TCB_UNLIKELY(index >= segments->count))
        return TCB_MALFORMED(in, error, "an index is outside the list of segments");
    TCB_TRY(tcb_dictionary_build_entry(segments, index, error));
    *piece = segments->strings[index];
    return TCB_OK;
}

static tcb_status pass_joined(tcb_dictionary *dictionary, tcb_input *in, uint32_t group,
                              uint32_t count, tcb_position *position, tcb_error *error)
{
    (void)group;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t pieces;
        TCB_TRY(tcb_input_count(in, &pieces, error));
        for (; pieces; pieces--) {
            tcb_string piece;
            TCB_TRY(read_piece(dictionary->segments, in, &piece, error));
            position->item = tcb_size_add(position->item, piece.size);
        }
    }
    return TCB_OK;
}

static tcb_status build_joined(tcb_dictionary *dictionary, tcb_input *in, uint32_t group,
                               uint32_t count, size_t text_at, tcb_string *out, tcb_error *error)
{
    (void)group;
    for (uint32_t i = 0; i < count; i++) {
        size_t start = text_at;
        uint32_t pieces;
        TCB_TRY(tcb_input_count(in, &pieces, error));
        for (; pieces; pieces--) {
            tcb_string piece;
            char *text;
            TCB_TRY(read_piece(dictionary->segments, in, &piece, error));
            TCB_TRY(tcb_dictionary_claim(dictionary, in, &text_at, piece.size, &text, error));
            memcpy(text, piece.data, piece.size);
        }
        out[i] = (tcb_string){dictionary->text + start, text_at - start};
    }
    return TCB_OK;
}

const tcb_list_format tcb_segment_list = {TCB_POINT_ITEM, pass_joined, build_joined};

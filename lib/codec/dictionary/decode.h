/* Dictionaries without stored offsets. Entries are built, or for numbers just checked, a few at a
 * time as codes call for them, so one cell never costs a whole dictionary. Each group of strings
 * starts at a seek point.
 */
#ifndef TCB_CODEC_DICTIONARY_DECODE_H
#define TCB_CODEC_DICTIONARY_DECODE_H

#include "codec/seek.h"

enum {
    TCB_GROUP_SHIFT = 5, /* this is part of the stored format */
    TCB_GROUP_SIZE = 1 << TCB_GROUP_SHIFT,
    TCB_TEXT_SLACK = 16 /* after `text`, so that short copies can be of one size */
};

typedef struct tcb_dictionary tcb_dictionary;

/* What differs between plain, front-coded and segment lists. */
typedef struct tcb_list_format {
    tcb_point_size point_size;
    bool spelled; /* its entries are written out into `text` */
    /* Entries are built 1 << unit_shift at a time, which is a group or a single one. */
    unsigned unit_shift;
    /* Passes `count` entries from `first`, all in one group. */
    tcb_status (*skip)(const tcb_dictionary *dictionary, tcb_input *in, uint32_t first,
                       uint32_t count, tcb_error *error);
    /* Passes all entries, adding the seek points and adding up `text_size`. */
    tcb_status (*measure)(tcb_dictionary *dictionary, tcb_input *in, tcb_error *error);
    /* Builds a unit, spelling any text from `*text_used` on. */
    tcb_status (*build)(tcb_dictionary *dictionary, tcb_input *in, uint32_t first, uint32_t count,
                        size_t *text_used, tcb_error *error);
} tcb_list_format;

extern const tcb_list_format tcb_front_coded_list;
extern const tcb_list_format tcb_segment_list;

struct tcb_dictionary {
    const uint8_t *entries; /* `count` values of the element's C type, at any alignment */
    uint32_t count;
    uint32_t width;
    unsigned unit_shift;
    tcb_checklist units;
    tcb_lock lock;
    tcb_block *block;

    const tcb_list_format *format; /* NULL for numbers, which stay in the block */
    tcb_string *strings;
    char *text; /* NULL if the strings point into the block */
    uint64_t text_size;
    size_t text_used;
    tcb_seek seek;

    tcb_dictionary *segments;
    bool is_segments; /* these entries are pieces, which need not be UTF-8 */
    uint32_t *sizes;  /* of each piece, if the list was measured */
};

/* Leaves the parser after the dictionary of any DICT encoding. */
TCB_MUST_CHECK tcb_status tcb_dictionary_open(tcb_dictionary **dictionary, tcb_parser *parser,
                                              tcb_element element, tcb_encoding encoding,
                                              tcb_error *error);

TCB_MUST_CHECK tcb_status tcb_dictionary_build_range(tcb_dictionary *dictionary, size_t first,
                                                     size_t end, tcb_error *error);
TCB_MUST_CHECK tcb_status tcb_dictionary_build_all(tcb_dictionary *dictionary, tcb_error *error);

/* Builds what these codes, all below the count, need. Codes of neighbouring rows may be a sign that
 * all the rest will be needed too. */
TCB_MUST_CHECK tcb_status tcb_dictionary_build_for(tcb_dictionary *dictionary, const int32_t *codes,
                                                   size_t count, bool neighbours, tcb_error *error);

/* Writes the first `size` bytes of an entry of a front-coded list, and builds nothing. `in` is for
 * messages. */
TCB_MUST_CHECK tcb_status tcb_spell_front_entry(const tcb_dictionary *list, const tcb_input *in,
                                                uint32_t index, char *text, uint32_t size,
                                                tcb_error *error);

/* How many of `most` entries from `first` there are. */
TCB_INLINE uint32_t tcb_entries_from(const tcb_dictionary *dictionary, uint32_t first,
                                     uint32_t most)
{
    return TCB_MIN(dictionary->count - first, most);
}

TCB_INLINE bool tcb_dictionary_is_built(const tcb_dictionary *dictionary)
{
    return !tcb_checklist_pending(&dictionary->units);
}

TCB_INLINE bool tcb_entry_is_built(const tcb_dictionary *dictionary, uint32_t code)
{
    return tcb_checklist_is_done(&dictionary->units, code >> dictionary->unit_shift);
}

TCB_INLINE tcb_status tcb_dictionary_build_entry(tcb_dictionary *dictionary, uint32_t code,
                                                 tcb_error *error)
{
    if (TCB_LIKELY(tcb_entry_is_built(dictionary, code)))
        return TCB_OK;
    return tcb_dictionary_build_range(dictionary, code, (size_t)code + 1, error);
}

/* Claims the next `size` bytes of `text`. The sizes were added up on opening, but the bytes may
 * have changed since. */
TCB_INLINE tcb_status tcb_dictionary_claim(const tcb_dictionary *dictionary, const tcb_input *in,
                                           size_t *text_used, uint64_t size, char **text,
                                           tcb_error *error)
{
    if (TCB_UNLIKELY(size > dictionary->text_size - *text_used))
        return TCB_MALFORMED(in, error, "a dictionary is larger than it was found to be");
    *text = dictionary->text + *text_used;
    *text_used += (size_t)size;
    return TCB_OK;
}

/* Copies into claimed text. If the source has TCB_TEXT_SLACK `readable` bytes, a short copy takes
 * them all, which is far quicker than an exact one. */
TCB_INLINE void tcb_spell(char *text, const char *from, size_t size, size_t readable)
{
    if (TCB_LIKELY(size <= TCB_TEXT_SLACK && readable >= TCB_TEXT_SLACK))
        memmove(text, from, TCB_TEXT_SLACK);
    else
        memcpy(text, from, size);
}

/* The memory that holds decoded entries. */
size_t tcb_dictionary_decoded_size(const tcb_dictionary *dictionary);

#endif

/* Dictionaries. Entries are built, or for numbers just checked, a group at a time as codes call for
 * them, so one cell never costs a whole dictionary.
 *
 * Each group of strings starts at a seek point. Where entries are spelled out into `text`, the
 * point's `item` is the size of those before it.
 */
#ifndef TCB_DECODE_DICTIONARY_H
#define TCB_DECODE_DICTIONARY_H

#include "decode/seek.h"

/* This is part of the stored format. */
enum { TCB_GROUP_SIZE = 32 };

typedef struct tcb_dictionary tcb_dictionary;

/* What differs between plain, front-coded and segment lists. */
typedef struct tcb_list_format {
    tcb_point_size point_size;
    /* Passes the `count` entries of a group, and leaves the next group's point in `position`. */
    tcb_status (*pass)(tcb_dictionary *dictionary, tcb_input *in, uint32_t group, uint32_t count,
                       tcb_position *position, tcb_error *error);
    /* Builds them in `out`, spelling any text from `text_at`. */
    tcb_status (*build)(tcb_dictionary *dictionary, tcb_input *in, uint32_t group, uint32_t count,
                        size_t text_at, tcb_string *out, tcb_error *error);
} tcb_list_format;

extern const tcb_list_format tcb_front_coded_list;
extern const tcb_list_format tcb_segment_list;

struct tcb_dictionary {
    const uint8_t *entries; /* `count` values of the element's C type, at any alignment */
    uint32_t count;
    uint32_t width;
    _Atomic uint32_t unbuilt; /* groups */
    _Atomic uint32_t *built;  /* a bit per group */
    tcb_lock lock;
    tcb_block *block;

    const tcb_list_format *format; /* NULL for numbers, which stay in the block */
    tcb_string *strings;
    char *text; /* NULL if the strings point into the block */
    size_t text_size;
    bool is_segments; /* these entries are pieces, which need not be UTF-8 */
    tcb_dictionary *segments;
    tcb_seek seek;
};

/* Leaves the parser after the dictionary of any DICT encoding. */
TCB_MUST_CHECK tcb_status tcb_dictionary_open(tcb_dictionary **dictionary, tcb_parser *parser,
                                              tcb_element element, tcb_encoding encoding,
                                              tcb_error *error);

TCB_MUST_CHECK tcb_status tcb_dictionary_build_group(tcb_dictionary *dictionary, uint32_t group,
                                                     tcb_error *error);
TCB_MUST_CHECK tcb_status tcb_dictionary_build_all(tcb_dictionary *dictionary, tcb_error *error);

/* Builds what these codes, all below the count, need. */
TCB_MUST_CHECK tcb_status tcb_dictionary_build_for(tcb_dictionary *dictionary, const int32_t *codes,
                                                   size_t count, tcb_error *error);

TCB_INLINE bool tcb_group_is_built(const tcb_dictionary *dictionary, uint32_t group)
{
    uint32_t word = atomic_load_explicit(&dictionary->built[group / 32], memory_order_acquire);
    return word >> group % 32 & 1;
}

TCB_INLINE tcb_status tcb_dictionary_build_entry(tcb_dictionary *dictionary, uint32_t code,
                                                 tcb_error *error)
{
    if (TCB_LIKELY(tcb_group_is_built(dictionary, code / TCB_GROUP_SIZE)))
        return TCB_OK;
    return tcb_dictionary_build_group(dictionary, code / TCB_GROUP_SIZE, error);
}

/* Claims the next `size` bytes of `text`. The sizes were added up on opening, but the bytes may
 * have changed since. */
static inline tcb_status tcb_dictionary_claim(const tcb_dictionary *dictionary, const tcb_input *in,
                                              size_t *text_at, uint64_t size, char **text,
                                              tcb_error *error)
{
    if (TCB_UNLIKELY(!tcb_within(*text_at, size, dictionary->text_size)))
        return TCB_MALFORMED(in, error, "a dictionary is larger than it was found to be");
    *text = dictionary->text + *text_at;
    *text_at += (size_t)size;
    return TCB_OK;
}

/* The memory that holds decoded entries. */
size_t tcb_dictionary_decoded_size(const tcb_dictionary *dictionary);

#endif

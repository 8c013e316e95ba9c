/* A frame's stored form, which only the files of tcb_list know. It never leaves the process. */
#ifndef TCB_CODEC_ENCODER_FRAME_H
#define TCB_CODEC_ENCODER_FRAME_H

#include "base/arith.h"
#include "codec/encoder/list.h"

typedef enum tcb_frame_form {
    TCB_FRAME_PLAIN,  /* the values */
    TCB_FRAME_PACKED, /* each value less the base, in `bits` bits */
    TCB_FRAME_RUNS,   /* the value of each run, then a uint16 for where each ends */
    TCB_FRAME_STRINGS /* a uint32 size for each entry, any codes or runs of them, the text */
} tcb_frame_form;

/* Runs this long on average are stored as runs, which is what keeps absent values cheap. */
enum { TCB_SHORTEST_FRAME_RUNS = 16 };

/* The body follows, padded to a multiple of 8 bytes so that every frame is aligned. */
typedef struct tcb_frame_header {
    uint64_t size; /* of the body, with its padding */
    int64_t base;
    uint16_t count;
    uint16_t runs;
    uint16_t entries;
    uint8_t form;
    uint8_t bits;
} tcb_frame_header;

/* Stores the header of the open frame, whose body has `size` bytes, and gives room for the body
 * and TCB_ENCODE_SLACK. */
TCB_MUST_CHECK tcb_status tcb_frame_store(tcb_list *list, tcb_frame_header header, uint64_t size,
                                          uint8_t **body, tcb_error *error);

/* For numbers and uuids, then for strings: adding values that the open frame has room for, storing
 * that frame, and expanding a stored one into `room`. Adding strings lowers `*count` if the text
 * fills up. */
TCB_MUST_CHECK tcb_status tcb_number_frame_add(tcb_list *list, const void *values,
                                               const uint8_t *presence, size_t first, size_t count,
                                               tcb_error *error);
TCB_MUST_CHECK tcb_status tcb_number_frame_store(tcb_list *list, tcb_error *error);
tcb_frame tcb_number_frame_expand(const tcb_frame_header *header, size_t width, void *room);

TCB_MUST_CHECK tcb_status tcb_string_frame_add(tcb_list *list, const tcb_string *strings,
                                               const uint8_t *presence, size_t first, size_t *count,
                                               tcb_error *error);
TCB_MUST_CHECK tcb_status tcb_string_frame_store(tcb_list *list, tcb_error *error);
tcb_frame tcb_string_frame_expand(const tcb_frame_header *header, bool entries_only, void *room);

/* The room that expanding needs for each string: itself, an entry and a code. */
enum { TCB_EXPANDED_STRING_SIZE = 2 * sizeof(tcb_string) + sizeof(uint16_t) };

/* Where the run of equal values that includes index `at` ends. Quick for long runs. */
TCB_INLINE size_t tcb_run_end(const void *values, size_t width, size_t at, size_t count)
{
    enum { STEP = 32 };
    const uint8_t *next = (const uint8_t *)values + (at + 1) * width;
    const uint8_t *end = (const uint8_t *)values + count * width;
    for (; end - next >= STEP; next += STEP) {
        uint64_t differences = 0;
        TCB_UNROLL
        for (size_t i = 0; i < STEP; i += sizeof differences)
            differences |= tcb_load_u64(next + i) ^ tcb_load_u64(next + i - width);
        if (differences)
            break;
    }
    while (next < end && memcmp(next, next - width, width) == 0)
        next += width;
    return (size_t)(next - (const uint8_t *)values) / width;
}

/* Whether the open frame should be stored before it takes another entry. */
static inline bool tcb_frame_text_is_full(const tcb_list *list, size_t text_size, size_t entries)
{
    /* A few long strings get the chance to repeat. */
    enum { USUAL_TEXT = 48 << 10, FEW_ENTRIES = 16, MOST_TEXT = 4 << 20 };
    return text_size > USUAL_TEXT &&
           (list->is_brief || entries >= FEW_ENTRIES || text_size > MOST_TEXT);
}

#endif

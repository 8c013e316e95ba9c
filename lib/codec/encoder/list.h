/* A list of values that is appended to and then read in order, at any size.
 *
 * Values gather in an open frame, which is then compacted into a spool: numbers as runs or packed
 * bits, and strings with the repeats that were noticed stored once. That saves more in page faults
 * than it costs. Where frames end depends on how the values were appended, so no output may depend
 * on frames.
 */
#ifndef TCB_CODEC_ENCODER_LIST_H
#define TCB_CODEC_ENCODER_LIST_H

#include "codec/encoder/spool.h"

/* The most values in a frame, which keeps one in the nearest cache. */
enum { TCB_FRAME_VALUES = 1024 };

/* What is known of a list's values without reading them. */
typedef struct tcb_list_summary {
    int64_t min; /* of numbers, taken as integers; `max` is also the size of the longest string */
    int64_t max;
    int64_t last;
    uint64_t runs;     /* of equal numbers */
    uint64_t raw_size; /* of strings in their RAW form */
} tcb_list_summary;

/* How far a list has grown. */
typedef struct tcb_list_end {
    uint64_t count;
    tcb_list_summary summary; /* of the values in the spool */
    size_t open;              /* the values in the open frame */
    size_t entries;           /* the strings stored there */
} tcb_list_end;

typedef struct tcb_list {
    tcb_ctype ctype; /* as appended. A bool is held and read as an int32 */
    size_t width;    /* of a value as it is read */
    bool is_text;    /* strings must be UTF-8 */
    bool is_brief; /* many such lists are read at once, so a frame takes no more text than usual */
    tcb_list_end end;
    tcb_spool frames;

    tcb_buffer open;   /* numbers; for strings, a uint16 code each */
    tcb_buffer bounds; /* for strings: a size_t for where each entry starts, and one for the end */
    tcb_buffer text;
    tcb_buffer recent; /* for strings: a uint16 code for each hash, as a guess */

    tcb_list_end saved;
    uint64_t saved_size; /* of `frames` */
} tcb_list;

tcb_list tcb_list_start(tcb_ctype ctype, tcb_spill *spill);

/* Leaves the list empty and usable. */
void tcb_list_release(tcb_list *list);

/* Appends `count` values from index `first` of both `values` and `presence`, which may be NULL.
 * An absent value is stored as the empty one. A failure may leave some appended. */
TCB_MUST_CHECK tcb_status tcb_list_append(tcb_list *list, const void *values,
                                          const uint8_t *presence, size_t first, size_t count,
                                          tcb_error *error);

/* Saves the end of the list, for undoing the appends of at most `incoming` values. */
TCB_MUST_CHECK tcb_status tcb_list_save(tcb_list *list, uint64_t incoming, tcb_error *error);
void tcb_list_undo(tcb_list *list);

/* Compacts the open frame. Only then can the list be read, and is its summary complete. */
TCB_MUST_CHECK tcb_status tcb_list_flush(tcb_list *list, tcb_error *error);

typedef struct tcb_frame {
    const void *values; /* for strings, NULL unless they are asked for */
    size_t count;
    /* For strings: value i is entries[codes[i]]. The entries are in order of first appearance,
     * and may repeat. */
    const tcb_string *entries;
    size_t entry_count;
    const uint16_t *codes;
    /* For numbers in long runs: where each ends. Otherwise NULL. */
    const uint16_t *run_ends;
} tcb_frame;

typedef struct tcb_list_reader {
    const tcb_list *list;
    bool entries_only; /* strings are left as entries and codes */
    tcb_spool_reader chunks;
    tcb_bytes unread; /* of the current chunk */
    tcb_buffer expanded;
    tcb_frame frame;
    size_t taken; /* from that frame */
} tcb_list_reader;

tcb_list_reader tcb_list_read(const tcb_list *list);
void tcb_list_reader_release(tcb_list_reader *reader);

/* Gives from 1 to `most` of the values that are left, valid until the next call. */
TCB_MUST_CHECK tcb_status tcb_list_take(tcb_list_reader *reader, uint64_t most, const void **values,
                                        size_t *count, tcb_error *error);

typedef tcb_status tcb_frame_visitor(void *context, const tcb_frame *frame, tcb_error *error);

/* Hands each frame to `visitor`, unless that returns something other than TCB_OK. */
TCB_MUST_CHECK tcb_status tcb_list_visit(const tcb_list *list, tcb_frame_visitor *visitor,
                                         void *context, tcb_error *error);

/* The same, for a visitor that takes strings as entries and codes. */
TCB_MUST_CHECK tcb_status tcb_list_visit_entries(const tcb_list *list, tcb_frame_visitor *visitor,
                                                 void *context, tcb_error *error);

/* Fills the empty list `out` from such a visitor, which appends to it, and flushes it. */
TCB_MUST_CHECK tcb_status tcb_list_derive(tcb_list *out, const tcb_list *list,
                                          tcb_frame_visitor *visitor, void *context,
                                          tcb_error *error);

#endif

/* Making a directory's lists from a block: to compare with the stored ones, or to keep. */
#ifndef TCB_CODEC_DIRECT_LISTER_H
#define TCB_CODEC_DIRECT_LISTER_H

#include "codec/directory.h"
#include "codec/seek.h"

/* Whatever takes a lister gives TCB_ABSENT if the block can have no such list. */
typedef struct tcb_lister {
    tcb_directory_writer writer;
    tcb_buffer lists;
    const tcb_directory_head *stored; /* NULL unless comparing */
    tcb_input expected;               /* the stored lists, less what has matched */
} tcb_lister;

/* `stored` is NULL for lists to keep. */
void tcb_lister_start(tcb_lister *lister, tcb_heap *heap, const tcb_shortcuts *stored);

/* When comparing, matches what has been made so far, and drops it. */
TCB_MUST_CHECK tcb_status tcb_lister_compare(tcb_lister *lister, tcb_error *error);

/* One of these two ends a lister, and passes on the status of the listing. */
TCB_MUST_CHECK tcb_status tcb_lister_keep(tcb_lister *lister, tcb_status status, tcb_arena *arena,
                                          tcb_input *lists, tcb_error *error);
TCB_MUST_CHECK tcb_status tcb_lister_end_comparing(tcb_lister *lister, tcb_status status,
                                                   tcb_error *error);

/* The sizes of `count` items. `next` gives at most TCB_TILE, and advances a position that starts at
 * item 0 and at byte `start`. */
typedef struct tcb_size_source {
    tcb_status (*next)(void *context, tcb_position *position, size_t count, uint32_t *sizes,
                       tcb_error *error);
    void *context;
    uint32_t start;
    uint32_t count;
} tcb_size_source;

typedef enum tcb_offsets_kind { TCB_ROW_OFFSETS, TCB_ITEM_OFFSETS } tcb_offsets_kind;

TCB_MUST_CHECK tcb_status tcb_list_offsets(tcb_lister *lister, tcb_offsets_kind kind,
                                           const tcb_size_source *source, tcb_error *error);

/* The item offsets of RAW strings, whose lengths must be in their shortest form. */
TCB_MUST_CHECK tcb_status tcb_list_strings(tcb_lister *lister, tcb_block *block, uint32_t start,
                                           uint32_t count, tcb_error *error);

#endif

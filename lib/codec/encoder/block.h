/* Encoding a column's rows as a block. */
#ifndef TCB_CODEC_ENCODER_BLOCK_H
#define TCB_CODEC_ENCODER_BLOCK_H

#include "codec/encoder/bit_list.h"
#include "codec/encoder/candidates.h"
#include "codec/encoder/list.h"
#include "tcbmap/writer.h"

/* The rows of a column, as they wait to be encoded. */
typedef struct tcb_column_rows {
    tcb_type type; /* as declared, but never a fixed array from version 107 on */
    uint64_t count;
    tcb_bit_list row_bits;
    tcb_bit_list element_bits;
    tcb_list lengths; /* of variable arrays */
    tcb_list values;
} tcb_column_rows;

tcb_column_rows tcb_column_rows_start(tcb_type type, tcb_spill *spill);

/* Leaves the rows empty and usable. */
void tcb_column_rows_release(tcb_column_rows *rows);

/* Needed between appending and reading. */
TCB_MUST_CHECK tcb_status tcb_column_rows_flush(tcb_column_rows *rows, tcb_error *error);

static inline bool tcb_has_lengths(tcb_type type)
{
    return type.array && !type.fixed_length;
}

/* Gives the index of a candidate, for a bitmap or for the values. */
typedef size_t tcb_picker(void *context, const tcb_candidates *candidates);

typedef struct tcb_encoding_rules {
    uint32_t version;
    tcb_layout layout;
    bool bare;
    uint64_t largest_block; /* in bytes, rows and elements: TCB_MAX_ROWS, or less in tests */
    /* For tests. If set, it overrides the layout and is offered every legal choice. */
    tcb_picker *pick;
    void *pick_context;
} tcb_encoding_rules;

/* Whether encodings are chosen among all, and not for being direct. Such a block has no directory.
 */
static inline bool tcb_weighs_every_encoding(const tcb_encoding_rules *rules)
{
    return rules->layout == TCB_LAYOUT_SMALL || rules->pick;
}

typedef struct tcb_encoded_block {
    tcb_descriptor descriptor; /* without a tag */
    tcb_spool bytes;
    const tcb_list *tail; /* NULL, or the rows' own list of the RAW values that follow `bytes` */
    tcb_spool directory;
    tcb_buffer outline;
    uint64_t excess; /* the size that was over the limit, or 0 */
} tcb_encoded_block;

tcb_encoded_block tcb_encoded_block_start(tcb_spill *spill);
void tcb_encoded_block_release(tcb_encoded_block *block);

/* Rows that do not fit in a block are no failure: they only set `excess`. */
TCB_MUST_CHECK tcb_status tcb_encode_block(const tcb_column_rows *rows,
                                           const tcb_encoding_rules *rules,
                                           tcb_encoded_block *block, tcb_error *error);

#endif

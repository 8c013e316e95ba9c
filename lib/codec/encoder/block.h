/* A column's block: its bitmaps, lengths and values, the choices for each, and its bytes. */
#ifndef TCB_CODEC_ENCODER_BLOCK_H
#define TCB_CODEC_ENCODER_BLOCK_H

#include "codec/encoder/stream.h"

/* The rows of a column. */
typedef struct tcb_block_rows {
    tcb_type type; /* as stored, so never a fixed array from version 107 on */
    size_t count;
    tcb_bit_list row_bits;
    tcb_bit_list element_bits;
    tcb_items lengths; /* of variable arrays */
    tcb_value_list values;
} tcb_block_rows;

typedef enum tcb_survey {
    TCB_SURVEY_USEFUL,  /* the smallest choice, and all that may be quicker to read */
    TCB_SURVEY_RAW,     /* one choice, with the values RAW and in one piece where they can be */
    TCB_SURVEY_COMPLETE /* every legal choice */
} tcb_survey;

enum { TCB_ROW_BITMAP_MENU, TCB_ELEMENT_BITMAP_MENU, TCB_VALUES_MENU, TCB_BLOCK_MENUS };

typedef struct tcb_block_plan {
    const tcb_block_rows *rows;
    uint32_t version;
    tcb_stream_plan stream;
    tcb_menu menus[TCB_BLOCK_MENUS]; /* one for a bitmap that the block lacks is empty */
} tcb_block_plan;

/* Fills the menus, which live in `arena`, and chooses the smallest from each. Release
 * `plan->stream` even on failure. */
TCB_MUST_CHECK tcb_status tcb_survey_block(tcb_block_plan *plan, const tcb_block_rows *rows,
                                           uint32_t version, tcb_survey survey, tcb_arena *arena,
                                           tcb_error *error);

/* The rest goes by the choices made. */
uint64_t tcb_block_plan_size(const tcb_block_plan *plan);

/* The size must be at most TCB_MAX_ROWS. */
tcb_descriptor tcb_block_plan_descriptor(const tcb_block_plan *plan, int32_t tag);

/* The size of the array of fixed-width RAW values that ends the block, or 0. */
size_t tcb_block_plan_raw_tail(const tcb_block_plan *plan);

/* `out` has room for the size and TCB_ENCODE_SLACK. */
void tcb_put_block(uint8_t *out, const tcb_block_plan *plan);

#endif

/* Where encoders write: a block, and beside it the directory and the outline of a direct one. */
#ifndef TCB_CODEC_ENCODER_OUTPUT_H
#define TCB_CODEC_ENCODER_OUTPUT_H

#include "codec/directory.h"
#include "codec/encoder/list.h"

typedef struct tcb_block_output {
    tcb_spool *block;
    const tcb_list *tail; /* RAW values that end the block, and are left where they are */
    tcb_spool *lists;     /* of the directory; NULL if the block has none */
    tcb_directory_writer directory;
    tcb_buffer pending; /* what `directory` has written and `lists` has not taken yet */
    tcb_buffer fields;  /* copies of the fields that say how the block is laid out */
} tcb_block_output;

/* Each writes a field of the layout: an encoding or a width, and a count or a base. */
TCB_MUST_CHECK tcb_status tcb_write_byte_field(tcb_block_output *out, unsigned byte,
                                               tcb_error *error);
TCB_MUST_CHECK tcb_status tcb_write_counter_field(tcb_block_output *out, int64_t value,
                                                  tcb_error *error);

/* Moves what the directory writer has made to `lists`, if its call, whose status this takes, went
 * well. */
TCB_MUST_CHECK tcb_status tcb_keep_directory(tcb_block_output *out, tcb_status status,
                                             tcb_error *error);

/* Begins the directory's offsets for some of the strings in a list. */
void tcb_begin_string_offsets(tcb_block_output *out, const tcb_list *strings);
TCB_MUST_CHECK tcb_status tcb_add_offsets(tcb_block_output *out, const uint32_t *sizes,
                                          size_t count, tcb_error *error);
TCB_MUST_CHECK tcb_status tcb_end_offsets(tcb_block_output *out, tcb_error *error);

/* Writes strings in their RAW form. `with_offsets` adds them to a list that has been begun. */
TCB_MUST_CHECK tcb_status tcb_write_strings(tcb_block_output *out, const tcb_string *strings,
                                            size_t count, bool with_offsets, tcb_error *error);

#endif

/* Building the key indexes that a table stores, and checking its unique keys. */
#ifndef TCB_WRITER_INDEX_H
#define TCB_WRITER_INDEX_H

#include "keys/format.h"
#include "writer/writer.h"

/* Start one as {.block = tcb_spool_start(spill)}, and release `block`. */
typedef struct tcb_index_block {
    tcb_spool block;
    uint8_t head[TCB_KEY_TAGS_AT + sizeof(uint32_t) * TCB_MAX_KEY_COLUMNS]; /* a copy, for ROOT */
    size_t head_size;
    bool has_repeats;
} tcb_index_block;

/* There are at most TCB_MAX_ROWS rows. */
TCB_MUST_CHECK tcb_status tcb_build_index_block(tcb_writer *writer, const tcb_rowset *rows,
                                                const tcb_key_columns *key, tcb_index_block *index,
                                                tcb_error *error);

/* TCB_ERR_DUPLICATE, naming two of the rows, if a key repeats. */
TCB_MUST_CHECK tcb_status tcb_check_unique_key(tcb_writer *writer, const tcb_rowset *rows,
                                               const tcb_key_columns *key, tcb_error *error);

#endif

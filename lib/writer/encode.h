/* Encoding a set of rows as one table: its blocks, its indexes and its other extensions. */
#ifndef TCB_WRITER_ENCODE_H
#define TCB_WRITER_ENCODE_H

#include "format/bounds.h"
#include "writer/assemble.h"
#include "writer/index.h"

typedef struct tcb_encoded_table {
    tcb_image image;
    tcb_bounds *bounds; /* of each column */
    /* If the rows do not fit in one table there is no image, and this is the size of what passed
     * the limit most. Otherwise it is 0. */
    uint64_t excess;
    const tcb_field *too_large; /* NULL if that is no column's block */

    /* What the image refers to. */
    tcb_writer *writer;
    const tcb_rowset *rows;
    struct tcb_encoded_column *columns;
    size_t column_count;
    tcb_index_block *indexes;
    size_t index_count;
    tcb_spool slices[TCB_SLICE_KINDS];
    tcb_buffer constraints;
    tcb_arena arena;
} tcb_encoded_table;

/* Release the table even on failure. The rows must be flushed. */
TCB_MUST_CHECK tcb_status tcb_encode_table(tcb_encoded_table *table, tcb_writer *writer,
                                           const tcb_rowset *rows, tcb_error *error);
void tcb_encoded_table_release(tcb_encoded_table *table);

/* TCB_ERR_LIMIT for a table with an excess. `advice` ends the message. */
TCB_MUST_CHECK tcb_status tcb_fail_too_large(const tcb_encoded_table *table, const char *advice,
                                             tcb_error *error);

#endif

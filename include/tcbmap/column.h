/* What a column is, and control over when it costs time and memory.
 *
 * A lookup gives NULL for a column that is not there. Every call that returns a status gives
 * TCB_ERR_NOT_FOUND for that, and the others give NULL, 0, "" or an unknown type. */
#ifndef TCBMAP_COLUMN_H
#define TCBMAP_COLUMN_H

#include "types.h"

TCB_BEGIN_DECLS

TCB_API const tcb_table *tcb_column_table(const tcb_column *column);
TCB_API int32_t tcb_column_tag(const tcb_column *column);
TCB_API tcb_type tcb_column_type(const tcb_column *column);

/* Terminated UTF-8. A column that neither the file nor a schema names is "c<tag>". */
TCB_API const char *tcb_column_name(const tcb_column *column);
TCB_API bool tcb_column_has_name(const tcb_column *column);

/* Where the column's block lies in the table's bytes. */
TCB_API tcb_range tcb_column_extent(const tcb_column *column);

/* How many items it has: the table's rows or, for tcb_column_elements(), the elements. */
TCB_API TCB_MUST_CHECK tcb_status tcb_column_length(const tcb_column *column, size_t *length,
                                                    tcb_error *error);

/* Names of encodings, such as "DICT_RLE". NULL where the column has no such part. */
typedef struct tcb_encodings {
    const char *block;    /* as the descriptor has it */
    const char *elements; /* inside ARRAY */
    const char *inner;    /* inside WHOLE or BITPACK */
    const char *lengths;
    const char *row_bitmap;
    const char *element_bitmap;
    const void *reserved[2];
} tcb_encodings;

TCB_API TCB_MUST_CHECK tcb_status tcb_column_encodings(const tcb_column *column,
                                                       tcb_encodings *encodings, tcb_error *error);

/* As tcb_verify, for one column. */
TCB_API TCB_MUST_CHECK tcb_status tcb_column_verify(const tcb_column *column, tcb_error *error);

/* Pays a column's one-time costs now: its checksums and, if the file lacks them, the structures
 * that make any cell a few loads. After that no cell, range or gather allocates or takes a lock. A
 * column whose structures would take too much of the memory limit goes without them, and its cells
 * walk from a saved position nearby. */
TCB_API TCB_MUST_CHECK tcb_status tcb_column_warm(const tcb_column *column, tcb_error *error);

/* Ask the system to read a mapped column's pages ahead, or to let them go. Both are hints that
 * change no result, and do nothing for a table that is not mapped. */
TCB_API void tcb_column_prefetch(const tcb_column *column);
TCB_API void tcb_column_evict(const tcb_column *column);

TCB_END_DECLS

#endif

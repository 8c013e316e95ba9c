/* The PARTS extension, read and written: the list that makes several tables one.
 *
 *     counter columns, counter parts
 *     for each part: string file name, counter rows, u64 content id, tcb_bounds for each column
 *
 * The file that holds it has no rows and no data columns.
 */
#ifndef TCB_FORMAT_PARTS_H
#define TCB_FORMAT_PARTS_H

#include "base/buffer.h"
#include "base/input.h"
#include "format/bounds.h"

/* Catalogs pass over files with this ending. */
#define TCB_PART_ENDING ".part"

typedef struct tcb_listed_part {
    const char *file; /* a name in the list's own folder */
    uint32_t rows;
    uint64_t content_id;      /* 0 for a bare part */
    const tcb_bounds *bounds; /* for each data column, in file order */
} tcb_listed_part;

typedef struct tcb_part_list {
    const tcb_listed_part *parts;
    size_t count; /* at least 1 */
    size_t column_count;
} tcb_part_list;

/* The list's memory comes from `arena`, and does not point into `in`. */
TCB_MUST_CHECK tcb_status tcb_part_list_read(tcb_input *in, tcb_arena *arena, tcb_part_list *list,
                                             tcb_error *error);
TCB_MUST_CHECK tcb_status tcb_part_list_write(tcb_buffer *block, const tcb_part_list *list,
                                              tcb_error *error);

#endif

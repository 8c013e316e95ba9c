/* Writing a table in parts, and adding rows to one that exists. */
#ifndef TCB_WRITER_PARTS_H
#define TCB_WRITER_PARTS_H

#include "writer/encode.h"
#include "writer/part_files.h"

/* The rows that a part may have, once a table of `rows` has passed the limit by `excess`. */
uint64_t tcb_fitting_rows(const tcb_writer *writer, uint64_t rows, uint64_t excess);

/* Adds the rows to `files`, as parts of `part_rows`, or of fewer where those do not fit. */
TCB_MUST_CHECK tcb_status tcb_write_parts(tcb_part_files *files, tcb_writer *writer,
                                          const tcb_rowset *rows, uint64_t part_rows,
                                          tcb_error *error);

/* Checks that `rows` may be added to the table at the path of `files`, gives the writer that
 * table's indexes and constraints, and starts the new set with its parts. TCB_ABSENT if nothing is
 * there. */
TCB_MUST_CHECK tcb_status tcb_extend_table(tcb_part_files *files, tcb_writer *writer,
                                           const tcb_rowset *rows, tcb_error *error);

#endif

/* The bounds of a column's zones. */
#ifndef TCB_WRITER_ZONES_H
#define TCB_WRITER_ZONES_H

#include "format/bounds.h"
#include "writer/writer.h"

/* Appends the column's slice of BOUNDS to `zones`, and gives the bounds of all its rows. */
TCB_MUST_CHECK tcb_status tcb_find_bounds(const tcb_writer_column *column, bool bare,
                                          tcb_spool *zones, tcb_bounds *total, tcb_error *error);

#endif

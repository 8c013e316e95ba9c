/* The file that lists a table's parts. Each function gives TCB_ABSENT for any other table, and
 * takes the list's memory from `arena`. */
#ifndef TCB_TABLE_LIST_H
#define TCB_TABLE_LIST_H

#include "format/parts.h"
#include "tcbmap/table.h"

/* For a table that was opened with TCB_OPEN_LISTS. */
TCB_MUST_CHECK tcb_status tcb_table_part_list(const tcb_table *table, tcb_arena *arena,
                                              tcb_part_list *list, tcb_error *error);

TCB_MUST_CHECK tcb_status tcb_open_list(const char *path, const tcb_options *options,
                                        tcb_arena *arena, tcb_part_list *list, tcb_error *error);

#endif

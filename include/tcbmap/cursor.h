/* Stepping through a column a value or a run at a time. A cursor belongs to one thread at a time
 * and must be closed before its table. */
#ifndef TCBMAP_CURSOR_H
#define TCBMAP_CURSOR_H

#include "types.h"

TCB_BEGIN_DECLS

typedef struct tcb_cursor tcb_cursor;

/* Rows that are all absent, or all present with value, value + step, value + 2 * step... */
typedef struct tcb_run {
    tcb_range rows;
    bool present;
    tcb_value value;
    int32_t step; /* 0 unless an int column is stored as runs of differences; never wraps */
} tcb_run;

/* A cursor starts at row 0. Closing NULL does nothing. */
TCB_API TCB_MUST_CHECK tcb_status tcb_cursor_open(const tcb_column *column, tcb_ctype as,
                                                  tcb_cursor **cursor, tcb_error *error);
TCB_API void tcb_cursor_close(tcb_cursor *cursor);

/* Moves to any row; past the last one, the next step gives TCB_END. */
TCB_API void tcb_cursor_seek(tcb_cursor *cursor, size_t row);

/* The next value, as the cursor's C type: TCB_OK, TCB_ABSENT or TCB_END. */
TCB_API TCB_MUST_CHECK tcb_status tcb_cursor_next(tcb_cursor *cursor, void *value,
                                                  tcb_error *error);

/* The next run, or TCB_END. A stored run is not expanded, however long. Neighbouring runs may
 * hold the same value, and a column that is not stored as runs gives short ones. */
TCB_API TCB_MUST_CHECK tcb_status tcb_cursor_next_run(tcb_cursor *cursor, tcb_run *run,
                                                      tcb_error *error);

TCB_END_DECLS

#endif

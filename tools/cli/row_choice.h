/* The rows that --rows, --where, --present and --absent choose, a batch at a time. */
#ifndef TOOLS_CLI_ROW_CHOICE_H
#define TOOLS_CLI_ROW_CHOICE_H

#include "cli/reading.h"

/* Rows [first, end) of a whole dataset. */
typedef struct row_span {
    uint64_t first, end;
} row_span;

typedef struct row_batch {
    const tcb_table *part;
    tcb_range rows;        /* of the part */
    const uint8_t *chosen; /* a bit for each of them, or NULL for all */
} row_batch;

typedef struct row_choice row_choice;

row_choice *choice_open(const table_source *source, const arguments *args);
void choice_close(row_choice *choice);

/* What --rows leaves, and whether any other option narrows that. */
row_span choice_span(const row_choice *choice);
bool choice_has_conditions(const row_choice *choice);

/* TCB_END after the last. Without conditions there is one batch for each part in the span, even if
 * it is empty. A batch is valid until the next call. */
tcb_status choice_next(row_choice *choice, row_batch *batch, tcb_error *error);

/* The rows of a part that lie in the span. */
tcb_range rows_of_part(const tcb_dataset *dataset, size_t part, row_span span);

#endif

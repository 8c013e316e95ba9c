/* The cells of a column that two tables share, as bytes that are equal when the values are. A cell
 * that cannot be read is reported, and ends the program with diff's status for trouble. */
#ifndef TOOLS_DIFF_CELLS_H
#define TOOLS_DIFF_CELLS_H

#include "cli/reading.h"

enum { EXIT_TROUBLE = 2 };

/* The two sides of a comparison, as indexes. */
enum { OLD, NEW, SIDES };

/* Of a table in parts, the first part's. Rows are numbered through all the parts. */
typedef struct column_pair {
    const tcb_column *columns[SIDES];
} column_pair;

enum { CELL_BATCH_ROWS = 1024 };

typedef struct cell_batch {
    const table_source *source;
    const tcb_column *column;
    bool as_text; /* for arrays, and where no C type holds the values of both sides */
    tcb_ctype as;
    size_t width;
    const uint32_t *rows;
    tcb_value values[CELL_BATCH_ROWS];
    bool present[CELL_BATCH_ROWS];
    output text;
} cell_batch;

cell_batch *batch_open(const table_source *source, column_pair pair, int side);
void batch_close(cell_batch *batch);

/* Call it when done with the cells, since a file may be overwritten after its strings are read. */
void require_current(const table_source *source);

/* At most CELL_BATCH_ROWS rows, which must stay as they are while their cells are in use. */
void batch_load(cell_batch *batch, const uint32_t *rows, size_t count);

/* The bytes are valid until the next call. `data` is NULL for an absent cell. */
tcb_string batch_cell(cell_batch *batch, size_t index);

/* Appends a cell as JSON that is safe on a terminal, and returns whether the cell is present. */
bool put_cell(output *out, const table_source *source, const tcb_column *column, size_t row);

#endif

/* An aligned table on standard output. It holds one page of rows at a time; if a later page needs
 * wider columns, they grow and the headings are printed again. */
#ifndef TOOLS_PRINT_GRID_H
#define TOOLS_PRINT_GRID_H

#include "cli/output.h"

enum {
    GRID_CELL_WIDTH = 120, /* a wider cell is cut, and ends in an ellipsis */
    GRID_CELL_BYTES = 8 * GRID_CELL_WIDTH
};

typedef struct heading {
    const char *name;
    bool numeric; /* aligned to the right */
} heading;

typedef struct grid {
    const heading *headings;
    size_t columns;
    size_t next_column;
    size_t *widths;
    bool needs_headings;
    bool has_printed;
    output text;  /* of the cells that are held, headings first */
    output cells; /* a struct grid_cell for each */
} grid;

/* `headings` must outlive the grid. */
void grid_start(grid *table, const heading *headings, size_t columns);

/* Adds the next cell, row after row, with control characters escaped. */
void grid_add(grid *table, tcb_string text);

/* Prints what is held, and frees the grid. */
void grid_finish(grid *table);

#endif

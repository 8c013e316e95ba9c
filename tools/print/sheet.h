/* Rows of cells on standard output, in any of the formats. */
#ifndef TOOLS_PRINT_SHEET_H
#define TOOLS_PRINT_SHEET_H

#include "common/options.h"
#include "print/grid.h"
#include "print/quoting.h"

/* In the order of --format's words. */
typedef enum sheet_format { FORMAT_TABLE, FORMAT_JSONL, FORMAT_JSON, FORMAT_CSV } sheet_format;

typedef struct sheet {
    sheet_format format;
    quoting style;
    size_t column; /* of the next cell */
    bool has_rows;
    bool has_elements; /* in the open array */
    output keys;       /* for JSON: what comes before each column's value, one after another */
    size_t *key_starts;
    grid table;
    output cell; /* for a table: the text of the open cell */
} sheet;

/* Follows --format and --exact. `headings` must outlive the sheet. */
void sheet_start(sheet *rows, const arguments *args, const heading *headings, size_t columns);

/* JSON that is not `complete` is left unclosed, so that nothing takes it for the whole. */
void sheet_finish(sheet *rows, bool complete);

void sheet_start_row(sheet *rows);
void sheet_end_row(sheet *rows);

/* A `value` has the element's own C type, or is NULL if absent. */
void sheet_add(sheet *rows, const tcb_type *type, const void *value);

/* Text that needs no quoting in any format, such as a number. */
void sheet_add_literal(sheet *rows, const char *text);

/* One cell. Adding an element gives false once the cell has no room for more. */
void sheet_open_array(sheet *rows);
bool sheet_add_element(sheet *rows, const tcb_type *type, const void *value);
void sheet_close_array(sheet *rows);

#endif

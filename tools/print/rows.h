/* A table's rows on standard output, a batch at a time and in bounded memory. */
#ifndef TOOLS_PRINT_ROWS_H
#define TOOLS_PRINT_ROWS_H

#include "cli/reading.h"

/* The most rows that one call below takes. */
enum { BATCH_ROWS = 2048 };

typedef struct row_printer row_printer;

/* Follows --columns, --format and --exact. Nothing is printed until rows have been read. */
row_printer *printer_open(const table_source *source, const arguments *args);

/* Later row numbers are those of this part of the source's dataset. */
void printer_use_part(row_printer *printer, const tcb_table *part);

/* Ends the output if it is `complete`, and frees the printer. */
void printer_close(row_printer *printer, bool complete);

/* A range that ends at the last row, even an empty one, also checks the end of each block. */
bool print_range(row_printer *printer, tcb_range rows);

/* The rows ascend. */
bool print_listed(row_printer *printer, const uint32_t *rows, size_t count);

#endif

/* CSV and TSV. csv.c reads up to the header, and csv_rows.c what follows. */
#ifndef TOOLS_IMPORT_CSV_H
#define TOOLS_IMPORT_CSV_H

#include "import/layout.h"

/* Reads the rest of the input. On failure the table or the input has the cause. */
bool read_csv(staged_table *table, input *in, char usual_separator);

/* What the header says of every row. */
typedef struct csv_format {
    csv_layout layout;
    size_t *positions; /* the column of each field */
    size_t width;
    size_t named_width; /* without the nameless columns at the end */
    bool keeps_blank_rows;
    quote_rule quotes; /* between tabs, QUOTES_DETECT until a quote is met */
} csv_format;

bool read_csv_rows(staged_table *table, input *in, csv_format *format);

/* For a record on the table's current line. `format` is NULL above the rows. */
bool refuse_record(staged_table *table, const csv_format *format, const splitter *split,
                   split_result result);

#endif

/* Splits CSV text into records and fields. Lines end in LF, CR LF or CR. */
#ifndef TOOLS_IMPORT_RECORDS_H
#define TOOLS_IMPORT_RECORDS_H

#include "import/input.h"

typedef enum split_result {
    SPLIT_RECORD,
    SPLIT_END, /* of the input, or of the whole records in its window */
    SPLIT_UNCLOSED_QUOTE,
    SPLIT_STRAY_QUOTE, /* text follows a closing quote */
    SPLIT_TOO_WIDE
} split_result;

typedef struct splitter {
    char separator;
    bool trims; /* spaces around fields are not part of them */

    /* The last record. After a fault, the last cell starts where the fault does. */
    cell *cells;
    size_t count, capacity;
    size_t inner_lines; /* line breaks within its quotes */

    const char *at, *end;
    bool finished;
    const char *block; /* the 64 bytes being searched */
    uint64_t stops;    /* a bit for each separator, quote and line break left in them */
} splitter;

/* Starts, or starts again, at the beginning of the window. The text is not changed. */
void splitter_start(splitter *split, const input *in);
split_result split_record(splitter *split);
void splitter_free(splitter *split);

/* Whether the record has only bare separators, or only spaces. */
bool record_is_blank(const splitter *split);

/* Writes a CELL_ESCAPED's text at `out`, which may be where it is. */
tcb_string undouble_quotes(tcb_string text, char *out);

/* Without the apostrophe that guards a formula. */
tcb_string unguard_formula(tcb_string text);

/* A header's cell as a column's name, which the caller frees. */
char *name_in_cell(const cell *field, bool exact);

#endif

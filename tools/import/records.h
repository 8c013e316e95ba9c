/* Splits CSV text into records and fields. Lines end in LF, CR LF or CR. */
#ifndef TOOLS_IMPORT_RECORDS_H
#define TOOLS_IMPORT_RECORDS_H

#include "import/cell.h"

typedef struct dialect {
    char separator;
    bool has_quoting; /* a field may be in double quotes */
    bool has_escapes; /* a backslash takes the next character as text */
    bool trims;       /* spaces around fields are not part of them */
} dialect;

typedef enum split_result {
    SPLIT_RECORD,
    SPLIT_END, /* of the input, or of the whole records in the text */
    SPLIT_UNCLOSED_QUOTE,
    SPLIT_STRAY_QUOTE, /* text follows a closing quote */
    SPLIT_TOO_WIDE
} split_result;

enum { STRIP_SIZE = 2048 };

typedef struct splitter {
    dialect dialect;
    const tcb_allocator *allocator; /* or NULL for malloc */

    /* The last record is `count` cells from `first`, which the caller may move to keep earlier
     * ones. After a fault, the last cell is the field at fault, from its quote on. */
    cell *cells;
    size_t first, count, capacity;
    size_t inner_lines; /* line breaks within the record */
    bool is_unended;    /* the input ends in the record's line */
    bool quotes_matter; /* the record would split otherwise, or better, without quoting */

    const char *at, *end;
    bool finished;

    /* The offsets of the separators, quotes, escapes and line breaks in one strip of the text. */
    const char *strip;
    const uint32_t *next_stop, *stops_end;
    uint32_t stops[STRIP_SIZE];
} splitter;

/* At `end` there must be a line feed and INPUT_PADDING. `finished` says that no text follows. */
void splitter_start(splitter *split, const char *at, const char *end, bool finished);
split_result split_record(splitter *split);

/* Makes room for `count` cells from `first`, which splitting does by itself in steps. */
void reserve_cells(splitter *split, size_t count);
void splitter_free(splitter *split);

static inline cell *record_cells(const splitter *split)
{
    return split->cells + split->first;
}

/* Fills the record with empty fields up to `count`. */
void pad_record(splitter *split, size_t count);

/* Whether the record has only bare separators, or only spaces. */
bool record_is_blank(const splitter *split);

/* Writes the text of an escaped cell at `out`, which needs its size and CELL_PADDING. */
cell decode_cell(const cell *field, bool has_escapes, char *out);

/* Without the apostrophe that guards a formula. */
tcb_string unguard_formula(tcb_string text);

/* A header's cell as a column's name, which the caller frees. */
char *name_in_cell(const cell *field, bool has_escapes, bool exact);

#endif

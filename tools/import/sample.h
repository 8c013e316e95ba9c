/* The first records of CSV text, as one dialect splits them, and what their cells look like. */
#ifndef TOOLS_IMPORT_SAMPLE_H
#define TOOLS_IMPORT_SAMPLE_H

#include "import/input.h"
#include "import/records.h"
#include "import/table.h"

enum { SAMPLE_RECORDS = 64 };

typedef enum cell_look {
    LOOKS_ABSENT, /* empty, or a word such as NA */
    LOOKS_TEXT,
    LOOKS_NUMBER,
    LOOKS_YEAR, /* a number that is as often a column's name */
    LOOKS_TIME,
    LOOKS_BOOL,
    LOOKS_UUID
} cell_look;

typedef struct sampled_cell {
    tcb_string text; /* without spaces around it */
    cell_look look;
} sampled_cell;

/* A record that is not blank. */
typedef struct sampled_record {
    size_t index;  /* among all records */
    size_t line;   /* from the sample's first, which is 0 */
    size_t fields; /* all of them */
    size_t reach;  /* up to the last that is not empty */
    size_t filled;
    size_t declared; /* cells that are names in the schema or of --type */
    bool follows_blank;
    bool is_spaced; /* a space follows each separator */
    bool has_prose; /* a space follows some separator */
    sampled_cell *cells;
    size_t cell_count; /* only the first of a very wide record are kept */
} sampled_record;

typedef struct sample {
    sampled_record records[SAMPLE_RECORDS];
    size_t count;
    bool breaks_in_first; /* at a quote, and after a separator */
} sample;

void take_sample(const staged_table *table, const input *in, dialect rules, sample *taken);
void free_sample(sample *taken);

#endif

/* The table being imported: its columns by name, the place reached, and messages about it. */
#ifndef TOOLS_IMPORT_DRAFT_H
#define TOOLS_IMPORT_DRAFT_H

#include "cli/report.h"
#include "import/cell.h"
#include "import/import.h"
#include "import/names.h"
#include "import/tape.h"
#include "text/json.h"

/* The start of a value in quotes, for a message. */
typedef struct excerpt {
    char text[72];
} excerpt;

/* What the values of a column, or its elements, have been so far. */
typedef struct survey {
    unsigned seen;   /* SEEN_ bits */
    size_t texts;    /* how many can only be strings */
    size_t odd_line; /* 0, or the first value that forced a string or has two readings */
    excerpt odd;
    const char *advice; /* about that value, or NULL */
} survey;

typedef enum column_origin {
    COLUMN_INFERRED,
    COLUMN_DECLARED,
    COLUMN_UNDECLARED /* the schema lacks it, so it may hold no value */
} column_origin;

typedef struct draft_column {
    tape values;
    size_t rows; /* on the tape; any later ones are absent so far */
    survey scalars, elements;
    size_t absent_rows;
    bool has_arrays, has_absent_elements;
    size_t elements_left; /* that the last array still awaits */
    date_order date_order;

    char *name; /* "" for none */
    size_t name_size;
    tcb_field field;
    column_origin origin;
    bool in_header;
    bool is_optional; /* left out if it holds no value: it has no name, or has members */

    /* The members of an array of objects are arrays of the same lengths. */
    struct draft_column *owner, *first_member, *next_member;

    struct draft_column *successor; /* the JSON member that came next, the last time */
    uint64_t last_object;           /* the number of the last JSON object that named it */

    tape_reader reader;
    size_t absent_left; /* of the run that the reader is in */
} draft_column;

struct draft {
    const import_options *options;
    size_t rows;
    size_t line;    /* where the current row starts */
    char separator; /* of CSV fields, or 0 */
    draft_column **columns;
    size_t column_count;
    size_t declared_count; /* the schema's columns come first */
    name_map by_name, by_lowercase;
    tcb_field *fields; /* once the types are settled */
    json_tree array;   /* the last field that was read as one */
};

draft *draft_create(const import_options *options);

/* NULL if there is none. A schema's names also match in another case. */
draft_column *draft_find(const draft *table, const char *name);

/* NULL, once reported, past the limit on columns. */
draft_column *draft_add_column(draft *table, const char *name);

/* Readers call a column without a name c<tag>. If another has that name, this one gets c<tag>_. */
void draft_avoid_taken_name(const draft *table, draft_column *column);
void draft_free_column(draft_column *column);

/* Fails unless each declared column that needs a value has one in the current row. */
bool draft_check_row(const draft *table);
bool draft_end_row(draft *table);

bool draft_is_null_word(const draft *table, tcb_string text);

PRINTF_LIKE(2, 3) void draft_say(const draft *table, const char *format, ...);
PRINTF_LIKE(4, 5)
void draft_say_at(const draft *table, size_t line, const draft_column *column, const char *format,
                  ...);

/* For `return REFUSE(...)`. The second names the current line and a column. */
#define REFUSE(...) (draft_say(__VA_ARGS__), false)
#define REFUSE_CELL(table, ...) (draft_say_at(table, (table)->line, __VA_ARGS__), false)

excerpt excerpt_of(tcb_string text);

#define ENCODING_ADVICE "name its encoding with --encoding, such as windows-1252 or utf-16"

#endif

/* The table being imported: its columns, what is known of their values, and the place reached. */
#ifndef TOOLS_IMPORT_TABLE_H
#define TOOLS_IMPORT_TABLE_H

#include "import/infer.h"
#include "import/message.h"
#include "import/names.h"
#include "import/store.h"

/* What the values of a column, or its elements, have been so far. */
typedef struct profile {
    unsigned seen;   /* SEEN_ bits */
    size_t texts;    /* how many can only be strings */
    size_t odd_line; /* 0, or that of the first value that forced a string or has two readings */
    excerpt odd;
    const char *advice; /* about that value, or NULL */
} profile;

typedef enum column_origin {
    COLUMN_INFERRED,
    COLUMN_DECLARED,
    COLUMN_UNDECLARED /* the schema lacks it, so it may hold no value */
} column_origin;

typedef struct staged_column {
    item_buffer items; /* of the current chunk */
    size_t rows;       /* that have items; any later ones are absent so far */
    size_t absent_rows;
    unsigned fast_classes; /* the SEEN_ bits of the values that its type takes without checks */
    bool is_required;      /* in every row */
    bool is_text;          /* it holds strings for certain, so its profile is closed */
    bool has_arrays, has_absent_elements;
    uint64_t spellings; /* SPELT_ bits */
    profile scalars, elements;
    size_t profiled_rows; /* those present when the profile was closed */
    size_t elements_left; /* that the last array still awaits */
    date_order date_order;
    piece_list pieces; /* the items of earlier chunks */

    size_t position;
    char *name; /* "" for none */
    size_t name_size;
    tcb_field field;
    column_origin origin;
    bool infers_absence; /* the values add to what the declared type lets be absent */
    bool is_optional;    /* left out if it holds no value: it has no name, or has members */

    /* The members of an array of objects are arrays of the same lengths. */
    struct staged_column *owner, *first_member, *next_member;

    struct staged_column *successor; /* the JSON member that came next, the last time */
    uint64_t last_object;            /* the number of the last JSON object that named it */
} staged_column;

/* Lines of one sort that deserve a note. */
typedef struct occurrences {
    size_t count, first_line;
} occurrences;

typedef enum line_sort { BLANK_ROWS, SHORT_ROWS, CODE_FENCES, LINE_SORT_COUNT } line_sort;

/* Where the text read so far ends, in the syntax around JSON's rows. */
typedef struct json_position {
    unsigned phase;
    unsigned depth;     /* of the objects entered on the way to --rows-at */
    size_t path_offset; /* how much of that path they make up */
} json_position;

/* From `row` on, each row starts on the next line. */
typedef struct line_mark {
    size_t row, line;
} line_mark;

struct staged_table {
    const import_options *options;
    size_t rows;
    size_t line; /* where the current row starts */
    staged_column **columns;
    size_t column_count;
    size_t schema_count; /* the schema's columns come first */
    name_map by_name, by_lowercase;
    char separator; /* of CSV fields, or 0 */
    decimal_marks marks;
    unsigned never_null; /* the SEEN_ bits that no --null word has */

    occurrences noted[LINE_SORT_COUNT];
    line_mark *line_marks;
    size_t line_mark_count;
    json_position position;
    uint64_t object_count, member_count;
    size_t adoptions; /* how many columns have an owner */

    bool is_fork; /* see fork.h */
    json_position start_position;

    item_store store;
    tcb_field *fields;    /* once the types are chosen */
    json_tree row, array; /* the last JSON row, and the last field that was read as an array */
    item_buffer scratch;  /* for decoded bytes */
    failure failure;
};

staged_table *table_create(const import_options *options);
bool table_declare_schema(staged_table *table);

/* NULL if there is none. A schema's names also match in another case. */
staged_column *table_find(const staged_table *table, const char *name);

/* The entry of --type for this name, or NULL. */
const tcb_field *table_type_option(const staged_table *table, const char *name);

/* Fails if an entry of --type names no column. */
bool check_type_options(staged_table *table);

/* NULL for a failure: in a fork, or past the limit on columns. */
staged_column *table_add_column(staged_table *table, const char *name);

/* The same without checks, for a column that the caller fills in. */
staged_column *table_append_column(staged_table *table, const char *name);

void free_column(staged_table *table, staged_column *column);

/* "c3" for a column without a name. */
excerpt column_label(const staged_column *column);

/* Records the line of a row, which follows all those recorded. */
void table_mark_line(staged_table *table, size_t row, size_t line);

static inline void count_occurrences(occurrences *noted, size_t count, size_t line)
{
    if (noted->count == 0)
        noted->first_line = line;
    noted->count += count;
}

bool table_is_null_word(const staged_table *table, tcb_string text);

/* As REFUSE(), with a line and a column. */
TCB_PRINTF(4, 5)
void set_cell_failure(staged_table *table, size_t line, const staged_column *column,
                      const char *format, ...);
#define REFUSE_CELL(table, ...) (set_cell_failure(table, (table)->line, __VA_ARGS__), false)

/* How many threads that each take so many bytes fit in a quarter of the memory limit. */
uint32_t import_thread_count(const import_options *options, size_t bytes_each);

/* Whether a use of the store has succeeded. If not, the failure is set. */
bool check_store(staged_table *table, tcb_status status, const tcb_error *error);

#endif

/* Text in, typed columns out.
 *
 *     input -> chunks -> csv or json -> columns of items -> store -> types -> load -> writer
 *
 * The input may be a pipe. A column's type is known only at its end, so values are staged until
 * then, with enough of their spelling to become strings again. Nothing here prints, and only
 * running out of memory ends the program. */
#ifndef TOOLS_IMPORT_IMPORT_H
#define TOOLS_IMPORT_IMPORT_H

#include <stdio.h>
#include <tcbmap.h>

#include "text/datetime.h"

typedef enum import_format {
    IMPORT_CSV,
    IMPORT_TSV,
    IMPORT_JSON,       /* an array of objects, or one object after another */
    IMPORT_JSON_LINES, /* the same, but a lone object is a row whatever it holds */
    IMPORT_DETECT
} import_format;

typedef enum quote_rule { QUOTES_DETECT, QUOTES_NONE, QUOTES_DOUBLE } quote_rule;

typedef struct import_options {
    import_format format;
    const char *encoding; /* for iconv, or NULL for UTF-8 */
    size_t footer_lines;  /* to leave out */
    const char *rows_at;  /* the path of the JSON member that holds the rows, or NULL */

    char separator;     /* or 0 to find it */
    size_t header_line; /* from 1, or 0 to find it */
    bool no_header;     /* that line is the first row */
    quote_rule quotes;
    bool has_escapes;  /* with a backslash */
    char decimal_mark; /* or 0 if it is not known */
    bool exact;        /* keep the apostrophe that guards a formula */

    const char *const *null_words;
    size_t null_word_count;
    date_order date_order;
    const tcb_schema *schema; /* or NULL to infer the types */
    bool infer_absence;       /* the schema does not say what may be absent */
    const tcb_field *types;   /* without a schema, columns whose types are not to be inferred */
    size_t type_count;

    uint32_t threads;      /* as for tcb_parallel_for(); the result does not depend on it */
    uint64_t memory_limit; /* past this, staged values go to a temporary file; 0 for none */
    uint64_t longest_row;  /* in bytes; 0 for the most, which is 1 GiB */
    const tcb_allocator *allocator; /* for large buffers, or NULL for malloc */
    bool keeps_lines;               /* for import_line_of() */
    const tcb_crypto *crypto;
    const uint8_t *encryption_key; /* for the temporary files, or NULL */

    /* Either may be NULL, and no two calls overlap. A message is a note or the cause of a failure,
     * and may quote any bytes. */
    void (*on_message)(void *context, const char *message);
    void (*on_progress)(void *context, uint64_t bytes, size_t rows);
    void *context;
} import_options;

typedef struct staged_table staged_table;

/* Reads all of `file`. NULL once the cause has been passed to on_message. The options must outlive
 * the result. */
staged_table *import_read(FILE *file, const import_options *options);
void import_free(staged_table *table);

size_t import_row_count(const staged_table *table);
const tcb_field *import_fields(const staged_table *table, size_t *count);

/* The line on which a row starts. */
size_t import_line_of(const staged_table *table, size_t row);

/* Declares the columns to a new writer, and moves the rows into it. Call it only once. */
tcb_status import_write(staged_table *table, tcb_writer *writer, tcb_error *error);

#endif

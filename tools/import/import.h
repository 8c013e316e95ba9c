/* Text in, typed columns out. The input is read once, and may be a pipe. Nothing here prints, and
 * only running out of memory ends the program. */
#ifndef TOOLS_IMPORT_IMPORT_H
#define TOOLS_IMPORT_IMPORT_H

#include <stdio.h>
#include <tcbmap.h>

#include "text/datetime.h"

typedef enum import_format { IMPORT_CSV, IMPORT_TSV, IMPORT_JSON, IMPORT_DETECT } import_format;

typedef struct import_options {
    import_format format; /* IMPORT_JSON is an array of objects, or one object after another */
    char separator;       /* or 0 to find it */
    size_t header_line;   /* from 1, or 0 to find it */
    const char *encoding; /* for iconv, or NULL for UTF-8 */
    const char *const *null_words;
    size_t null_word_count;
    date_order date_order;
    bool exact;               /* keep the apostrophe that guards a formula */
    const tcb_schema *schema; /* or NULL to infer the types */
    bool infer_absence;       /* the schema does not say what may be absent */
    size_t row_limit;         /* or 0 for none */

    /* Either may be NULL. A message is a note or the cause of a failure, and may quote any bytes.
     */
    void (*on_message)(void *context, const char *message);
    void (*on_progress)(void *context, uint64_t bytes, size_t rows);
    void *context;
} import_options;

typedef struct draft draft;

/* Reads all of `file`. NULL once the cause has been passed to on_message. The options must outlive
 * the result. */
draft *import_read(FILE *file, const import_options *options);
void import_free(draft *table);

size_t import_row_count(const draft *table);
const tcb_field *import_fields(const draft *table, size_t *count);

/* Declares the columns to a new writer, and moves the next `rows` rows into it. */
tcb_status import_write(draft *table, size_t rows, tcb_writer *writer, tcb_error *error);

#endif

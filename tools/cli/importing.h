/* The options of tcb import, and reading one text file by them. */
#ifndef TOOLS_CLI_IMPORTING_H
#define TOOLS_CLI_IMPORTING_H

#include "cli/options.h"
#include "cli/schema_file.h"
#include "import/import.h"

typedef struct importing {
    const arguments *args;
    import_options options; /* it points into this struct */
    tcb_field *types;

    /* One line of progress on a terminal, which appears only once the work has taken a while. */
    const char *path;
    uint64_t total_bytes; /* or 0 for a pipe */
    bool has_terminal, is_progress_shown;
    double next_time;
} importing;

/* Checks the options. The threads and the memory limit come from `writer`, which keeps its share.
 */
void importing_start(importing *settings, const arguments *args, tcb_writer_options *writer);
void importing_end(importing *settings);

/* IMPORT_DETECT if the extension is none of a text table's. */
import_format format_of_path(const char *path);

/* Reads a file, or standard input for "-". NULL once the cause is reported. Use the result before
 * reading another file. */
staged_table *importing_read(importing *settings, const char *path, const schema_file *declared);

/* Gives a writer the schema's keys and references. With `deferred`, it lets a unique key repeat. */
bool add_declared_constraints(const schema_file *declared, tcb_writer *writer, bool deferred,
                              const char *path);

/* Shows that a table is being written, until importing_clear() or a message covers the line. */
void importing_show_writing(importing *settings, size_t rows);
void importing_clear(importing *settings);

#endif

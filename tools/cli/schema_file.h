/* --schema: a schema file, or the exporter's baseline JSON. */
#ifndef TOOLS_CLI_SCHEMA_FILE_H
#define TOOLS_CLI_SCHEMA_FILE_H

#include <tcbmap.h>

#include "cli/options.h"

typedef struct schema_file {
    tcb_schema *schema; /* NULL without --schema; the caller frees it */
    /* A baseline has names, elements and whether a column is an array. It does not say what may
     * be absent or whether arrays have one length, so those parts of its types mean nothing. */
    bool is_baseline;
    uint32_t format_version; /* the only one that a baseline's readers accept, or 0 if unknown */
} schema_file;

/* A baseline's table is the one that --table names, or else the stem of `table_path`. */
bool load_schema_file(const arguments *args, const char *table_path, schema_file *file);
bool load_named_schema(const arguments *args, const char *table_name, schema_file *file);
bool read_schema_file(const char *path, const char *table_name, schema_file *file);

/* A file of many schemas may leave out some tables of a folder, but not the only one in play. */
bool has_asked_schema(const arguments *args, const char *table_name, const schema_file *file);

char *chosen_table_name(const arguments *args, const char *table_path);

/* Checks a baseline against a table, and takes what its types lack from there. */
bool fit_baseline(schema_file *file, const tcb_table *table, const char *table_path);

#endif

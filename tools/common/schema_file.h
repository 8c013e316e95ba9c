/* --schema: a schema file, or the exporter's baseline JSON. */
#ifndef TOOLS_SCHEMA_FILE_H
#define TOOLS_SCHEMA_FILE_H

#include <tcbmap.h>

#include "common/options.h"

typedef struct schema_file {
    tcb_schema *schema; /* NULL without --schema; the caller frees it */
    /* A baseline has names, elements and whether a column is an array. It does not say what may
     * be absent or whether arrays have one length, so those parts of its types mean nothing. */
    bool is_baseline;
} schema_file;

/* A baseline's table is the one that --table names, or else the stem of `table_path`. */
bool load_schema_file(const arguments *args, const char *table_path, schema_file *file);

#endif

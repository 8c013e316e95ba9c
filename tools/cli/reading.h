/* The reading options, and opening a table by them. */
#ifndef TOOLS_CLI_READING_H
#define TOOLS_CLI_READING_H

#include "cli/options.h"
#include "cli/output.h"

typedef struct reading {
    const arguments *args;
    tcb_options options; /* it points into this struct */
    uint8_t encryption_key[TCB_KEY_SIZE];
    uint8_t mac_key[TCB_KEY_SIZE];
} reading;

/* --threads, or all cores. */
uint32_t chosen_threads(const arguments *args);

/* Loads the keys. End it even if this fails, to wipe them. */
bool reading_start(reading *settings, const arguments *args);
void reading_end(reading *settings);

/* An encrypted pack can be told from a table only with its key, which may be NULL. */
bool is_pack_file(const char *path, const uint8_t *encryption_key);

/* Leaves `*catalog` NULL if `path` is neither a folder nor a pack. */
bool open_if_catalog(const reading *settings, const char *path, tcb_catalog **catalog);

/* The number of a catalog's table, or their count if it has none of that name. */
size_t member_index(const tcb_catalog *catalog, const char *name);

/* How messages name a table: its file's path, or "pack:table". The caller frees it. */
char *member_label(const char *path, const tcb_catalog *catalog, size_t index);

typedef struct table_source {
    const reading *settings;
    char *label; /* for messages */
    tcb_dataset *dataset;
    const tcb_table *table;  /* its first part */
    tcb_schema *schema;      /* what --schema has for it, or NULL */
    uint32_t format_version; /* the only one that a baseline's readers accept, or 0 */
    output copy;             /* of a pipe that had to be opened twice */
} table_source;

/* Each applies --schema, and the source must be closed even if it fails. The first opens a file,
 * standard input, or the table that --table names in a folder or a pack. */
bool source_open(table_source *source, const reading *settings, const char *path);
bool source_open_member(table_source *source, const reading *settings, const char *path,
                        const tcb_catalog *catalog, size_t index);
void source_close(table_source *source);

/* The whole of a command that works on the table of its first operand. */
bool with_source(const arguments *args,
                 bool (*work)(const table_source *source, const arguments *args));

#endif

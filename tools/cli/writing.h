/* The writing options, as import and convert share them. */
#ifndef TOOLS_CLI_WRITING_H
#define TOOLS_CLI_WRITING_H

#include <tcbmap.h>

#include "cli/options.h"

typedef struct writing {
    const arguments *args;
    tcb_writer_options options; /* for tcb_writer_open(); it points into this struct */
    uint8_t encryption_key[TCB_KEY_SIZE];
    uint8_t mac_key[TCB_KEY_SIZE];
} writing;

/* It is wrong usage for an output to be a key file or the schema, or to have an ending such as
 * .csv. */
void refuse_mistaken_output(const arguments *args, const char *path);

/* Checks the options and loads the keys. End it even if this fails, to wipe them. */
bool writing_start(writing *settings, const arguments *args);
bool writing_start_pack(writing *settings, const arguments *args); /* which may replace one */
void writing_end(writing *settings);

/* The two halves of writing_start(), for a command that adds keys in between. The second refuses to
 * replace a sealed table by one that is not. */
bool writing_load(writing *settings, const arguments *args);
bool writing_check_output(const writing *settings);

/* Adds each --index, --unique and --sort-by to a writer whose columns are `fields`. Messages name
 * `path`. */
bool writing_add_indexes(const writing *settings, tcb_writer *writer, const tcb_field *fields,
                         size_t count, const char *path);

/* Replaces `path` atomically; "-" is standard output. The writer stays the caller's to close. */
bool writing_finish(tcb_writer *writer, const char *path);

#endif

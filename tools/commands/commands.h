/* The subcommands. Each has a file of its own and a line of the table in commands.c. */
#ifndef TOOLS_COMMANDS_COMMANDS_H
#define TOOLS_COMMANDS_COMMANDS_H

#include "cli/options.h"

typedef struct command {
    const char *name;
    const char *operands;
    size_t least_operands;
    size_t most_operands;
    unsigned groups;                    /* of options */
    bool (*run)(const arguments *args); /* false for status 1, once the cause is reported */
    const char *summary;
    const char *details;
} command;

extern const command commands[];
extern const size_t command_count;

bool run_info(const arguments *args);
bool run_cat(const arguments *args);
bool run_stats(const arguments *args);
bool run_verify(const arguments *args);
bool run_get(const arguments *args);
bool run_import(const arguments *args);
bool import_folder(const arguments *args); /* what run_import() does for one */
bool run_convert(const arguments *args);
bool run_pack(const arguments *args);
bool run_diff(const arguments *args);
bool run_gen(const arguments *args);
bool run_keygen(const arguments *args);

void print_overview(void);
void print_command_help(const command *subject);

#endif

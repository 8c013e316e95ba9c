/* Paths, and whole files in memory. */
#ifndef TOOLS_CLI_FILES_H
#define TOOLS_CLI_FILES_H

#include "cli/output.h"

static inline bool is_standard_stream(const char *path)
{
    return strcmp(path, "-") == 0;
}

bool is_folder(const char *path);

/* Whether `path` can be opened twice for the same bytes, which a pipe or "-" cannot. */
bool is_regular_file(const char *path);

bool is_same_file(const char *a, const char *b);

/* "Item" for "data/Item.tcb" or "Item.tcb.bytes". The caller frees these two. */
char *path_stem(const char *path);
char *path_join(const char *folder, const char *name);

/* Appends a file, or standard input for "-", to a text in memory. */
bool read_file(const char *path, size_t limit, output *text);

#endif

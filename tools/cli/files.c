#include "cli/files.h"

#include <errno.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum { READ_STEP = 64 * 1024 };

bool is_folder(const char *path)
{
    struct stat facts;
    return !is_standard_stream(path) && stat(path, &facts) == 0 && S_ISDIR(facts.st_mode);
}

bool is_regular_file(const char *path)
{
    struct stat facts;
    return !is_standard_stream(path) && stat(path, &facts) == 0 && S_ISREG(facts.st_mode);
}

bool is_same_file(const char *a, const char *b)
{
    struct stat first;
    struct stat second;
    return stat(a, &first) == 0 && stat(b, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

char *path_stem(const char *path)
{
    char *copy = allocate_text("%s", path);
    char *stem = allocate_text("%s", basename(copy));
    free(copy);
    char *dot = strrchr(stem, '.');
    if (dot && dot != stem)
        *dot = '\0';
    dot = strrchr(stem, '.');
    if (dot && strcmp(dot, ".tcb") == 0)
        *dot = '\0';
    return stem;
}

char *path_join(const char *folder, const char *name)
{
    bool has_slash = *folder && folder[strlen(folder) - 1] == '/';
    return allocate_text("%s%s%s", folder, has_slash ? "" : "/", name);
}

static bool read_stream(FILE *stream, const char *path, size_t limit, output *text)
{
    while (!feof(stream)) {
        char *room = output_room(text, READ_STEP);
        text->size += fread(room, 1, READ_STEP, stream);
        if (ferror(stream))
            return FAIL(path, "cannot read: %s", strerror(errno));
        if (text->size > limit)
            return FAIL(path, "the file is over the limit of %zu bytes", limit);
    }
    return true;
}

bool read_file(const char *path, size_t limit, output *text)
{
    if (is_standard_stream(path))
        return read_stream(stdin, path, limit, text);
    FILE *stream = fopen(path, "rb");
    if (!stream)
        return FAIL(path, "cannot open: %s", strerror(errno));
    bool done = read_stream(stream, path, limit, text);
    (void)fclose(stream);
    return done;
}

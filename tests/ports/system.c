#include "ports/system.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

void give_up(const char *file, int line, const char *what)
{
    (void)fprintf(stderr, "%s:%d: failed: %s\n", file, line, what);
    exit(EXIT_FAILURE);
}

bool system_write(int fd, const void *bytes, size_t size)
{
    for (const char *rest = bytes; size;) {
        ssize_t wrote = write(fd, rest, size < UINT16_MAX ? (unsigned)size : UINT16_MAX);
        if (wrote <= 0)
            return false;
        rest += wrote;
        size -= (size_t)wrote;
    }
    return true;
}

int64_t system_seek(int fd, int64_t offset, int whence)
{
    int64_t position = lseek(fd, offset, whence);
    insist(position >= 0);
    return position;
}

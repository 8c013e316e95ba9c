/* What the POSIX files share. */
#ifndef TCB_OS_POSIX_POSIX_H
#define TCB_OS_POSIX_POSIX_H

#include "os/file.h"

#ifdef TCB_POSIX

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

_Static_assert(sizeof(off_t) == sizeof(uint64_t), "compile with -D_FILE_OFFSET_BITS=64");

/* Reports errno as TCB_ERR_IO: "<action>: <reason>". */
#define TCB_FAIL_ERRNO(error, action) (tcb_error_set_errno(error, action), TCB_ERR_IO)
TCB_COLD void tcb_error_set_errno(tcb_error *error, const char *action);

static inline size_t tcb_page_size(void)
{
    return (size_t)sysconf(_SC_PAGESIZE);
}

/* open() that closes on exec and is not cut short by a signal. */
int tcb_open_path(const char *path, int flags, mode_t mode);

/* A new file in `folder` that has no name, or -1 where the system or the file system has none. */
int tcb_open_unnamed(const char *folder, mode_t mode);

/* These two write to `result`, which has PATH_MAX bytes, and set errno if they fail. The first
 * resolves `name` against the folder of `path`. The second, unlike realpath(), also follows a link
 * to a file that does not exist yet. */
bool tcb_resolve_beside(const char *path, const char *name, char *result);
bool tcb_follow_links(const char *path, char *result);

/* The path under /proc that leads to an open file. Safe in the child of a fork. */
typedef struct tcb_descriptor_path {
    char text[sizeof "/proc/self/fd/2147483647"];
} tcb_descriptor_path;
tcb_descriptor_path tcb_path_of_descriptor(int fd);

void tcb_identify_stat(const struct stat *facts, tcb_path_kind *kind, tcb_file_identity *identity);

#endif
#endif

#include "os/replace.h"

#include "base/arith.h"
#include "os/posix/posix.h"

#ifdef TCB_POSIX

#include <stdio.h>

enum { MOST_LINKS = 40, MOST_TEMPORARY_NAMES = 1000 };

typedef struct replacement {
    const tcb_bytes *pieces;
    size_t count;
    const struct stat *old; /* NULL if there is no file yet */
    char target[PATH_MAX];
    char beside[PATH_MAX]; /* another path in the target's folder */
} replacement;

static tcb_status write_pieces(const replacement *job, int fd, tcb_error *error)
{
    for (size_t i = 0; i < job->count; i++) {
        tcb_bytes piece = job->pieces[i];
        for (size_t done = 0; done < piece.size;) {
            ssize_t wrote =
                write(fd, piece.data + done, TCB_MIN(piece.size - done, TCB_LARGEST_TRANSFER));
            if (wrote < 0 && errno != EINTR)
                return TCB_FAIL_ERRNO(error, "cannot write");
            done += (size_t)TCB_MAX(wrote, 0);
        }
    }
    return TCB_OK;
}

/* Some file systems report a failed write only here. */
static tcb_status close_written(int fd, tcb_status status, tcb_error *error)
{
    if (close(fd) != 0 && status == TCB_OK)
        return TCB_FAIL_ERRNO(error, "cannot write");
    return status;
}

static tcb_status write_in_place(const replacement *job, const char *path, tcb_error *error)
{
    int fd = open(path, O_WRONLY | O_CLOEXEC | O_NOCTTY);
    if (fd < 0)
        return TCB_FAIL_ERRNO(error, "cannot write");
    return close_written(fd, write_pieces(job, fd, error), error);
}

/* Resolves `name` against the folder of the target, into `beside`. */
static tcb_status locate_beside(replacement *job, const char *name, tcb_error *error)
{
    const char *slash = name[0] == '/' ? NULL : strrchr(job->target, '/');
    int folder_size = slash ? (int)(slash - job->target) + 1 : 0;
    if (snprintf(job->beside, PATH_MAX, "%.*s%s", folder_size, job->target, name) < PATH_MAX)
        return TCB_OK;
    errno = ENAMETOOLONG;
    return TCB_FAIL_ERRNO(error, "cannot write");
}

/* Unlike realpath(), this also follows a link to a file that does not exist yet. */
static tcb_status follow_links(replacement *job, const char *path, tcb_error *error)
{
    char link[PATH_MAX];
    job->target[0] = '\0';
    for (int i = 0; i <= MOST_LINKS; i++) {
        TCB_TRY(locate_beside(job, i ? link : path, error));
        memcpy(job->target, job->beside, strlen(job->beside) + 1);
        ssize_t size = readlink(job->target, link, sizeof link - 1);
        if (size < 0)
            return TCB_OK;
        link[size] = '\0';
    }
    errno = ELOOP;
    return TCB_FAIL_ERRNO(error, "cannot write");
}

/* mkstemp() would ignore the umask. A replacement stays private until it has the old mode. */
static tcb_status create_temporary(replacement *job, int *fd, tcb_error *error)
{
    static _Atomic unsigned serial;
    for (int i = 0; i < MOST_TEMPORARY_NAMES; i++) {
        char name[64];
        (void)snprintf(name, sizeof name, ".tcb-%ld-%u.tmp", (long)getpid(), serial++);
        TCB_TRY(locate_beside(job, name, error));
        *fd = open(job->beside, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, job->old ? 0600 : 0666);
        if (*fd >= 0)
            return TCB_OK;
        if (errno != EEXIST)
            break;
    }
    return TCB_FAIL_ERRNO(error, "cannot create a file in its folder");
}

/* Where the group cannot be kept, its rights must not pass to another group. A file system without
 * modes refuses fchmod(), and then there is nothing to keep. */
static void inherit_access(int fd, const struct stat *old)
{
    bool same_group =
        fchown(fd, old->st_uid, old->st_gid) == 0 || fchown(fd, (uid_t)-1, old->st_gid) == 0;
    mode_t others_as_group = (old->st_mode & S_IRWXO) << 3;
    (void)fchmod(fd, old->st_mode & (S_IRWXU | S_IRWXO | (same_group ? S_IRWXG : others_as_group)));
}

static tcb_status fill_temporary(const replacement *job, int fd, tcb_error *error)
{
    TCB_TRY(write_pieces(job, fd, error));
    if (job->old)
        inherit_access(fd, job->old);
    return fsync(fd) == 0 ? TCB_OK : TCB_FAIL_ERRNO(error, "cannot write");
}

/* The new file is in place by now, so a folder that cannot be synced is no failure. */
static void sync_folder(replacement *job)
{
    int fd = locate_beside(job, ".", NULL) == TCB_OK ? open(job->beside, O_RDONLY | O_CLOEXEC) : -1;
    if (fd < 0)
        return;
    (void)fsync(fd);
    close(fd);
}

static tcb_status write_and_rename(replacement *job, const char *path, tcb_error *error)
{
    int fd;
    TCB_TRY(follow_links(job, path, error));
    TCB_TRY(create_temporary(job, &fd, error));
    tcb_status status = close_written(fd, fill_temporary(job, fd, error), error);
    if (status == TCB_OK && rename(job->beside, job->target) != 0)
        status = TCB_FAIL_ERRNO(error, "cannot replace");
    if (status == TCB_OK)
        sync_folder(job);
    else
        unlink(job->beside);
    return status;
}

tcb_status tcb_replace_file(const char *path, const tcb_bytes *pieces, size_t count,
                            tcb_error *error)
{
    struct stat old;
    bool exists = stat(path, &old) == 0;
    if (!exists && errno != ENOENT)
        return TCB_FAIL_ERRNO(error, "cannot write");
    replacement job = {.pieces = pieces, .count = count, .old = exists ? &old : NULL};
    if (exists && !S_ISREG(old.st_mode))
        return write_in_place(&job, path, error);
    return write_and_rename(&job, path, error);
}

#endif

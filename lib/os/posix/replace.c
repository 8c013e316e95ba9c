#include "os/replace.h"

#include "os/posix/posix.h"

#ifdef TCB_POSIX

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifdef __linux__
#include <sys/xattr.h>
#elif defined(__APPLE__)
#include <sys/acl.h>
#endif

enum { MOST_TEMPORARY_NAMES = 1000 };

typedef struct replacement {
    tcb_file_filler *fill;
    void *context;
    const char *model;      /* the file whose access rights the new one gets */
    const struct stat *old; /* of the model, or NULL if there is no such file */
    char target[PATH_MAX];
    char beside[PATH_MAX]; /* another path in the target's folder */
    bool named;            /* the new file is at `beside` */
} replacement;

/* Some file systems report a failed write only here. */
static tcb_status close_written(int fd, tcb_status status, tcb_error *error)
{
    if (close(fd) != 0 && status == TCB_OK)
        return TCB_FAIL_ERRNO(error, "cannot write");
    return status;
}

static tcb_status write_in_place(const replacement *job, const char *path, tcb_error *error)
{
    int fd = tcb_open_path(path, O_WRONLY, 0);
    if (fd < 0)
        return TCB_FAIL_ERRNO(error, "cannot write");
    return close_written(fd, job->fill(job->context, fd, error), error);
}

static tcb_status locate_beside(replacement *job, const char *name, tcb_error *error)
{
    return tcb_resolve_beside(job->target, name, job->beside)
               ? TCB_OK
               : TCB_FAIL_ERRNO(error, "cannot write");
}

/* A replacement stays private until it has the old file's permissions. */
static mode_t mode_to_create(const replacement *job)
{
    return job->old ? 0600 : 0666;
}

/* Gives the file `*fd` a hidden name, or creates a file with one if `*fd` is negative. mkstemp()
 * would ignore the umask. */
static tcb_status name_temporary(replacement *job, int *fd, tcb_error *error)
{
    static _Atomic unsigned serial;
    for (int i = 0; i < MOST_TEMPORARY_NAMES; i++) {
        char name[64];
        (void)snprintf(name, sizeof name, ".tcb-%ld-%u.tmp", (long)getpid(), serial++);
        TCB_TRY(locate_beside(job, name, error));
        if (*fd >= 0) {
            tcb_descriptor_path unnamed = tcb_path_of_descriptor(*fd);
            job->named = !linkat(AT_FDCWD, unnamed.text, AT_FDCWD, job->beside, AT_SYMLINK_FOLLOW);
        } else {
            *fd = tcb_open_path(job->beside, O_WRONLY | O_CREAT | O_EXCL, mode_to_create(job));
            job->named = *fd >= 0;
        }
        if (job->named)
            return TCB_OK;
        if (errno != EEXIST)
            break;
    }
    return TCB_FAIL_ERRNO(error, "cannot create a file in its folder");
}

/* A kill leaves nothing of a file without a name. Naming it later takes /proc. */
static tcb_status create_temporary(replacement *job, int *fd, tcb_error *error)
{
    TCB_TRY(locate_beside(job, ".", error));
    *fd = access("/proc/self/fd", X_OK) ? -1 : tcb_open_unnamed(job->beside, mode_to_create(job));
    return *fd >= 0 ? TCB_OK : name_temporary(job, fd, error);
}

#ifdef __linux__
#define ACL_ATTRIBUTE "system.posix_acl_access"

/* The attribute is a version and then these entries (<linux/posix_acl_xattr.h>). */
typedef struct stored_acl {
    uint32_t version;
    struct {
        uint16_t tag;
        uint16_t rights;
        uint32_t id;
    } entries[8191]; /* an attribute has at most 64 KiB */
} stored_acl;

enum { ACL_OWNING_GROUP = 4 };

/* A new file may have taken a list from its folder, which must go if the old file had none. */
static bool inherit_acl(const replacement *job, int fd, bool same_group)
{
    stored_acl *acl = malloc(sizeof *acl);
    if (!acl)
        return false;
    ssize_t size = getxattr(job->model, ACL_ATTRIBUTE, acl, sizeof *acl);
    bool kept = size < 0 && (errno == ENODATA || errno == ENOTSUP);
    if (kept) {
        (void)fremovexattr(fd, ACL_ATTRIBUTE);
    } else if (size > 0) {
        for (size_t i = 0; !same_group && i < (size_t)size / sizeof *acl->entries; i++)
            if (acl->entries[i].tag == ACL_OWNING_GROUP)
                acl->entries[i].rights = job->old->st_mode & S_IRWXO;
        kept = fsetxattr(fd, ACL_ATTRIBUTE, acl, (size_t)size, 0) == 0;
    }
    free(acl);
    return kept;
}
#elif defined(__APPLE__)
static bool inherit_acl(const replacement *job, int fd, bool same_group)
{
    (void)same_group;
    acl_t acl = acl_get_file(job->model, ACL_TYPE_EXTENDED);
    if (!acl)
        return true;
    bool kept = acl_set_fd_np(fd, acl, ACL_TYPE_EXTENDED) == 0;
    acl_free(acl);
    return kept;
}
#else
static bool inherit_acl(const replacement *job, int fd, bool same_group)
{
    (void)job, (void)fd, (void)same_group;
    return true;
}
#endif

/* Where the group cannot be kept, its rights must not pass to another group. A file system without
 * modes refuses fchmod(), and then there is nothing to keep. */
static tcb_status inherit_access(const replacement *job, int fd, tcb_error *error)
{
    const struct stat *old = job->old;
    bool same_group =
        fchown(fd, old->st_uid, old->st_gid) == 0 || fchown(fd, (uid_t)-1, old->st_gid) == 0;
    mode_t others_as_group = (mode_t)((old->st_mode & S_IRWXO) << 3);
    mode_t group = same_group ? old->st_mode & S_IRWXG : others_as_group;
    (void)fchmod(fd, (old->st_mode & (S_IRWXU | S_IRWXO)) | group);
    return inherit_acl(job, fd, same_group) ? TCB_OK
                                            : TCB_FAIL_ERRNO(error, "cannot keep the access list");
}

/* On macOS, fsync() leaves the bytes in the drive's cache. Not every file system there has more. */
static bool sync_to_disk(int fd)
{
#ifdef F_FULLFSYNC
    if (fcntl(fd, F_FULLFSYNC) == 0)
        return true;
#endif
    return fsync(fd) == 0;
}

static tcb_status fill_temporary(replacement *job, int fd, tcb_error *error)
{
    TCB_TRY(job->fill(job->context, fd, error));
    if (job->old)
        TCB_TRY(inherit_access(job, fd, error));
    if (!sync_to_disk(fd))
        return TCB_FAIL_ERRNO(error, "cannot write");
    return job->named ? TCB_OK : name_temporary(job, &fd, error);
}

/* The new file is in place by now, so a folder that cannot be synced is no failure. */
static void sync_folder(replacement *job)
{
    int fd = locate_beside(job, ".", NULL) == TCB_OK ? tcb_open_path(job->beside, O_RDONLY, 0) : -1;
    if (fd < 0)
        return;
    (void)sync_to_disk(fd);
    close(fd);
}

static tcb_status write_and_rename(replacement *job, const char *path, tcb_error *error)
{
    int fd;
    if (!tcb_follow_links(path, job->target))
        return TCB_FAIL_ERRNO(error, "cannot write");
    TCB_TRY(create_temporary(job, &fd, error));
    tcb_status status = close_written(fd, fill_temporary(job, fd, error), error);
    if (status == TCB_OK && rename(job->beside, job->target) != 0)
        status = TCB_FAIL_ERRNO(error, "cannot replace");
    if (status == TCB_OK)
        sync_folder(job);
    else if (job->named)
        unlink(job->beside);
    return status;
}

tcb_status tcb_replace_file_like(const char *path, const char *model, tcb_file_filler *fill,
                                 void *context, tcb_error *error)
{
    replacement job = {.fill = fill, .context = context, .model = model};
    struct stat facts;
    bool exists = stat(path, &facts) == 0;
    if (!exists && errno != ENOENT)
        return TCB_FAIL_ERRNO(error, "cannot write");
    if (exists && !S_ISREG(facts.st_mode))
        return write_in_place(&job, path, error);
    if (stat(model, &facts) == 0)
        job.old = &facts;
    else if (errno != ENOENT)
        return TCB_FAIL_ERRNO(error, "cannot write");
    return write_and_rename(&job, path, error);
}

#endif

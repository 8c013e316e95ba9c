#include "os/posix/gnu.h"

#include "os/write.h"

#include "base/arith.h"
#include "os/posix/posix.h"

#ifdef TCB_POSIX

#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>

tcb_status tcb_file_write_at(tcb_file file, uint64_t offset, const void *bytes, size_t size,
                             tcb_error *error)
{
    for (size_t done = 0; done < size;) {
        const uint8_t *rest = (const uint8_t *)bytes + done;
        size_t part = TCB_MIN(size - done, TCB_LARGEST_TRANSFER);
        ssize_t wrote = offset == TCB_NO_OFFSET ? write(file, rest, part)
                                                : pwrite(file, rest, part, (off_t)(offset + done));
        if (wrote < 0 && errno != EINTR)
            return TCB_FAIL_ERRNO(error, "cannot write");
        done += (size_t)TCB_MAX(wrote, 0);
    }
    return TCB_OK;
}

int tcb_open_unnamed(const char *folder, mode_t mode)
{
#ifdef O_TMPFILE
    return tcb_open_path(folder, O_TMPFILE | O_RDWR, mode);
#else
    (void)folder, (void)mode;
    return -1;
#endif
}

static int open_temporary_in(const char *folder)
{
    int fd = tcb_open_unnamed(folder, 0600);
    if (fd >= 0)
        return fd;
    char path[PATH_MAX];
    (void)snprintf(path, sizeof path, "%s/.tcb-XXXXXX", folder);
    fd = mkstemp(path);
    if (fd >= 0) {
        unlink(path);
        fcntl(fd, F_SETFD, FD_CLOEXEC);
    }
    return fd;
}

tcb_status tcb_file_open_temporary(tcb_file *file, tcb_error *error)
{
    const char *folder = getenv("TMPDIR");
    if (!folder || !*folder)
        folder = access("/var/tmp", W_OK) == 0 ? "/var/tmp" : "/tmp";
    *file = open_temporary_in(folder);
    if (*file >= 0)
        return TCB_OK;
    tcb_error_set_errno(error, folder);
    tcb_error_prefix(error, "cannot create a temporary file (TMPDIR chooses the folder)");
    return TCB_ERR_IO;
}

int tcb_file_into_descriptor(tcb_file file)
{
    return file;
}

tcb_status tcb_os_remove(const char *path, tcb_error *error)
{
    return unlink(path) == 0 || errno == ENOENT ? TCB_OK : TCB_FAIL_ERRNO(error, "cannot remove");
}

void tcb_file_start_writeback(tcb_file file)
{
#ifdef SYNC_FILE_RANGE_WRITE
    (void)sync_file_range(file, 0, 0, SYNC_FILE_RANGE_WRITE);
#else
    (void)file;
#endif
}

tcb_status tcb_os_rename(const char *from, const char *to, tcb_error *error)
{
    return rename(from, to) == 0 ? TCB_OK : TCB_FAIL_ERRNO(error, "cannot rename");
}

tcb_status tcb_os_link(const char *existing, const char *path, tcb_error *error)
{
    if (linkat(AT_FDCWD, existing, AT_FDCWD, path, AT_SYMLINK_FOLLOW) != 0)
        return TCB_FAIL_ERRNO(error, "cannot link");
    return TCB_OK;
}

bool tcb_os_lock_folder(const char *folder, tcb_file *lock)
{
    *lock = tcb_open_path(folder, O_RDONLY, 0);
    if (*lock < 0)
        return false;
    while (flock(*lock, LOCK_EX) != 0) {
        if (errno != EINTR) {
            close(*lock);
            return false;
        }
    }
    return true;
}

/* Closing alone would leave the lock with a child that was forked meanwhile. */
void tcb_os_unlock_folder(tcb_file lock)
{
    (void)flock(lock, LOCK_UN);
    close(lock);
}

#endif

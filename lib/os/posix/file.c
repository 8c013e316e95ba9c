#include "base/arith.h"
#include "os/posix/posix.h"

#ifdef TCB_POSIX

#ifdef __APPLE__
#define st_mtim st_mtimespec
#define st_ctim st_ctimespec
#endif

void tcb_error_set_errno(tcb_error *error, const char *action)
{
    int cause = errno;
    tcb_error_set(error, TCB_ERR_IO, TCB_NO_OFFSET, "%s: %s", action, strerror(cause));
    if (error)
        error->system_error = cause;
}

static uint64_t in_nanoseconds(struct timespec time)
{
    return (uint64_t)time.tv_sec * TCB_SECOND_IN_NANOSECONDS + (uint64_t)time.tv_nsec;
}

uint64_t tcb_os_now(void)
{
    struct timespec now = {0};
    clock_gettime(CLOCK_REALTIME, &now);
    return in_nanoseconds(now);
}

void tcb_identify_stat(const struct stat *facts, tcb_path_kind *kind, tcb_file_identity *identity)
{
    *kind = S_ISREG(facts->st_mode)   ? TCB_PATH_FILE
            : S_ISDIR(facts->st_mode) ? TCB_PATH_FOLDER
                                      : TCB_PATH_OTHER;
    *identity =
        (tcb_file_identity){(uint64_t)facts->st_dev, facts->st_ino, (uint64_t)facts->st_size,
                            in_nanoseconds(facts->st_mtim), in_nanoseconds(facts->st_ctim)};
}

int tcb_open_path(const char *path, int flags, mode_t mode)
{
    int fd;
    do
        fd = open(path, flags | O_CLOEXEC | O_NOCTTY, mode);
    while (fd < 0 && errno == EINTR);
    return fd;
}

tcb_descriptor_path tcb_path_of_descriptor(int fd)
{
    tcb_descriptor_path path = {"/proc/self/fd/"};
    char *digit = path.text + strlen(path.text);
    for (int rest = fd; rest >= 10; rest /= 10)
        digit++;
    for (; *digit != '/'; fd /= 10)
        *digit-- = (char)('0' + fd % 10);
    return path;
}

tcb_status tcb_file_open(const char *path, tcb_file *file, tcb_error *error)
{
    *file = tcb_open_path(path, O_RDONLY, 0);
    return *file < 0 ? TCB_FAIL_ERRNO(error, "cannot open") : TCB_OK;
}

void tcb_file_close(tcb_file file)
{
    close(file);
}

tcb_file tcb_file_of_descriptor(int fd)
{
    return fd;
}

tcb_status tcb_file_identify(tcb_file file, tcb_path_kind *kind, tcb_file_identity *identity,
                             tcb_error *error)
{
    struct stat facts;
    if (fstat(file, &facts) != 0)
        return TCB_FAIL_ERRNO(error, "cannot read");
    tcb_identify_stat(&facts, kind, identity);
    return TCB_OK;
}

/* A pipe cannot seek, and a terminal or a file of /proc ends at 0. */
size_t tcb_file_small_size(tcb_file file, size_t limit)
{
    off_t end = lseek(file, 0, SEEK_END);
    if (end < (off_t)limit)
        return (size_t)TCB_MAX(end, 0);
    lseek(file, 0, SEEK_SET); /* a disk is read from its position */
    return 0;
}

tcb_status tcb_file_read_at(tcb_file file, uint64_t offset, void *bytes, size_t size, size_t *got,
                            tcb_error *error)
{
    size = TCB_MIN(size, TCB_LARGEST_TRANSFER);
    ssize_t count;
    do
        count = offset == TCB_NO_OFFSET ? read(file, bytes, size)
                                        : pread(file, bytes, size, (off_t)offset);
    while (count < 0 && errno == EINTR);
    *got = (size_t)count;
    return count < 0 ? TCB_FAIL_ERRNO(error, "cannot read") : TCB_OK;
}

#endif

#include "os/path.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "base/arith.h"

#define SECOND_IN_NANOSECONDS UINT64_C(1000000000)

/* Kernels stamp files from a clock that ticks at least every 10 ms. A file system that keeps no
 * fractions may round to 2 s. */
#define FINE_TIME_STEP (SECOND_IN_NANOSECONDS / 50)
#define COARSE_TIME_STEP (3 * SECOND_IN_NANOSECONDS)

static uint64_t in_nanoseconds(struct timespec time)
{
    return (uint64_t)time.tv_sec * SECOND_IN_NANOSECONDS + (uint64_t)time.tv_nsec;
}

tcb_file_identity tcb_identity_of(const struct stat *facts)
{
    return (tcb_file_identity){facts->st_dev, facts->st_ino, (uint64_t)facts->st_size,
                               in_nanoseconds(facts->st_mtim), in_nanoseconds(facts->st_ctim)};
}

tcb_status tcb_os_identify(const char *path, tcb_path_kind *kind, tcb_file_identity *identity,
                           tcb_error *error)
{
    *kind = TCB_PATH_FILE;
    *identity = (tcb_file_identity){0};
    struct stat facts;
    if (stat(path, &facts) != 0)
        return errno == ENOENT || errno == ELOOP ? TCB_ABSENT
                                                 : TCB_FAIL_ERRNO(error, "cannot open");
    if (!S_ISREG(facts.st_mode))
        *kind = S_ISDIR(facts.st_mode) ? TCB_PATH_FOLDER : TCB_PATH_OTHER;
    *identity = tcb_identity_of(&facts);
    return TCB_OK;
}

bool tcb_os_is_recent(const tcb_file_identity *identity)
{
    struct timespec clock = {0};
    clock_gettime(CLOCK_REALTIME, &clock);
    uint64_t now = in_nanoseconds(clock);
    uint64_t then = identity->changed;
    uint64_t step = then % SECOND_IN_NANOSECONDS ? FINE_TIME_STEP : COARSE_TIME_STEP;
    return TCB_MAX(now, then) - TCB_MIN(now, then) < step;
}

tcb_status tcb_os_peek(const char *path, void *bytes, size_t size, tcb_error *error)
{
    memset(bytes, 0, size);
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0)
        return errno == ENOENT || errno == EACCES ? TCB_ABSENT
                                                  : TCB_FAIL_ERRNO(error, "cannot open");
    tcb_status status = read(fd, bytes, size) < 0 ? TCB_FAIL_ERRNO(error, "cannot read") : TCB_OK;
    close(fd);
    return status;
}

static tcb_status visit_names(DIR *folder, tcb_folder_visitor *visit, void *context,
                              tcb_error *error)
{
    for (;;) {
        errno = 0;
        const struct dirent *entry = readdir(folder);
        if (!entry)
            return errno ? TCB_FAIL_ERRNO(error, "cannot list the folder") : TCB_OK;
        TCB_TRY(visit(context, entry->d_name, error));
    }
}

tcb_status tcb_os_list_folder(const char *path, tcb_folder_visitor *visit, void *context,
                              tcb_error *error)
{
    DIR *folder = opendir(path);
    if (!folder)
        return TCB_FAIL_ERRNO(error, "cannot list the folder");
    tcb_status status = visit_names(folder, visit, context, error);
    closedir(folder);
    return status;
}

tcb_status tcb_os_absolute_path(const char *path, tcb_buffer *absolute, tcb_error *error)
{
    /* An empty path names nothing, and must not become the working folder. */
    if (*path && *path != '/') {
        char working[PATH_MAX];
        if (!getcwd(working, sizeof working))
            return TCB_FAIL_ERRNO(error, "cannot find the working folder");
        TCB_TRY(tcb_buffer_append(absolute, working, strlen(working), error));
        TCB_TRY(tcb_buffer_append(absolute, "/", 1, error));
    }
    return tcb_buffer_append(absolute, path, strlen(path) + 1, error);
}

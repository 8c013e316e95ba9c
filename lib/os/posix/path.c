#include "os/path.h"

#include "base/arith.h"
#include "os/posix/posix.h"

#ifdef TCB_POSIX

#include <dirent.h>
#include <stdio.h>

tcb_status tcb_os_identify(const char *path, tcb_path_kind *kind, tcb_file_identity *identity,
                           tcb_error *error)
{
    *kind = TCB_PATH_FILE;
    *identity = (tcb_file_identity){0};
    struct stat facts;
    if (stat(path, &facts) != 0)
        return errno == ENOENT || errno == ELOOP ? TCB_ABSENT
                                                 : TCB_FAIL_ERRNO(error, "cannot open");
    tcb_identify_stat(&facts, kind, identity);
    return TCB_OK;
}

tcb_status tcb_os_peek(const char *path, void *bytes, size_t size, tcb_error *error)
{
    memset(bytes, 0, size);
    int fd = tcb_open_path(path, O_RDONLY | O_NONBLOCK, 0);
    if (fd < 0)
        return errno == ENOENT || errno == EACCES ? TCB_ABSENT
                                                  : TCB_FAIL_ERRNO(error, "cannot open");
    size_t got;
    tcb_status status = tcb_file_read(fd, bytes, size, &got, error);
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

bool tcb_resolve_beside(const char *path, const char *name, char *result)
{
    const char *slash = name[0] == '/' ? NULL : strrchr(path, '/');
    int folder_size = slash ? (int)(slash - path) + 1 : 0;
    errno = ENAMETOOLONG;
    return snprintf(result, PATH_MAX, "%.*s%s", folder_size, path, name) < PATH_MAX;
}

bool tcb_follow_links(const char *path, char *result)
{
    enum { MOST_LINKS = 40 };
    char link[PATH_MAX], next[PATH_MAX];
    *result = '\0';
    for (int i = 0; i <= MOST_LINKS; i++) {
        if (!tcb_resolve_beside(result, i ? link : path, next))
            return false;
        memcpy(result, next, strlen(next) + 1);
        ssize_t size = readlink(result, link, sizeof link - 1);
        if (size < 0)
            return true;
        link[size] = '\0';
    }
    errno = ELOOP;
    return false;
}

tcb_status tcb_os_path_beside(const char *path, const char *name, tcb_buffer *beside,
                              tcb_error *error)
{
    char target[PATH_MAX], result[PATH_MAX];
    if (!tcb_follow_links(path, target) ||
        !tcb_resolve_beside(name ? target : "", name ? name : target, result))
        return TCB_FAIL_ERRNO(error, "cannot open");
    return tcb_buffer_append(beside, result, strlen(result) + 1, error);
}

bool tcb_os_is_file_name(const char *name)
{
    return !strchr(name, '/');
}

#endif

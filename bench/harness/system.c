#include "system.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <spawn.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "kernels/kernels.h"

enum { READ_SIZE = 128 * 1024 };

extern char **environ;

__thread tcb_error failure;

/* What lasts until the program ends stays reachable from here. */
static struct lasting {
    struct lasting *next;
    void *memory[];
} * lasting;

void die(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    (void)fputs("bench: ", stderr);
    (void)vfprintf(stderr, format, arguments);
    (void)fputc('\n', stderr);
    va_end(arguments);
    exit(EXIT_FAILURE);
}

static void check(bool succeeded, const char *path)
{
    if (!succeeded)
        die("%s: %s", path, strerror(errno));
}

void *allocate(size_t count, size_t size)
{
    void *memory = calloc(count ? count : 1, size);
    if (!memory)
        die("out of memory");
    return memory;
}

static void *allocate_lasting(size_t size)
{
    struct lasting *block = allocate(1, sizeof *block + size);
    block->next = lasting;
    lasting = block;
    return block->memory;
}

const char *text(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    size_t size = (size_t)vsnprintf(NULL, 0, format, arguments) + 1;
    va_end(arguments);
    char *result = allocate_lasting(size);
    va_start(arguments, format);
    (void)vsnprintf(result, size, format, arguments);
    va_end(arguments);
    return result;
}

double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

bool file_exists(const char *path)
{
    return access(path, F_OK) == 0;
}

void make_folder(const char *path)
{
    check(mkdir(path, 0777) == 0 || errno == EEXIST, path);
}

const char *const *list_files(const char *folder, const char *pattern, size_t *count)
{
    struct dirent **entries = NULL;
    int found = scandir(folder, &entries, NULL, alphasort);
    check(found >= 0, folder);
    const char **paths = allocate_lasting((size_t)found * sizeof *paths);
    *count = 0;
    for (int i = 0; i < found; i++) {
        if (fnmatch(pattern, entries[i]->d_name, FNM_PERIOD) == 0)
            paths[(*count)++] = text("%s/%s", folder, entries[i]->d_name);
        free(entries[i]);
    }
    free(entries);
    return paths;
}

static struct stat status_of(const char *path)
{
    struct stat status = {0};
    check(stat(path, &status) == 0, path);
    return status;
}

/* The sum of what `action` gives for each file. */
static uint64_t each_file(const char *path, uint64_t (*action)(const char *path, int fd))
{
    size_t count = 1;
    const char *const *paths = &path;
    if (S_ISDIR(status_of(path).st_mode))
        paths = list_files(path, "*", &count);
    uint64_t total = 0;
    for (size_t i = 0; i < count; i++) {
        int fd = open(paths[i], O_RDONLY);
        check(fd >= 0, paths[i]);
        total += action(paths[i], fd);
        close(fd);
    }
    return total;
}

static uint64_t remove_one(const char *path, int fd)
{
    (void)fd;
    check(remove(path) == 0, path);
    return 0;
}

static uint64_t size_of_one(const char *path, int fd)
{
    (void)fd;
    return (uint64_t)status_of(path).st_size;
}

static uint64_t hash_one(const char *path, int fd)
{
    static uint8_t buffer[READ_SIZE];
    uint64_t hash = 0;
    ssize_t size;
    while ((size = read(fd, buffer, sizeof buffer)) > 0)
        hash = hash * 31 + tcb_kernels()->checksum(buffer, (size_t)size);
    check(size == 0, path);
    return hash;
}

static uint64_t evict_one(const char *path, int fd)
{
    /* Dirty pages stay, so they are written out first. A read-only file system has none. */
    check(fdatasync(fd) == 0 || errno == EROFS || errno == EINVAL, path);
    errno = posix_fadvise(fd, 0, 0, POSIX_FADV_DONTNEED);
    check(errno == 0, path);
    return 0;
}

void remove_files(const char *path)
{
    if (!file_exists(path))
        return;
    each_file(path, remove_one);
    check(!file_exists(path) || rmdir(path) == 0, path);
}

uint64_t size_of_files(const char *path)
{
    return each_file(path, size_of_one);
}

uint64_t hash_of_files(const char *path)
{
    return each_file(path, hash_one);
}

void evict_files(const char *path)
{
    each_file(path, evict_one);
}

void reload_files(const char *path)
{
    evict_files(path);
    hash_of_files(path);
}

void run_program(const char *const *arguments, const char *output)
{
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, output, O_WRONLY | O_CREAT | O_TRUNC,
                                     0666);
    pid_t child = 0;
    errno = posix_spawnp(&child, arguments[0], &actions, NULL, (char *const *)arguments, environ);
    check(errno == 0, arguments[0]);
    posix_spawn_file_actions_destroy(&actions);
    int status = 0;
    check(waitpid(child, &status, 0) == child, arguments[0]);
    if (!WIFEXITED(status) || WEXITSTATUS(status) != 0)
        die("%s %s failed", arguments[0], arguments[1]);
}

#include "ports/system.h"

#ifndef _WIN32

#include <dirent.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

const char system_null_device[] = "/dev/null";

void system_make_folder(const char *path)
{
    insist(mkdir(path, 0700) == 0);
}

void system_remove(const char *path)
{
    insist(unlink(path) == 0);
}

size_t system_count_files(const char *folder)
{
    DIR *listing = opendir(folder);
    insist(listing);
    size_t count = 0;
    while (readdir(listing))
        count++;
    closedir(listing);
    return count - 2;
}

int system_create(const char *path)
{
    int fd = open(path, O_WRONLY | O_CREAT | O_TRUNC, 0600);
    insist(fd >= 0);
    return fd;
}

int system_open(const char *path)
{
    int fd = open(path, O_RDONLY);
    insist(fd >= 0);
    return fd;
}

void system_pipe(int ends[2])
{
    insist(signal(SIGPIPE, SIG_IGN) != SIG_ERR && pipe(ends) == 0);
}

static void *enter_thread(void *context)
{
    system_thread *thread = context;
    thread->run(thread->context);
    return NULL;
}

void system_start(system_thread *thread)
{
    thread->handle = malloc(sizeof(pthread_t));
    insist(thread->handle && pthread_create(thread->handle, NULL, enter_thread, thread) == 0);
}

void system_join(system_thread *thread)
{
    insist(pthread_join(*(pthread_t *)thread->handle, NULL) == 0);
    free(thread->handle);
}

size_t system_page_size(void)
{
    return (size_t)sysconf(_SC_PAGESIZE);
}

uint8_t *system_guarded_pages(size_t size)
{
    size_t page = system_page_size();
    uint8_t *all = mmap(NULL, size + 2 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    insist(all != MAP_FAILED && mprotect(all + page, size, PROT_READ | PROT_WRITE) == 0);
    return all + page;
}

#endif

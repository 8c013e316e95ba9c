/* What the portable tests need from the system, written apart from lib/os so as to check it. Paths
 * are relative and UTF-8. A call that fails ends the program. */
#ifndef TESTS_PORTS_SYSTEM_H
#define TESTS_PORTS_SYSTEM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define insist(condition) ((condition) ? (void)0 : give_up(__FILE__, __LINE__, #condition))
_Noreturn void give_up(const char *file, int line, const char *what);

void system_make_folder(const char *path);
void system_remove(const char *path);

/* Hidden ones included, "." and ".." left out. */
size_t system_count_files(const char *folder);

/* Descriptors for close(), in text mode for reading where there is such a thing. */
int system_create(const char *path);
int system_open(const char *path);
void system_pipe(int ends[2]);

/* False once a pipe has no reader. */
bool system_write(int fd, const void *bytes, size_t size);
int64_t system_seek(int fd, int64_t offset, int whence);

/* A path that takes any bytes and keeps none. */
extern const char system_null_device[];

typedef struct system_thread {
    void (*run)(void *context);
    void *context;
    void *handle;
} system_thread;

void system_start(system_thread *thread);
void system_join(system_thread *thread);

size_t system_page_size(void);

/* Whole pages, between two that fault when touched. */
uint8_t *system_guarded_pages(size_t size);

#endif

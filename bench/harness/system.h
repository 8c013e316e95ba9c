/* Memory, files, processes and the clock. The benchmark has nothing to save when something goes
 * wrong, so all of these end the program with a message instead of returning an error. */
#ifndef BENCH_SYSTEM_H
#define BENCH_SYSTEM_H

#include "tcbmap/status.h"

TCB_BEGIN_DECLS

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

__attribute__((noreturn, format(printf, 1, 2))) void die(const char *format, ...);

/* Pass &failure as a library call's error, and its status to must(). */
extern __thread tcb_error failure;

static inline tcb_status must(tcb_status status)
{
    if (status < 0)
        die("%s", failure.message);
    return status;
}

static inline size_t least(size_t a, size_t b)
{
    return a < b ? a : b;
}

/* Zeroed. */
void *allocate(size_t count, size_t size);

/* A string that lasts until the program ends. */
__attribute__((format(printf, 1, 2))) const char *text(const char *format, ...);

double now(void);

bool file_exists(const char *path);
void make_folder(const char *path);

/* The sorted paths that match a pattern, which last until the program ends. */
const char *const *list_files(const char *folder, const char *pattern, size_t *count);

/* These take a file, or a folder of files. */
void remove_files(const char *path);
uint64_t size_of_files(const char *path);
uint64_t hash_of_files(const char *path);
void evict_files(const char *path);
/* Evicts and reads back in sequence: how a file entered the page cache sets what mapping costs. */
void reload_files(const char *path);

/* Runs a program, which must succeed, with its output in a file. `arguments` ends with NULL. */
void run_program(const char *const *arguments, const char *output);

TCB_END_DECLS

#endif

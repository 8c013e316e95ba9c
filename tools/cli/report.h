/* Messages on standard error, and the exit status. Control characters and broken UTF-8 in a
 * message are escaped, so it may quote anything from a file. */
#ifndef TOOLS_CLI_REPORT_H
#define TOOLS_CLI_REPORT_H

#include <stdarg.h>
#include <tcbmap.h>

#include "base/compiler.h"

enum { EXIT_USAGE = 2 };

/* The exit status of a command that fails: 1, unless the command gives 1 another meaning. */
extern int failure_status;

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

static inline size_t smaller(size_t a, size_t b)
{
    return a < b ? a : b;
}

/* Prints "tcb: <path>: <message>". `path` may be NULL, and "-" shows as "standard input". */
TCB_PRINTF(2, 3) void report(const char *path, const char *format, ...);

const char *shown_path(const char *path);

/* The tool's functions report their own failure and return false: `return FAIL(path, ...);`. */
#define FAIL(...) (report(__VA_ARGS__), false)

/* Whether `status` is not an error. Otherwise reports the library's message, with advice. */
bool succeeded(tcb_status status, const char *path, const tcb_error *error);

/* The last error that succeeded() reported, or TCB_OK. */
extern tcb_status reported_status;

/* Reports wrong usage, points to --help and exits with status 2. */
TCB_PRINTF(1, 2) _Noreturn void usage_error(const char *format, ...);

/* The command that usage_error() names. */
void report_set_command(const char *name);

/* These end the program with status 1 when memory runs out. allocate() gives zeroes. */
TCB_RETURNS_NONNULL void *or_exit(void *memory);
TCB_RETURNS_NONNULL void *allocate(size_t count, size_t size);
TCB_RETURNS_NONNULL void *reallocate(void *memory, size_t count, size_t size);
TCB_RETURNS_NONNULL TCB_PRINTF(1, 2) char *allocate_text(const char *format, ...);
TCB_RETURNS_NONNULL
TCB_PRINTF(1, 0) char *allocate_formatted(const char *format, va_list values);

#endif

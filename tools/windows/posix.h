/* The part of POSIX that the tool uses, for Windows. The build includes this before every file of
 * the tool. Paths are UTF-8 and may be long, files are binary, and failures set errno. */
#ifndef TOOLS_WINDOWS_POSIX_H
#define TOOLS_WINDOWS_POSIX_H

/* MinGW's declarations come first, so that the macros below do not rename them. */
#include <fcntl.h>
#include <io.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <wchar.h>

/* The C runtime's own has no file ids. */
struct windows_stat {
    uint64_t st_dev;
    uint64_t st_ino;
    int64_t st_size;
    unsigned st_mode;
};

int windows_stat(const char *path, struct windows_stat *facts);
int windows_fstat(int fd, struct windows_stat *facts);
int windows_access(const char *path, int mode); /* only whether the path exists */
int windows_unlink(const char *path);
FILE *windows_fopen(const char *path, const char *mode); /* only for reading */

/* Only for making a new file, which nobody but its owner may read. */
int windows_open(const char *path, int flags, unsigned mode);

/* A closed pipe ends the program, or is EPIPE if SIGPIPE is ignored. */
ssize_t windows_write(int fd, const void *bytes, size_t size);
void (*windows_signal(int number, void (*handler)(int)))(int);
enum { SIGPIPE = 13, SIGXFSZ = 25 };

/* Windows calls NUL a terminal too. */
int windows_isatty(int fd);

#undef stat
#undef fstat
#undef access
#define stat windows_stat
#define lstat windows_stat
#define fstat windows_fstat
#define access windows_access
#define unlink windows_unlink
#define fopen windows_fopen
#define open windows_open
#define write windows_write
#define signal windows_signal
#define isatty windows_isatty
#define fsync _commit

void explicit_bzero(void *memory, size_t size);
char *stpcpy(char *out, const char *text);
int wcwidth(wchar_t code);

#endif

/* The command line, the standard streams and the console. */
#include <errno.h>
#include <stdlib.h>

#include "cli/report.h"
#include "os/windows/win32.h"

int main(int argc, char **argv);
int wmain(int argc, wchar_t **wide);

/* Asks the C runtime to expand *.tcb, which Windows' shells leave to the program. */
int _dowildcard = -1; /* NOLINT(bugprone-reserved-identifier) */

static UINT users_code_page;

static void restore_console(void)
{
    (void)fflush(stderr);
    SetConsoleOutputCP(users_code_page);
}

static void prepare_streams(void)
{
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        (void)_setmode(fd, _O_BINARY);
    DWORD mode;
    HANDLE console = tcb_file_of_descriptor(STDERR_FILENO);
    if (GetConsoleMode(console, &mode))
        SetConsoleMode(console, mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING);
    users_code_page = GetConsoleOutputCP();
    if (users_code_page && SetConsoleOutputCP(CP_UTF8))
        (void)atexit(restore_console);
}

int wmain(int argc, wchar_t **wide)
{
    prepare_streams();
    static char **argv;
    argv = allocate((size_t)argc + 1, sizeof *argv);
    for (int i = 0; i < argc; i++) {
        int size = WideCharToMultiByte(CP_UTF8, 0, wide[i], -1, NULL, 0, NULL, NULL);
        argv[i] = allocate((size_t)size, 1);
        WideCharToMultiByte(CP_UTF8, 0, wide[i], -1, argv[i], size, NULL, NULL);
    }
    return main(argc, argv);
}

static bool ignores_closed_pipe;

void (*windows_signal(int number, void (*handler)(int)))(int)
{
    if (number == SIGPIPE)
        ignores_closed_pipe = handler == SIG_IGN;
    return SIG_DFL;
}

ssize_t windows_write(int fd, const void *bytes, size_t size)
{
    DWORD written;
    if (WriteFile(tcb_file_of_descriptor(fd), bytes, (DWORD)smaller(size, TCB_LARGEST_TRANSFER),
                  &written, NULL))
        return written;
    DWORD cause = GetLastError();
    bool is_closed =
        cause == ERROR_NO_DATA || cause == ERROR_BROKEN_PIPE || cause == ERROR_PIPE_NOT_CONNECTED;
    if (is_closed && !ignores_closed_pipe)
        exit(128 + SIGPIPE);
    errno = is_closed ? EPIPE : tcb_windows_errno();
    return -1;
}

int windows_isatty(int fd)
{
    DWORD mode;
    return GetConsoleMode(tcb_file_of_descriptor(fd), &mode);
}

void explicit_bzero(void *memory, size_t size)
{
    SecureZeroMemory(memory, size);
}

char *stpcpy(char *out, const char *text)
{
    size_t size = strlen(text);
    return (char *)memcpy(out, text, size + 1) + size;
}

/* Combining accents take no cell, and the scripts of East Asia two. */
int wcwidth(wchar_t code)
{
    static const struct {
        wchar_t first, last;
        int width;
    } ranges[] = {{0x300, 0x36F, 0},   {0x1100, 0x115F, 2}, {0x2E80, 0xA4CF, 2},
                  {0xAC00, 0xD7A3, 2}, {0xF900, 0xFAFF, 2}, {0xFE30, 0xFE6F, 2},
                  {0xFF00, 0xFF60, 2}, {0xFFE0, 0xFFE6, 2}};
    for (size_t i = 0; i < COUNT_OF(ranges); i++)
        if (code >= ranges[i].first && code <= ranges[i].last)
            return ranges[i].width;
    return 1;
}

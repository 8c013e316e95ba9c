/* What the Windows files share. */
#ifndef TCB_OS_WINDOWS_WIN32_H
#define TCB_OS_WINDOWS_WIN32_H

#include "os/file.h"

#ifdef TCB_WINDOWS

#ifndef WIN32_LEAN_AND_MEAN
#define WIN32_LEAN_AND_MEAN
#endif
#include <wchar.h>
#include <windows.h>

/* MinGW lacks this one. */
#ifndef ERROR_DIRECTORY_NOT_SUPPORTED
#define ERROR_DIRECTORY_NOT_SUPPORTED 336
#endif

/* Reports GetLastError() as TCB_ERR_IO, in the words and with the number of the nearest errno. */
#define TCB_FAIL_WINDOWS(error, action) (tcb_error_set_windows(error, action), TCB_ERR_IO)
TCB_COLD void tcb_error_set_windows(tcb_error *error, const char *action);

static inline OVERLAPPED tcb_windows_offset(uint64_t offset)
{
    return (OVERLAPPED){.Offset = (DWORD)offset, .OffsetHigh = (DWORD)(offset >> 32)};
}

/* The errno nearest to GetLastError(). */
int tcb_windows_errno(void);

/* The functions below fail as Windows' own do, and leave the cause in GetLastError(). */

/* A path can take 64 KiB, which is too much for a stack. So these come from the process heap, where
 * Windows keeps its own copy of each path that it is given. Freeing keeps the last error. */
void *tcb_windows_allocate(size_t size);
void tcb_windows_free(void *memory);

/* The absolute UTF-16 form of a UTF-8 path, with the prefix that lifts the limit of MAX_PATH and
 * with room for `spare` more units. */
wchar_t *tcb_widen_path(const char *path, size_t spare);

/* Whether a widened path names a device or a pipe, such as NUL or \\.\pipe\tables. */
bool tcb_is_device_path(const wchar_t *path);

/* Opens what exists, folders included, and lets others write, rename and delete it. */
HANDLE tcb_open_shared(const wchar_t *path, DWORD access, DWORD flags);
HANDLE tcb_open_shared_utf8(const char *path, DWORD access);

#endif
#endif

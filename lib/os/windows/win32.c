#include "os/windows/win32.h"

#ifdef TCB_WINDOWS

#include <errno.h>
#include <string.h>

int tcb_windows_errno(void)
{
    switch (GetLastError()) {
    case ERROR_FILE_NOT_FOUND:
    case ERROR_PATH_NOT_FOUND:
    case ERROR_INVALID_DRIVE:
    case ERROR_BAD_NETPATH:
    case ERROR_BAD_NET_NAME:
    case ERROR_DELETE_PENDING:
    case ERROR_CANT_RESOLVE_FILENAME: return ENOENT;
    case ERROR_ACCESS_DENIED: return EACCES;
    case ERROR_SHARING_VIOLATION:
    case ERROR_LOCK_VIOLATION:
    case ERROR_USER_MAPPED_FILE:
    case ERROR_PIPE_BUSY: return EBUSY;
    case ERROR_INVALID_HANDLE: return EBADF;
    case ERROR_NOT_ENOUGH_MEMORY:
    case ERROR_OUTOFMEMORY: return ENOMEM;
    case ERROR_DISK_FULL:
    case ERROR_HANDLE_DISK_FULL: return ENOSPC;
    case ERROR_WRITE_PROTECT: return EROFS;
    case ERROR_FILE_EXISTS:
    case ERROR_ALREADY_EXISTS: return EEXIST;
    case ERROR_DIRECTORY: return ENOTDIR;
    case ERROR_DIRECTORY_NOT_SUPPORTED: return EISDIR;
    case ERROR_FILENAME_EXCED_RANGE: return ENAMETOOLONG;
    case ERROR_NO_UNICODE_TRANSLATION: return EILSEQ;
    case ERROR_INVALID_NAME:
    case ERROR_BAD_PATHNAME: return EINVAL;
    case ERROR_BROKEN_PIPE:
    case ERROR_NO_DATA: return EPIPE;
    default: return EIO;
    }
}

void tcb_error_set_windows(tcb_error *error, const char *action)
{
    DWORD code = GetLastError();
    int cause = tcb_windows_errno();
    tcb_error_set(error, TCB_ERR_IO, TCB_NO_OFFSET, "%s: %s (Windows error %lu)", action,
                  strerror(cause), code);
    if (error)
        error->system_error = cause;
    SetLastError(code);
}

void *tcb_windows_allocate(size_t size)
{
    void *memory = HeapAlloc(GetProcessHeap(), HEAP_ZERO_MEMORY, size);
    if (!memory)
        SetLastError(ERROR_NOT_ENOUGH_MEMORY);
    return memory;
}

void tcb_windows_free(void *memory)
{
    DWORD code = GetLastError();
    HeapFree(GetProcessHeap(), 0, memory);
    SetLastError(code);
}

static wchar_t *utf16_of(const char *text)
{
    int units = MultiByteToWideChar(CP_UTF8, MB_ERR_INVALID_CHARS, text, -1, NULL, 0);
    wchar_t *wide = units ? tcb_windows_allocate((size_t)units * sizeof *wide) : NULL;
    if (wide)
        MultiByteToWideChar(CP_UTF8, 0, text, -1, wide, units);
    return wide;
}

/* C:\a becomes \\?\C:\a, and \\server\share becomes \\?\UNC\server\share. */
static void add_long_prefix(wchar_t *path)
{
    if (!wcsncmp(path, L"\\\\?\\", 4) || !wcsncmp(path, L"\\\\.\\", 4))
        return;
    bool remote = path[0] == L'\\';
    const wchar_t *prefix = remote ? L"\\\\?\\UNC" : L"\\\\?\\";
    const wchar_t *rest = path + remote;
    wmemmove(path + wcslen(prefix), rest, wcslen(rest) + 1);
    wmemcpy(path, prefix, wcslen(prefix));
}

/* The prefix turns off the handling of "/", "." and "..", so those are resolved first. */
static wchar_t *resolve_wide_path(const wchar_t *path, size_t spare)
{
    enum { LONGEST_PREFIX = 8 };
    /* The loop repeats only if another thread moves to a longer working folder. */
    for (DWORD room = GetFullPathNameW(path, 0, NULL, NULL); room;) {
        wchar_t *full = tcb_windows_allocate((room + LONGEST_PREFIX + spare) * sizeof *full);
        DWORD length = full ? GetFullPathNameW(path, room, full, NULL) : 0;
        if (length && length < room) {
            add_long_prefix(full);
            return full;
        }
        tcb_windows_free(full);
        room = length;
    }
    return NULL;
}

wchar_t *tcb_widen_path(const char *path, size_t spare)
{
    if (!*path) {
        SetLastError(ERROR_PATH_NOT_FOUND);
        return NULL;
    }
    wchar_t *given = utf16_of(path);
    wchar_t *full = given ? resolve_wide_path(given, spare) : NULL;
    tcb_windows_free(given);
    return full;
}

bool tcb_is_device_path(const wchar_t *path)
{
    return !wcsncmp(path, L"\\\\.\\", 4) && !(path[4] && !wcsncmp(path + 5, L":\\", 2));
}

HANDLE tcb_open_shared(const wchar_t *path, DWORD access, DWORD flags)
{
    return CreateFileW(path, access, FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE, NULL,
                       OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS | flags, NULL);
}

HANDLE tcb_open_shared_utf8(const char *path, DWORD access)
{
    wchar_t *wide = tcb_widen_path(path, 0);
    HANDLE file = wide ? tcb_open_shared(wide, access, 0) : INVALID_HANDLE_VALUE;
    tcb_windows_free(wide);
    return file;
}

#endif

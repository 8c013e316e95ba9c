#include "base/arith.h"
#include "os/windows/win32.h"

#ifdef TCB_WINDOWS

#include <io.h>

static uint64_t join_halves(DWORD high, DWORD low)
{
    return (uint64_t)high << 32 | low;
}

/* Windows counts steps of 100 ns from 1601. */
static uint64_t since_1970(uint64_t steps)
{
    return (steps - UINT64_C(116444736000000000)) * 100;
}

uint64_t tcb_os_now(void)
{
    FILETIME now;
    GetSystemTimeAsFileTime(&now);
    return since_1970(join_halves(now.dwHighDateTime, now.dwLowDateTime));
}

tcb_status tcb_file_open(const char *path, tcb_file *file, tcb_error *error)
{
    *file = tcb_open_shared_utf8(path, GENERIC_READ);
    return *file == INVALID_HANDLE_VALUE ? TCB_FAIL_WINDOWS(error, "cannot open") : TCB_OK;
}

void tcb_file_close(tcb_file file)
{
    CloseHandle(file);
}

/* Going by the handle gives the bytes as they are, even of a descriptor in text mode. */
tcb_file tcb_file_of_descriptor(int fd)
{
    intptr_t handle = fd < 0 ? -1 : _get_osfhandle(fd);
    return handle == -1 ? NULL : (HANDLE)handle; /* NOLINT(performance-no-int-to-ptr): a handle */
}

tcb_status tcb_file_identify(tcb_file file, tcb_path_kind *kind, tcb_file_identity *identity,
                             tcb_error *error)
{
    *kind = TCB_PATH_OTHER;
    *identity = (tcb_file_identity){0};
    /* A bad handle has no type either, and is reported by the first read. */
    if (GetFileType(file) != FILE_TYPE_DISK)
        return TCB_OK;
    BY_HANDLE_FILE_INFORMATION facts;
    FILE_BASIC_INFO times;
    if (!GetFileInformationByHandle(file, &facts) ||
        !GetFileInformationByHandleEx(file, FileBasicInfo, &times, sizeof times))
        return TCB_FAIL_WINDOWS(error, "cannot read");
    *kind = facts.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY ? TCB_PATH_FOLDER : TCB_PATH_FILE;
    /* FAT keeps no time of change. */
    LARGE_INTEGER changed = times.ChangeTime.QuadPart ? times.ChangeTime : times.LastWriteTime;
    *identity = (tcb_file_identity){
        facts.dwVolumeSerialNumber, join_halves(facts.nFileIndexHigh, facts.nFileIndexLow),
        join_halves(facts.nFileSizeHigh, facts.nFileSizeLow),
        since_1970((uint64_t)times.LastWriteTime.QuadPart), since_1970((uint64_t)changed.QuadPart)};
    return TCB_OK;
}

size_t tcb_file_small_size(tcb_file file, size_t limit)
{
    (void)file, (void)limit;
    return 0;
}

static tcb_status read_handle(HANDLE file, OVERLAPPED *at, void *bytes, size_t size, size_t *got,
                              tcb_error *error)
{
    DWORD count = 0;
    BOOL done;
    /* A write of no bytes to a pipe arrives as a read of none. Its end is an error instead. */
    do
        done = ReadFile(file, bytes, (DWORD)TCB_MIN(size, TCB_LARGEST_TRANSFER), &count, at);
    while (done && !count && GetNamedPipeInfo(file, NULL, NULL, NULL, NULL));
    *got = count;
    DWORD cause = GetLastError();
    if (done || cause == ERROR_HANDLE_EOF || cause == ERROR_BROKEN_PIPE || cause == ERROR_MORE_DATA)
        return TCB_OK;
    FILE_STANDARD_INFO facts;
    bool is_folder = GetFileInformationByHandleEx(file, FileStandardInfo, &facts, sizeof facts) &&
                     facts.Directory;
    SetLastError(is_folder ? ERROR_DIRECTORY_NOT_SUPPORTED : cause);
    return TCB_FAIL_WINDOWS(error, "cannot read");
}

tcb_status tcb_file_read_at(tcb_file file, uint64_t offset, void *bytes, size_t size, size_t *got,
                            tcb_error *error)
{
    if (offset == TCB_NO_OFFSET)
        return read_handle(file, NULL, bytes, size, got, error);
    /* Unlike pread(), a read at an offset moves the position. */
    LARGE_INTEGER position;
    if (!SetFilePointerEx(file, (LARGE_INTEGER){.QuadPart = 0}, &position, FILE_CURRENT))
        return TCB_FAIL_WINDOWS(error, "cannot read");
    OVERLAPPED at = tcb_windows_offset(offset);
    tcb_status status = read_handle(file, &at, bytes, size, got, error);
    SetFilePointerEx(file, position, NULL, FILE_BEGIN);
    return status;
}

#endif

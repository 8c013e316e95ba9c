#include "os/write.h"

#include "base/arith.h"
#include "os/path.h"
#include "os/windows/win32.h"

#ifdef TCB_WINDOWS

#include <errno.h>
#include <io.h>

tcb_status tcb_file_write_at(tcb_file file, uint64_t offset, const void *bytes, size_t size,
                             tcb_error *error)
{
    DWORD wrote;
    for (size_t done = 0; done < size; done += wrote) {
        OVERLAPPED at = tcb_windows_offset(offset + done);
        if (!WriteFile(file, (const uint8_t *)bytes + done,
                       (DWORD)TCB_MIN(size - done, TCB_LARGEST_TRANSFER), &wrote,
                       offset == TCB_NO_OFFSET ? NULL : &at))
            return TCB_FAIL_WINDOWS(error, "cannot write");
    }
    return TCB_OK;
}

tcb_status tcb_file_open_temporary(tcb_file *file, tcb_error *error)
{
    wchar_t folder[MAX_PATH + 1];
    wchar_t path[MAX_PATH];
    if (!GetTempPathW(TCB_COUNT_OF(folder), folder) || !GetTempFileNameW(folder, L"tcb", 0, path))
        return TCB_FAIL_WINDOWS(error, "cannot create a temporary file");
    *file = CreateFileW(path, GENERIC_READ | GENERIC_WRITE, 0, NULL, CREATE_ALWAYS,
                        FILE_ATTRIBUTE_TEMPORARY | FILE_FLAG_DELETE_ON_CLOSE, NULL);
    if (*file != INVALID_HANDLE_VALUE)
        return TCB_OK;
    tcb_error_set_windows(error, "cannot create a temporary file");
    DeleteFileW(path);
    return TCB_ERR_IO;
}

int tcb_file_into_descriptor(tcb_file file)
{
    int fd = _open_osfhandle((intptr_t)file, 0);
    if (fd < 0)
        tcb_file_close(file);
    return fd;
}

tcb_status tcb_os_remove(const char *path, tcb_error *error)
{
    wchar_t *wide = tcb_widen_path(path, 0);
    bool gone = wide && (DeleteFileW(wide) || tcb_windows_errno() == ENOENT);
    tcb_windows_free(wide);
    return gone ? TCB_OK : TCB_FAIL_WINDOWS(error, "cannot remove");
}

void tcb_file_start_writeback(tcb_file file)
{
    (void)file;
}

tcb_status tcb_os_rename(const char *from, const char *to, tcb_error *error)
{
    wchar_t *old_name = tcb_widen_path(from, 0);
    wchar_t *new_name = old_name ? tcb_widen_path(to, 0) : NULL;
    bool moved = new_name && MoveFileExW(old_name, new_name,
                                         MOVEFILE_REPLACE_EXISTING | MOVEFILE_WRITE_THROUGH);
    tcb_windows_free(old_name);
    tcb_windows_free(new_name);
    return moved ? TCB_OK : TCB_FAIL_WINDOWS(error, "cannot rename");
}

/* CreateHardLinkW() would link a symbolic link itself, so that is refused. */
tcb_status tcb_os_link(const char *existing, const char *path, tcb_error *error)
{
    wchar_t *from = tcb_widen_path(existing, 0);
    wchar_t *to = from ? tcb_widen_path(path, 0) : NULL;
    bool plain = to && !(GetFileAttributesW(from) & FILE_ATTRIBUTE_REPARSE_POINT);
    if (to && !plain)
        SetLastError(ERROR_NOT_SUPPORTED);
    bool linked = plain && CreateHardLinkW(to, from, NULL);
    tcb_windows_free(from);
    tcb_windows_free(to);
    return linked ? TCB_OK : TCB_FAIL_WINDOWS(error, "cannot link");
}

/* Windows cannot lock a folder, so this takes a mutex that is named after the folder's identity. */
bool tcb_os_lock_folder(const char *folder, tcb_file *lock)
{
    tcb_path_kind kind;
    tcb_file_identity identity;
    if (tcb_os_identify(folder, &kind, &identity, NULL) != TCB_OK)
        return false;
    wchar_t name[64];
    (void)swprintf(name, TCB_COUNT_OF(name), L"Global\\tcbmap-%llx-%llx",
                   (unsigned long long)identity.device, (unsigned long long)identity.inode);
    *lock = CreateMutexW(NULL, FALSE, name);
    if (!*lock)
        return false;
    if (WaitForSingleObject(*lock, INFINITE) != WAIT_FAILED)
        return true;
    CloseHandle(*lock);
    return false;
}

void tcb_os_unlock_folder(tcb_file lock)
{
    ReleaseMutex(lock);
    CloseHandle(lock);
}

#endif

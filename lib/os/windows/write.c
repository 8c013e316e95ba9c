#include "os/write.h"

#include "base/arith.h"
#include "os/windows/win32.h"

#ifdef TCB_WINDOWS

#include <errno.h>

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

tcb_status tcb_os_remove(const char *path, tcb_error *error)
{
    wchar_t *wide = tcb_widen_path(path, 0);
    bool gone = wide && (DeleteFileW(wide) || tcb_windows_errno() == ENOENT);
    tcb_windows_free(wide);
    return gone ? TCB_OK : TCB_FAIL_WINDOWS(error, "cannot remove");
}

#endif

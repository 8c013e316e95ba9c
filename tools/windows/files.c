/* Files by their UTF-8 paths, through the library's own layer for Windows. */
#include <errno.h>

#include "os/path.h"
#include "os/windows/win32.h"
#include "os/write.h"

#include <sddl.h>

static int fail_with(int cause)
{
    errno = cause;
    return -1;
}

static int fill_facts(tcb_status status, const tcb_error *error, tcb_path_kind kind,
                      const tcb_file_identity *identity, struct windows_stat *facts)
{
    if (status != TCB_OK)
        return fail_with(status == TCB_ABSENT ? ENOENT : error->system_error);
    unsigned other = kind == TCB_PATH_FOLDER ? S_IFDIR : S_IFIFO;
    *facts = (struct windows_stat){identity->device, identity->inode, (int64_t)identity->size,
                                   kind == TCB_PATH_FILE ? S_IFREG : other};
    return 0;
}

int windows_stat(const char *path, struct windows_stat *facts)
{
    tcb_path_kind kind = TCB_PATH_OTHER;
    tcb_file_identity identity;
    tcb_error error;
    tcb_status status = tcb_os_identify(path, &kind, &identity, &error);
    return fill_facts(status, &error, kind, &identity, facts);
}

int windows_fstat(int fd, struct windows_stat *facts)
{
    tcb_path_kind kind = TCB_PATH_OTHER;
    tcb_file_identity identity;
    tcb_error error;
    tcb_status status = tcb_file_identify(tcb_file_of_descriptor(fd), &kind, &identity, &error);
    return fill_facts(status, &error, kind, &identity, facts);
}

int windows_access(const char *path, int mode)
{
    (void)mode;
    struct windows_stat facts;
    return windows_stat(path, &facts);
}

int windows_unlink(const char *path)
{
    tcb_error error;
    return tcb_os_remove(path, &error) < 0 ? fail_with(error.system_error) : 0;
}

/* Shares the file, so that one which Excel has open can be read. */
FILE *windows_fopen(const char *path, const char *mode)
{
    tcb_file file;
    tcb_error error;
    if (tcb_file_open(path, &file, &error) < 0) {
        errno = error.system_error;
        return NULL;
    }
    return _fdopen(_open_osfhandle((intptr_t)file, _O_RDONLY | _O_BINARY), mode);
}

int windows_open(const char *path, int flags, unsigned mode)
{
    (void)mode;
    /* A protected access list, with one entry: all rights for the owner. */
    SECURITY_ATTRIBUTES security = {.nLength = sizeof security};
    wchar_t *wide = tcb_widen_path(path, 0);
    HANDLE file = INVALID_HANDLE_VALUE;
    if (wide && ConvertStringSecurityDescriptorToSecurityDescriptorW(
                    L"D:P(A;;FA;;;OW)", SDDL_REVISION_1, &security.lpSecurityDescriptor, NULL))
        file =
            CreateFileW(wide, GENERIC_WRITE, 0, &security, CREATE_NEW, FILE_ATTRIBUTE_NORMAL, NULL);
    int cause = GetLastError() == ERROR_FILE_EXISTS ? EEXIST : tcb_windows_errno();
    LocalFree(security.lpSecurityDescriptor);
    tcb_windows_free(wide);
    return file == INVALID_HANDLE_VALUE
               ? fail_with(cause)
               : _open_osfhandle((intptr_t)file, (flags & O_WRONLY) | _O_BINARY);
}

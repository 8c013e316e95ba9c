#include "os/replace.h"

#include "os/windows/win32.h"

#ifdef TCB_WINDOWS

#include <errno.h>

enum {
    LONGEST_WIDE_PATH = 32767,
    /* An access list has at most 64 KiB. */
    LARGEST_SECURITY = 65 << 10,
    TEMPORARY_NAME_UNITS = 40,
    MOST_HIDDEN_NAMES = 1000,
    /* From the Windows 10 SDK; older headers and MinGW's lack some of these. */
    RENAME_INFO_EX = 22,
    RENAME_REPLACE_IF_EXISTS = 1,
    RENAME_POSIX_SEMANTICS = 2
};

typedef wchar_t wide_path[LONGEST_WIDE_PATH + TEMPORARY_NAME_UNITS];

/* FILE_RENAME_INFO as RENAME_INFO_EX takes it, with room for the name. */
typedef struct rename_request {
    DWORD flags;
    HANDLE folder;
    DWORD name_size;
    wide_path name;
} rename_request;

typedef struct wide_replacement {
    tcb_file_filler *fill;
    void *context;
    rename_request target;
    wide_path temporary;
    wide_path retired;
    SECURITY_ATTRIBUTES access; /* the model's, if there is one */
    _Alignas(void *) uint8_t security[LARGEST_SECURITY];
} wide_replacement;

static tcb_status write_to_device(const wide_replacement *job, tcb_error *error)
{
    HANDLE device = tcb_open_shared(job->target.name, GENERIC_WRITE, 0);
    if (device == INVALID_HANDLE_VALUE)
        return TCB_FAIL_WINDOWS(error, "cannot write");
    tcb_status status = job->fill(job->context, device, error);
    CloseHandle(device);
    return status;
}

/* Some drivers cannot name a file, and then there is no link to follow. */
static void follow_link(wide_replacement *job, HANDLE old)
{
    DWORD length = GetFinalPathNameByHandleW(old, job->temporary, LONGEST_WIDE_PATH, 0);
    if (length && length < LONGEST_WIDE_PATH)
        wmemcpy(job->target.name, job->temporary, length + 1);
}

/* Some file systems keep no access list, and then there is nothing to keep. */
static void copy_access_list(wide_replacement *job, const char *model)
{
    HANDLE file = tcb_open_shared_utf8(model, READ_CONTROL);
    if (file == INVALID_HANDLE_VALUE)
        return;
    DWORD needed;
    if (GetKernelObjectSecurity(file, DACL_SECURITY_INFORMATION, job->security, LARGEST_SECURITY,
                                &needed))
        job->access.lpSecurityDescriptor = job->security;
    CloseHandle(file);
}

static tcb_status study_old_file(wide_replacement *job, tcb_error *error)
{
    HANDLE old = tcb_open_shared(job->target.name, FILE_READ_ATTRIBUTES, 0);
    if (old == INVALID_HANDLE_VALUE)
        return tcb_windows_errno() == ENOENT ? TCB_OK : TCB_FAIL_WINDOWS(error, "cannot write");
    tcb_path_kind kind;
    tcb_file_identity identity;
    tcb_status status = tcb_file_identify(old, &kind, &identity, error);
    follow_link(job, old);
    CloseHandle(old);
    if (status < 0 || kind == TCB_PATH_FILE)
        return status;
    SetLastError(ERROR_DIRECTORY_NOT_SUPPORTED);
    return TCB_FAIL_WINDOWS(error, "cannot write");
}

/* A name in the target's folder that catalogs pass over. */
static void name_beside(const wide_replacement *job, wchar_t *path)
{
    static _Atomic unsigned serial;
    const wchar_t *target = job->target.name;
    size_t folder = (size_t)(wcsrchr(target, L'\\') + 1 - target);
    wmemcpy(path, target, folder);
    (void)swprintf(path + folder, TEMPORARY_NAME_UNITS, L".tcb-%lu-%u.tmp", GetCurrentProcessId(),
                   serial++);
}

static HANDLE create_beside(wide_replacement *job)
{
    HANDLE file;
    int attempts = 0;
    do {
        name_beside(job, job->temporary);
        file = CreateFileW(job->temporary, GENERIC_WRITE, 0, &job->access, CREATE_NEW,
                           FILE_ATTRIBUTE_NORMAL, NULL);
    } while (file == INVALID_HANDLE_VALUE && tcb_windows_errno() == EEXIST &&
             ++attempts < MOST_HIDDEN_NAMES);
    return file;
}

/* One step even while the old file is open, but it needs NTFS and Windows 10. */
static bool rename_as_posix_does(wide_replacement *job)
{
    HANDLE file = tcb_open_shared(job->temporary, DELETE, FILE_FLAG_WRITE_THROUGH);
    if (file == INVALID_HANDLE_VALUE)
        return false;
    job->target.flags = RENAME_REPLACE_IF_EXISTS | RENAME_POSIX_SEMANTICS;
    job->target.name_size = (DWORD)(wcslen(job->target.name) * sizeof(wchar_t));
    DWORD size = (DWORD)(offsetof(rename_request, name) + job->target.name_size + sizeof(HANDLE));
    bool renamed = SetFileInformationByHandle(file, (FILE_INFO_BY_HANDLE_CLASS)RENAME_INFO_EX,
                                              &job->target, size);
    CloseHandle(file);
    return renamed;
}

/* An open file cannot be renamed over, but it can be renamed. For a moment the path names nothing.
 */
static bool rename_in_two_steps(wide_replacement *job)
{
    const wchar_t *target = job->target.name;
    DWORD attributes = GetFileAttributesW(target);
    if (attributes == INVALID_FILE_ATTRIBUTES || attributes & FILE_ATTRIBUTE_READONLY) {
        SetLastError(ERROR_ACCESS_DENIED);
        return false;
    }
    int attempts = 0;
    for (name_beside(job, job->retired); !MoveFileExW(target, job->retired, 0);
         name_beside(job, job->retired))
        if (tcb_windows_errno() != EEXIST || ++attempts == MOST_HIDDEN_NAMES)
            return false;
    if (!MoveFileExW(job->temporary, target, MOVEFILE_REPLACE_EXISTING | MOVEFILE_WRITE_THROUGH)) {
        DWORD cause = GetLastError();
        MoveFileExW(job->retired, target, 0);
        SetLastError(cause);
        return false;
    }
    /* The old file goes when its last reader does. */
    HANDLE old = tcb_open_shared(job->retired, DELETE, FILE_FLAG_DELETE_ON_CLOSE);
    if (old != INVALID_HANDLE_VALUE)
        CloseHandle(old);
    return true;
}

static bool rename_over_target(wide_replacement *job)
{
    if (MoveFileExW(job->temporary, job->target.name,
                    MOVEFILE_REPLACE_EXISTING | MOVEFILE_WRITE_THROUGH))
        return true;
    int cause = tcb_windows_errno();
    return (cause == EACCES || cause == EBUSY) &&
           (rename_as_posix_does(job) || rename_in_two_steps(job));
}

static tcb_status write_beside_and_rename(wide_replacement *job, const char *model,
                                          tcb_error *error)
{
    TCB_TRY(study_old_file(job, error));
    copy_access_list(job, model);
    HANDLE file = create_beside(job);
    if (file == INVALID_HANDLE_VALUE)
        return TCB_FAIL_WINDOWS(error, "cannot create a file in its folder");
    tcb_status status = job->fill(job->context, file, error);
    if (status == TCB_OK && !FlushFileBuffers(file))
        status = TCB_FAIL_WINDOWS(error, "cannot write");
    CloseHandle(file);
    if (status == TCB_OK && !rename_over_target(job))
        status = TCB_FAIL_WINDOWS(error, "cannot replace");
    if (status < 0)
        DeleteFileW(job->temporary);
    return status;
}

static bool aim_replacement(wide_replacement *job, const char *path)
{
    wchar_t *wide = tcb_widen_path(path, 0);
    if (!wide)
        return false;
    bool fits = wcslen(wide) < LONGEST_WIDE_PATH;
    if (fits)
        wmemcpy(job->target.name, wide, wcslen(wide) + 1);
    else
        SetLastError(ERROR_FILENAME_EXCED_RANGE);
    tcb_windows_free(wide);
    return fits;
}

tcb_status tcb_replace_file_like(const char *path, const char *model, tcb_file_filler *fill,
                                 void *context, tcb_error *error)
{
    wide_replacement *job = tcb_windows_allocate(sizeof *job);
    if (!job || !aim_replacement(job, path)) {
        tcb_windows_free(job);
        return TCB_FAIL_WINDOWS(error, "cannot write");
    }
    job->fill = fill;
    job->context = context;
    job->access.nLength = sizeof job->access;
    tcb_status status = tcb_is_device_path(job->target.name)
                            ? write_to_device(job, error)
                            : write_beside_and_rename(job, model, error);
    tcb_windows_free(job);
    return status;
}

#endif

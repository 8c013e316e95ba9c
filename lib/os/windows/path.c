#include "os/path.h"

#include "os/windows/win32.h"

#ifdef TCB_WINDOWS

#include <errno.h>
#include <string.h>

enum { UTF8_BYTES_PER_UNIT = 3 };

static tcb_status identify_wide(const wchar_t *path, tcb_path_kind *kind,
                                tcb_file_identity *identity, tcb_error *error)
{
    /* Opening a pipe would use up its connection. */
    if (path && tcb_is_device_path(path)) {
        *kind = TCB_PATH_OTHER;
        return TCB_OK;
    }
    HANDLE file = path ? tcb_open_shared(path, FILE_READ_ATTRIBUTES, 0) : INVALID_HANDLE_VALUE;
    if (file == INVALID_HANDLE_VALUE)
        return tcb_windows_errno() == ENOENT ? TCB_ABSENT : TCB_FAIL_WINDOWS(error, "cannot open");
    tcb_status status = tcb_file_identify(file, kind, identity, error);
    CloseHandle(file);
    return status;
}

tcb_status tcb_os_identify(const char *path, tcb_path_kind *kind, tcb_file_identity *identity,
                           tcb_error *error)
{
    *kind = TCB_PATH_FILE;
    *identity = (tcb_file_identity){0};
    wchar_t *wide = tcb_widen_path(path, 0);
    tcb_status status = identify_wide(wide, kind, identity, error);
    tcb_windows_free(wide);
    return status;
}

tcb_status tcb_os_peek(const char *path, void *bytes, size_t size, tcb_error *error)
{
    memset(bytes, 0, size);
    HANDLE file = tcb_open_shared_utf8(path, GENERIC_READ);
    if (file == INVALID_HANDLE_VALUE) {
        int cause = tcb_windows_errno();
        return cause == ENOENT || cause == EACCES || cause == EBUSY
                   ? TCB_ABSENT
                   : TCB_FAIL_WINDOWS(error, "cannot open");
    }
    size_t got;
    tcb_status status = tcb_file_read(file, bytes, size, &got, error);
    CloseHandle(file);
    return status;
}

static tcb_status visit_found(HANDLE search, WIN32_FIND_DATAW *found, tcb_folder_visitor *visit,
                              void *context, tcb_error *error)
{
    do {
        char name[MAX_PATH * UTF8_BYTES_PER_UNIT];
        if (!WideCharToMultiByte(CP_UTF8, 0, found->cFileName, -1, name, sizeof name, NULL, NULL))
            break;
        TCB_TRY(visit(context, name, error));
    } while (FindNextFileW(search, found));
    return GetLastError() == ERROR_NO_MORE_FILES
               ? TCB_OK
               : TCB_FAIL_WINDOWS(error, "cannot list the folder");
}

tcb_status tcb_os_list_folder(const char *path, tcb_folder_visitor *visit, void *context,
                              tcb_error *error)
{
    wchar_t *pattern = tcb_widen_path(path, 2);
    if (!pattern)
        return TCB_FAIL_WINDOWS(error, "cannot list the folder");
    size_t length = wcslen(pattern);
    wmemcpy(pattern + length - (pattern[length - 1] == L'\\'), L"\\*", 3);
    WIN32_FIND_DATAW found;
    HANDLE search = FindFirstFileW(pattern, &found);
    tcb_windows_free(pattern);
    /* The root of an empty drive has not even ".". */
    if (search == INVALID_HANDLE_VALUE)
        return GetLastError() == ERROR_FILE_NOT_FOUND
                   ? TCB_OK
                   : TCB_FAIL_WINDOWS(error, "cannot list the folder");
    tcb_status status = visit_found(search, &found, visit, context, error);
    FindClose(search);
    return status;
}

static tcb_status append_narrowed(tcb_buffer *text, const wchar_t *wide, tcb_error *error)
{
    size_t room = (wcslen(wide) + 1) * UTF8_BYTES_PER_UNIT;
    TCB_TRY(tcb_buffer_reserve(text, room, error));
    int size = WideCharToMultiByte(CP_UTF8, WC_ERR_INVALID_CHARS, wide, -1,
                                   (char *)text->data + text->size, (int)room, NULL, NULL);
    text->size += (size_t)size;
    return size ? TCB_OK : TCB_FAIL_WINDOWS(error, "cannot find the working folder");
}

tcb_status tcb_os_absolute_path(const char *path, tcb_buffer *absolute, tcb_error *error)
{
    wchar_t *wide = tcb_widen_path(path, 0);
    tcb_status status =
        wide ? append_narrowed(absolute, wide, error) : TCB_FAIL_WINDOWS(error, "cannot open");
    tcb_windows_free(wide);
    return status;
}

/* NULL if the file does not exist, or its driver cannot name it. */
static wchar_t *final_path_of(const wchar_t *path)
{
    HANDLE file = tcb_open_shared(path, FILE_READ_ATTRIBUTES, 0);
    if (file == INVALID_HANDLE_VALUE)
        return NULL;
    DWORD room = GetFinalPathNameByHandleW(file, NULL, 0, 0) + 1;
    wchar_t *target = tcb_windows_allocate(room * sizeof *target);
    DWORD length = target ? GetFinalPathNameByHandleW(file, target, room, 0) : 0;
    CloseHandle(file);
    if (length && length < room)
        return target;
    tcb_windows_free(target);
    return NULL;
}

tcb_status tcb_os_path_beside(const char *path, const char *name, tcb_buffer *beside,
                              tcb_error *error)
{
    wchar_t *wide = tcb_widen_path(path, 0);
    if (!wide)
        return TCB_FAIL_WINDOWS(error, "cannot open");
    wchar_t *target = final_path_of(wide), *chosen = target ? target : wide;
    if (name)
        wcsrchr(chosen, L'\\')[1] = L'\0';
    tcb_status status = append_narrowed(beside, chosen, error);
    tcb_windows_free(target);
    tcb_windows_free(wide);
    if (status < 0 || !name)
        return status;
    beside->size--;
    return tcb_buffer_append(beside, name, strlen(name) + 1, error);
}

bool tcb_os_is_file_name(const char *name)
{
    return !strpbrk(name, "/\\:");
}

#endif

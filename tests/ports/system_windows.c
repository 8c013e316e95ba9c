#include "ports/system.h"

#ifdef _WIN32

#include <fcntl.h>
#include <io.h>
#include <process.h>
#include <sys/stat.h>
#include <wchar.h>
#include <windows.h>

enum { PATH_ROOM = 2048, PIPE_ROOM = 64 << 10 };

const char system_null_device[] = "NUL";

/* Valid until the next call. */
static wchar_t *long_form(const char *path)
{
    static wchar_t wide[2 * PATH_ROOM] = L"\\\\?\\";
    wchar_t *end = wide + 4 + GetCurrentDirectoryW(PATH_ROOM - 8, wide + 4);
    *end++ = L'\\';
    insist(MultiByteToWideChar(CP_UTF8, MB_ERR_INVALID_CHARS, path, -1, end, PATH_ROOM));
    for (; *end; end++)
        *end = *end == L'/' ? L'\\' : *end;
    return wide;
}

void system_make_folder(const char *path)
{
    insist(CreateDirectoryW(long_form(path), NULL));
}

void system_remove(const char *path)
{
    insist(DeleteFileW(long_form(path)));
}

size_t system_count_files(const char *folder)
{
    WIN32_FIND_DATAW found;
    HANDLE search = FindFirstFileW(wcscat(long_form(folder), L"\\*"), &found);
    insist(search != INVALID_HANDLE_VALUE);
    size_t count = 1;
    while (FindNextFileW(search, &found))
        count++;
    FindClose(search);
    return count - 2;
}

int system_create(const char *path)
{
    int fd = _wopen(long_form(path), _O_WRONLY | _O_CREAT | _O_TRUNC | _O_BINARY, _S_IWRITE);
    insist(fd >= 0);
    return fd;
}

int system_open(const char *path)
{
    int fd = _wopen(long_form(path), _O_RDONLY | _O_TEXT);
    insist(fd >= 0);
    return fd;
}

void system_pipe(int ends[2])
{
    insist(_pipe(ends, PIPE_ROOM, _O_BINARY) == 0 && _setmode(ends[0], _O_TEXT) != -1);
}

static unsigned __stdcall enter_thread(void *context)
{
    system_thread *thread = context;
    thread->run(thread->context);
    return 0;
}

void system_start(system_thread *thread)
{
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): the number is a handle. */
    thread->handle = (HANDLE)_beginthreadex(NULL, 0, enter_thread, thread, 0, NULL);
    insist(thread->handle);
}

void system_join(system_thread *thread)
{
    insist(WaitForSingleObject(thread->handle, INFINITE) == WAIT_OBJECT_0);
    CloseHandle(thread->handle);
}

size_t system_page_size(void)
{
    SYSTEM_INFO facts;
    GetSystemInfo(&facts);
    return facts.dwPageSize;
}

uint8_t *system_guarded_pages(size_t size)
{
    size_t page = system_page_size();
    uint8_t *all = VirtualAlloc(NULL, size + 2 * page, MEM_RESERVE, PAGE_NOACCESS);
    insist(all && VirtualAlloc(all + page, size, MEM_COMMIT, PAGE_READWRITE));
    return all + page;
}

#endif

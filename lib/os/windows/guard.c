/* Windows never lets a mapped file shrink, and a handle that does not share writing keeps all
 * writers out. If one has the file open already, the mapping is watched. */
#include "os/guard.h"

#if defined(TCB_WINDOWS) && defined(TCB_GUARDS)

#include "os/windows/win32.h"

const uint8_t *tcb_guard_map(tcb_guard *guard, const tcb_file_range *range, tcb_heap *heap)
{
    (void)heap;
    HANDLE sole = ReOpenFile(range->file, GENERIC_READ, FILE_SHARE_READ | FILE_SHARE_DELETE, 0);
    bool keeps_writers_out = sole != INVALID_HANDLE_VALUE;
    const uint8_t *data = tcb_os_map(&guard->mapping, keeps_writers_out ? sole : range->file,
                                     range->offset, range->size);
    if (keeps_writers_out)
        CloseHandle(sole); /* the mapping has its own copy of the handle */
    guard->watched.head = guard->watched.tail = TCB_UNWATCHED;
    if (data && !keeps_writers_out)
        atomic_store(&guard->state, TCB_GUARD_WATCHED);
    return data;
}

void tcb_guard_unmap(tcb_guard *guard)
{
    tcb_os_unmap(&guard->mapping);
}

void tcb_guard_watch(tcb_guard *guard, tcb_watched_word head)
{
    guard->watched.head = head;
}

bool tcb_guard_peek(const tcb_guard *guard, const uint8_t *bytes, size_t size, uint8_t *copy)
{
    (void)guard, (void)bytes, (void)size, (void)copy;
    return false;
}

bool tcb_guard_will_last(const tcb_guard *guard)
{
    return tcb_guard_is_quiet(guard);
}

#endif

/* What stands in for mapping where a build does without it. */
#include "base/heap.h"
#include "os/guard.h"
#include "tcbmap/pages.h"

#ifdef TCB_NO_MMAP

const uint8_t *tcb_os_map(tcb_mapping *mapping, tcb_file file, uint64_t offset, size_t size)
{
    (void)mapping, (void)file, (void)offset, (void)size;
    return NULL;
}

uint8_t *tcb_os_map_scratch(tcb_mapping *mapping, tcb_file file, size_t size)
{
    (void)mapping, (void)file, (void)size;
    return NULL;
}

void tcb_os_unmap(const tcb_mapping *mapping)
{
    (void)mapping;
}

void tcb_os_advise(const uint8_t *bytes, size_t size, tcb_advice advice)
{
    (void)bytes, (void)size, (void)advice;
}

#endif

#ifndef TCB_GUARDS

const uint8_t *tcb_guard_map(tcb_guard *guard, const tcb_file_range *range, tcb_heap *heap)
{
    (void)guard, (void)range, (void)heap;
    return NULL;
}

void tcb_guard_unmap(tcb_guard *guard)
{
    (void)guard;
}

void tcb_guard_watch(tcb_guard *guard, tcb_watched_word head)
{
    (void)guard, (void)head;
}

bool tcb_guard_peek(const tcb_guard *guard, const uint8_t *bytes, size_t size, uint8_t *copy)
{
    (void)guard, (void)bytes, (void)size, (void)copy;
    return false;
}

bool tcb_guard_will_last(const tcb_guard *guard)
{
    (void)guard;
    return true;
}

#endif

/* Windows gives large pages only to privileged accounts. */
#if defined(TCB_NO_MMAP) || defined(TCB_WINDOWS)

const tcb_allocator *tcb_huge_page_allocator(void)
{
    return &tcb_malloc_allocator;
}

#endif

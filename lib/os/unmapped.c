/* What stands in for mapping where a build does without it. */
#include "base/heap.h"
#include "os/map.h"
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

/* Windows gives large pages only to privileged accounts. */
#if defined(TCB_NO_MMAP) || defined(TCB_WINDOWS)

const tcb_allocator *tcb_huge_page_allocator(void)
{
    return &tcb_malloc_allocator;
}

#endif

#include "tcbmap/pages.h"

#include "base/arith.h"
#include "os/platform.h"

#if defined(TCB_POSIX) && !defined(TCB_NO_MMAP)

#include <stdlib.h>
#include <sys/mman.h>

enum {
    /* A multiple of every page size. Where huge pages are larger still, the hint has no effect. */
    HUGE_PAGE_SIZE = 2 << 20,
    /* Clearing a huge page costs less than faulting in a quarter of it in small ones. */
    SMALLEST_HUGE_REQUEST = HUGE_PAGE_SIZE / 4
};

static size_t whole_huge_pages(size_t size)
{
    return (size_t)tcb_divide_up(size, HUGE_PAGE_SIZE) * HUGE_PAGE_SIZE;
}

static void *allocate_huge_pages(void *context, size_t size)
{
    (void)context;
    if (size < SMALLEST_HUGE_REQUEST)
        return malloc(size);
    if (size > PTRDIFF_MAX)
        return NULL;
    /* Only aligned stretches become huge pages, so map one page more and trim both ends. */
    size_t kept = whole_huge_pages(size);
    char *mapping = mmap(NULL, kept + HUGE_PAGE_SIZE, PROT_READ | PROT_WRITE,
                         MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapping == MAP_FAILED)
        return NULL;
    size_t before = (size_t)(-(uintptr_t)mapping % HUGE_PAGE_SIZE);
    if (before)
        munmap(mapping, before);
    munmap(mapping + before + kept, HUGE_PAGE_SIZE - before);
#ifdef MADV_HUGEPAGE
    madvise(mapping + before, kept, MADV_HUGEPAGE);
#endif
    return mapping + before;
}

static void release_huge_pages(void *context, void *memory, size_t size)
{
    (void)context;
    if (size < SMALLEST_HUGE_REQUEST)
        free(memory);
    else
        munmap(memory, whole_huge_pages(size));
}

const tcb_allocator *tcb_huge_page_allocator(void)
{
    static const tcb_allocator allocator = {allocate_huge_pages, release_huge_pages, NULL};
    return &allocator;
}

#endif

#include "tcbmap/pages.h"

#include "base/arith.h"
#include "os/platform.h"

#if defined(TCB_POSIX) && !defined(TCB_NO_MMAP)

#include <stdlib.h>
#include <sys/mman.h>
#include <time.h>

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

#if defined(MADV_HUGEPAGE) && defined(MADV_POPULATE_WRITE)
enum { SLOW_FAULT_NANOSECONDS = 1000000, STRETCHES_BETWEEN_TRIES = 128 };

static int64_t thread_nanoseconds(void)
{
    struct timespec now = {0};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (int64_t)now.tv_sec * 1000000000 + now.tv_nsec;
}

/* A huge page is normally several times cheaper than its small pages. It is several times dearer
 * if the kernel must compact memory for it, or if a virtual machine has handed its large free
 * blocks back to the host. Only the time tells, so after a slow one, small pages get a turn. */
static void fault_in_stretch(char *stretch, size_t used)
{
    /* Threads may lose each other's updates, which only changes when the next try comes. */
    static _Atomic unsigned small_stretches_left;
    unsigned left = small_stretches_left;
    if (left) {
        small_stretches_left = left - 1;
        madvise(stretch, HUGE_PAGE_SIZE, MADV_NOHUGEPAGE);
        madvise(stretch, used, MADV_POPULATE_WRITE);
        return;
    }
    madvise(stretch, HUGE_PAGE_SIZE, MADV_HUGEPAGE);
    int64_t start = thread_nanoseconds();
    *(volatile char *)stretch = 0;
    if (thread_nanoseconds() - start > SLOW_FAULT_NANOSECONDS)
        small_stretches_left = STRETCHES_BETWEEN_TRIES;
}

static void back_new_mapping(char *mapping, size_t size)
{
    for (size_t done = 0; done < size; done += HUGE_PAGE_SIZE)
        fault_in_stretch(mapping + done, TCB_MIN(size - done, HUGE_PAGE_SIZE));
}
#else
static void back_new_mapping(char *mapping, size_t size)
{
#ifdef MADV_HUGEPAGE
    madvise(mapping, whole_huge_pages(size), MADV_HUGEPAGE);
#else
    (void)mapping, (void)size;
#endif
}
#endif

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
    back_new_mapping(mapping + before, size);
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

#include "tcbmap/pages.h"

#include "base/arith.h"
#include "os/platform.h"

#if defined(TCB_POSIX) && !defined(TCB_NO_MMAP)

#include <stdatomic.h>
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

/* Released mappings wait here for the next request of their size, since getting pages from the
 * kernel costs several times as much as filling them. A slot is NULL, or a mapping's address plus
 * its number of huge pages, which the alignment leaves room for. */
enum { SPARE_SLOTS = 128, MOST_SPARE_HUGE_PAGES = 128 };
static char *_Atomic spare_mappings[SPARE_SLOTS];
static _Atomic size_t spare_huge_pages;

static size_t pages_of_spare(const char *spare)
{
    return (uintptr_t)spare % HUGE_PAGE_SIZE;
}

static void *take_spare(size_t pages)
{
    for (size_t i = 0; i < SPARE_SLOTS; i++) {
        char *spare = atomic_load_explicit(&spare_mappings[i], memory_order_relaxed);
        if (pages_of_spare(spare) == pages &&
            atomic_compare_exchange_strong(&spare_mappings[i], &spare, NULL)) {
            spare_huge_pages -= pages;
            return spare - pages;
        }
    }
    return NULL;
}

/* Slots are overwritten in turn, so the mapping that goes is the one released longest ago. */
static void replace_spare(size_t slot, char *spare)
{
    char *old = atomic_exchange(&spare_mappings[slot % SPARE_SLOTS], spare);
    size_t pages = pages_of_spare(old);
    spare_huge_pages -= pages;
    if (old)
        munmap(old - pages, pages * HUGE_PAGE_SIZE);
}

static void keep_spare(char *mapping, size_t pages)
{
    static _Atomic size_t next_slot;
#ifdef MADV_FREE
    /* The system may then take the pages if it runs short, but using them again costs more. */
    if (spare_huge_pages + pages > MOST_SPARE_HUGE_PAGES / 2)
        madvise(mapping, pages * HUGE_PAGE_SIZE, MADV_FREE);
#endif
    size_t slot = next_slot++;
    spare_huge_pages += pages;
    replace_spare(slot, mapping + pages);
    for (size_t i = 1; i < SPARE_SLOTS && spare_huge_pages > MOST_SPARE_HUGE_PAGES; i++)
        replace_spare(slot + i, NULL);
}

static void *allocate_huge_pages(void *context, size_t size)
{
    (void)context;
    if (size < SMALLEST_HUGE_REQUEST)
        return malloc(size);
    if (size > PTRDIFF_MAX)
        return NULL;
    size_t kept = whole_huge_pages(size);
    void *spare = take_spare(kept / HUGE_PAGE_SIZE);
    if (spare)
        return spare;
    /* Only aligned stretches become huge pages, so map one page more and trim both ends. */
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
    else if (size <= (size_t)MOST_SPARE_HUGE_PAGES / 2 * HUGE_PAGE_SIZE)
        keep_spare(memory, whole_huge_pages(size) / HUGE_PAGE_SIZE);
    else
        munmap(memory, whole_huge_pages(size));
}

const tcb_allocator *tcb_huge_page_allocator(void)
{
    static const tcb_allocator allocator = {allocate_huge_pages, release_huge_pages, NULL};
    return &allocator;
}

#endif

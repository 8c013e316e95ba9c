/* An allocator that cuts blocks from huge pages, and keeps some of those for later requests, since
 * getting a page from the kernel costs several times as much as filling it.
 *
 * A region is one mapping, and a block is a run of its slots: the first run that is long enough. A
 * page is backed from its first use until it is given back, and idle while it is backed and no
 * block lies in it. */
#include "tcbmap/pages.h"

#include "base/arith.h"
#include "os/platform.h"

#if defined(TCB_POSIX) && !defined(TCB_NO_MMAP)

#include <stdlib.h>
#include <sys/mman.h>
#include <time.h>

#include "os/lock.h"

enum {
    /* A multiple of every page size. Where huge pages are larger still, the hint has no effect. */
    HUGE_PAGE_SIZE = 2 << 20,
    PAGE_SLOT_SIZE = 4 << 10,
    SLOTS_PER_PAGE = HUGE_PAGE_SIZE / PAGE_SLOT_SIZE,
    /* Rounding up to slots then adds at most a quarter. */
    SMALLEST_PAGED_BLOCK = 4 * PAGE_SLOT_SIZE,
    USUAL_REGION_PAGES = 32,
    MOST_IDLE_PAGES = 64
};

typedef struct huge_page {
    uint16_t taken_slots;
    bool is_backed;
} huge_page;

typedef struct page_region {
    struct page_region *next;
    char *start;
    size_t page_count;
    size_t longest_gap; /* no run of free slots is longer */
    uint8_t *is_taken;  /* for each slot */
    huge_page pages[];
} page_region;

static tcb_lock regions_lock;
static page_region *page_regions; /* oldest first */

#ifdef MADV_HUGEPAGE
enum { SLOW_FAULT_NANOSECONDS = 1000000, PAGES_BETWEEN_TRIES = 128 };

static int64_t thread_nanoseconds(void)
{
    struct timespec now = {0};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (int64_t)now.tv_sec * 1000000000 + now.tv_nsec;
}

/* A huge page is normally several times cheaper than its small pages. It is several times dearer
 * if the kernel must compact memory for it, or if a virtual machine has handed its large free
 * blocks back to the host. Only the time tells, so after a slow one, small pages get a turn.
 *
 * Other threads may be using the page, but not `own_byte`. Small pages are left to fault one by
 * one, because populating them holds a lock that keeps other threads from mapping. */
static void back_page(const page_region *region, volatile char *own_byte)
{
    /* Threads may lose each other's updates, which only changes when the next try comes. */
    static _Atomic unsigned small_turns_left;
    unsigned left = small_turns_left;
    size_t size = region->page_count * HUGE_PAGE_SIZE;
    if (!left) {
        madvise(region->start, size, MADV_HUGEPAGE);
        int64_t start = thread_nanoseconds();
        *own_byte = 0;
        if (thread_nanoseconds() - start <= SLOW_FAULT_NANOSECONDS)
            return;
    }
    small_turns_left = left ? left - 1 : PAGES_BETWEEN_TRIES;
    madvise(region->start, size, MADV_NOHUGEPAGE);
}
#else
static void back_page(const page_region *region, volatile char *own_byte)
{
    (void)region, (void)own_byte;
}
#endif

/* Only aligned stretches become huge pages, so this maps one page more and trims both ends. */
static char *map_huge_pages(size_t size)
{
    char *mapping = mmap(NULL, size + HUGE_PAGE_SIZE, PROT_READ | PROT_WRITE,
                         MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapping == MAP_FAILED)
        return NULL;
    size_t before = (size_t)(-(uintptr_t)mapping % HUGE_PAGE_SIZE);
    if (before)
        munmap(mapping, before);
    munmap(mapping + before + size, HUGE_PAGE_SIZE - before);
    return mapping + before;
}

/* A region has room for several such blocks, so that they share the pages at their ends. Regions
 * grow with the total, which keeps them few without straining a limit on address space. */
static page_region *create_region(size_t slots, size_t mapped_pages)
{
    size_t roomy = TCB_MAX(4 * slots / SLOTS_PER_PAGE, mapped_pages / 4);
    size_t needed = (size_t)tcb_divide_up(slots, SLOTS_PER_PAGE);
    size_t count = TCB_MAX(needed, TCB_MIN(roomy, USUAL_REGION_PAGES));
    page_region *region = calloc(1, sizeof *region + count * (sizeof(huge_page) + SLOTS_PER_PAGE));
    char *start = region ? map_huge_pages(count * HUGE_PAGE_SIZE) : NULL;
    if (!start) {
        free(region);
        return NULL;
    }
    region->start = start;
    region->page_count = count;
    region->longest_gap = count * SLOTS_PER_PAGE;
    region->is_taken = (uint8_t *)(region->pages + count);
    return region;
}

static bool find_gap(page_region *region, size_t slots, size_t *first)
{
    if (slots > region->longest_gap)
        return false;
    const uint8_t *last = region->is_taken + region->page_count * SLOTS_PER_PAGE - slots;
    for (const uint8_t *at = region->is_taken;
         at <= last && (at = memchr(at, false, (size_t)(last - at) + 1));) {
        *first = (size_t)(at - region->is_taken);
        if (!(at = memchr(at, true, slots)))
            return true;
    }
    region->longest_gap = slots - 1;
    return false;
}

/* Returns the pages that change: those that taking makes backed, or that releasing makes idle. */
static tcb_range mark_slots(page_region *region, size_t first, size_t slots, bool taken)
{
    tcb_range changed = {0};
    memset(region->is_taken + first, taken, slots);
    for (size_t at = first, end = first + slots, step; at < end; at += step) {
        size_t number = at / SLOTS_PER_PAGE;
        huge_page *page = &region->pages[number];
        step = TCB_MIN(end - at, SLOTS_PER_PAGE - at % SLOTS_PER_PAGE);
        page->taken_slots = (uint16_t)(taken ? page->taken_slots + step : page->taken_slots - step);
        if (taken ? !page->is_backed : !page->taken_slots) {
            changed.first = changed.count ? changed.first : number;
            changed.count = number + 1 - changed.first;
        }
        page->is_backed = true;
    }
    return changed;
}

static void *allocate_huge_pages(void *context, size_t size)
{
    (void)context;
    if (size < SMALLEST_PAGED_BLOCK)
        return malloc(size);
    if (size > PTRDIFF_MAX)
        return NULL;
    size_t slots = (size_t)tcb_divide_up(size, PAGE_SLOT_SIZE), first = 0, mapped_pages = 0;
    tcb_lock_acquire(&regions_lock);
    page_region **link = &page_regions;
    for (; *link && !find_gap(*link, slots, &first); link = &(*link)->next)
        mapped_pages += (*link)->page_count;
    if (!*link) {
        *link = create_region(slots, mapped_pages);
        first = 0;
    }
    page_region *region = *link;
    tcb_range fresh = region ? mark_slots(region, first, slots, true) : (tcb_range){0};
    tcb_lock_release(&regions_lock);
    if (!region)
        return NULL;
    char *block = region->start + first * PAGE_SLOT_SIZE;
    for (size_t i = 0; i < fresh.count; i++) {
        char *page = region->start + (fresh.first + i) * HUGE_PAGE_SIZE;
        back_page(region, TCB_MAX(page, block));
    }
    return block;
}

/* Keeps up to `*allowance` idle pages, and lowers that. Returns whether any page stays backed. */
static bool trim_region(page_region *region, size_t *allowance)
{
    bool is_in_use = false;
    for (size_t i = 0; i < region->page_count; i++) {
        huge_page *page = &region->pages[i];
        bool is_idle = page->is_backed && !page->taken_slots;
        /* One idle page must not keep a vast mapping. */
        if (is_idle && *allowance && region->page_count <= MOST_IDLE_PAGES) {
            --*allowance;
        } else if (is_idle) {
            madvise(region->start + i * HUGE_PAGE_SIZE, HUGE_PAGE_SIZE, MADV_DONTNEED);
            page->is_backed = false;
        }
        is_in_use |= page->is_backed;
    }
    return is_in_use;
}

/* The idle pages that stay are those that the next requests will find first. */
static void trim_regions(void)
{
    size_t allowance = MOST_IDLE_PAGES;
    for (page_region **link = &page_regions, *region; (region = *link);) {
        if (trim_region(region, &allowance)) {
            link = &region->next;
            continue;
        }
        *link = region->next;
        munmap(region->start, region->page_count * HUGE_PAGE_SIZE);
        free(region);
    }
}

static void release_huge_pages(void *context, void *memory, size_t size)
{
    (void)context;
    if (size < SMALLEST_PAGED_BLOCK) {
        free(memory);
        return;
    }
    tcb_lock_acquire(&regions_lock);
    page_region *region = page_regions;
    while ((uintptr_t)memory - (uintptr_t)region->start >= region->page_count * HUGE_PAGE_SIZE)
        region = region->next;
    size_t first = (size_t)((char *)memory - region->start) / PAGE_SLOT_SIZE;
    region->longest_gap = region->page_count * SLOTS_PER_PAGE;
    if (mark_slots(region, first, (size_t)tcb_divide_up(size, PAGE_SLOT_SIZE), false).count)
        trim_regions();
    tcb_lock_release(&regions_lock);
}

const tcb_allocator *tcb_huge_page_allocator(void)
{
    static const tcb_allocator allocator = {allocate_huge_pages, release_huge_pages, NULL};
    return &allocator;
}

#endif

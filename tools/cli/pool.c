#include "cli/pool.h"

#include <pthread.h>
#include <tcbmap/pages.h>

#include "base/arith.h"

enum { STEP = 32 << 10, LEAST_STEPS = 3, MOST_STEPS = 16, PAGE_STEPS = 64 };

typedef struct free_block {
    struct free_block *next;
} free_block;

static struct {
    pthread_mutex_t lock;
    free_block *released[MOST_STEPS + 1]; /* by size */
    char *unused;                         /* the rest of the newest page */
    size_t unused_steps;
} pool = {.lock = PTHREAD_MUTEX_INITIALIZER};

/* 0 for a size that is not pooled. */
static size_t steps_for(size_t size)
{
    uint64_t steps = tcb_divide_up(size, STEP);
    return steps >= LEAST_STEPS && steps <= MOST_STEPS ? (size_t)steps : 0;
}

static void *take_block(size_t steps)
{
    free_block *block = pool.released[steps];
    if (block) {
        pool.released[steps] = block->next;
        return block;
    }
    if (pool.unused_steps < steps) {
        const tcb_allocator *pages = tcb_huge_page_allocator();
        pool.unused = pages->allocate(pages->context, (size_t)PAGE_STEPS * STEP);
        pool.unused_steps = pool.unused ? PAGE_STEPS : 0;
        if (!pool.unused)
            return NULL;
    }
    pool.unused_steps -= steps;
    return pool.unused + pool.unused_steps * STEP;
}

static void *allocate_pooled(void *context, size_t size)
{
    (void)context;
    const tcb_allocator *pages = tcb_huge_page_allocator();
    if (!steps_for(size))
        return pages->allocate(pages->context, size);
    pthread_mutex_lock(&pool.lock);
    void *block = take_block(steps_for(size));
    pthread_mutex_unlock(&pool.lock);
    return block;
}

static void release_pooled(void *context, void *memory, size_t size)
{
    (void)context;
    const tcb_allocator *pages = tcb_huge_page_allocator();
    if (!steps_for(size)) {
        pages->release(pages->context, memory, size);
        return;
    }
    free_block *block = memory;
    pthread_mutex_lock(&pool.lock);
    block->next = pool.released[steps_for(size)];
    pool.released[steps_for(size)] = block;
    pthread_mutex_unlock(&pool.lock);
}

const tcb_allocator pooled_allocator = {allocate_pooled, release_pooled, NULL};

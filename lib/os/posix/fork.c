#include "os/fork.h"

#include "os/posix/posix.h"

#ifdef TCB_POSIX

#include <pthread.h>

#include "os/lock.h"

static atomic_uint blocking_threads;
static atomic_uint waiting_forks;
static _Thread_local unsigned block_depth;

/* Sequential consistency: either the fork sees this thread's count, or this thread sees the fork.
 */
void tcb_forks_block(void)
{
    if (block_depth++)
        return;
    for (;;) {
        atomic_fetch_add(&blocking_threads, 1);
        if (!atomic_load(&waiting_forks))
            return;
        atomic_fetch_sub(&blocking_threads, 1);
        for (unsigned attempts = 0; atomic_load(&waiting_forks); attempts++)
            tcb_os_back_off(attempts);
    }
}

void tcb_forks_unblock(void)
{
    if (!--block_depth)
        atomic_fetch_sub(&blocking_threads, 1);
}

bool tcb_forks_are_blocked(void)
{
    return block_depth;
}

void tcb_forks_inherit_block(void)
{
    block_depth = 1;
}

static void before_fork(void)
{
    atomic_fetch_add(&waiting_forks, 1);
    for (unsigned attempts = 0; atomic_load(&blocking_threads) > (block_depth != 0); attempts++)
        tcb_os_back_off(attempts);
}

static void after_fork_in_parent(void)
{
    atomic_fetch_sub(&waiting_forks, 1);
}

static void after_fork_in_child(void)
{
    atomic_store(&blocking_threads, block_depth != 0);
    atomic_store(&waiting_forks, 0);
}

/* A handler that is added while a fork is under way would miss that fork. */
static TCB_AT_LOAD void watch_for_forks(void)
{
    pthread_atfork(before_fork, after_fork_in_parent, after_fork_in_child);
}

void tcb_os_after_fork(void (*reset)(void))
{
    pthread_atfork(NULL, NULL, reset);
}

uint32_t tcb_os_process_id(void)
{
    return (uint32_t)getpid();
}

#endif

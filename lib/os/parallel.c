/* A parallel loop. Its threads last for one call, so none is left to trouble a fork or an unload.
 */
#include "base/arith.h"
#include "base/error.h"
#include "os/lock.h"
#include "os/thread.h"
#include "tcbmap/threads.h"

typedef struct parallel_loop {
    tcb_task *task;
    void *context;
    size_t count;
    bool forks_blocked; /* by the caller */
    _Atomic size_t next_index;
    _Atomic uint32_t next_worker;

    tcb_lock failure_lock; /* guards the rest */
    size_t failed_index;
    tcb_status status;
    tcb_error *error;
} parallel_loop;

uint32_t tcb_thread_count(uint32_t threads)
{
    uint32_t wanted = threads == TCB_ALL_CORES ? tcb_os_core_count() : threads;
    return TCB_MIN(TCB_MAX(wanted, 1), TCB_MAX_THREADS);
}

static void fail_loop(parallel_loop *loop, size_t index, tcb_status status, const tcb_error *error)
{
    atomic_store(&loop->next_index, loop->count);
    tcb_lock_acquire(&loop->failure_lock);
    if (index < loop->failed_index) {
        loop->failed_index = index;
        loop->status = status;
        if (loop->error)
            *loop->error = *error;
    }
    tcb_lock_release(&loop->failure_lock);
}

static void run_tasks(void *context)
{
    parallel_loop *loop = context;
    uint32_t worker = atomic_fetch_add(&loop->next_worker, 1);
    tcb_error error = {0};
    for (size_t index; (index = atomic_fetch_add(&loop->next_index, 1)) < loop->count;) {
        tcb_status status = loop->task(loop->context, index, worker, &error);
        if (status < 0)
            fail_loop(loop, index, status, &error);
    }
}

static void run_tasks_in_new_thread(void *context)
{
    const parallel_loop *loop = context;
    if (loop->forks_blocked)
        tcb_forks_inherit_block();
    run_tasks(context);
}

tcb_status tcb_parallel_for(size_t count, uint32_t threads, tcb_task *task, void *context,
                            tcb_error *error)
{
    parallel_loop loop = {.task = task,
                          .context = context,
                          .count = count,
                          .forks_blocked = tcb_forks_are_blocked(),
                          .failed_index = count,
                          .error = error};
    const tcb_thread_job job = {run_tasks_in_new_thread, &loop, .is_urgent = true};
    size_t workers = count > 1 ? TCB_MIN(count, tcb_thread_count(threads)) : 1;
    tcb_thread others[TCB_MAX_THREADS - 1];
    size_t started = 0;
    while (started + 1 < workers && tcb_thread_start(&others[started], &job))
        started++;
    run_tasks(&loop);
    while (started)
        tcb_thread_join(others[--started]);
    return loop.status;
}

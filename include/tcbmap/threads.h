/* Work on several threads. The library starts worker threads only where a caller asks for them. */
#ifndef TCBMAP_THREADS_H
#define TCBMAP_THREADS_H

#include "status.h"

TCB_BEGIN_DECLS

/* Wherever a number of threads is asked for, 0 and 1 mean the calling thread alone, and this means
 * one thread for each core that the process may run on. */
#define TCB_ALL_CORES UINT32_MAX

#define TCB_MAX_THREADS 256

/* How many threads `threads` stands for: from 1 to TCB_MAX_THREADS. */
TCB_API uint32_t tcb_thread_count(uint32_t threads);

/* `worker` is below tcb_thread_count(), and no two running tasks share one, so it can pick a
 * scratch buffer. `error` is never NULL. */
typedef tcb_status tcb_task(void *context, size_t index, uint32_t worker, tcb_error *error);

/* Runs `task` for each index below `count`, starting them in order, and waits for all. The caller's
 * thread is one of the workers, and does the share of any that cannot be started.
 *
 * No task starts after one has failed. The failure returned is that of the lowest index, so it does
 * not depend on the number of threads. */
TCB_API TCB_MUST_CHECK tcb_status tcb_parallel_for(size_t count, uint32_t threads, tcb_task *task,
                                                   void *context, tcb_error *error);

TCB_END_DECLS

#endif

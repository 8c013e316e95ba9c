#include "os/thread.h"

#include "os/posix/posix.h"

#ifdef TCB_POSIX

#include <sched.h>
#include <stdatomic.h>

unsigned tcb_os_thread_number(void)
{
    static atomic_uint last;
    static _Thread_local unsigned number;
    if (!number)
        number = atomic_fetch_add(&last, 1) + 1;
    return number;
}

void tcb_os_yield(void)
{
    sched_yield();
}

void tcb_os_nap(void)
{
    enum { NAP_NANOSECONDS = 50000 };
    nanosleep(&(struct timespec){.tv_nsec = NAP_NANOSECONDS}, NULL);
}

#endif

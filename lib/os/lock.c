#include "os/lock.h"

#include <sched.h>
#include <time.h>

/* Most one-time work takes microseconds. Past that, sleeping frees the core for the holder. */
enum { YIELDS_BEFORE_SLEEPING = 64, SLEEP_NANOSECONDS = 50000 };

void tcb_os_back_off(unsigned attempts)
{
    if (attempts < YIELDS_BEFORE_SLEEPING)
        sched_yield();
    else
        nanosleep(&(struct timespec){.tv_nsec = SLEEP_NANOSECONDS}, NULL);
}

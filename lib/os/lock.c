#include "os/lock.h"

#include "os/thread.h"

/* Most one-time work takes microseconds. Past that, sleeping frees the core for the holder. */
enum { YIELDS_BEFORE_SLEEPING = 64 };

void tcb_os_back_off(unsigned attempts)
{
    if (attempts < YIELDS_BEFORE_SLEEPING)
        tcb_os_yield();
    else
        tcb_os_nap();
}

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

static bool seize_lock(tcb_lock *lock)
{
    return !atomic_exchange_explicit(&lock->held, true, memory_order_acquire);
}

bool tcb_lock_try(tcb_lock *lock)
{
    tcb_forks_block();
    if (seize_lock(lock))
        return true;
    tcb_forks_unblock();
    return false;
}

void tcb_lock_acquire(tcb_lock *lock)
{
    tcb_forks_block();
    for (unsigned attempts = 0; !seize_lock(lock); attempts++)
        tcb_os_back_off(attempts);
}

void tcb_lock_release(tcb_lock *lock)
{
    atomic_store_explicit(&lock->held, false, memory_order_release);
    tcb_forks_unblock();
}

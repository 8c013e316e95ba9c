/* A lock for one-time work. All zero is unlocked and nothing needs freeing, so a table can hold one
 * per lazy part at no cost to opening. Warm reads never wait for one. */
#ifndef TCB_OS_LOCK_H
#define TCB_OS_LOCK_H

#include <stdatomic.h>
#include <stdbool.h>

typedef struct tcb_lock {
    atomic_bool held;
} tcb_lock;

/* Lets other threads run; the more `attempts` have failed, the longer. */
void tcb_os_back_off(unsigned attempts);

static inline bool tcb_lock_try(tcb_lock *lock)
{
    return !atomic_exchange_explicit(&lock->held, true, memory_order_acquire);
}

static inline void tcb_lock_acquire(tcb_lock *lock)
{
    for (unsigned attempts = 0; !tcb_lock_try(lock); attempts++)
        tcb_os_back_off(attempts);
}

static inline void tcb_lock_release(tcb_lock *lock)
{
    atomic_store_explicit(&lock->held, false, memory_order_release);
}

#endif

/* A lock for one-time work. All zero is unlocked and nothing needs freeing, so a table can hold one
 * per lazy part at no cost to opening. Warm reads never wait for one.
 *
 * A fork waits until no other thread holds a lock, so a child finds each lazy part either whole or
 * not begun. Never hold one while the program's own code runs, its allocator aside. */
#ifndef TCB_OS_LOCK_H
#define TCB_OS_LOCK_H

#include <stdatomic.h>
#include <stdbool.h>

#include "os/fork.h"

typedef struct tcb_lock {
    atomic_bool held;
} tcb_lock;

/* Lets other threads run; the more `attempts` have failed, the longer. */
void tcb_os_back_off(unsigned attempts);

bool tcb_lock_try(tcb_lock *lock);
void tcb_lock_acquire(tcb_lock *lock);
void tcb_lock_release(tcb_lock *lock);

#endif

/* What guard.c and lease.c share: the list of the process's guards. */
#ifndef TCB_OS_POSIX_GUARDS_H
#define TCB_OS_POSIX_GUARDS_H

#include "os/guard.h"
#include "os/lock.h"
#include "os/posix/posix.h"

#if defined(TCB_POSIX) && defined(TCB_GUARDS)

/* The SIGBUS handler takes this lock too, so its holder must not read from a guarded mapping. */
extern tcb_lock tcb_guards_lock;
extern tcb_guard *tcb_guards;

/* All of these are called with the lock held. */

/* Sets `link.leased` if the system grants a lease and the process can spare a descriptor. */
void tcb_lease_take(tcb_guard *guard, int fd, bool shared);
void tcb_lease_release(tcb_guard *guard);

/* For the child of a fork, which does not have the lease thread. */
void tcb_lease_thread_forget(void);

/* Releases the lock, and all leases. None is taken after this. */
void tcb_lease_thread_stop(void);

#endif
#endif

/* Keeping the library whole in the child of a fork, which has only the thread that forked. */
#ifndef TCB_OS_FORK_H
#define TCB_OS_FORK_H

#include <stdbool.h>
#include <stdint.h>

/* Between these two, a fork by another thread waits. They nest. */
void tcb_forks_block(void);
void tcb_forks_unblock(void);

/* Whether this thread blocks forks. A thread that it starts and waits for must then begin with
 * tcb_forks_inherit_block(), or would queue behind a fork that waits for its starter. */
bool tcb_forks_are_blocked(void);
void tcb_forks_inherit_block(void);

/* Has `reset` run in the child of every later fork. */
void tcb_os_after_fork(void (*reset)(void));

/* Never 0. */
uint32_t tcb_os_process_id(void);

#endif

/* Windows has no fork. */
#include "os/fork.h"

#include "os/windows/win32.h"

#ifdef TCB_WINDOWS

void tcb_forks_block(void)
{
}

void tcb_forks_unblock(void)
{
}

bool tcb_forks_are_blocked(void)
{
    return false;
}

void tcb_forks_inherit_block(void)
{
}

void tcb_os_after_fork(void (*reset)(void))
{
    (void)reset;
}

uint32_t tcb_os_process_id(void)
{
    return GetCurrentProcessId();
}

#endif

#include "os/thread.h"

#include "os/windows/win32.h"

#ifdef TCB_WINDOWS

/* MinGW's thread-local variables allocate on first use. Thread ids are multiples of 4. */
unsigned tcb_os_thread_number(void)
{
    return GetCurrentThreadId() / 4;
}

void tcb_os_yield(void)
{
    SwitchToThread();
}

void tcb_os_nap(void)
{
    Sleep(1);
}

#endif

#include "os/thread.h"

#include "os/windows/win32.h"

#ifdef TCB_WINDOWS

#include <process.h>

static unsigned __stdcall run_windows_job(void *argument)
{
    const tcb_thread_job *job = argument;
    job->run(job->context);
    return 0;
}

bool tcb_thread_start(tcb_thread *thread, const tcb_thread_job *job)
{
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): a handle */
    *thread = (HANDLE)_beginthreadex(NULL, 0, run_windows_job, (void *)job, 0, NULL);
    return *thread != NULL;
}

void tcb_thread_join(tcb_thread thread)
{
    WaitForSingleObject(thread, INFINITE);
    CloseHandle(thread);
}

uint32_t tcb_os_core_count(void)
{
    return GetActiveProcessorCount(ALL_PROCESSOR_GROUPS);
}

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

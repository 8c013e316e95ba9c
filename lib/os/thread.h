/* Starting threads, telling them apart, and letting others run. */
#ifndef TCB_OS_THREAD_H
#define TCB_OS_THREAD_H

#include <stdbool.h>
#include <stdint.h>

#include "os/platform.h"

#ifdef TCB_WINDOWS
typedef void *tcb_thread;
#else
#include <pthread.h>
typedef pthread_t tcb_thread;
#endif

typedef struct tcb_thread_job {
    void (*run)(void *context);
    void *context;
    bool is_urgent; /* the caller goes on working, and the job should not wait for its core */
} tcb_thread_job;

/* False if the system starts no thread. `job` must outlive the thread, which takes none of the
 * signals that are sent to the process. */
bool tcb_thread_start(tcb_thread *thread, const tcb_thread_job *job);
void tcb_thread_join(tcb_thread thread);

/* The cores that this process may run on. */
uint32_t tcb_os_core_count(void);

/* The same in each call by one thread, and spread over threads in its low bits. */
unsigned tcb_os_thread_number(void);

void tcb_os_yield(void);

/* Sleeps for about as short a time as the system can. */
void tcb_os_nap(void);

#endif

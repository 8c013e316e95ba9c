/* Telling threads apart, and letting others run. */
#ifndef TCB_OS_THREAD_H
#define TCB_OS_THREAD_H

/* The same in each call by one thread, and spread over threads in its low bits. */
unsigned tcb_os_thread_number(void);

void tcb_os_yield(void);

/* Sleeps for about as short a time as the system can. */
void tcb_os_nap(void);

#endif

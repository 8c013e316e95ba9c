/* Telling threads apart. */
#ifndef TCB_OS_THREAD_H
#define TCB_OS_THREAD_H

/* The same in each call by one thread, and spread evenly over threads in its low bits. */
unsigned tcb_os_thread_number(void);

#endif

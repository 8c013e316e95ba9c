#include "os/thread.h"

#include <stdatomic.h>

unsigned tcb_os_thread_number(void)
{
    static atomic_uint last;
    static _Thread_local unsigned number;
    if (!number)
        number = atomic_fetch_add(&last, 1) + 1;
    return number;
}

/* How much memory the machine has left. */
#ifndef TCB_OS_MEMORY_H
#define TCB_OS_MEMORY_H

#include <stdbool.h>
#include <stdint.h>

/* Whether `size` is at most half of what Linux could still give the process. Linux grants more than
 * it has, and kills a process that then uses it, so a successful allocation does not tell. */
bool tcb_os_can_spare_memory(uint64_t size);

#endif

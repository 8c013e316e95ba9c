/* Mapping files. A build with TCB_NO_MMAP defined maps none. */
#ifndef TCB_OS_MAP_H
#define TCB_OS_MAP_H

#include "base/heap.h"
#include "os/file.h"

typedef struct tcb_mapping {
    void *start; /* on the system's boundary before the bytes asked for; NULL for no mapping */
    size_t size;
#ifdef TCB_WINDOWS
    tcb_file file;
#endif
} tcb_mapping;

/* The bytes from `offset`, which outlive `file`, or NULL if they cannot be mapped. `size` is at
 * most PTRDIFF_MAX. */
const uint8_t *tcb_os_map(tcb_mapping *mapping, tcb_file file, uint64_t offset, size_t size);

/* Grows a temporary file to `size` zero bytes and maps it for writing, or gives NULL. The disk
 * space is taken now, so a full disk cannot fault a later store. */
uint8_t *tcb_os_map_scratch(tcb_mapping *mapping, tcb_file file, size_t size);

void tcb_os_unmap(const tcb_mapping *mapping);

typedef enum tcb_advice { TCB_ADVISE_PREFETCH, TCB_ADVISE_EVICT } tcb_advice;

/* For bytes within a mapping. */
void tcb_os_advise(const uint8_t *bytes, size_t size, tcb_advice advice);

#endif

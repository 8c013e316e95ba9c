#include "os/map.h"

#if defined(TCB_POSIX) && !defined(TCB_NO_MMAP)

#include <sys/mman.h>

#include "os/posix/posix.h"

const uint8_t *tcb_os_map(tcb_mapping *mapping, tcb_file file, uint64_t offset, size_t size)
{
    size_t lead = (size_t)(offset % tcb_page_size());
    uint8_t *start = mmap(NULL, lead + size, PROT_READ, MAP_SHARED, file, (off_t)(offset - lead));
    if (start == MAP_FAILED)
        return NULL;
    *mapping = (tcb_mapping){start, lead + size};
    return start + lead;
}

static bool reserve_disk_space(int fd, off_t size)
{
#ifdef __APPLE__
    fstore_t request = {F_ALLOCATEALL, F_PEOFPOSMODE, 0, size, 0};
    return fcntl(fd, F_PREALLOCATE, &request) == 0 && ftruncate(fd, size) == 0;
#else
    return posix_fallocate(fd, 0, size) == 0;
#endif
}

uint8_t *tcb_os_map_scratch(tcb_mapping *mapping, tcb_file file, size_t size)
{
    if (!reserve_disk_space(file, (off_t)size))
        return NULL;
    uint8_t *start = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    if (start == MAP_FAILED)
        return NULL;
    *mapping = (tcb_mapping){start, size};
    return start;
}

void tcb_os_unmap(const tcb_mapping *mapping)
{
    munmap(mapping->start, mapping->size);
}

void tcb_os_advise(const uint8_t *bytes, size_t size, tcb_advice advice)
{
    size_t lead = (uintptr_t)bytes % tcb_page_size();
    void *start = (void *)(bytes - lead);
    if (advice == TCB_ADVISE_PREFETCH)
        madvise(start, lead + size, MADV_WILLNEED);
    else if (size) /* The page of the last byte stays, since it may be a guard's private copy. */
        madvise(start, (lead + size - 1) / tcb_page_size() * tcb_page_size(), MADV_DONTNEED);
}

#endif

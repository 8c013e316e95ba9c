#include "os/map.h"

#if defined(TCB_WINDOWS) && !defined(TCB_NO_MMAP)

#include "os/windows/win32.h"

static uint8_t *map_view(tcb_mapping *mapping, tcb_file file, uint64_t offset, size_t size,
                         bool writable)
{
    /* A writable section grows its file to this length. For any other, 0 means the whole file. */
    uint64_t end = writable ? size : 0;
    /* A size of 0 would ask for all the rest of the file. */
    HANDLE section = size
                         ? CreateFileMappingW(file, NULL, writable ? PAGE_READWRITE : PAGE_READONLY,
                                              (DWORD)(end >> 32), (DWORD)end, NULL)
                         : NULL;
    if (!section)
        return NULL;
    SYSTEM_INFO facts;
    GetSystemInfo(&facts);
    size_t lead = (size_t)(offset % facts.dwAllocationGranularity);
    uint64_t from = offset - lead;
    uint8_t *start = MapViewOfFile(section, writable ? FILE_MAP_WRITE : FILE_MAP_READ,
                                   (DWORD)(from >> 32), (DWORD)from, lead + size);
    CloseHandle(section);
    if (!start)
        return NULL;
    /* Windows deletes a file when its last handle closes, and a view does not count as one. */
    HANDLE self = GetCurrentProcess();
    HANDLE kept;
    if (!DuplicateHandle(self, file, self, &kept, 0, FALSE, DUPLICATE_SAME_ACCESS)) {
        UnmapViewOfFile(start);
        return NULL;
    }
    *mapping = (tcb_mapping){start, lead + size, kept};
    return start + lead;
}

const uint8_t *tcb_os_map(tcb_mapping *mapping, tcb_file file, uint64_t offset, size_t size)
{
    return map_view(mapping, file, offset, size, false);
}

uint8_t *tcb_os_map_scratch(tcb_mapping *mapping, tcb_file file, size_t size)
{
    return map_view(mapping, file, 0, size, true);
}

void tcb_os_unmap(const tcb_mapping *mapping)
{
    UnmapViewOfFile(mapping->start);
    CloseHandle(mapping->file);
}

void tcb_os_advise(const uint8_t *bytes, size_t size, tcb_advice advice)
{
    /* Unlocking pages that are not locked takes them out of the working set. */
    if (advice == TCB_ADVISE_EVICT)
        VirtualUnlock((void *)bytes, size);
    else
        PrefetchVirtualMemory(GetCurrentProcess(), 1,
                              &(WIN32_MEMORY_RANGE_ENTRY){(void *)bytes, size}, 0);
}

#endif

#include "os/map.h"

#if defined(TCB_WINDOWS) && !defined(TCB_NO_MMAP)

#include "os/windows/win32.h"

const uint8_t *tcb_os_map(tcb_mapping *mapping, tcb_file file, uint64_t offset, size_t size)
{
    /* A size of 0 would ask for all the rest of the file. */
    HANDLE section = size ? CreateFileMappingW(file, NULL, PAGE_READONLY, 0, 0, NULL) : NULL;
    if (!section)
        return NULL;
    SYSTEM_INFO facts;
    GetSystemInfo(&facts);
    size_t lead = (size_t)(offset % facts.dwAllocationGranularity);
    uint64_t from = offset - lead;
    uint8_t *start =
        MapViewOfFile(section, FILE_MAP_READ, (DWORD)(from >> 32), (DWORD)from, lead + size);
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

#include "os/memory.h"

#include "base/arith.h"
#include "os/path.h"
#include "os/posix/posix.h"

#ifdef TCB_POSIX

#include <stdio.h>
#include <stdlib.h>

typedef char kernel_text[4096];

/* What follows `key` in one of the kernel's small files, or NULL. */
static char *find_in_kernel_file(const char *path, const char *key, kernel_text text)
{
    text[sizeof(kernel_text) - 1] = '\0';
    bool read = tcb_os_peek(path, text, sizeof(kernel_text) - 1, NULL) == TCB_OK;
    char *found = read ? strstr(text, key) : NULL;
    return found ? found + strlen(key) : NULL;
}

/* A group without a limit has the word "max". */
static uint64_t kernel_number(const char *path, const char *key, uint64_t unit, uint64_t otherwise)
{
    kernel_text text;
    char *start = find_in_kernel_file(path, key, text), *end = start;
    uint64_t number = start ? strtoull(start, &end, 10) : 0;
    return end == start ? otherwise : tcb_size_mul(number, unit);
}

/* The lowest limit of the process's control group and those above it. `key` starts the line of
 * /proc/self/cgroup that names the group (cgroups(7)). */
static uint64_t group_limit(const char *key, const char *root, const char *file)
{
    kernel_text text;
    char *group = find_in_kernel_file("/proc/self/cgroup", key, text);
    uint64_t lowest = UINT64_MAX;
    for (char *end = group ? group + strcspn(group, "\n") : NULL; end; end = strrchr(group, '/')) {
        *end = '\0';
        char path[2 * sizeof text];
        (void)snprintf(path, sizeof path, "%s%s/%s", root, group, file);
        uint64_t limit = kernel_number(path, "", 1, UINT64_MAX);
        lowest = TCB_MIN(lowest, limit);
    }
    return lowest;
}

bool tcb_os_can_spare_memory(uint64_t size)
{
    enum { KIB = 1024, SURELY_SPARE = 1 << 20 };
    if (size <= SURELY_SPARE)
        return true;
    uint64_t needed = tcb_size_mul(size, 2);
    uint64_t own = kernel_number("/proc/self/status", "RssAnon:", KIB, 0) +
                   kernel_number("/proc/self/status", "RssShmem:", KIB, 0);
    uint64_t with_own = tcb_size_add(needed, own);
    return needed <= kernel_number("/proc/meminfo", "MemAvailable:", KIB, UINT64_MAX) &&
           with_own <= group_limit("0::", "/sys/fs/cgroup", "memory.max") &&
           with_own <= group_limit(":memory:", "/sys/fs/cgroup/memory", "memory.limit_in_bytes");
}

#endif

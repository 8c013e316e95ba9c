/* Read leases (fcntl(2)), and the thread that copies a mapping when its lease is broken.
 *
 * Linux holds back a process that opens a leased file for writing, and signals the lease's holder.
 * The thread copies the file's bytes, moves the copy over the mapping, and lets the writer go on.
 */
#include "os/posix/gnu.h"

#include "os/posix/guards.h"

#if defined(TCB_POSIX) && defined(TCB_GUARDS)

#if defined(__linux__) && defined(F_SETLEASE)

#include <signal.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/sysmacros.h>
#include <sys/vfs.h>

#include "base/arith.h"
#include "os/memory.h"
#include "os/thread.h"

enum {
    /* Sent to the lease thread alone. Should one go astray, the default is to ignore it. */
    BREAK_SIGNAL = SIGURG,
    /* Enough for a cell or two: each chunk takes one, and its checksum another. */
    PEEKS = 12,
    /* Files on these can change on the other side without breaking a lease (statfs(2)). */
    FUSE_MAGIC = 0x65735546,
    PLAN9_MAGIC = 0x01021997
};

/* All under tcb_guards_lock. */
static struct {
    enum { THREAD_UNSTARTED, THREAD_RUNNING, THREAD_STOPPED } state;
    tcb_thread thread;
    pid_t thread_id; /* 0 until the thread has run */
    pid_t process_id;
    rlim_t count;
} leases;

static bool hold_descriptor(tcb_guard_link *link)
{
    int holders = atomic_load(&link->holders);
    while (holders && !atomic_compare_exchange_weak(&link->holders, &holders, holders + 1))
        continue;
    return holders;
}

static void drop_descriptor(tcb_guard_link *link)
{
    if (atomic_fetch_sub(&link->holders, 1) == 1)
        close(link->lease);
}

void tcb_lease_release(tcb_guard *guard)
{
    if (!guard->link.leased)
        return;
    /* Closing is not enough while a mapping or a child shares the open file. */
    fcntl(guard->link.lease, F_SETLEASE, F_UNLCK);
    drop_descriptor(&guard->link);
    guard->link.leased = false;
    leases.count--;
}

static size_t size_in_file(const tcb_guard *guard)
{
    return (size_t)(guard->end - (const uint8_t *)guard->mapping.start);
}

/* Reading the descriptor, unlike the mapping, cannot fault. */
static bool read_leased_bytes(const tcb_guard *guard, size_t at, size_t size, uint8_t *copy)
{
    size_t got;
    for (size_t done = 0; done < size; done += got)
        if (tcb_file_read_at(guard->link.lease, guard->link.file_offset + at + done, copy + done,
                             size - done, &got, NULL) < 0 ||
            !got)
            return false;
    return true;
}

bool tcb_guard_peek(const tcb_guard *guard, const uint8_t *bytes, size_t size, uint8_t *copy)
{
    tcb_guard_link *link = &((tcb_guard *)guard)->link;
    size_t at = (uintptr_t)bytes - (uintptr_t)guard->mapping.start;
    if (atomic_load_explicit(&link->peeks_left, memory_order_relaxed) <= 0 ||
        !tcb_within(at, size, size_in_file(guard)) || !hold_descriptor(link))
        return false;
    atomic_fetch_sub_explicit(&link->peeks_left, 1, memory_order_relaxed);
    bool read = read_leased_bytes(guard, at, size, copy);
    drop_descriptor(link);
    /* Once the mapping is a copy, the writer is free to change the file. */
    return read && !atomic_load(&link->copied);
}

/* The copy is shared memory, because tcb_column_evict() would zero private memory. */
static bool replace_with_copy(tcb_guard *guard)
{
    size_t size = guard->mapping.size;
    if (!tcb_os_can_spare_memory(size) || !tcb_heap_count(guard->link.heap, size))
        return false;
    uint8_t *copy = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    bool copied =
        copy != MAP_FAILED && read_leased_bytes(guard, 0, size_in_file(guard), copy) &&
        mprotect(copy, size, PROT_READ) == 0 &&
        mremap(copy, size, size, MREMAP_MAYMOVE | MREMAP_FIXED, guard->mapping.start) != MAP_FAILED;
    atomic_store(&guard->link.copied, copied);
    if (copied)
        return true;
    if (copy != MAP_FAILED)
        munmap(copy, size);
    tcb_heap_uncount(guard->link.heap, size);
    return false;
}

/* The kernel takes a lease away from a holder that does not answer in time (fs.lease-break-time),
 * such as a stopped process, and the writer may then have begun. The head word tells of most such
 * cases at once. Giving the lease back tells of the rest, for it then fails. */
static void answer_break(tcb_guard *guard)
{
    const tcb_watched_word head = guard->watched.head;
    guard->link.copying = true;
    tcb_lock_release(&tcb_guards_lock);
    bool kept = tcb_load_u64(head.at) == head.expected && replace_with_copy(guard);
    if (!kept || fcntl(guard->link.lease, F_SETLEASE, F_UNLCK) != 0)
        atomic_store(&guard->state, TCB_GUARD_STALE);
    tcb_lock_acquire(&tcb_guards_lock);
    guard->link.copying = false;
    tcb_lease_release(guard);
}

static void direct_breaks_to_thread(int lease)
{
    fcntl(lease, F_SETOWN_EX, &(struct f_owner_ex){F_OWNER_TID, leases.thread_id});
}

/* Signals merge, so each one leads to a look at every lease. */
static void answer_breaks(void *unused)
{
    (void)unused;
    sigset_t breaks;
    sigemptyset(&breaks);
    sigaddset(&breaks, BREAK_SIGNAL);
    tcb_lock_acquire(&tcb_guards_lock);
    leases.thread_id = (pid_t)syscall(SYS_gettid);
    for (const tcb_guard *guard = tcb_guards; guard; guard = guard->link.next)
        if (guard->link.leased)
            direct_breaks_to_thread(guard->link.lease);
    while (leases.state == THREAD_RUNNING) {
        for (tcb_guard *guard = tcb_guards; guard; guard = guard->link.next)
            if (guard->link.leased && fcntl(guard->link.lease, F_GETLEASE) != F_RDLCK)
                answer_break(guard);
        tcb_lock_release(&tcb_guards_lock);
        sigwaitinfo(&breaks, NULL);
        tcb_lock_acquire(&tcb_guards_lock);
    }
    tcb_lock_release(&tcb_guards_lock);
}

/* Once a process has two threads, each doubling of its descriptor table waits some milliseconds for
 * the kernel's RCU. So the table is grown before the thread starts. */
static bool start_lease_thread(int fd, rlim_t limit)
{
    enum { DESCRIPTORS_TO_PREPARE = 1024 };
    static const tcb_thread_job job = {.run = answer_breaks};
    if (leases.state == THREAD_UNSTARTED) {
        int far = fcntl(fd, F_DUPFD_CLOEXEC, (int)TCB_MIN(limit, DESCRIPTORS_TO_PREPARE) - 1);
        if (far >= 0)
            close(far);
        leases.process_id = getpid();
        if (tcb_thread_start(&leases.thread, &job))
            leases.state = THREAD_RUNNING;
    }
    return leases.state == THREAD_RUNNING;
}

/* Only a file system without a device of its own needs the question. */
static bool honours_leases(const tcb_guard *guard, int fd)
{
    struct statfs system;
    return major(guard->link.identity.device) != 0 ||
           (fstatfs(fd, &system) == 0 && system.f_type != FUSE_MAGIC &&
            system.f_type != PLAN9_MAGIC);
}

/* Until the thread has run, a break goes to the process, and the thread finds it as it starts. */
static bool place_lease(int lease, rlim_t limit)
{
    if (leases.thread_id)
        direct_breaks_to_thread(lease);
    if (fcntl(lease, F_SETSIG, BREAK_SIGNAL) != 0 || fcntl(lease, F_SETLEASE, F_RDLCK) != 0)
        return false;
    if (start_lease_thread(lease, limit))
        return true;
    fcntl(lease, F_SETLEASE, F_UNLCK);
    return false;
}

/* Leases take at most a quarter of the process's descriptors, and none of the upper half. */
void tcb_lease_take(tcb_guard *guard, int fd, bool shared)
{
    struct rlimit descriptors;
    if (getrlimit(RLIMIT_NOFILE, &descriptors) != 0 || leases.count >= descriptors.rlim_cur / 4 ||
        !honours_leases(guard, fd))
        return;
    int lease = shared ? tcb_open_path(tcb_path_of_descriptor(fd).text, O_RDONLY, 0)
                       : fcntl(fd, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    if (lease < 0)
        return;
    if ((rlim_t)lease >= descriptors.rlim_cur / 2 || !place_lease(lease, descriptors.rlim_cur)) {
        close(lease);
        return;
    }
    guard->link.lease = lease;
    guard->link.leased = true;
    atomic_init(&guard->link.holders, 1);
    atomic_init(&guard->link.peeks_left, PEEKS);
    leases.count++;
}

void tcb_lease_thread_forget(void)
{
    memset(&leases, 0, sizeof leases);
}

/* A child of clone() or _Fork() has run no fork handler, and must leave its parent's leases alone.
 */
void tcb_lease_thread_stop(void)
{
    bool running = leases.state == THREAD_RUNNING && leases.process_id == getpid();
    leases.state = THREAD_STOPPED;
    if (running) {
        pthread_kill(leases.thread, BREAK_SIGNAL);
        tcb_lock_release(&tcb_guards_lock);
        tcb_thread_join(leases.thread);
        tcb_lock_acquire(&tcb_guards_lock);
        for (tcb_guard *guard = tcb_guards; guard; guard = guard->link.next)
            tcb_lease_release(guard);
    }
    tcb_lock_release(&tcb_guards_lock);
}

#else /* Only Linux has leases. */

void tcb_lease_take(tcb_guard *guard, int fd, bool shared)
{
    (void)guard, (void)fd, (void)shared;
}

void tcb_lease_release(tcb_guard *guard)
{
    (void)guard;
}

bool tcb_guard_peek(const tcb_guard *guard, const uint8_t *bytes, size_t size, uint8_t *copy)
{
    (void)guard, (void)bytes, (void)size, (void)copy;
    return false;
}

void tcb_lease_thread_forget(void)
{
}

void tcb_lease_thread_stop(void)
{
    tcb_lock_release(&tcb_guards_lock);
}

#endif
#endif

/* Guarded mappings: their list, the SIGBUS handler, the private last page, forks and unloading. */
#include "os/posix/guards.h"

#if defined(TCB_POSIX) && defined(TCB_GUARDS)

#include <signal.h>
#include <sys/mman.h>

#include "base/arith.h"
#include "os/memory.h"
#include "os/thread.h"

tcb_lock tcb_guards_lock;
tcb_guard *tcb_guards;

static struct sigaction earlier_bus_action;
static bool handler_was_installed;
static size_t page_bytes; /* sysconf() is not for signal handlers */

/* The end is writable, in case watch_tail() is about to write there. */
static bool map_zeros_over(const tcb_mapping *mapping)
{
    const int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED;
    size_t tail = (mapping->size - sizeof(uint64_t) - 1) / page_bytes * page_bytes;
    return (!tail || mmap(mapping->start, tail, PROT_READ, flags, -1, 0) != MAP_FAILED) &&
           mmap((uint8_t *)mapping->start + tail, mapping->size - tail, PROT_READ | PROT_WRITE,
                flags, -1, 0) != MAP_FAILED;
}

/* Zeros take the place of the whole mapping, and the read that faulted is tried again. */
static bool absorb_fault(const void *address)
{
    /* tcb_lock_acquire() uses thread-local storage, which a signal handler must not. */
    while (atomic_exchange(&tcb_guards_lock.held, true))
        tcb_os_yield();
    tcb_guard *guard = tcb_guards;
    while (guard && (uintptr_t)address - (uintptr_t)guard->mapping.start >= guard->mapping.size)
        guard = guard->link.next;
    bool absorbed = false;
    if (guard) {
        atomic_store(&guard->state, TCB_GUARD_STALE);
        absorbed = map_zeros_over(&guard->mapping);
    }
    atomic_store(&tcb_guards_lock.held, false);
    return absorbed;
}

static bool is_handler(const struct sigaction *action)
{
    return action->sa_handler != SIG_DFL && action->sa_handler != SIG_IGN;
}

/* Does what the system would have done without our handler. */
static void pass_on_signal(int number, siginfo_t *info, void *context, bool is_fault)
{
    struct sigaction earlier = earlier_bus_action;
    if (!is_handler(&earlier)) {
        if (earlier.sa_handler == SIG_IGN && !is_fault)
            return;
        (void)signal(number, SIG_DFL);
        if (!is_fault) /* a fault comes again by itself, with its address for the core dump */
            (void)raise(number);
        return;
    }
    if ((unsigned)earlier.sa_flags & SA_RESETHAND)
        earlier_bus_action.sa_handler = SIG_DFL;
    if (earlier.sa_flags & SA_SIGINFO)
        earlier.sa_sigaction(number, info, context);
    else
        earlier.sa_handler(number);
}

static void on_bus_error(int number, siginfo_t *info, void *context)
{
    int saved_errno = errno;
    bool is_fault =
        info->si_code == BUS_ADRERR || info->si_code == BUS_OBJERR || info->si_code == BUS_ADRALN;
    bool absorbed = is_fault && absorb_fault(info->si_addr);
    errno = saved_errno;
    if (!absorbed)
        pass_on_signal(number, info, context, is_fault);
}

/* A handler that the program installs later is left in place: it may pass signals to ours, which
 * would pass them back. */
static void install_bus_handler(void)
{
    struct sigaction current;
    if (sigaction(SIGBUS, NULL, &current) != 0 || (handler_was_installed && is_handler(&current)))
        return;
    earlier_bus_action = current;
    page_bytes = tcb_page_size();
    struct sigaction ours = {.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESTART |
                                         (current.sa_flags & SA_NODEFER)};
    ours.sa_sigaction = on_bus_error;
    ours.sa_mask = current.sa_mask;
    handler_was_installed = sigaction(SIGBUS, &ours, NULL) == 0;
}

static void remove_bus_handler(void)
{
    struct sigaction current;
    if (sigaction(SIGBUS, NULL, &current) == 0 && current.sa_sigaction == on_bus_error)
        sigaction(SIGBUS, &earlier_bus_action, NULL);
}

/* A truncation within the last page zeroes the rest of that page without a fault, so the page is
 * made a private copy. Any other truncation drops that copy, and with it the tail word, which lies
 * just past the file's bytes. If that is on the next page, the last page is mapped there too. */
static bool watch_tail(tcb_guard *guard, int fd)
{
    size_t page = page_bytes;
    uint8_t *start = guard->mapping.start;
    size_t last = (size_t)(guard->end - 1 - start) / page * page;
    for (size_t at = last; at < guard->mapping.size; at += page) {
        volatile uint8_t *copy =
            mmap(start + at, page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_FIXED, fd,
                 (off_t)(guard->link.file_offset + last));
        if (copy == MAP_FAILED)
            return false;
        *copy = *copy;
    }
    uint8_t *word = start + guard->mapping.size - sizeof(uint64_t);
    guard->watched.tail = (tcb_watched_word){word, ~tcb_load_u64(word) ^ (uintptr_t)word};
    memcpy(word, &guard->watched.tail.expected, sizeof(uint64_t));
    tcb_guard_state unless_stale = TCB_GUARD_PROTECTED;
    return atomic_compare_exchange_strong(&guard->state, &unless_stale, TCB_GUARD_WATCHED);
}

/* The lease stays the parent's. The child maps the file anew, since the old mapping would keep the
 * lease alive after the parent's death, and writers would wait for a thread that is gone. */
static void watch_in_child(tcb_guard *guard)
{
    int lease = guard->link.lease;
    int own = tcb_open_path(tcb_path_of_descriptor(lease).text, O_RDONLY, 0);
    int fd = own >= 0 ? own : lease;
    guard->link.leased = guard->link.copying = false;
    atomic_store(&guard->link.holders, 0);
    bool watched = mmap(guard->mapping.start, guard->mapping.size, PROT_READ,
                        MAP_SHARED | MAP_FIXED, fd, (off_t)guard->link.file_offset) != MAP_FAILED &&
                   watch_tail(guard, fd) && tcb_file_is_as(fd, &guard->link.identity);
    if (!watched)
        atomic_store(&guard->state, TCB_GUARD_STALE);
    if (own >= 0)
        close(own);
    close(lease);
}

static void reset_guards_in_child(void)
{
    int saved_errno = errno;
    atomic_store(&tcb_guards_lock.held, false); /* by a handler in a thread that is gone */
    tcb_lease_thread_forget();
    for (tcb_guard *guard = tcb_guards; guard; guard = guard->link.next)
        if (guard->link.leased)
            watch_in_child(guard);
    errno = saved_errno;
}

static TCB_AT_LOAD void start_guarding(void)
{
    tcb_os_after_fork(reset_guards_in_child);
}

/* Neither the thread nor the handler may outlive the library's code. The wait is bounded because
 * exit() from a signal handler may come here while this very thread holds the lock. */
static TCB_AT_UNLOAD void stop_guarding(void)
{
    enum { MOST_ATTEMPTS = 20000 };
    remove_bus_handler();
    for (unsigned attempts = 0; !tcb_lock_try(&tcb_guards_lock); attempts++) {
        if (attempts == MOST_ATTEMPTS)
            return;
        tcb_os_back_off(attempts);
    }
    tcb_lease_thread_stop();
}

static void list_guard(tcb_guard *guard)
{
    guard->link.next = tcb_guards;
    if (tcb_guards)
        tcb_guards->link.previous = guard;
    tcb_guards = guard;
}

static void unlist_guard(const tcb_guard *guard)
{
    const tcb_guard_link *link = &guard->link;
    *(link->previous ? &link->previous->link.next : &tcb_guards) = link->next;
    if (link->next)
        link->next->link.previous = link->previous;
}

const uint8_t *tcb_guard_map(tcb_guard *guard, const tcb_file_range *range, tcb_heap *heap)
{
    /* The mapping ends with an aligned word to spare, for watch_tail(). */
    size_t spare = (size_t)(-(range->offset + range->size) % sizeof(uint64_t)) + sizeof(uint64_t);
    const uint8_t *data =
        tcb_os_map(&guard->mapping, range->file, range->offset, range->size + spare);
    if (!data)
        return NULL;
    guard->watched.head = guard->watched.tail = TCB_UNWATCHED;
    guard->end = data + range->size;
    guard->link.file_offset = range->offset - (size_t)(data - (uint8_t *)guard->mapping.start);
    guard->link.identity = range->identity;
    guard->link.heap = heap;

    tcb_lock_acquire(&tcb_guards_lock);
    install_bus_handler();
    list_guard(guard);
    tcb_lease_take(guard, range->file, range->shared);
    bool leased = guard->link.leased;
    tcb_lock_release(&tcb_guards_lock);
    if (leased || watch_tail(guard, range->file))
        return data;
    tcb_guard_unmap(guard);
    *guard = (tcb_guard){0};
    return NULL;
}

void tcb_guard_unmap(tcb_guard *guard)
{
    tcb_lock_acquire(&tcb_guards_lock);
    for (unsigned attempts = 0; guard->link.copying; attempts++) {
        tcb_lock_release(&tcb_guards_lock);
        tcb_os_back_off(attempts);
        tcb_lock_acquire(&tcb_guards_lock);
    }
    tcb_lease_release(guard);
    unlist_guard(guard);
    tcb_lock_release(&tcb_guards_lock);
    if (atomic_load(&guard->link.copied))
        tcb_heap_uncount(guard->link.heap, guard->mapping.size);
    tcb_os_unmap(&guard->mapping);
}

void tcb_guard_watch(tcb_guard *guard, tcb_watched_word head)
{
    tcb_lock_acquire(&tcb_guards_lock);
    guard->watched.head = head;
    tcb_lock_release(&tcb_guards_lock);
}

bool tcb_guard_will_last(const tcb_guard *guard)
{
    tcb_guard_link *link = &((tcb_guard *)guard)->link;
    if (!tcb_guard_is_quiet(guard))
        return false;
    if (!guard->mapping.start || atomic_load(&link->copied))
        return true;
    if (!atomic_load(&link->may_fit))
        atomic_store(&link->may_fit, tcb_os_can_spare_memory(guard->mapping.size) ? 1 : -1);
    return atomic_load(&link->may_fit) > 0 &&
           tcb_within(atomic_load(&link->heap->used), guard->mapping.size, link->heap->limit);
}

#endif

#include "os/posix/gnu.h"

#include "os/thread.h"

#include "os/posix/posix.h"

#ifdef TCB_POSIX

#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#ifdef __linux__
#include <sys/prctl.h>
#endif

/* musl and macOS give threads far less than a main thread has. */
enum { THREAD_STACK_SIZE = 2 << 20 };

static void *run_thread_job(void *argument)
{
    const tcb_thread_job *job = argument;
    job->run(job->context);
    return NULL;
}

/* Linux may queue a new thread behind its creator for milliseconds while another core is idle. So
 * the thread starts on any other, and is then free to move. Only glibc has the attribute, and a
 * sandbox's filter may kill a process for choosing cores. */
static bool start_on_other_core(tcb_thread *thread, pthread_attr_t *attributes,
                                const tcb_thread_job *job)
{
#if defined(__linux__) && defined(__GLIBC__) && defined(CPU_COUNT)
    cpu_set_t allowed;
    int own = sched_getcpu();
    if (own < 0 || prctl(PR_GET_SECCOMP) > 0 || sched_getaffinity(0, sizeof allowed, &allowed) != 0)
        return false;
    cpu_set_t others = allowed;
    CPU_CLR((size_t)own, &others);
    bool started = CPU_COUNT(&others) &&
                   pthread_attr_setaffinity_np(attributes, sizeof others, &others) == 0 &&
                   pthread_create(thread, attributes, run_thread_job, (void *)job) == 0;
    if (started)
        pthread_setaffinity_np(*thread, sizeof allowed, &allowed);
    else
        pthread_attr_setaffinity_np(attributes, 0, &allowed);
    return started;
#else
    (void)thread, (void)attributes, (void)job;
    return false;
#endif
}

/* A thread inherits its signal mask. A fault must stay deliverable, or the kernel skips its handler
 * and kills the process. */
bool tcb_thread_start(tcb_thread *thread, const tcb_thread_job *job)
{
    static const int faults[] = {SIGBUS, SIGFPE, SIGILL, SIGSEGV, SIGSYS, SIGTRAP};
    pthread_attr_t attributes;
    if (pthread_attr_init(&attributes) != 0)
        return false;
    pthread_attr_setstacksize(&attributes, THREAD_STACK_SIZE);
    sigset_t blocked, before;
    sigfillset(&blocked);
    for (size_t i = 0; i < TCB_COUNT_OF(faults); i++)
        sigdelset(&blocked, faults[i]);
    pthread_sigmask(SIG_SETMASK, &blocked, &before);
    bool started = (job->is_urgent && start_on_other_core(thread, &attributes, job)) ||
                   pthread_create(thread, &attributes, run_thread_job, (void *)job) == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    pthread_attr_destroy(&attributes);
    return started;
}

void tcb_thread_join(tcb_thread thread)
{
    pthread_join(thread, NULL);
}

uint32_t tcb_os_core_count(void)
{
#ifdef CPU_COUNT
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) == 0)
        return (uint32_t)CPU_COUNT(&allowed);
#endif
    long online = sysconf(_SC_NPROCESSORS_ONLN);
    return online > 0 ? (uint32_t)online : 1;
}

unsigned tcb_os_thread_number(void)
{
    static atomic_uint last;
    static _Thread_local unsigned number;
    if (!number)
        number = atomic_fetch_add(&last, 1) + 1;
    return number;
}

void tcb_os_yield(void)
{
    sched_yield();
}

void tcb_os_nap(void)
{
    enum { NAP_NANOSECONDS = 50000 };
    nanosleep(&(struct timespec){.tv_nsec = NAP_NANOSECONDS}, NULL);
}

#endif

/* What guarding does to the rest of the process: signals, threads, descriptors and forks. */
#include <dlfcn.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "guard/cases.h"
#include "os/path.h"

enum { HANDLED = 42 };

static tcb_table *open_table(const char *path, tcb_mode mode)
{
    tcb_table *table;
    assert_ok(tcb_open(path, &(tcb_options){.mode = mode}, &table, &test_error));
    return table;
}

static void exit_as_handled(int number)
{
    (void)number;
    _exit(HANDLED);
}

static bool bus_handler_is(void (*handler)(int))
{
    struct sigaction action;
    return sigaction(SIGBUS, NULL, &action) == 0 && action.sa_handler == handler;
}

static tcb_status count_entry(void *count, const char *name, tcb_error *error)
{
    (void)error;
    *(size_t *)count += *name != '.';
    return TCB_OK;
}

/* 0 where there is no /proc. */
static size_t entries_in(const char *folder)
{
    size_t count = 0;
    return tcb_os_list_folder(folder, count_entry, &count, NULL) == TCB_OK ? count : 0;
}

static void fault_elsewhere(void)
{
    int fd = open("empty", O_RDWR | O_CREAT, 0600);
    const volatile char *nothing = mmap(NULL, 1, PROT_READ, MAP_SHARED, fd, 0);
    (void)*nothing;
}

static int outcome_of(pid_t child)
{
    int outcome;
    require(child > 0 && waitpid(child, &outcome, 0) == child);
    return outcome;
}

START_TEST(a_signal_that_is_not_ours_goes_where_it_went)
{
    bool has_handler = _i % 2, is_sent = _i / 2;
    put_old_and_new(false);
    pid_t child = fork();
    if (!child) {
        require(setrlimit(RLIMIT_CORE, &(struct rlimit){0}) == 0);
        require(signal(SIGBUS, has_handler ? exit_as_handled : SIG_DFL) != SIG_ERR);
        (void)open_table("live.tcb", TCB_MODE_AUTO);
        require(!bus_handler_is(exit_as_handled) && !bus_handler_is(SIG_DFL));
        if (is_sent)
            (void)raise(SIGBUS);
        else
            fault_elsewhere();
        _exit(0);
    }
    int outcome = outcome_of(child);
    ck_assert(has_handler ? WIFEXITED(outcome) && WEXITSTATUS(outcome) == HANDLED
                          : WIFSIGNALED(outcome) && WTERMSIG(outcome) == SIGBUS);
}
END_TEST

START_TEST(a_plain_mapping_takes_no_thread_handler_or_descriptor)
{
    put_old_and_new(false);
    require(signal(SIGBUS, SIG_DFL) != SIG_ERR);
    size_t threads = entries_in("/proc/self/task"), descriptors = entries_in("/proc/self/fd");
    tcb_table *table = open_table("live.tcb", TCB_MODE_MAP);
    ck_assert_int_eq(mark_of(table), OLD_MARK);
    ck_assert(bus_handler_is(SIG_DFL) && !tcb_is_protected(table));
    ck_assert_uint_eq(entries_in("/proc/self/task"), threads);
    ck_assert_uint_eq(entries_in("/proc/self/fd"), descriptors);
    tcb_close(table);
}
END_TEST

START_TEST(leases_leave_most_descriptors_to_the_program)
{
    enum { LIMIT = 64, TABLES = 200 };
    put_old_and_new(false);
    struct rlimit limit;
    require(getrlimit(RLIMIT_NOFILE, &limit) == 0);
    limit.rlim_cur = LIMIT;
    require(setrlimit(RLIMIT_NOFILE, &limit) == 0);
    size_t before = entries_in("/proc/self/fd");
    tcb_table *tables[TABLES];
    for (size_t i = 0; i < TABLES; i++)
        tables[i] = open_table("live.tcb", TCB_MODE_AUTO);
    ck_assert_uint_le(entries_in("/proc/self/fd"), before + LIMIT / 4);
    ck_assert(tcb_is_protected(tables[0]) == has_leases());
    shell("cp new.tcb live.tcb");
    assert_status(tcb_check_current(tables[TABLES - 1], &test_error), TCB_ERR_STALE);
    for (size_t i = 0; i < TABLES; i++)
        tcb_close(tables[i]);
    ck_assert_uint_eq(entries_in("/proc/self/fd"), before);
}
END_TEST

static void assert_no_lease_is_left(void)
{
    int fd = open("live.tcb", O_WRONLY | O_NONBLOCK);
    ck_assert_int_ge(fd, 0);
    close(fd);
}

START_TEST(a_daemon_does_not_keep_the_lease_of_its_dead_parent)
{
    put_old_and_new(false);
    int started[2], finish[2];
    require(pipe(started) == 0 && pipe(finish) == 0);
    pid_t parent = fork();
    char byte;
    if (!parent) {
        (void)open_table("live.tcb", TCB_MODE_AUTO);
        if (!fork())
            require(!close(finish[1]) && write(started[1], "", 1) == 1 &&
                    !read(finish[0], &byte, 1));
        _exit(0);
    }
    require(read(started[0], &byte, 1) == 1 && outcome_of(parent) == 0);
    assert_no_lease_is_left();
    close(finish[1]);
}
END_TEST

START_TEST(unloading_leaves_no_thread_handler_or_lease)
{
    char path[4096];
    const char *build = getenv("TCB_BUILD");
    require(snprintf(path, sizeof path, "%s/.libs/libtcbmap.so", build ? build : ".") > 0);
    if (access(path, R_OK) != 0)
        return; /* a static build */
    put_old_and_new(false);
    require(signal(SIGBUS, exit_as_handled) != SIG_ERR);
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    ck_assert_msg(library, "%s", dlerror());
    tcb_status (*open_there)(const char *, const tcb_options *, tcb_table **, tcb_error *);
    void *symbol = dlsym(library, "tcb_open");
    memcpy(&open_there, &symbol, sizeof symbol);
    static tcb_table *never_closed;
    assert_ok(open_there("live.tcb", NULL, &never_closed, &test_error));
    ck_assert(!bus_handler_is(exit_as_handled));
    size_t threads = entries_in("/proc/self/task") - has_leases();
    require(dlclose(library) == 0);

    while (entries_in("/proc/self/task") > threads) /* a joined thread is listed a while longer */
        usleep(1000);
    ck_assert(bus_handler_is(exit_as_handled));
    assert_no_lease_is_left();
    pid_t child = fork();
    if (!child)
        _exit(0);
    ck_assert_int_eq(outcome_of(child), 0);
}
END_TEST

/* An allocator that dawdles, so that a fork comes in the middle of one-time work. */
static atomic_bool dawdles, is_dawdling;

static void *allocate_slowly(void *context, size_t size)
{
    (void)context;
    if (dawdles) {
        is_dawdling = true;
        usleep(2000);
    }
    return malloc(size);
}

static void release_at_once(void *context, void *memory, size_t size)
{
    (void)context, (void)size;
    free(memory);
}

static const tcb_allocator slow_allocator = {allocate_slowly, release_at_once, NULL};

static void *look_up_label(void *table)
{
    size_t row;
    assert_ok(tcb_find_string(tcb_column_by_tag(table, LABEL_TAG), "7", &row, &test_error));
    return NULL;
}

static void *reload_once(void *reloader)
{
    assert_ok(tcb_reload(reloader, NULL, &test_error));
    return NULL;
}

typedef struct other_thread {
    void *(*work)(void *);
    void *context;
    atomic_bool may_end;
} other_thread;

/* ThreadSanitizer would report a thread that ended before the fork as the child's leak. */
static void *work_and_wait(void *argument)
{
    other_thread *other = argument;
    other->work(other->context);
    while (!other->may_end)
        usleep(100);
    return NULL;
}

static void fork_during(void *(*work)(void *), void *context)
{
    dawdles = true;
    pthread_t thread;
    other_thread other = {work, context, false};
    require(pthread_create(&thread, NULL, work_and_wait, &other) == 0);
    while (!is_dawdling)
        usleep(100);
    pid_t child = fork();
    dawdles = false;
    if (!child) {
        require(signal(SIGALRM, SIG_DFL) != SIG_ERR);
        alarm(10);
        work(context);
        _exit(0);
    }
    other.may_end = true;
    ck_assert_int_eq(outcome_of(child), 0);
    require(pthread_join(thread, NULL) == 0);
}

START_TEST(a_child_forked_during_a_first_lookup_can_look_up)
{
    put_table("a.tcb", 7);
    tcb_table *table;
    assert_ok(tcb_open("a.tcb", &(tcb_options){.allocator = &slow_allocator}, &table, &test_error));
    fork_during(look_up_label, table);
    tcb_close(table);
}
END_TEST

START_TEST(a_child_forked_during_a_reload_can_reload)
{
    put_table("a.tcb", 7);
    tcb_reloader *reloader;
    const tcb_reload_options options = {.open.allocator = &slow_allocator};
    assert_ok(tcb_reloader_open_table("a.tcb", &options, &reloader, &test_error));
    put_table("a.tcb", 8);
    fork_during(reload_once, reloader);
    tcb_reloader_close(reloader);
}
END_TEST

TCase *process_case(void)
{
    TCase *tests = test_case_with_scratch("process");
    tcase_add_loop_test(tests, a_signal_that_is_not_ours_goes_where_it_went, 0, 4);
    tcase_add_test(tests, a_plain_mapping_takes_no_thread_handler_or_descriptor);
    tcase_add_test(tests, leases_leave_most_descriptors_to_the_program);
    tcase_add_test(tests, a_daemon_does_not_keep_the_lease_of_its_dead_parent);
    tcase_add_test(tests, unloading_leaves_no_thread_handler_or_lease);
    tcase_add_test(tests, a_child_forked_during_a_first_lookup_can_look_up);
    tcase_add_test(tests, a_child_forked_during_a_reload_can_reload);
    return tests;
}

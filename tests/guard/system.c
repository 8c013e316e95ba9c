/* The rest of lib/os: parallel loops, temporary files, replacing, and interrupted calls. */
#include <fcntl.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#if defined(__linux__) && defined(__GLIBC__)
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#endif

#include "guard/cases.h"
#include "os/memory.h"
#include "os/replace.h"

enum { TASKS = 1000 };

typedef struct task_log {
    size_t first_failure;
    uint32_t workers;
    atomic_bool busy[TCB_MAX_THREADS];
    atomic_int runs[TASKS];
} task_log;

static tcb_status count_run(void *context, size_t index, uint32_t worker, tcb_error *error)
{
    task_log *seen = context;
    require(worker < seen->workers && !atomic_exchange(&seen->busy[worker], true));
    seen->runs[index]++;
    if (index == seen->first_failure)
        usleep(2000); /* so that a later task fails first */
    seen->busy[worker] = false;
    return index < seen->first_failure ? TCB_OK
                                       : TCB_FAIL(error, TCB_ERR_RANGE, "task %zu.", index);
}

START_TEST(a_loop_runs_each_task_once_and_reports_its_first_failure)
{
    static const uint32_t threads[] = {0, 1, 3, TCB_ALL_CORES};
    bool fails = _i % 2;
    static task_log seen;
    seen = (task_log){.first_failure = fails ? 500 : TASKS,
                      .workers = tcb_thread_count(threads[_i / 2])};
    tcb_status status = tcb_parallel_for(TASKS, threads[_i / 2], count_run, &seen, &test_error);
    if (fails)
        assert_fails(status, TCB_ERR_RANGE, "task 500.");
    else
        assert_ok(status);
    for (size_t i = 0; i < TASKS; i++)
        require(i <= seen.first_failure ? seen.runs[i] == 1 : seen.runs[i] <= 1);
    ck_assert_int_eq(seen.runs[TASKS - 1], !fails);
}
END_TEST

#ifdef SECCOMP_RET_KILL_PROCESS
/* As a service does under systemd's SystemCallFilter=~@resources. An emulator has no filters, and
 * there the loop runs without one. */
START_TEST(a_loop_survives_a_sandbox_that_forbids_choosing_cores)
{
    struct sock_filter rules[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_sched_setaffinity, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL_PROCESS),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)};
    static task_log seen = {.first_failure = TASKS, .workers = 2};
    pid_t child = fork();
    if (!child) {
        (void)prctl(PR_SET_NO_NEW_PRIVS, 1L, 0L, 0L, 0L);
        (void)prctl(PR_SET_SECCOMP, (long)SECCOMP_MODE_FILTER,
                    &(struct sock_fprog){TCB_COUNT_OF(rules), rules});
        _exit(tcb_parallel_for(TASKS, 2, count_run, &seen, NULL) != TCB_OK);
    }
    int outcome;
    require(waitpid(child, &outcome, 0) == child && outcome == 0);
}
END_TEST
#endif

#define ASSERT_FOLDER_HOLDS(names) shell("test \"$(ls -A)\" = '" names "'")

START_TEST(a_temporary_file_has_no_name)
{
    tcb_file file;
    require(setenv("TMPDIR", "missing", 1) == 0);
    assert_fails(tcb_file_open_temporary(&file, &test_error), TCB_ERR_IO, "missing");
    require(setenv("TMPDIR", ".", 1) == 0);
    assert_ok(tcb_file_open_temporary(&file, &test_error));
    assert_ok(tcb_file_write_at(file, 5000, "spilt", 5, &test_error));
    ASSERT_FOLDER_HOLDS("");
    char text[8];
    size_t got;
    assert_ok(tcb_file_read_at(file, 5000, text, sizeof text, &got, &test_error));
    ck_assert(got == 5 && !memcmp(text, "spilt", 5));
    tcb_file_close(file);
}
END_TEST

static tcb_status write_new(void *context, tcb_file file, tcb_error *error)
{
    (void)context;
    return tcb_file_write(file, "new", 3, error);
}

static void replace(const char *path)
{
    assert_ok(tcb_replace_file_like(path, path, write_new, NULL, &test_error));
}

#ifdef __linux__
static tcb_status write_and_die(void *context, tcb_file file, tcb_error *error)
{
    (void)context;
    TCB_TRY(tcb_file_write(file, "half", 4, error));
    (void)raise(SIGKILL);
    return TCB_OK;
}

START_TEST(a_killed_writer_leaves_nothing_behind)
{
    replace("file");
    pid_t child = fork();
    if (!child)
        _exit(tcb_replace_file_like("file", "file", write_and_die, NULL, NULL));
    int outcome;
    require(waitpid(child, &outcome, 0) == child && WIFSIGNALED(outcome));
    ASSERT_FOLDER_HOLDS("file");
    ck_assert_mem_eq(test_file_bytes("file").data, "new", 3);
}
END_TEST

START_TEST(no_machine_can_spare_an_exabyte)
{
    ck_assert(tcb_os_can_spare_memory(2 << 20));
    ck_assert(!tcb_os_can_spare_memory(UINT64_C(1) << 60));
}
END_TEST
#endif

START_TEST(replacing_keeps_the_access_list)
{
    static const char *const grants[] = {
        "setfacl -m u:65534:r,g::-,m::r,o::- file",
        "setfacl -d -m u:65534:rw ." /* which the old file did not take from its folder */
    };
    replace("file");
    if (system(grants[_i]) != 0) /* NOLINT(cert-env33-c) */
        return;                  /* no setfacl, or no lists on this file system */
    shell("getfacl -n file >.before");
    replace("file");
    shell("getfacl -n file | cmp - .before");
}
END_TEST

static void do_nothing(int number)
{
    (void)number;
}

START_TEST(a_signal_does_not_cut_opening_short)
{
    put_table("a.tcb", 7);
    struct sigaction without_restart = {0};
    without_restart.sa_handler = do_nothing;
    require(mkfifo("pipe", 0600) == 0 && sigaction(SIGUSR1, &without_restart, NULL) == 0);
    shell("(sleep 0.05; kill -USR1 $PPID; sleep 0.05; timeout 5 cp a.tcb pipe) &");
    tcb_table *table;
    assert_ok(tcb_open("pipe", NULL, &table, &test_error));
    ck_assert_int_eq(mark_of(table), 7);
    tcb_close(table);
}
END_TEST

START_TEST(junk_in_the_options_is_refused)
{
    static const tcb_reload_options junk[] = {
        {.open.mode = (tcb_mode)77}, /* NOLINT(clang-analyzer-optin.core.EnumCastOutOfRange) */
        {.open.reserved_word = 1},   {.open.reserved[0] = 1}, {.open.reserved[5] = 1},
        {.reserved_bytes[6] = 1},    {.reserved[4] = 1}};
    const char *words = _i ? "reserved" : "77 is not a mode";
    put_table("a.tcb", 7);
    tcb_reloader *reloader;
    assert_fails(tcb_reloader_open_table("a.tcb", &junk[_i], &reloader, &test_error),
                 TCB_ERR_ARGUMENT, words);
    if (_i >= 4)
        return;
    tcb_table *table;
    tcb_catalog *catalog;
    const tcb_options *options = &junk[_i].open;
    assert_fails(tcb_open("a.tcb", options, &table, &test_error), TCB_ERR_ARGUMENT, words);
    assert_fails(tcb_open_memory("", 0, options, &table, &test_error), TCB_ERR_ARGUMENT, words);
    assert_fails(tcb_catalog_open(".", options, &catalog, &test_error), TCB_ERR_ARGUMENT, words);
}
END_TEST

TCase *system_case(void)
{
    TCase *tests = test_case_with_scratch("system");
    tcase_add_loop_test(tests, a_loop_runs_each_task_once_and_reports_its_first_failure, 0, 8);
#ifdef SECCOMP_RET_KILL_PROCESS
    tcase_add_test(tests, a_loop_survives_a_sandbox_that_forbids_choosing_cores);
#endif
    tcase_add_test(tests, a_temporary_file_has_no_name);
#ifdef __linux__
    tcase_add_test(tests, a_killed_writer_leaves_nothing_behind);
    tcase_add_test(tests, no_machine_can_spare_an_exabyte);
#endif
    tcase_add_loop_test(tests, replacing_keeps_the_access_list, 0, 2);
    tcase_add_test(tests, a_signal_does_not_cut_opening_short);
    tcase_add_loop_test(tests, junk_in_the_options_is_refused, 0, 6);
    return tests;
}

/* Each system call fails in turn. The functions below take the place of the C library's, and do
 * their work through its other names for the same thing. */
#undef _FORTIFY_SOURCE /* which would define some of them inline */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#include "base/arith.h"
#include "base/hash.h"
#include "faults/cases.h"
#include "support/scratch.h"
#include "writer/model.h"

enum { MOST_PER_TRANSFER = 100 }; /* so that every transfer is a short one */

static struct {
    size_t calls, failing; /* counted from 1; no call fails or is counted while `failing` is 0 */
    int cause;
    int open_files;
    char order[256]; /* a letter for each call, less repeats */
} injection;

static bool fails(char letter)
{
    if (!injection.failing)
        return false;
    size_t length = strlen(injection.order);
    if (length + 1 < sizeof injection.order && (!length || injection.order[length - 1] != letter))
        injection.order[length] = letter;
    if (++injection.calls != injection.failing)
        return false;
    errno = injection.cause;
    return true;
}

int open(const char *path, int flags, ...)
{
    va_list rest;
    va_start(rest, flags);
    int mode = (flags & O_ACCMODE) != O_RDONLY ? va_arg(rest, int) : 0;
    va_end(rest);
    int fd = fails('o') ? -1 : openat(AT_FDCWD, path, flags, mode);
    injection.open_files += fd >= 0;
    return fd;
}

int close(int fd)
{
    injection.open_files--;
    return syscall(SYS_close, fd) != 0 || fails('c') ? -1 : 0;
}

static struct iovec shortened(void *bytes, size_t size)
{
    return (struct iovec){bytes, injection.failing ? TCB_MIN(size, MOST_PER_TRANSFER) : size};
}

ssize_t write(int fd, const void *bytes, size_t size)
{
    struct iovec piece = shortened((void *)bytes, size);
    return fails('w') ? -1 : writev(fd, &piece, 1);
}

ssize_t pread(int fd, void *bytes, size_t size, off_t offset)
{
    struct iovec piece = shortened(bytes, size);
    return fails('r') ? -1 : preadv(fd, &piece, 1, offset);
}

/* Nothing here has to survive a power cut. */
int fsync(int fd)
{
    (void)fd;
    return fails('s') ? -1 : 0;
}

int rename(const char *from, const char *to)
{
    return fails('m') ? -1 : renameat(AT_FDCWD, from, AT_FDCWD, to);
}

/* False once `work` makes too few calls for that one to fail. */
static bool fail_call(size_t number, int cause, tcb_status (*work)(void), tcb_status *status)
{
    memset(&injection, 0, sizeof injection);
    injection.cause = cause;
    injection.failing = number;
    *status = work();
    injection.failing = 0;
    require(injection.open_files == 0);
    require(*status == TCB_OK || (*status == TCB_ERR_IO && test_error.system_error == cause));
    return injection.calls >= number;
}

static size_t entries_in(const char *path)
{
    DIR *folder = opendir(path);
    size_t count = 0;
    require(folder);
    while (readdir(folder))
        count++;
    require(closedir(folder) == 0);
    return count - 2;
}

static tcb_writer *writer;

static void start_files(void)
{
    test_random random = test_random_start(0);
    model_table model = {.rows = 50};
    model_add_column(&model, &random, (tcb_type){.element = TCB_UUID});
    tcb_bytes bytes = model_bytes(&model, &(tcb_writer_options){0}, &random, &writer);
    model_free(&model);
    require(mkdir("in", 0700) == 0 && mkdir("out", 0700) == 0);
    test_put_file("in/table.tcb", bytes.data, bytes.size);
}

static tcb_status write_table(void)
{
    return tcb_writer_finish(writer, "out/file", &test_error);
}

static tcb_status write_pack(void)
{
    return tcb_pack_folder("in", "out/file", NULL, &test_error);
}

static uint64_t hash_of_file(const char *path)
{
    tcb_bytes bytes = test_file_bytes(path);
    return tcb_hash(bytes.data, bytes.size, 0);
}

START_TEST(a_file_is_replaced_whole_or_not_at_all)
{
    tcb_status (*work)(void) = _i % 2 ? write_pack : write_table, status;
    int cause = _i / 2 ? EINTR : ENOSPC;
    start_files();
    assert_ok(work());
    uint64_t written = hash_of_file("out/file");
    size_t failures = 0;
    for (size_t number = 1, reached = true; reached; number++) {
        test_put_file("out/file", "old", 3);
        reached = fail_call(number, cause, work, &status);
        failures += status < 0;
        require(hash_of_file("out/file") == (status < 0 ? tcb_hash("old", 3, 0) : written));
        require(entries_in("out") == 1);
    }
    /* The file is synced before its move and the folder after. Interrupted transfers go on. */
    ck_assert_msg(strstr(injection.order, "owscmosc"), "the calls were %s", injection.order);
    ck_assert(cause == EINTR ? failures <= 5 : failures > 5);
    tcb_writer_close(writer);
}
END_TEST

static tcb_status read_table(void)
{
    tcb_table *table;
    tcb_status status = tcb_open("in/table.tcb", NULL, &table, &test_error);
    require(!table == (status < 0));
    if (table)
        assert_ok(tcb_verify(table, &test_error));
    tcb_close(table);
    return status;
}

START_TEST(a_file_is_read_whole_or_not_at_all)
{
    tcb_status status;
    size_t failures = 0;
    start_files();
    for (size_t number = 1; fail_call(number, _i ? EINTR : EIO, read_table, &status); number++)
        failures += status < 0;
    ck_assert_str_eq(injection.order, "orc");
    ck_assert_uint_eq(failures, _i ? 0 : injection.calls - 1);
    tcb_writer_close(writer);
}
END_TEST

TCase *calls_case(void)
{
    TCase *tests = test_case_with_scratch("calls");
    tcase_add_loop_test(tests, a_file_is_replaced_whole_or_not_at_all, 0, 4);
    tcase_add_loop_test(tests, a_file_is_read_whole_or_not_at_all, 0, 2);
    return tests;
}

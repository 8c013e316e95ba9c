/* Finishing to a path. */
#include <dirent.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "support/counting_allocator.h"
#include "support/scratch.h"
#include "writer/model.h"

enum { ROWS = 2000, SHORT_OF_THE_TABLE = 4000 };

static const tcb_bytes old = {(const uint8_t *)"old", 3};

static tcb_writer *filled_writer(int32_t first, tcb_writer_options options)
{
    int32_t values[ROWS];
    for (int32_t i = 0; i < ROWS; i++)
        values[i] = first + i;
    options.layout = TCB_LAYOUT_RAW;
    tcb_writer *writer = open_writer(options);
    declare(writer, "n", (tcb_type){.element = TCB_INT});
    assert_ok(tcb_append(writer, 0, TCB_AS_I32, values, ROWS, NULL, &test_error));
    return writer;
}

static tcb_status write_table(const char *path, int32_t first)
{
    tcb_writer *writer = filled_writer(first, (tcb_writer_options){0});
    tcb_status status = tcb_writer_finish(writer, path, &test_error);
    if (status == TCB_OK)
        ck_assert(same_bytes(test_file_bytes(path), finish(writer)));
    tcb_writer_close(writer);
    return status;
}

static int files_here(void)
{
    DIR *folder = opendir(".");
    require(folder);
    int count = 0;
    while (readdir(folder))
        count++;
    closedir(folder);
    return count - 2;
}

static mode_t mode_of(const char *path)
{
    struct stat facts;
    require(lstat(path, &facts) == 0);
    return facts.st_mode;
}

START_TEST(open_readers_keep_their_data)
{
    tcb_table *table;
    int32_t value;
    assert_ok(write_table("t", 10));
    assert_ok(tcb_open("t", &(tcb_options){.mode = TCB_MODE_MAP}, &table, &test_error));
    assert_ok(write_table("t", 5000));
    assert_ok(tcb_get_i32(tcb_column_at(table, 0), 1, &value, &test_error));
    ck_assert_int_eq(value, 11);
    ck_assert_int_eq(files_here(), 1);
    tcb_close(table);
}
END_TEST

/* In a child, so that the limit does not reach Check's own files. */
static int write_with_a_size_limit(void (*on_passing_it)(int))
{
    tcb_writer *writer = filled_writer(0, (tcb_writer_options){0});
    pid_t child = fork();
    if (!child) {
        (void)signal(SIGXFSZ, on_passing_it);
        setrlimit(RLIMIT_FSIZE, &(struct rlimit){SHORT_OF_THE_TABLE, SHORT_OF_THE_TABLE});
        _exit(-tcb_writer_finish(writer, "t", NULL));
    }
    int result;
    require(waitpid(child, &result, 0) == child);
    tcb_writer_close(writer);
    return result;
}

static void die(int signal_number)
{
    (void)signal_number;
    (void)raise(SIGKILL);
}

START_TEST(a_failure_or_a_kill_leaves_the_old_file)
{
    test_put_file("t", old.data, old.size);
    int result = write_with_a_size_limit(SIG_IGN);
    ck_assert(WIFEXITED(result) && WEXITSTATUS(result) == -TCB_ERR_IO);
    ck_assert(same_bytes(test_file_bytes("t"), old));
    ck_assert_int_eq(files_here(), 1);

    ck_assert(WIFSIGNALED(write_with_a_size_limit(die)));
    ck_assert(same_bytes(test_file_bytes("t"), old));
    assert_ok(write_table("t", 0));
}
END_TEST

START_TEST(permissions_are_kept)
{
    umask(027);
    assert_ok(write_table("t", 0));
    ck_assert_uint_eq(mode_of("t") & 0777, 0640);
    require(chmod("t", 0404) == 0);
    assert_ok(write_table("t", 1));
    ck_assert_uint_eq(mode_of("t") & 0777, 0404);
}
END_TEST

START_TEST(links_stay_links)
{
    require(mkdir("in", 0700) == 0 && symlink("in/second", "first") == 0 &&
            symlink("real", "in/second") == 0 && symlink("loop", "loop") == 0);
    for (int32_t round = 0; round < 2; round++) {
        assert_ok(write_table("first", round));
        ck_assert(S_ISLNK(mode_of("first")) && S_ISLNK(mode_of("in/second")));
        ck_assert(S_ISREG(mode_of("in/real")));
    }
    assert_fails(write_table("loop", 0), TCB_ERR_IO, "symbolic links");
}
END_TEST

START_TEST(a_pipe_is_written_to)
{
    static uint8_t got[8 * ROWS];
    require(mkfifo("pipe", 0600) == 0);
    int fd = open("pipe", O_RDONLY | O_NONBLOCK);
    require(fd >= 0);
    tcb_writer *writer = filled_writer(0, (tcb_writer_options){0});
    assert_ok(tcb_writer_finish(writer, "pipe", &test_error));
    ck_assert(same_bytes((tcb_bytes){got, (size_t)read(fd, got, sizeof got)}, finish(writer)));
    ck_assert(S_ISFIFO(mode_of("pipe")));
    tcb_writer_close(writer);
    close(fd);
}
END_TEST

START_TEST(bad_paths)
{
    assert_fails(write_table(".", 0), TCB_ERR_IO, "directory");
    assert_fails(write_table("missing/t", 0), TCB_ERR_IO, "No such file");
    assert_fails(write_table("", 0), TCB_ERR_IO, "No such file");
    ck_assert_int_eq(files_here(), 0);
}
END_TEST

static bool fail_to_sign(const uint8_t key[TCB_KEY_SIZE], const tcb_bytes *parts, size_t count,
                         uint8_t digest[TCB_DIGEST_SIZE])
{
    (void)key;
    (void)parts;
    (void)count;
    digest[0] = 0;
    return false;
}

START_TEST(a_failed_seal_writes_nothing_and_wipes_the_key)
{
    static const tcb_crypto crypto = {.hmac_sha256 = fail_to_sign};
    static const uint8_t key[TCB_KEY_SIZE] = "a key that is 32 bytes long....";
    test_allocations allocations = {.secret = key};
    tcb_allocator allocator = test_counting_allocator(&allocations);
    tcb_writer *writer = filled_writer(
        0, (tcb_writer_options){.allocator = &allocator, .crypto = &crypto, .mac_key = key});
    assert_fails(tcb_writer_finish(writer, "t", &test_error), TCB_ERR_IO, "compute a MAC");
    ck_assert_int_eq(files_here(), 0);
    tcb_writer_close(writer);
    ck_assert_uint_eq(allocations.held, 0);
}
END_TEST

START_TEST(a_seal_is_dropped_only_on_request)
{
    enum { FLAGS_AT = 8, MAC_AT = 22 };
    uint8_t header[42] = {'T', 'C', 'B', 0, 106};
    if (_i)
        header[MAC_AT] = 1;
    else
        header[FLAGS_AT] = header[FLAGS_AT + 1] = 1;
    test_put_file("t", header, sizeof header);
    tcb_writer *writer =
        filled_writer(0, (tcb_writer_options){.may_drop_encryption = _i, .may_drop_mac = !_i});
    assert_fails(tcb_writer_finish(writer, "t", &test_error), TCB_ERR_KEY,
                 _i ? "--no-sign" : "--no-encrypt");
    ck_assert(same_bytes(test_file_bytes("t"), (tcb_bytes){header, sizeof header}));
    tcb_writer_close(writer);
    writer = filled_writer(0, (tcb_writer_options){.may_drop_encryption = !_i, .may_drop_mac = _i});
    assert_ok(tcb_writer_finish(writer, "t", &test_error));
    tcb_writer_close(writer);
}
END_TEST

TCase *files_case(void)
{
    TCase *tests = test_case_with_scratch("files");
    tcase_add_test(tests, open_readers_keep_their_data);
    tcase_add_test(tests, a_failure_or_a_kill_leaves_the_old_file);
    tcase_add_test(tests, permissions_are_kept);
    tcase_add_test(tests, links_stay_links);
    tcase_add_test(tests, a_pipe_is_written_to);
    tcase_add_test(tests, bad_paths);
    tcase_add_loop_test(tests, a_seal_is_dropped_only_on_request, 0, 2);
    tcase_add_test(tests, a_failed_seal_writes_nothing_and_wipes_the_key);
    return tests;
}

/* Opening paths, descriptors and streams. */
#include <errno.h>
#include <stdio.h>
#include <unistd.h>

#include "ports/cases.h"

static void check_opened_in(tcb_mode mode, tcb_table *table)
{
    size_t size = sample_bytes().size;
    insist(tcb_table_describe(table).mapped_bytes ==
           (BUILD_MAPS && mode != TCB_MODE_COPY ? size : 0));
    for (size_t i = 0; i < tcb_column_count(table); i++) {
        tcb_column_prefetch(tcb_column_at(table, i));
        tcb_column_evict(tcb_column_at(table, i));
    }
    check_and_close(table, 1);
}

void a_path_opens_in_every_mode(void)
{
    write_sample("modes.tcb", 1);
    close(system_create("empty.tcb"));
    for (tcb_mode mode = TCB_MODE_AUTO; mode <= TCB_MODE_COPY; mode++) {
        tcb_options options = {.mode = mode};
        tcb_table *table;
        expect_ok(tcb_open("modes.tcb", &options, &table, &api_error));
        check_opened_in(mode, table);
        expect_status(tcb_open("empty.tcb", &options, &table, &api_error), TCB_ERR_NOT_TCB);
    }
}

/* As an asset lies in an archive, whose descriptor is closed before the table is read. */
static void check_asset_at(int64_t offset)
{
    tcb_string bytes = sample_bytes();
    int fd = system_create("archive");
    system_seek(fd, offset, SEEK_SET);
    insist(system_write(fd, bytes.data, bytes.size) && system_write(fd, "after", 5));
    close(fd);
    for (tcb_mode mode = TCB_MODE_MAP; mode <= TCB_MODE_COPY; mode++) {
        tcb_options options = {.mode = mode};
        tcb_table *table;
        fd = system_open("archive");
        system_seek(fd, 7, SEEK_SET);
        expect_status(
            tcb_open_fd(fd, (uint64_t)offset, bytes.size + 6, &options, &table, &api_error),
            TCB_ERR_RANGE);
        expect_ok(tcb_open_fd(fd, (uint64_t)offset, bytes.size, &options, &table, &api_error));
        insist(system_seek(fd, 0, SEEK_CUR) == 7);
        close(fd);
        check_opened_in(mode, table);
    }
}

/* Around the boundaries of 4, 16 and 64 KiB that systems map at. */
void a_descriptor_opens_at_any_offset(void)
{
    static const int64_t offsets[] = {0, 1, 4096, 16384 + 4096 + 3, 65535, 65536 + 16384};
    for (size_t i = 0; i < sizeof offsets / sizeof *offsets; i++)
        check_asset_at(offsets[i]);
}

void a_range_may_lie_past_4_gib(void)
{
    check_asset_at((INT64_C(1) << 32) + 4099);
    tcb_table *table;
    if (SIZE_MAX == UINT32_MAX)
        expect_status(tcb_open("archive", NULL, &table, &api_error), TCB_ERR_LIMIT);
    system_remove("archive");
}

#define expect_errno(call, number)                                                                 \
    (expect_status(call, TCB_ERR_IO), insist(api_error.system_error == (number)))

void failures_carry_their_errno(void)
{
    tcb_table *table;
    system_make_folder("failures");
    expect_errno(tcb_open("failures/none.tcb", NULL, &table, &api_error), ENOENT);
    expect_errno(tcb_open("", NULL, &table, &api_error), ENOENT);
    expect_errno(tcb_open("failures", NULL, &table, &api_error), EISDIR);
    expect_errno(tcb_open_fd(-1, 0, TCB_TO_END, NULL, &table, &api_error), EBADF);
    tcb_writer *writer = sample_writer(NULL, 1);
    expect_errno(tcb_writer_finish(writer, "failures/none/a.tcb", &api_error), ENOENT);
    expect_errno(tcb_writer_finish(writer, "failures", &api_error), EISDIR);
    tcb_writer_close(writer);
    insist(system_count_files("failures") == 0);
}

/* A thread that sends `text` through a pipe, once or for as long as it is read. */
typedef struct feeder {
    tcb_string text;
    bool endless;
    int ends[2];
    uint64_t sent;
    system_thread thread;
} feeder;

static void feed(void *context)
{
    feeder *pipe = context;
    while ((pipe->endless || !pipe->sent) &&
           system_write(pipe->ends[1], pipe->text.data, pipe->text.size))
        pipe->sent += pipe->text.size;
    close(pipe->ends[1]);
}

static int start_feeding(feeder *pipe)
{
    system_pipe(pipe->ends);
    pipe->thread = (system_thread){.run = feed, .context = pipe};
    system_start(&pipe->thread);
    return pipe->ends[0];
}

static void stop_feeding(feeder *pipe)
{
    close(pipe->ends[0]);
    system_join(&pipe->thread);
}

static tcb_status open_fed(feeder *pipe, uint64_t offset, uint64_t length, uint64_t memory_limit)
{
    tcb_options options = {.memory_limit = memory_limit};
    tcb_table *table;
    tcb_status status =
        tcb_open_fd(start_feeding(pipe), offset, length, &options, &table, &api_error);
    stop_feeding(pipe);
    if (status == TCB_OK)
        check_and_close(table, 1);
    return status;
}

void standard_input_is_read_as_bytes(void)
{
    feeder pipe = {.text = sample_bytes()};
    insist(dup2(start_feeding(&pipe), STDIN_FILENO) != -1);
    tcb_table *table;
    expect_ok(tcb_open_fd(STDIN_FILENO, 0, TCB_TO_END, NULL, &table, &api_error));
    stop_feeding(&pipe);
    check_and_close(table, 1);
}

void a_stream_gives_any_range(void)
{
    tcb_string bytes = sample_bytes();
    expect_ok(open_fed(&(feeder){.text = bytes, .endless = true}, 2 * bytes.size, bytes.size, 0));
    expect_status(open_fed(&(feeder){.text = bytes}, 0, bytes.size + 1, 0), TCB_ERR_RANGE);
    expect_status(open_fed(&(feeder){.text = bytes}, bytes.size + 1, TCB_TO_END, 0), TCB_ERR_RANGE);
    expect_status(open_fed(&(feeder){.text = {"y\n", 2}}, 0, TCB_TO_END, 0), TCB_ERR_NOT_TCB);
}

void an_endless_stream_is_refused(void)
{
    enum { PIPE_SLACK = 2 << 20, LIMIT = 1 << 20 };
    static const char zeros[4096];
    feeder noise = {.text = {zeros, sizeof zeros}, .endless = true};
    expect_status(open_fed(&noise, 0, TCB_TO_END, 0), TCB_ERR_NOT_TCB);
    insist(noise.sent < PIPE_SLACK);

    feeder tables = {.text = sample_bytes(), .endless = true};
    expect_status(open_fed(&tables, 0, TCB_TO_END, LIMIT), TCB_ERR_LIMIT);
    insist(strstr(api_error.message, "memory limit") && tables.sent < LIMIT + PIPE_SLACK);
}

#include "cli/output.h"

#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <unistd.h>

/* Enough to make the system calls cheap, and little enough to stay in cache. */
enum { FLUSH_SIZE = 64 * 1024 };

output standard_output;

bool output_is_terminal(void)
{
    return isatty(STDOUT_FILENO);
}

static void recover_or_exit(void)
{
    if (errno == EPIPE)
        exit(EXIT_SUCCESS);
    if (errno == EAGAIN) {
        (void)poll(&(struct pollfd){STDOUT_FILENO, POLLOUT, 0}, 1, -1);
    } else if (errno != EINTR) {
        report("standard output", "cannot write: %s", strerror(errno));
        exit(failure_status);
    }
}

static const tcb_table *watched_table;
static const char *watched_label;

/* Strings are printed from the mapping, so they may have changed since they were read. */
static void check_watched_table(void)
{
    tcb_error error;
    const tcb_table *table = watched_table;
    watched_table = NULL;
    if (table && tcb_check_current(table, &error) < 0) {
        standard_output.size = 0;
        if (reported_status != error.status)
            (void)succeeded(error.status, watched_label, &error);
        exit(failure_status);
    }
    watched_table = table;
}

void watch_output_source(const tcb_table *table, const char *label)
{
    check_watched_table();
    watched_table = table;
    watched_label = label;
}

void flush_output(void)
{
    output *out = &standard_output;
    check_watched_table();
    for (size_t done = 0; done < out->size;) {
        ssize_t written = write(STDOUT_FILENO, out->data + done, out->size - done);
        if (written < 0)
            recover_or_exit();
        else
            done += (size_t)written;
    }
    out->size = 0;
}

void make_room(output *out, size_t size)
{
    bool flushes = out == &standard_output;
    if (flushes)
        flush_output();
    if (out->capacity - out->size > size)
        return;
    size_t half = out->size + size + (flushes ? FLUSH_SIZE / 2 : 1);
    out->data = reallocate(out->data, half, 2);
    out->capacity = half * 2;
}

void put_many_bytes(output *out, const void *bytes, size_t size)
{
    for (size_t done = 0, step; done < size; done += step) {
        step = smaller(size - done, FLUSH_SIZE / 4);
        memcpy(output_room(out, step), (const char *)bytes + done, step);
        out->size += step;
    }
}

void put_text(output *out, const char *terminated)
{
    put_bytes(out, terminated, strlen(terminated));
}

void put_formatted(output *out, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    char *text = allocate_formatted(format, values);
    va_end(values);
    put_text(out, text);
    free(text);
}

void put_visible(output *out, tcb_string text)
{
    while (text.size) {
        glyph shown = take_glyph(&text);
        put_bytes(out, shown.bytes, shown.size);
    }
}

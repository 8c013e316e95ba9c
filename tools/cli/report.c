#include "cli/report.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "text/unicode.h"

int failure_status = EXIT_FAILURE;
tcb_status reported_status;
static const char *current_command;

void *or_exit(void *memory)
{
    if (!memory) {
        (void)fputs("tcb: out of memory\n", stderr);
        exit(failure_status);
    }
    return memory;
}

void *allocate(size_t count, size_t size)
{
    return or_exit(count && size ? calloc(count, size) : calloc(1, 1));
}

void *reallocate(void *memory, size_t count, size_t size)
{
    size_t total = count * size;
    bool overflows = size && count > SIZE_MAX / size;
    return or_exit(overflows ? NULL : realloc(memory, total ? total : 1));
}

char *allocate_formatted(const char *format, va_list values)
{
    va_list again;
    va_copy(again, values);
    int size = vsnprintf(NULL, 0, format, again);
    va_end(again);
    char *text = allocate(size < 0 ? SIZE_MAX : (size_t)size + 1, 1);
    (void)vsnprintf(text, (size_t)size + 1, format, values);
    return text;
}

char *allocate_text(const char *format, ...)
{
    va_list values;
    va_start(values, format);
    char *text = allocate_formatted(format, values);
    va_end(values);
    return text;
}

const char *shown_path(const char *path)
{
    return strcmp(path, "-") == 0 ? "standard input" : path;
}

static void print_escaped(const char *terminated)
{
    for (tcb_string rest = string_of(terminated); rest.size;) {
        glyph shown = take_glyph(&rest);
        (void)fwrite(shown.bytes, 1, shown.size, stderr);
    }
}

TCB_PRINTF(2, 0) static void print_message(const char *path, const char *format, va_list values)
{
    char *message = allocate_formatted(format, values);
    (void)fputs("tcb: ", stderr);
    if (path) {
        print_escaped(shown_path(path));
        (void)fputs(": ", stderr);
    }
    print_escaped(message);
    (void)fputc('\n', stderr);
    free(message);
}

void report(const char *path, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    print_message(path, format, values);
    va_end(values);
}

/* The library's messages name the cause; which option helps is for the tool to say. */
static const char *advice(const tcb_error *error)
{
    static const struct {
        tcb_status status;
        const char *words;
        const char *advice;
    } remedies[] = {
        {TCB_ERR_KEY, "missing key", "; give it with --key-file or TCB_KEY"},
        {TCB_ERR_LIMIT, "memory limit", "; --memory-limit sets it"},
        {TCB_ERR_LIMIT, "split the table", "; tcb import has --split-rows N"},
    };
    for (size_t i = 0; i < COUNT_OF(remedies); i++)
        if (error->status == remedies[i].status && strstr(error->message, remedies[i].words))
            return remedies[i].advice;
    return "";
}

bool succeeded(tcb_status status, const char *path, const tcb_error *error)
{
    if (status >= 0)
        return true;
    reported_status = status;
    return FAIL(path, "%s%s", error->message, advice(error));
}

void report_set_command(const char *name)
{
    current_command = name;
}

void usage_error(const char *format, ...)
{
    va_list values;
    va_start(values, format);
    print_message(NULL, format, values);
    va_end(values);
    (void)fprintf(stderr, "Try 'tcb %s%s--help'.\n", current_command ? current_command : "",
                  current_command ? " " : "");
    exit(EXIT_USAGE);
}

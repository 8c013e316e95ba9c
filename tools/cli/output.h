/* Standard output behind a buffer of our own, and texts in memory that are written the same way. */
#ifndef TOOLS_CLI_OUTPUT_H
#define TOOLS_CLI_OUTPUT_H

#include "cli/report.h"
#include "text/unicode.h"

/* All zero is an empty text in memory, whose `data` its owner frees. */
typedef struct output {
    char *data;
    size_t size;
    size_t capacity;
} output;

extern output standard_output;

bool output_is_terminal(void);

/* A failed write ends the program: quietly on a closed pipe, and otherwise with status 1. */
void flush_output(void);

/* Until the next call, nothing is written once this table's file has changed: the program fails
 * instead. NULL watches none. */
void watch_output_source(const tcb_table *table, const char *label);

void make_room(output *out, size_t size);

/* Where to write up to `size` bytes, before output_advance() to their end. */
static inline char *output_room(output *out, size_t size)
{
    if (out->capacity - out->size <= size)
        make_room(out, size);
    return out->data + out->size;
}

static inline void output_advance(output *out, const char *end)
{
    out->size = (size_t)(end - out->data);
}

static inline void put_char(output *out, char byte)
{
    *output_room(out, 1) = byte;
    out->size++;
}

static inline tcb_string output_text(const output *out)
{
    return (tcb_string){out->data ? out->data : "", out->size};
}

void put_many_bytes(output *out, const void *bytes, size_t size);

static inline void put_bytes(output *out, const void *bytes, size_t size)
{
    if (out->capacity - out->size <= size) {
        put_many_bytes(out, bytes, size);
        return;
    }
    memcpy(out->data + out->size, bytes, size);
    out->size += size;
}

void put_text(output *out, const char *terminated);
TCB_PRINTF(2, 3) void put_formatted(output *out, const char *format, ...);

/* With control characters and broken UTF-8 escaped. */
void put_visible(output *out, tcb_string text);

#endif

/* Running the tcb tool. */
#ifndef BENCH_TOOL_H
#define BENCH_TOOL_H

#include "harness/measure.h"

typedef struct command {
    const char *arguments[10]; /* after the program's name, and ending with NULL */
    const char *output;        /* NULL to drop it */
    const char *creates;       /* a file to remove beforehand, off the clock, or NULL */
} command;

/* False, after a note, if the tool was not built. */
bool have_tool(const char *id);

/* A side's work: runs a `command`, from starting the process to its end. `attempt` may be NULL. */
uint64_t run_command(const void *context, trial *attempt);

/* Writes a table as CSV. */
command csv_export(const char *table, const char *csv);

#endif

/* Sides that are written in Python. One process serves all calls and times its own work, so
 * start-up and imports are off the clock. */
#ifndef BENCH_SCRIPT_H
#define BENCH_SCRIPT_H

#include "measure.h"

typedef struct script {
    const char *label;
    const char *task; /* MODULE.FUNCTION in bench/python */
    const char *path;
    const char *argument; /* a second one for the function, or NULL */
    double target;
    bool in_lance; /* it runs in the prefix that has Lance */
} script;

/* False, after a note, if the package or its peers are missing. */
bool have_python(const char *id);
bool have_lance(void);

/* A side's work: makes the call of a `script`, and gives its digest. `attempt` may be NULL. */
uint64_t run_script(const void *context, trial *attempt);

side script_side(const script *call);

#endif

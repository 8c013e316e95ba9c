#include "fuzz/target.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

#include "kernels/kernels.h"

tcb_error fuzz_error;

/* libFuzzer counts only wall time, but on SIGUSR1 it prints its figures and ends. */
static void end_the_run(int signal_number)
{
    (void)signal_number;
    (void)raise(SIGUSR1);
}

int LLVMFuzzerInitialize(int *argc, char ***argv)
{
    (void)argc;
    (void)argv;
    demand(signal(SIGXCPU, end_the_run) != SIG_ERR);
    return 0;
}

void fuzz_report(const char *file, int line, const char *what)
{
    (void)fprintf(stderr, "%s:%d: failed: %s\nlast error: %s\n", file, line, what,
                  fuzz_error.message);
    abort();
}

void demand_sound_error(tcb_status status)
{
    const char *message = fuzz_error.message;
    size_t size = strnlen(message, sizeof fuzz_error.message);
    demand(fuzz_error.status == status && size > 0 && size < sizeof fuzz_error.message);
    demand(!strpbrk(message, "\r\n") && tcb_kernels()->is_utf8((const uint8_t *)message, size));
}

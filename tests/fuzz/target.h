/* What the libFuzzer targets share. */
#ifndef TESTS_FUZZ_TARGET_H
#define TESTS_FUZZ_TARGET_H

#include <tcbmap.h>

int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed);
size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t capacity);

/* Its message is shown with a finding. */
extern tcb_error fuzz_error;

/* Prints what went wrong and aborts, so that libFuzzer saves the input. */
_Noreturn void fuzz_report(const char *file, int line, const char *what);

#define demand(condition) ((condition) ? (void)0 : fuzz_report(__FILE__, __LINE__, #condition))
#define demand_ok(call) demand((call) == TCB_OK)

/* The error has this status, and its message is one terminated line of UTF-8. */
void demand_sound_error(tcb_status status);

#endif

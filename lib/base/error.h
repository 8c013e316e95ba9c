/* Raising and passing on errors. */
#ifndef TCB_BASE_ERROR_H
#define TCB_BASE_ERROR_H

#include "base/compiler.h"
#include "tcbmap/status.h"

/* Returns from the caller if `call` fails. */
#define TCB_TRY(call)                                                                              \
    do {                                                                                           \
        tcb_status tried_status = (call);                                                          \
        if (TCB_UNLIKELY(tried_status < 0))                                                        \
            return tried_status;                                                                   \
    } while (0)

/* Fill `error` and yield `status`; macros, so that compilers and analysers see the failure.
 * With an offset, the message ends in " at byte N". */
#define TCB_FAIL_AT(error, status, offset, ...)                                                    \
    (tcb_error_set(error, status, offset, __VA_ARGS__), (status))
#define TCB_FAIL(error, status, ...) TCB_FAIL_AT(error, status, TCB_NO_OFFSET, __VA_ARGS__)

TCB_COLD TCB_PRINTF(4, 5) void tcb_error_set(tcb_error *error, tcb_status status, uint64_t offset,
                                             const char *format, ...);

/* Puts "<context>: " before the message. */
TCB_COLD TCB_PRINTF(2, 3) void tcb_error_prefix(tcb_error *error, const char *format, ...);

/* Names the column at fault, unless one is named already. `name` may be NULL. */
TCB_COLD void tcb_error_blame(tcb_error *error, int32_t tag, const char *name);

#endif

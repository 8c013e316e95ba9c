#include "os/guard.h"

const tcb_guard tcb_no_guard = {TCB_GUARD_PROTECTED};

tcb_status tcb_guard_inspect(const tcb_guard *guard, tcb_status status, tcb_error *error)
{
    if (atomic_load(&guard->state) != TCB_GUARD_STALE)
        return status;
    return TCB_FAIL(error, TCB_ERR_STALE, "the file was changed in place while it was open");
}

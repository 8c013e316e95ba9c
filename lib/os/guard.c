#include "os/guard.h"

#include "base/error.h"

const tcb_guard tcb_no_guard = {.state = TCB_GUARD_PROTECTED};

/* The words could come to match again, and by then a lazy part may hold another file's bytes. */
static TCB_COLD TCB_NOINLINE tcb_status turn_stale(const tcb_guard *guard, tcb_error *error)
{
    atomic_store(&((tcb_guard *)guard)->state, TCB_GUARD_STALE);
    return TCB_FAIL(error, TCB_ERR_STALE,
                    "stale table: its file was overwritten or cut short while it was open");
}

tcb_status tcb_guard_inspect(const tcb_guard *guard, tcb_status status, tcb_error *error)
{
    if (TCB_UNLIKELY(!tcb_words_match(&guard->watched) ||
                     atomic_load_explicit(&guard->state, memory_order_relaxed) == TCB_GUARD_STALE))
        return turn_stale(guard, error);
    return status;
}

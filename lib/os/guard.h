/* Noticing that a mapped file was changed in place. */
#ifndef TCB_OS_GUARD_H
#define TCB_OS_GUARD_H

#include <stdatomic.h>

#include "base/error.h"

typedef enum tcb_guard_state {
    TCB_GUARD_PROTECTED, /* the bytes cannot change unannounced: a copy, or a leased mapping */
    TCB_GUARD_WATCHED,   /* only a look at the mapping tells whether they have changed */
    TCB_GUARD_STALE      /* they have changed; a guard stays in this state */
} tcb_guard_state;

typedef struct tcb_guard {
    _Atomic tcb_guard_state state;
} tcb_guard;

/* For bytes that are not mapped, and for TCB_MODE_MAP. */
extern const tcb_guard tcb_no_guard;

/* Whether the bytes read so far need no further check. The fence keeps those reads before the look
 * at the state. */
TCB_INLINE bool tcb_guard_is_quiet(const tcb_guard *guard)
{
    atomic_thread_fence(memory_order_acquire);
    return atomic_load_explicit(&guard->state, memory_order_relaxed) == TCB_GUARD_PROTECTED;
}

TCB_MUST_CHECK tcb_status tcb_guard_inspect(const tcb_guard *guard, tcb_status status,
                                            tcb_error *error);

/* Every public call that reads a table's bytes returns its status through this, after its last
 * read. If the file has changed, any status becomes TCB_ERR_STALE. */
TCB_INLINE TCB_MUST_CHECK tcb_status tcb_guard_check(const tcb_guard *guard, tcb_status status,
                                                     tcb_error *error)
{
    return TCB_LIKELY(tcb_guard_is_quiet(guard)) ? status : tcb_guard_inspect(guard, status, error);
}

#endif

/* Guarding a mapping against a file that is changed in place.
 *
 *                  fork
 *     PROTECTED ---------> WATCHED
 *      |     ^                |  a watched word differs, or a read faults
 *      +-----+                v
 *      | a writer comes,    STALE
 *      | and we copy          ^
 *      +----------------------+  a writer comes, and the copy does not fit
 *
 * PROTECTED  No writer can start unnoticed: Linux holds it back for a lease, Windows refuses it.
 * WATCHED    Anyone may write, so each read is followed by a look at two words. The head word is
 *            the table's content id, which a rewrite changes before it reaches the data. The tail
 *            word lies in a private copy of the last page, which the kernel drops on truncation.
 * STALE      The bytes may be another file's, or zeros. They stay readable.
 */
#ifndef TCB_OS_GUARD_H
#define TCB_OS_GUARD_H

#include <stdatomic.h>

#include "os/map.h"
#include "tcbmap/cells.h"

typedef enum tcb_guard_state {
    TCB_GUARD_PROTECTED,
    TCB_GUARD_WATCHED,
    TCB_GUARD_STALE
} tcb_guard_state;

/* A word that always matches. */
#define TCB_UNWATCHED ((tcb_watched_word){(const uint8_t *)&tcb_no_guard.watched.head.expected, 0})

/* What the POSIX files keep for a guard. What can change is atomic, or under their lock. */
typedef struct tcb_guard_link {
    struct tcb_guard *previous, *next;
    uint64_t file_offset; /* of the mapping's start */
    tcb_file_identity identity;
    bool leased;
    bool copying;
    int lease;           /* the descriptor that holds it */
    _Atomic int holders; /* of that descriptor: the lease, and each peek under way */
    _Atomic int peeks_left;
    tcb_heap *heap;      /* which a copy counts against */
    _Atomic int may_fit; /* in the machine's memory: 0 until asked, then 1 or -1 */
    atomic_bool copied;
} tcb_guard_link;

/* A guard in use must stay where it is. All zero guards nothing, and is never stale. */
typedef struct tcb_guard {
    _Atomic tcb_guard_state state;
    tcb_watched_words watched;
    const uint8_t *end; /* of the file's bytes in the mapping */
    tcb_mapping mapping;
    tcb_guard_link link;
} tcb_guard;

extern const tcb_guard tcb_no_guard;

/* As tcb_os_map(). */
const uint8_t *tcb_guard_map(tcb_guard *guard, const tcb_file_range *range, tcb_heap *heap);
void tcb_guard_unmap(tcb_guard *guard);

/* Names the head word. Call it before the guard is shared between threads. */
void tcb_guard_watch(tcb_guard *guard, tcb_watched_word head);

/* Copies bytes of the mapping by reading the file, or returns false. A page fault costs five times
 * as much, and from a cold cache it fetches dozens of pages. It also maps their neighbours, so a
 * mapping gets only a few peeks. */
bool tcb_guard_peek(const tcb_guard *guard, const uint8_t *bytes, size_t size, uint8_t *copy);

/* Whether the bytes will stay as they are, whatever happens to the file. */
bool tcb_guard_will_last(const tcb_guard *guard);

/* Whether the bytes read so far need no further check. The fence keeps those reads before the look
 * at the state. */
TCB_INLINE bool tcb_guard_is_quiet(const tcb_guard *guard)
{
    TCB_ACQUIRE_FENCE();
    return atomic_load_explicit(&guard->state, memory_order_relaxed) == TCB_GUARD_PROTECTED;
}

/* The check for a guard that is not quiet. */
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

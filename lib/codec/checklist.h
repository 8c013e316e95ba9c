/* One bit for each piece of one-time work, such as a chunk to checksum, shared between threads. */
#ifndef TCB_CODEC_CHECKLIST_H
#define TCB_CODEC_CHECKLIST_H

#include "base/arith.h"
#include "base/heap.h"

/* All zero is a list with nothing to do. An open list may point into itself, so never copy one. */
typedef struct tcb_checklist {
    _Atomic uint32_t pending;
    uint32_t count;
    _Atomic uint32_t *done;
    _Atomic uint32_t few[4]; /* the room for `done`, if that is enough */
} tcb_checklist;

static inline tcb_status tcb_checklist_open(tcb_checklist *list, uint32_t count, tcb_arena *arena,
                                            tcb_error *error)
{
    *list = (tcb_checklist){.pending = count, .count = count, .done = list->few};
    if (count <= 32 * TCB_COUNT_OF(list->few))
        return TCB_OK;
    return tcb_arena_allocate_zeroed(arena, tcb_divide_up(count, 32) * sizeof *list->done,
                                     &list->done, error);
}

TCB_INLINE uint32_t tcb_checklist_pending(const tcb_checklist *list)
{
    return atomic_load_explicit(&list->pending, memory_order_acquire);
}

TCB_INLINE bool tcb_checklist_is_done(const tcb_checklist *list, size_t piece)
{
    return atomic_load_explicit(&list->done[piece / 32], memory_order_acquire) >> piece % 32 & 1;
}

/* Publishes what the work on pieces [first, end) wrote. Two threads may mark the same piece. */
static inline void tcb_checklist_mark_range(tcb_checklist *list, size_t first, size_t end)
{
    if (list->count == 1 && first < end) { /* as in most small tables, and stores cost less */
        atomic_store_explicit(list->done, 1, memory_order_release);
        atomic_store_explicit(&list->pending, 0, memory_order_release);
        return;
    }
    for (size_t step; first < end; first += step) {
        step = TCB_MIN(end - first, 32 - first % 32);
        uint32_t bits = (uint32_t)tcb_low_bits((unsigned)step) << first % 32;
        _Atomic uint32_t *word = &list->done[first / 32];
        if (!(bits & ~atomic_load_explicit(word, memory_order_relaxed)))
            continue;
        bits &= ~atomic_fetch_or(word, bits);
        atomic_fetch_sub(&list->pending, tcb_ones(bits));
    }
}

static inline void tcb_checklist_mark(tcb_checklist *list, size_t piece)
{
    tcb_checklist_mark_range(list, piece, piece + 1);
}

#endif

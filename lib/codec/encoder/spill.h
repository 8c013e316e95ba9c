/* A writer's memory, and the temporary files that take over from it at the limit.
 *
 * What is read in order lies in spools, which keep to half of the limit by writing their chunks to
 * one spill file. The other half is for what needs random access, such as a hash table. That comes
 * from the scratch heap, which past the limit maps temporary files, so the system can page it out.
 *
 * For a table that will be encrypted, the spill file is too, and nothing is mapped.
 */
#ifndef TCB_CODEC_ENCODER_SPILL_H
#define TCB_CODEC_ENCODER_SPILL_H

#include "base/heap.h"
#include "os/spill_file.h"

/* Safe to share between threads. It must not move. */
typedef struct tcb_spill {
    tcb_heap heap;
    tcb_heap scratch;
    uint64_t limit;
    size_t chunk_size; /* the most that a spool allocates at a time, unless a record is longer */
    tcb_spill_file file;
} tcb_spill;

void tcb_spill_init(tcb_spill *spill, const tcb_allocator *allocator, uint64_t limit);

/* Each spool holds a chunk in memory, so a wide table needs smaller ones. */
void tcb_spill_expect_columns(tcb_spill *spill, size_t columns);

static inline bool tcb_spill_is_due(tcb_spill *spill)
{
    return atomic_load_explicit(&spill->heap.used, memory_order_relaxed) > spill->limit / 2;
}

#endif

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
#include "os/file.h"
#include "os/lock.h"
#include "tcbmap/crypto.h"

/* Safe to share between threads. It must not move. */
typedef struct tcb_spill {
    tcb_heap heap;
    tcb_heap scratch;
    uint64_t limit;
    size_t chunk_size; /* the most that a spool allocates at a time, unless a record is longer */
    const tcb_crypto *crypto; /* NULL unless the spill file is encrypted */
    uint8_t key[TCB_KEY_SIZE];

    tcb_lock lock; /* guards the rest */
    bool has_file;
    tcb_file file;
    uint64_t file_size;
} tcb_spill;

void tcb_spill_init(tcb_spill *spill, const tcb_allocator *allocator, uint64_t limit);
void tcb_spill_close(tcb_spill *spill);

/* Before anything is spilled. `crypto` must outlive the spill. */
void tcb_spill_encrypt(tcb_spill *spill, const tcb_crypto *crypto, const uint8_t *key);

/* Each spool holds a chunk in memory, so a wide table needs smaller ones. */
void tcb_spill_expect_columns(tcb_spill *spill, size_t columns);

static inline bool tcb_spill_is_due(tcb_spill *spill)
{
    return atomic_load_explicit(&spill->heap.used, memory_order_relaxed) > spill->limit / 2;
}

/* Adds bytes to the spill file, and gives the offset from which to read them back. */
TCB_MUST_CHECK tcb_status tcb_spill_write(tcb_spill *spill, const uint8_t *bytes, size_t size,
                                          uint64_t *offset, tcb_error *error);
TCB_MUST_CHECK tcb_status tcb_spill_read(const tcb_spill *spill, uint64_t offset, uint8_t *bytes,
                                         size_t size, tcb_error *error);

#endif

/* The SUMS extension, read and written: a u64 XXH3 for each chunk of each block that follows it. */
#ifndef TCB_FORMAT_SUMS_H
#define TCB_FORMAT_SUMS_H

#include "format/extension.h"
#include "kernels/kernels.h"

/* `next` is the chunk that will be checked after this one, or NULL. */
static inline bool tcb_chunk_matches(const uint8_t *chunk, size_t size, const uint8_t *sum,
                                     const uint8_t *next)
{
    const tcb_kernel_table *kernels = tcb_kernels();
    return tcb_load_u64(sum) ==
           (next ? kernels->checksum_before(chunk, size, next) : kernels->checksum(chunk, size));
}

/* Writes the sums of one block, which may come in pieces of any size. */
typedef struct tcb_sums_writer {
    uint8_t *sums;
    size_t held;
    uint8_t chunk[1 << TCB_DEFAULT_CHUNK_SHIFT]; /* for one that straddles pieces */
} tcb_sums_writer;

/* `sums` has room for those of the whole block. Adding is a tcb_sink, and never fails. */
void tcb_sums_start(tcb_sums_writer *writer, uint8_t *sums);
tcb_status tcb_sums_add(void *writer, const uint8_t *bytes, size_t size, tcb_error *error);
void tcb_sums_end(tcb_sums_writer *writer);

#endif

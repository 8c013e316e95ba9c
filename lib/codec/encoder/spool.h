/* Bytes that are written and read in order. They lie in chunks, each in memory or in the spill
 * file, so growing never copies them and their number is not limited by memory. */
#ifndef TCB_CODEC_ENCODER_SPOOL_H
#define TCB_CODEC_ENCODER_SPOOL_H

#include "base/buffer.h"
#include "base/sink.h"
#include "codec/encoder/spill.h"
#include "tcbmap/crypto.h"

typedef struct tcb_spool {
    tcb_spill *spill;
    uint64_t size;
    tcb_buffer full; /* the chunks before the last */
    tcb_buffer last; /* always in memory */
} tcb_spool;

static inline tcb_spool tcb_spool_start(tcb_spill *spill)
{
    return (tcb_spool){.spill = spill, .full.heap = &spill->heap, .last.heap = &spill->heap};
}

TCB_MUST_CHECK tcb_status tcb_spool_add_chunk(tcb_spool *spool, uint64_t size, tcb_error *error);

/* Gives room for a record of up to `size` bytes, which will be read back in one piece. */
static inline TCB_MUST_CHECK tcb_status tcb_spool_reserve(tcb_spool *spool, uint64_t size,
                                                          uint8_t **room, tcb_error *error)
{
    if (!spool->last.data || size > spool->last.capacity - spool->last.size)
        TCB_TRY(tcb_spool_add_chunk(spool, size, error));
    *room = spool->last.data + spool->last.size;
    return TCB_OK;
}

/* Keeps what was written in the room, up to `end`. */
static inline void tcb_spool_commit(tcb_spool *spool, const uint8_t *end)
{
    size_t size = (size_t)(end - spool->last.data);
    spool->size += size - spool->last.size;
    spool->last.size = size;
}

/* A tcb_sink for a spool. A failure may leave some of the bytes appended. */
TCB_MUST_CHECK tcb_status tcb_spool_append(void *spool, const uint8_t *bytes, size_t size,
                                           tcb_error *error);

/* Moves a buffer's bytes to the spool. */
TCB_MUST_CHECK tcb_status tcb_spool_drain(tcb_spool *spool, tcb_buffer *buffer, tcb_error *error);

/* Moves all of `from` to the end of the spool, without copying its bytes. */
TCB_MUST_CHECK tcb_status tcb_spool_splice(tcb_spool *spool, tcb_spool *from, tcb_error *error);

/* For a spool that is complete: spills its last chunk too, if memory is short. */
TCB_MUST_CHECK tcb_status tcb_spool_flush(tcb_spool *spool, tcb_error *error);

void tcb_spool_truncate(tcb_spool *spool, uint64_t size);

/* Leaves the spool empty and usable. */
void tcb_spool_release(tcb_spool *spool);

typedef struct tcb_spool_reader {
    const tcb_spool *spool;
    size_t next;
    tcb_buffer loaded; /* release this when done */
} tcb_spool_reader;

static inline tcb_spool_reader tcb_spool_read(const tcb_spool *spool)
{
    return (tcb_spool_reader){.spool = spool, .loaded.heap = &spool->spill->heap};
}

/* The next chunk, or TCB_END. It is aligned as malloc's memory is, is not empty, and is valid
 * until the next call. */
TCB_MUST_CHECK tcb_status tcb_spool_next(tcb_spool_reader *reader, tcb_bytes *chunk,
                                         tcb_error *error);

/* Hands all the bytes to `sink`, unless that returns something other than TCB_OK. */
TCB_MUST_CHECK tcb_status tcb_spool_visit(const tcb_spool *spool, tcb_sink *sink, void *context,
                                          tcb_error *error);

#endif

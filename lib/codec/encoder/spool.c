#include "codec/encoder/spool.h"

#include "base/arith.h"

enum { FIRST_CHUNK_SIZE = 64 };

typedef struct spool_chunk {
    tcb_buffer bytes; /* once spilled, only its size is left */
    uint64_t offset;  /* in the spill file */
} spool_chunk;

static size_t full_chunks(const tcb_spool *spool)
{
    return spool->full.size / sizeof(spool_chunk);
}

static spool_chunk *chunk_at(const tcb_spool *spool, size_t index)
{
    return (spool_chunk *)(void *)spool->full.data + index;
}

/* The user never named the spill file, so the message says what it is for. */
static tcb_status blame_spill_file(tcb_status status, tcb_error *error)
{
    if (status < 0)
        tcb_error_prefix(error, "spilling to TMPDIR at the memory limit");
    return status;
}

/* Leaves `last` empty. If its bytes were spilled, it keeps its memory for the next ones. */
static tcb_status close_last_chunk(tcb_spool *spool, tcb_error *error)
{
    if (!spool->last.size)
        return TCB_OK;
    spool_chunk chunk = {.bytes = spool->last};
    TCB_TRY(tcb_buffer_reserve(&spool->full, sizeof chunk, error));
    if (tcb_spill_is_due(spool->spill)) {
        tcb_status status = tcb_spill_file_append(&spool->spill->file, chunk.bytes.data,
                                                  chunk.bytes.size, &chunk.offset, error);
        TCB_TRY(blame_spill_file(status, error));
        chunk.bytes.data = NULL;
        spool->last.size = 0;
    } else {
        spool->last = (tcb_buffer){.heap = spool->last.heap};
    }
    return tcb_buffer_append(&spool->full, &chunk, sizeof chunk, error);
}

/* Chunks double in size at first, so that a small table stays small. */
tcb_status tcb_spool_add_chunk(tcb_spool *spool, uint64_t size, tcb_error *error)
{
    TCB_TRY(close_last_chunk(spool, error));
    size = TCB_MAX(size, TCB_MIN(spool->size + FIRST_CHUNK_SIZE, spool->spill->chunk_size));
    if (spool->last.capacity / 2 > size)
        tcb_buffer_release(&spool->last);
    return tcb_buffer_reserve(&spool->last, size, error);
}

tcb_status tcb_spool_append(void *spool, const uint8_t *bytes, size_t size, tcb_error *error)
{
    tcb_spool *self = spool;
    for (size_t step; size; bytes += step, size -= step) {
        size_t left = self->last.capacity - self->last.size;
        step = TCB_MIN(size, left ? left : self->spill->chunk_size);
        uint8_t *room;
        TCB_TRY(tcb_spool_reserve(self, step, &room, error));
        memcpy(room, bytes, step);
        tcb_spool_commit(self, room + step);
    }
    return TCB_OK;
}

tcb_status tcb_spool_drain(tcb_spool *spool, tcb_buffer *buffer, tcb_error *error)
{
    size_t size = buffer->size;
    buffer->size = 0;
    return tcb_spool_append(spool, buffer->data, size, error);
}

tcb_status tcb_spool_splice(tcb_spool *spool, tcb_spool *from, tcb_error *error)
{
    TCB_TRY(close_last_chunk(spool, error));
    TCB_TRY(tcb_buffer_append(&spool->full, from->full.data, from->full.size, error));
    tcb_buffer_release(&spool->last);
    tcb_buffer_release(&from->full);
    spool->last = from->last;
    spool->size += from->size;
    *from = tcb_spool_start(from->spill);
    return TCB_OK;
}

tcb_status tcb_spool_flush(tcb_spool *spool, tcb_error *error)
{
    if (!tcb_spill_is_due(spool->spill))
        return TCB_OK;
    TCB_TRY(close_last_chunk(spool, error));
    tcb_buffer_release(&spool->last);
    return TCB_OK;
}

void tcb_spool_truncate(tcb_spool *spool, uint64_t size)
{
    uint64_t excess = spool->size - size;
    size_t from_last = (size_t)TCB_MIN(excess, spool->last.size);
    spool->last.size -= from_last;
    excess -= from_last;
    while (excess) {
        tcb_buffer *bytes = &chunk_at(spool, full_chunks(spool) - 1)->bytes;
        size_t cut = (size_t)TCB_MIN(excess, bytes->size);
        bytes->size -= cut;
        excess -= cut;
        if (!bytes->size) {
            tcb_buffer_release(bytes);
            spool->full.size -= sizeof(spool_chunk);
        }
    }
    spool->size = size;
}

void tcb_spool_release(tcb_spool *spool)
{
    tcb_spool_truncate(spool, 0);
    tcb_buffer_release(&spool->full);
    tcb_buffer_release(&spool->last);
}

tcb_status tcb_spool_next(tcb_spool_reader *reader, tcb_bytes *chunk, tcb_error *error)
{
    const tcb_spool *spool = reader->spool;
    size_t index = reader->next++;
    if (index >= full_chunks(spool)) {
        *chunk = (tcb_bytes){spool->last.data, spool->last.size};
        return index == full_chunks(spool) && chunk->size ? TCB_OK : TCB_END;
    }
    const spool_chunk *full = chunk_at(spool, index);
    *chunk = (tcb_bytes){full->bytes.data, full->bytes.size};
    if (chunk->data)
        return TCB_OK;
    TCB_TRY(tcb_buffer_reserve(&reader->loaded, chunk->size, error));
    chunk->data = reader->loaded.data;
    tcb_status status = tcb_spill_file_read(&spool->spill->file, full->offset, reader->loaded.data,
                                            chunk->size, error);
    return blame_spill_file(status, error);
}

tcb_status tcb_spool_visit(const tcb_spool *spool, tcb_sink *sink, void *context, tcb_error *error)
{
    tcb_spool_reader reader = tcb_spool_read(spool);
    tcb_status status = TCB_OK;
    tcb_bytes chunk;
    for (uint64_t done = 0; done < spool->size && status == TCB_OK; done += chunk.size) {
        status = tcb_spool_next(&reader, &chunk, error);
        if (status == TCB_OK)
            status = sink(context, chunk.data, chunk.size, error);
    }
    tcb_buffer_release(&reader.loaded);
    return status;
}

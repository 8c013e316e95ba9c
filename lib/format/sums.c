#include "format/sums.h"

void tcb_sums_start(tcb_sums_writer *writer, uint8_t *sums)
{
    writer->sums = sums;
    writer->held = 0;
}

static void write_chunk_sum(tcb_sums_writer *writer, const uint8_t *chunk)
{
    tcb_store_u64(writer->sums, tcb_kernels()->checksum(chunk, writer->held));
    writer->sums += TCB_CHECKSUM_SIZE;
    writer->held = 0;
}

tcb_status tcb_sums_add(void *writer, const uint8_t *bytes, size_t size, tcb_error *error)
{
    (void)error;
    tcb_sums_writer *self = writer;
    for (size_t step; size; bytes += step, size -= step) {
        step = TCB_MIN(size, sizeof self->chunk - self->held);
        bool is_whole = step == sizeof self->chunk;
        if (!is_whole)
            memcpy(self->chunk + self->held, bytes, step);
        self->held += step;
        if (self->held == sizeof self->chunk)
            write_chunk_sum(self, is_whole ? bytes : self->chunk);
    }
    return TCB_OK;
}

void tcb_sums_end(tcb_sums_writer *writer)
{
    if (writer->held)
        write_chunk_sum(writer, writer->chunk);
}

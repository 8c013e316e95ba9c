/* Bit-packed integers. */
#include "kernels/scalar.h"

void tcb_portable_unpack32(const uint8_t *in, size_t size, unsigned bit, unsigned width,
                           int32_t base, int32_t *out, size_t count)
{
    uint64_t at = bit;
    for (size_t i = 0; i < count; i++, at += width)
        out[i] = (int32_t)((uint32_t)base + (uint32_t)tcb_bits_at(in, size, at, width));
}

void tcb_portable_unpack64(const uint8_t *in, size_t size, unsigned bit, unsigned width,
                           int64_t base, int64_t *out, size_t count)
{
    uint64_t at = bit;
    for (size_t i = 0; i < count; i++, at += width)
        out[i] = (int64_t)((uint64_t)base + tcb_bits_at(in, size, at, width));
}

void tcb_portable_summarize_packed(const uint8_t *in, size_t size, unsigned width, int32_t base,
                                   const uint8_t *bits, size_t count, tcb_summary32 *summary)
{
    static const tcb_kernel_table parts = {.unpack32 = tcb_portable_unpack32,
                                           .summarize32 = tcb_portable_summarize32};
    tcb_unpack_and_summarize(&parts, in, size, width, base, bits, count, summary);
}

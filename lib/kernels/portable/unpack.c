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

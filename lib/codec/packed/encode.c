#include "codec/packed/encode.h"

#include "kernels/kernels.h"

/* This many bits fit in a word beside a byte that is partly filled. */
enum { WIDEST_PUT = 56 };

TCB_INLINE void put_bits(tcb_bit_sink *sink, uint64_t bits, unsigned width)
{
    sink->pending |= bits << sink->filled;
    sink->filled += width;
    tcb_store_u64(sink->out, sink->pending);
    sink->out += sink->filled / 8;
    sink->pending >>= sink->filled & WIDEST_PUT;
    sink->filled %= 8;
}

/* Each put waits for the one before, so `together` values are joined first. */
TCB_INLINE size_t pack_joined(tcb_bit_sink *sink, const int32_t *values, size_t count, int32_t base,
                              unsigned width, unsigned together)
{
    size_t done = 0;
    for (; count - done >= together; done += together) {
        uint64_t joined = 0;
        TCB_UNROLL_BY(4)
        for (size_t i = together; i--;)
            joined = joined << width | ((uint32_t)values[done + i] - (uint32_t)base);
        put_bits(sink, joined, width * together);
    }
    return done;
}

TCB_INLINE void pack_narrow(tcb_bit_sink *sink, const int32_t *values, size_t count, int32_t base,
                            unsigned width)
{
    size_t done = 0;
    if (width * 4 <= WIDEST_PUT)
        done = pack_joined(sink, values, count, base, width, 4);
    else if (width * 2 <= WIDEST_PUT)
        done = pack_joined(sink, values, count, base, width, 2);
    pack_joined(sink, values + done, count - done, base, width, 1);
}

TCB_INLINE void pack_wide(tcb_bit_sink *sink, const int64_t *values, size_t count, int64_t base,
                          unsigned width)
{
    for (size_t i = 0; i < count; i++) {
        uint64_t bits = (uint64_t)values[i] - (uint64_t)base;
        if (width <= WIDEST_PUT) {
            put_bits(sink, bits, width);
        } else {
            put_bits(sink, (uint32_t)bits, 32);
            put_bits(sink, bits >> 32, width - 32);
        }
    }
}

void tcb_pack(tcb_bit_sink *sink, const void *values, size_t size, size_t count, int64_t base,
              unsigned width)
{
    /* A copy can stay in registers, since the stores cannot alias it. */
    tcb_bit_sink local = *sink;
    if (size == sizeof(int32_t))
        pack_narrow(&local, values, count, (int32_t)base, width);
    else
        pack_wide(&local, values, count, base, width);
    *local.out = (uint8_t)local.pending;
    *sink = local;
}

void tcb_copy_bits_to(uint8_t *out, size_t at, const uint8_t *bits, size_t first, size_t count)
{
    tcb_bit_sink sink = {out + at / 8, 0, at % 8};
    if (sink.filled)
        sink.pending = *sink.out & tcb_low_bits(sink.filled);
    size_t size = tcb_bitmap_size(first + count);
    for (size_t done = 0; done < count; done += WIDEST_PUT) {
        unsigned width = (unsigned)TCB_MIN(count - done, WIDEST_PUT);
        put_bits(&sink, bits ? tcb_bits_at(bits, size, first + done, width) : tcb_low_bits(width),
                 width);
    }
}

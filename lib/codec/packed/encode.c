#include "codec/packed/encode.h"

#include "kernels/kernels.h"

/* This many bits fit in a word beside a byte that is partly filled. */
enum { WIDEST_PUT = 56 };

typedef struct bit_sink {
    uint8_t *out;
    uint64_t pending;
    unsigned filled; /* below 8 */
} bit_sink;

TCB_INLINE void put_bits(bit_sink *sink, uint64_t bits, unsigned width)
{
    sink->pending |= bits << sink->filled;
    sink->filled += width;
    tcb_store_u64(sink->out, sink->pending);
    sink->out += sink->filled / 8;
    sink->pending >>= sink->filled & WIDEST_PUT;
    sink->filled %= 8;
}

TCB_INLINE uint8_t *end_bits(const bit_sink *sink)
{
    return sink->out + (sink->filled != 0);
}

/* Each put waits for the one before, so `together` values are joined first. */
TCB_INLINE size_t pack_joined(bit_sink *sink, const int32_t *values, size_t count, int32_t base,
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

uint8_t *tcb_pack32(uint8_t *out, const int32_t *values, size_t count, int32_t base, unsigned width)
{
    bit_sink sink = {out, 0, 0};
    size_t done = 0;
    if (width * 4 <= WIDEST_PUT)
        done = pack_joined(&sink, values, count, base, width, 4);
    else if (width * 2 <= WIDEST_PUT)
        done = pack_joined(&sink, values, count, base, width, 2);
    pack_joined(&sink, values + done, count - done, base, width, 1);
    return end_bits(&sink);
}

uint8_t *tcb_pack64(uint8_t *out, const int64_t *values, size_t count, int64_t base, unsigned width)
{
    bit_sink sink = {out, 0, 0};
    for (size_t i = 0; i < count; i++) {
        uint64_t bits = (uint64_t)values[i] - (uint64_t)base;
        if (width <= WIDEST_PUT) {
            put_bits(&sink, bits, width);
        } else {
            put_bits(&sink, (uint32_t)bits, 32);
            put_bits(&sink, bits >> 32, width - 32);
        }
    }
    return end_bits(&sink);
}

void tcb_copy_bits_to(uint8_t *out, size_t at, const uint8_t *bits, size_t first, size_t count)
{
    bit_sink sink = {out + at / 8, 0, at % 8};
    if (sink.filled)
        sink.pending = *sink.out & tcb_low_bits(sink.filled);
    size_t size = tcb_bitmap_size(first + count);
    for (size_t done = 0; done < count; done += WIDEST_PUT) {
        unsigned width = (unsigned)TCB_MIN(count - done, WIDEST_PUT);
        put_bits(&sink, bits ? tcb_bits_at(bits, size, first + done, width) : tcb_low_bits(width),
                 width);
    }
}

tcb_status tcb_bit_list_append(tcb_bit_list *bitmap, const uint8_t *bits, size_t first,
                               size_t count, tcb_error *error)
{
    TCB_TRY(tcb_buffer_reserve(&bitmap->bytes, tcb_bitmap_size(count) + TCB_ENCODE_SLACK, error));
    tcb_copy_bits_to(bitmap->bytes.data, bitmap->count, bits, first, count);
    bitmap->count += count;
    bitmap->bytes.size = tcb_bitmap_size(bitmap->count);
    return TCB_OK;
}

void tcb_bit_list_truncate(tcb_bit_list *bitmap, size_t count)
{
    bitmap->count = count;
    bitmap->bytes.size = tcb_bitmap_size(count);
    if (count % 8)
        bitmap->bytes.data[count / 8] &= (uint8_t)tcb_low_bits(count % 8);
}

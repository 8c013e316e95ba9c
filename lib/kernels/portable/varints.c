/* Streams of counters. */
#include "kernels/scalar.h"

tcb_progress tcb_portable_decode_varints(const uint8_t *in, size_t size, int32_t *out, size_t count)
{
    tcb_progress done = {0, 0};
    while (done.items < count) {
        size_t length = tcb_counter32_get(in + done.bytes, size - done.bytes, &out[done.items]);
        if (length == 0)
            break;
        done.bytes += length;
        done.items++;
    }
    return done;
}

tcb_progress tcb_portable_skip_varints(const uint8_t *in, size_t size, size_t count)
{
    tcb_progress done = {0, 0};
    size_t at = 0;
    for (; size - at >= 8 && count - done.items >= 8; at += 8) {
        uint64_t ends = ~tcb_load_u64(in + at) & TCB_TOP_BITS;
        if (ends) {
            /* The product adds up the bytes, which beats a popcount done in software. */
            done.items += (size_t)((ends >> 7) * (TCB_TOP_BITS >> 7) >> 56);
            done.bytes = at + 8 - tcb_leading_zeros(ends) / 8;
        }
    }
    for (; at < size && done.items < count; at++)
        if (in[at] < 0x80)
            done = (tcb_progress){at + 1, done.items + 1};
    return done;
}

int32_t tcb_portable_prefix_sum(int32_t *values, size_t count, int32_t start)
{
    for (size_t i = 0; i < count; i++)
        values[i] = start = tcb_wrap_steps(start, values[i], 1);
    return start;
}

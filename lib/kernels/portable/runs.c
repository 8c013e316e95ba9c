/* Streams of (length, value) pairs. */
#include "kernels/scalar.h"

void tcb_portable_fill32(int32_t *out, size_t count, int32_t value)
{
    const int32_t four[4] = {value, value, value, value};
    size_t i = 0;
    for (; count - i >= 4; i += 4)
        memcpy(out + i, four, sizeof four);
    for (; i < count; i++)
        out[i] = value;
}

tcb_progress tcb_portable_decode_runs(const uint8_t *in, size_t size, int32_t *out, size_t count)
{
    tcb_progress done = {0, 0};
    for (;;) {
        size_t length, room = count - done.items;
        int32_t value;
        size_t bytes = tcb_run_get(in + done.bytes, size - done.bytes, room, &length, &value);
        if (bytes == 0)
            return done;
        /* Filling a fixed number spares short runs a branch on their length. */
        if (length <= 4 && room >= 4)
            tcb_portable_fill32(out + done.items, 4, value);
        else
            tcb_portable_fill32(out + done.items, length, value);
        done.bytes += bytes;
        done.items += length;
    }
}

tcb_run_progress tcb_portable_skip_runs(const uint8_t *in, size_t size, size_t runs, uint64_t items)
{
    tcb_run_progress done = {0, 0, 0, 0};
    for (; done.runs < runs; done.runs++) {
        size_t length;
        int32_t value;
        size_t bytes =
            tcb_run_get(in + done.bytes, size - done.bytes, items - done.items, &length, &value);
        if (bytes == 0)
            break;
        done.bytes += bytes;
        done.items += length;
        done.sum = tcb_wrap_steps(done.sum, value, length);
    }
    return done;
}

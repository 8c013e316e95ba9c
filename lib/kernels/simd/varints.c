/* Streams of counters. The top bits of 32 bytes say where each counter starts, so the loops step
 * by a fixed distance and no load waits for the counter before it. */
#include "kernels/scalar.h"

#if defined(TCB_AVX2)
#include "kernels/x86/varints.h"
#elif defined(TCB_NEON)
#include "kernels/arm/varints.h"
#endif

#ifdef TCB_SIMD

enum {
    VARINT_WINDOW = 32,
    VARINT_REACH = VARINT_WINDOW + 8, /* a counter that starts in a window is loaded as 8 bytes */
    VARINT_SCAN = 1024,               /* bytes searched for long counters at a time */
    VARINT_FEW = 8,                   /* below this many, a scalar loop wins */
};

/* Counters that all have `width` bytes, as dictionary indexes often do. */
TCB_STEP tcb_progress decode_same_width(const uint8_t *in, size_t size, int32_t *out, size_t count,
                                        unsigned width)
{
    static const uint32_t patterns[] = {0, 0, 0x55555555, 0x006DB6DB, 0x77777777};
    size_t items = width <= 2 ? VARINT_WINDOW / width : 8;
    size_t bytes = items * width;
    uint32_t used = (uint32_t)tcb_low_bits((unsigned)bytes);
    size_t most = TCB_MIN(count / items, (size - VARINT_WINDOW) / bytes), steps = 0;
    for (; steps < most && (tcb_top_bits(in) & used) == patterns[width]; steps++) {
        tcb_decode_same_width(in, width, out);
        in += bytes;
        out += items;
    }
    return (tcb_progress){steps * bytes, steps * items};
}

TCB_STEP tcb_progress decode_like_first(const uint8_t *in, size_t size, int32_t *out, size_t count)
{
    switch (tcb_top_bits(in) & 0xFFF) {
    case 0x000: return decode_same_width(in, size, out, count, 1);
    case 0x555: return decode_same_width(in, size, out, count, 2);
    case 0x6DB: return decode_same_width(in, size, out, count, 3);
    case 0x777: return decode_same_width(in, size, out, count, 4);
    default: return (tcb_progress){0, 0};
    }
}

/* Whether no counter that starts in the window, whose top bits are `more`, passes two bytes. */
TCB_STEP bool all_short(const uint8_t *in, uint32_t more)
{
    return !(more & tcb_top_bits(in + 1));
}

/* Any mix of one- and two-byte counters, while there is room for a whole window of them. */
TCB_STEP tcb_progress decode_short(const uint8_t *in, size_t size, int32_t *out, size_t count)
{
    tcb_progress done = {0, 0};
    uint32_t carry = 0; /* whether the window's first byte ends a counter of the window before */
    while (done.bytes + VARINT_REACH <= size && done.items + VARINT_WINDOW <= count) {
        uint32_t more = tcb_top_bits(in + done.bytes);
        uint64_t starts = ~((uint64_t)more << 1 | carry);
        if ((more | carry) == 0)
            tcb_decode_same_width(in + done.bytes, 1, out + done.items);
        else if (all_short(in + done.bytes, more))
            tcb_decode_short(in + done.bytes, starts, out + done.items);
        else
            break;
        carry = more >> 31;
        done.bytes += VARINT_WINDOW;
        done.items += tcb_ones((uint32_t)starts);
    }
    done.bytes += carry;
    return done;
}

/* Up to `count` counters of one window that is all_short(), with no room to spare in `out`. */
TCB_STEP tcb_progress decode_last_short(const uint8_t *in, uint32_t more, int32_t *out,
                                        size_t count)
{
    int32_t window[VARINT_WINDOW];
    uint64_t starts = ~((uint64_t)more << 1);
    tcb_decode_short(in, starts, window);
    size_t items = TCB_MIN(count, tcb_ones((uint32_t)starts));
    memmove(out, window, items * sizeof *out); /* GCC would make a slow REP MOVSQ of memcpy() */
    unsigned last = tcb_nth_one(starts, (unsigned)items - 1);
    return (tcb_progress){last + 1 + (more >> last & 1), items};
}

/* Counters of any length: lists where they start, then decodes them eight at a time. */
TCB_SIMD TCB_NOINLINE static tcb_progress decode_long(const uint8_t *in, size_t size, int32_t *out,
                                                      size_t count)
{
    uint16_t starts[1 + VARINT_SCAN];
    starts[0] = 0;
    size_t found = 0, last = TCB_MIN(size - VARINT_REACH, VARINT_SCAN - VARINT_WINDOW);
    /* Long counters may be rare, so two windows without one hand back to the quicker loops. */
    unsigned calm = 0;
    for (size_t at = 0; at <= last && found < count && calm < 2; at += VARINT_WINDOW) {
        uint32_t more = tcb_top_bits(in + at), ends = ~more;
        calm = more & more >> 1 ? 0 : calm + 1;
        tcb_list_places(ends, (uint16_t)(at + 1), starts + 1 + found);
        found += tcb_ones(ends);
    }
    size_t items = 0, most = TCB_MIN(found, count);
    while (items + 8 <= most && tcb_decode_eight(in, starts + items, out + items))
        items += 8;
    return (tcb_progress){starts[items], items};
}

/* Runs the quickest loop that suits the next counters. Near a malformed one it decodes none. */
TCB_STEP tcb_progress decode_some(const uint8_t *in, size_t size, int32_t *out, size_t count)
{
    tcb_progress done = decode_like_first(in, size, out, count);
    if (done.items > VARINT_WINDOW)
        return done;
    uint32_t more = tcb_top_bits(in);
    if (!all_short(in, more))
        return decode_long(in, size, out, count);
    return count >= VARINT_WINDOW ? decode_short(in, size, out, count)
                                  : decode_last_short(in, more, out, count);
}

TCB_SIMD TCB_NOINLINE static tcb_progress decode_many(const uint8_t *in, size_t size, int32_t *out,
                                                      size_t count)
{
    tcb_progress done = {0, 0};
    while (count - done.items >= VARINT_FEW && size - done.bytes >= VARINT_REACH) {
        tcb_progress step =
            decode_some(in + done.bytes, size - done.bytes, out + done.items, count - done.items);
        if (step.items == 0)
            break;
        done = tcb_progress_add(done, step);
        if (done.items == count)
            return done;
    }
    return tcb_progress_add(done,
                            tcb_portable_decode_varints(in + done.bytes, size - done.bytes,
                                                        out + done.items, count - done.items));
}

tcb_progress tcb_simd_decode_varints(const uint8_t *in, size_t size, int32_t *out, size_t count)
{
    return count < VARINT_FEW ? tcb_portable_decode_varints(in, size, out, count)
                              : decode_many(in, size, out, count);
}

TCB_SIMD tcb_progress tcb_simd_skip_varints(const uint8_t *in, size_t size, size_t count)
{
    if (count == 0)
        return (tcb_progress){0, 0};
    size_t at = 0, items = 0;
    for (; size - at >= 64; at += 64) {
        uint64_t ends = ~(tcb_top_bits(in + at) | (uint64_t)tcb_top_bits(in + at + 32) << 32);
        if (tcb_ones(ends) >= count - items)
            return (tcb_progress){at + tcb_nth_one(ends, (unsigned)(count - items - 1)) + 1, count};
        items += tcb_ones(ends);
    }
    tcb_progress rest = tcb_portable_skip_varints(in + at, size - at, count - items);
    while (rest.items == 0 && at > 0 && in[at - 1] >= 0x80)
        at--;
    return tcb_progress_add((tcb_progress){at, items}, rest);
}

TCB_SIMD int32_t tcb_simd_prefix_sum(int32_t *values, size_t count, int32_t start)
{
    size_t body = count - count % 8;
    if (body > 0) {
        tcb_prefix_sum_eights(values, body, start);
        start = values[body - 1];
    }
    return tcb_portable_prefix_sum(values + body, count - body, start);
}

#endif

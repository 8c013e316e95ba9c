/* Testing numbers against an interval, for a bit each. */
#include "kernels/scalar.h"

#if defined(TCB_AVX2)
#include "kernels/x86/match.h"
#elif defined(TCB_NEON)
#include "kernels/arm/match.h"
#endif

#ifdef TCB_SIMD

/* Tests a multiple of 32 numbers of `width` bits, which lie in lanes of `lane` bits. */
TCB_STEP void match_lanes(const uint8_t *in, unsigned lane, unsigned width, bool reals,
                          tcb_interval interval, size_t count, uint8_t *out)
{
    tcb_lane_test test = tcb_lane_test_for(lane, width, interval);
    for (size_t at = 0; at < count; at += 32, in += (size_t)4 * lane)
        tcb_store_u32(out + at / 8, tcb_match_thirty_two(&test, in, lane, reals));
}

/* Tests a multiple of 32 numbers, and at least 32, from the start. Returns how many. */
TCB_STEP size_t match_some(const tcb_numbers *numbers, tcb_interval interval, uint8_t *out)
{
    TCB_LINE_ALIGNED tcb_number_tile tile;
    size_t count = numbers->count / 32 * 32;
    const uint8_t *in = numbers->bytes;
    unsigned width = numbers->width;
#ifdef TCB_WIDEST_PAIRED
    size_t paired = tcb_unpack_groups(numbers->size, width, count) / 4 * 32;
    if (width <= TCB_WIDEST_PAIRED && width != 8 && paired) {
        tcb_match_paired(in, width, interval, paired, out);
        return paired;
    }
#endif
    if (width != 8 && width != 32 && width != 64) {
        count = tcb_unpack_tile(numbers, count, 0, &tile);
        in = (const uint8_t *)&tile;
    }
    if (numbers->kind == TCB_REALS && width == 32)
        match_lanes(in, 32, 32, true, interval, count, out);
    else if (numbers->kind == TCB_REALS)
        match_lanes(in, 64, 64, true, interval, count, out);
    else if (width == 8)
        match_lanes(in, 8, 8, false, interval, count, out);
    else if (width <= 32)
        match_lanes(in, 32, width, false, interval, count, out);
    else
        match_lanes(in, 64, width, false, interval, count, out);
    return count;
}

TCB_SIMD void tcb_simd_match(const tcb_numbers *numbers, tcb_interval interval, uint8_t *out)
{
    tcb_numbers rest = *numbers;
    while (rest.count >= 32) {
        size_t done = match_some(&rest, interval, out);
        tcb_drop_numbers(&rest, done);
        out += done / 8;
    }
    tcb_portable_match(&rest, interval, out);
}

#endif

#ifdef TCB_AVX2

TCB_SIMD void tcb_avx2_match_codes(const int32_t *codes, size_t count, const uint32_t *set,
                                   size_t set_size, uint8_t *out)
{
    size_t body = count - count % 8;
    if (set_size <= TCB_SMALL_SET)
        tcb_match_eights(codes, body, set, true, out);
    else
        tcb_match_eights(codes, body, set, false, out);
    tcb_portable_match_codes(codes + body, count - body, set, set_size, out + body / 8);
}

#endif

/* Bit-packed integers. Eight values take exactly `width` bytes, so one plan of byte shuffles and
 * shifts serves every group of eight. */
#include "kernels/scalar.h"

#if defined(TCB_AVX2)
#include "kernels/x86/unpack.h"
#elif defined(TCB_NEON)
#include "kernels/arm/unpack.h"
#endif

#ifdef TCB_SIMD

/* How many whole groups can be done. A step reads at most 17 bytes past its group. */
TCB_STEP size_t unpack_groups(size_t size, unsigned width, size_t count)
{
    size_t groups = count / 8, usable = size - TCB_MIN(size, 17);
    return TCB_LIKELY((uint64_t)groups * width <= usable) ? groups : usable / width;
}

/* Whether a value can reach past the `lane` bits that are loaded from its first byte. Values start
 * at offsets that differ from `bit` by multiples of the largest power of two in `width`. */
TCB_STEP bool unpack_spills(unsigned bit, unsigned width, unsigned lane)
{
    unsigned stride = 1U << tcb_lowest_bit(width | 8);
    return (bit | (8 - stride)) + width > lane;
}

TCB_SIMD void tcb_simd_unpack32(const uint8_t *in, size_t size, unsigned bit, unsigned width,
                                int32_t base, int32_t *out, size_t count)
{
    size_t groups = unpack_groups(size, width, count), bytes = groups * width;
    if (groups > 0) {
        if (width > 32)
            tcb_unpack_cut(in, bit, width, base, out, groups);
        else if (unpack_spills(bit, width, 32))
            tcb_unpack_words(in, bit, width, base, out, groups, true);
        else
            tcb_unpack_words(in, bit, width, base, out, groups, false);
    }
    tcb_portable_unpack32(in + bytes, size - bytes, bit, width, base, out + groups * 8,
                          count - groups * 8);
}

TCB_SIMD void tcb_simd_unpack64(const uint8_t *in, size_t size, unsigned bit, unsigned width,
                                int64_t base, int64_t *out, size_t count)
{
    size_t groups = unpack_groups(size, width, count), bytes = groups * width;
    if (groups > 0) {
        if (unpack_spills(bit, width, 64))
            tcb_unpack_longs(in, bit, width, base, out, groups, true);
        else
            tcb_unpack_longs(in, bit, width, base, out, groups, false);
    }
    tcb_portable_unpack64(in + bytes, size - bytes, bit, width, base, out + groups * 8,
                          count - groups * 8);
}

TCB_SIMD void tcb_simd_summarize_packed(const uint8_t *in, size_t size, unsigned width,
                                        int32_t base, const uint8_t *bits, size_t count,
                                        tcb_summary32 *summary)
{
    static const tcb_kernel_table parts = {.unpack32 = tcb_simd_unpack32,
                                           .summarize32 = tcb_simd_summarize32};
    size_t done = 0;
#ifdef TCB_WIDEST_PAIRED
    /* Where no value can wrap, the base is added once at the end. */
    if (width <= TCB_WIDEST_PAIRED && base <= INT32_MAX - (1 << width)) {
        done = unpack_groups(size, width, TCB_MIN(count, TCB_MOST_PAIRED)) / 8 * 64;
        size_t present = done;
        tcb_summary32 fields = tcb_summarize_paired(in, width, bits, done, &present);
        if (present) {
            summary->min = TCB_MIN(summary->min, tcb_wrap_steps(base, fields.min, 1));
            summary->max = TCB_MAX(summary->max, base + fields.max);
            summary->sum += fields.sum + (int64_t)present * base;
        }
    }
#endif
    size_t at = done / 8 * width;
    tcb_unpack_and_summarize(&parts, in + at, size - at, width, base, bits ? bits + done / 8 : NULL,
                             count - done, summary);
}

#endif

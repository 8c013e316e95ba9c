/* Bit-packed integers. Eight values take exactly `width` bytes, so one byte shuffle and one
 * shift serve every group of eight. */
#include "kernels/scalar.h"

#if defined(TCB_AVX2)
#include "kernels/x86/unpack.h"
#elif defined(TCB_NEON)
#include "kernels/arm/unpack.h"
#endif

#ifdef TCB_SIMD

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
    size_t groups = tcb_unpack_groups(size, width, count), bytes = groups * width;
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
    size_t groups = tcb_unpack_groups(size, width, count), bytes = groups * width;
    if (groups > 0) {
        if (unpack_spills(bit, width, 64))
            tcb_unpack_longs(in, bit, width, base, out, groups, true);
        else
            tcb_unpack_longs(in, bit, width, base, out, groups, false);
    }
    tcb_portable_unpack64(in + bytes, size - bytes, bit, width, base, out + groups * 8,
                          count - groups * 8);
}

#endif

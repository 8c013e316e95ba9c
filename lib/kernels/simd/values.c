/* Passes over decoded values. Each does whole steps, and leaves the rest to the portable kernel. */
#include "kernels/scalar.h"

#if defined(TCB_AVX2)
#include "kernels/x86/values.h"
#elif defined(TCB_NEON)
#include "kernels/arm/values.h"
#endif

#ifdef TCB_SIMD

TCB_SIMD bool tcb_simd_all_below(const int32_t *values, size_t count, uint32_t limit)
{
    size_t body = count - count % 16;
    if (body > 0 && tcb_largest_of_sixteens(values, body) >= limit)
        return false;
    return tcb_portable_all_below(values + body, count - body, limit);
}

TCB_STEP void gather_steps(const uint8_t *entries, size_t width, const int32_t *codes, uint8_t *out,
                           size_t count)
{
    for (size_t i = 0; i < count; i += 8) {
        const uint8_t *from[8];
        TCB_UNROLL
        for (size_t j = 0; j < 8; j++)
            from[j] = entries + tcb_load_u32(codes + i + j) * width;
        tcb_gather_eight(from, width, out + i * width);
    }
}

TCB_SIMD void tcb_simd_gather(const void *entries, size_t width, const int32_t *codes, void *out,
                              size_t count)
{
    size_t body = count - count % 8;
    switch (width) {
    case 4: gather_steps(entries, 4, codes, out, body); break;
    case 8: gather_steps(entries, 8, codes, out, body); break;
    default: gather_steps(entries, 16, codes, out, body); break;
    }
    tcb_portable_gather(entries, width, codes + body, (uint8_t *)out + body * width, count - body);
}

TCB_SIMD bool tcb_simd_narrow_bytes(const int32_t *values, uint8_t *out, size_t count)
{
    size_t body = count - count % 32;
    bool fit = tcb_narrow_thirty_twos(values, out, body);
    return tcb_portable_narrow_bytes(values + body, out + body, count - body) && fit;
}

TCB_STEP void clear_words(uint8_t *values, size_t width, const uint8_t *bits, size_t count,
                          const void *empty)
{
    /* A copy that the stores cannot touch stays in a register. */
    uint8_t fill[16];
    memcpy(fill, empty, width);
    for (size_t at = 0; at < count; at += 64) {
        uint64_t absent = tcb_bitmap_word(bits, at, count, UINT64_MAX);
        if (absent == 0)
            continue;
        if (width <= 4 && count - at >= 64)
            tcb_clear_sixty_four(values + at * width, width, bits + at / 8, fill);
        else if (count - at >= 64 && tcb_ones(absent) > width / 2) /* fewer are quicker singly */
            tcb_clear_sixty_four_wide(values + at * width, width, bits + at / 8, fill);
        else
            tcb_clear_each(absent, values + at * width, width, fill);
    }
}

TCB_SIMD void tcb_simd_clear_absent(void *values, size_t width, const uint8_t *bits, size_t count,
                                    const void *empty)
{
    switch (width) {
    case 1: clear_words(values, 1, bits, count, empty); break;
    case 4: clear_words(values, 4, bits, count, empty); break;
    case 8: clear_words(values, 8, bits, count, empty); break;
    default: clear_words(values, 16, bits, count, empty); break;
    }
}

#endif

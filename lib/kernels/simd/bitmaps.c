/* Bitmaps. */
#include "kernels/scalar.h"

#if defined(TCB_AVX2)
#include "kernels/x86/bitmaps.h"
#elif defined(TCB_NEON)
#include "kernels/arm/bitmaps.h"
#endif

#ifdef TCB_SIMD

TCB_SIMD size_t tcb_simd_count_bits(const uint8_t *bits, size_t count)
{
    size_t blocks = count / 8 / TCB_COUNT_BLOCK;
    size_t ones = blocks ? tcb_count_blocks(bits, blocks) : 0;
    size_t at = blocks * TCB_COUNT_BLOCK * 8;
    for (; count - at >= 256; at += 256) {
        TCB_UNROLL
        for (size_t i = 0; i < 32; i += 8)
            ones += tcb_ones(tcb_load_u64(bits + at / 8 + i));
    }
    for (; at < count; at += 64)
        ones += tcb_ones(tcb_bitmap_word(bits, at, count, 0));
    return ones;
}

TCB_SIMD size_t tcb_simd_find_bit(const uint8_t *bits, size_t count, bool wanted)
{
    size_t at = 0;
    while (count - at >= 512 && !tcb_any_of_512(bits + at / 8, tcb_flip_for(wanted)))
        at += 512;
    return at + tcb_portable_find_bit(bits + at / 8, count - at, wanted);
}

/* Lists the 1s of a word into room for 64, with one branch on how many there are. */
TCB_STEP uint32_t *list_roomy_word(uint64_t word, uint32_t first, uint32_t *out)
{
    unsigned ones = tcb_ones(word);
    if (ones > 4) {
        tcb_list_dense_word(word, first, out);
    } else {
        TCB_UNROLL
        for (size_t i = 0; i < 4; i++, word &= word - 1)
            out[i] = first + tcb_trailing_zeros(word);
    }
    return out + ones;
}

TCB_SIMD size_t tcb_simd_list_bits(const uint8_t *bits, size_t count, bool wanted, uint32_t first,
                                   uint32_t *out)
{
    uint64_t flip = tcb_flip_for(wanted);
    uint32_t *end = out;
    size_t at = 0;
    while (count - at >= 64) {
        size_t stop = at + (count - at >= 512 ? 512 : 64);
        if (stop - at == 512 && !tcb_any_of_512(bits + at / 8, flip))
            at = stop;
        for (; at < stop; at += 64)
            end = list_roomy_word(tcb_load_u64(bits + at / 8) ^ flip, first + (uint32_t)at, end);
    }
    if (at < count)
        end = tcb_list_word(tcb_bitmap_word(bits, at, count, flip), first + (uint32_t)at, end);
    return (size_t)(end - out);
}

TCB_SIMD void tcb_simd_combine_bits(uint8_t *into, const uint8_t *from, size_t size, tcb_bit_op op)
{
    size_t at = 0;
    for (; size - at >= 32; at += 32)
        tcb_combine_256(into + at, from + at, op);
    tcb_portable_combine_bits(into + at, from + at, size - at, op);
}

#endif

/* NEON loops over groups of eight bit-packed values. */
#ifndef TCB_KERNELS_ARM_UNPACK_H
#define TCB_KERNELS_ARM_UNPACK_H

#include "kernels/arm/neon.h"
#include "kernels/simd/packed.h"

/* How to bring the values of one vector to the bottom of their lanes. */
typedef struct tcb_unpack_shuffle {
    size_t offset;
    uint8x16_t bytes;
    int32x4_t shift; /* negative, which is to the right; only a lane's low byte counts */
} tcb_unpack_shuffle;

/* `at` has, for each 32 bits of the vector, the bit where they start in the loaded bytes. */
TCB_STEP tcb_unpack_shuffle tcb_shuffle_at(unsigned bit, uint32x4_t at)
{
    at = vaddq_u32(at, vdupq_n_u32(bit % 8));
    uint32x4_t bytes = vmlaq_n_u32(vdupq_n_u32(0x03020100), vshrq_n_u32(at, 3), 0x01010101);
    return (tcb_unpack_shuffle){bit / 8, vreinterpretq_u8_u32(bytes),
                                vnegq_s32(vreinterpretq_s32_u32(vandq_u32(at, vdupq_n_u32(7))))};
}

TCB_STEP tcb_unpack_shuffle tcb_shuffle_words(unsigned bit, unsigned width)
{
    return tcb_shuffle_at(bit, (uint32x4_t){0, width, 2 * width, 3 * width});
}

TCB_STEP tcb_unpack_shuffle tcb_shuffle_longs(unsigned bit, unsigned width)
{
    return tcb_shuffle_at(bit, (uint32x4_t){0, 32, width, width + 32});
}

TCB_STEP uint8x16_t tcb_shuffled_bytes(const tcb_unpack_shuffle *shuffle, const uint8_t *in)
{
    return vqtbl1q_u8(vld1q_u8(in + shuffle->offset), shuffle->bytes);
}

/* A value that spills out of its lane gets its top bits from the same shuffle one byte further on.
 */
TCB_STEP uint32x4_t tcb_extract_words(const tcb_unpack_shuffle *shuffle, const uint8_t *in,
                                      bool spills)
{
    uint32x4_t values =
        vshlq_u32(vreinterpretq_u32_u8(tcb_shuffled_bytes(shuffle, in)), shuffle->shift);
    if (!spills)
        return values;
    int32x4_t back = vaddq_s32(shuffle->shift, vdupq_n_s32(8));
    return vorrq_u32(values,
                     vshlq_u32(vreinterpretq_u32_u8(tcb_shuffled_bytes(shuffle, in + 1)), back));
}

TCB_STEP uint64x2_t tcb_extract_longs(const tcb_unpack_shuffle *shuffle, const uint8_t *in,
                                      bool spills)
{
    int64x2_t shift = vreinterpretq_s64_s32(shuffle->shift);
    uint64x2_t values = vshlq_u64(vreinterpretq_u64_u8(tcb_shuffled_bytes(shuffle, in)), shift);
    if (!spills)
        return values;
    int64x2_t back = vreinterpretq_s64_s32(vaddq_s32(shuffle->shift, vdupq_n_s32(8)));
    return vorrq_u64(values,
                     vshlq_u64(vreinterpretq_u64_u8(tcb_shuffled_bytes(shuffle, in + 1)), back));
}

/* Widths up to 32. */
TCB_STEP void tcb_unpack_words(const uint8_t *in, unsigned bit, unsigned width, int32_t base,
                               int32_t *out, size_t groups, bool spills)
{
    tcb_unpack_shuffle shuffles[2] = {tcb_shuffle_words(bit, width),
                                      tcb_shuffle_words(bit + 4 * width, width)};
    uint32x4_t mask = vdupq_n_u32((uint32_t)tcb_low_bits(width));
    for (; groups > 0; groups--, in += width) {
        TCB_UNROLL
        for (size_t i = 0; i < 2; i++, out += 4) {
            uint32x4_t values = vandq_u32(tcb_extract_words(&shuffles[i], in, spills), mask);
            tcb_store_words(out, vaddq_u32(values, vdupq_n_u32((uint32_t)base)));
        }
    }
}

TCB_STEP void tcb_shuffle_eight_longs(tcb_unpack_shuffle *shuffles, unsigned bit, unsigned width)
{
    TCB_UNROLL
    for (unsigned i = 0; i < 4; i++)
        shuffles[i] = tcb_shuffle_longs(bit + 2 * i * width, width);
}

/* The low 32 bits of wider values. */
TCB_STEP void tcb_unpack_cut(const uint8_t *in, unsigned bit, unsigned width, int32_t base,
                             int32_t *out, size_t groups)
{
    tcb_unpack_shuffle shuffles[4];
    tcb_shuffle_eight_longs(shuffles, bit, width);
    for (; groups > 0; groups--, in += width) {
        TCB_UNROLL
        for (size_t i = 0; i < 4; i += 2, out += 4) {
            uint32x4_t values =
                vmovn_high_u64(vmovn_u64(tcb_extract_longs(&shuffles[i], in, false)),
                               tcb_extract_longs(&shuffles[i + 1], in, false));
            tcb_store_words(out, vaddq_u32(values, vdupq_n_u32((uint32_t)base)));
        }
    }
}

TCB_STEP void tcb_unpack_longs(const uint8_t *in, unsigned bit, unsigned width, int64_t base,
                               int64_t *out, size_t groups, bool spills)
{
    tcb_unpack_shuffle shuffles[4];
    tcb_shuffle_eight_longs(shuffles, bit, width);
    uint64x2_t mask = vdupq_n_u64(tcb_low_bits(width));
    for (; groups > 0; groups--, in += width) {
        TCB_UNROLL
        for (size_t i = 0; i < 4; i++, out += 2) {
            uint64x2_t values = vandq_u64(tcb_extract_longs(&shuffles[i], in, spills), mask);
            vst1q_s64(out, vreinterpretq_s64_u64(vaddq_u64(values, vdupq_n_u64((uint64_t)base))));
        }
    }
}

#endif

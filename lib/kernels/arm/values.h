/* NEON steps over decoded values. */
#ifndef TCB_KERNELS_ARM_VALUES_H
#define TCB_KERNELS_ARM_VALUES_H

#include "kernels/arm/neon.h"

/* The unsigned maximum of a multiple of 16 values. */
TCB_STEP uint32_t tcb_largest_of_sixteens(const int32_t *values, size_t count)
{
    uint32x4_t most = vdupq_n_u32(0);
    for (size_t i = 0; i < count; i += 16) {
        uint32x4_t a = vmaxq_u32(tcb_load_words(values + i), tcb_load_words(values + i + 4));
        uint32x4_t b = vmaxq_u32(tcb_load_words(values + i + 8), tcb_load_words(values + i + 12));
        most = vmaxq_u32(most, vmaxq_u32(a, b));
    }
    return vmaxvq_u32(most);
}

/* NEON has no gather. Loading two entries before storing them lets the stores be paired. */
TCB_STEP void tcb_gather_eight(const uint8_t *const *from, size_t width, uint8_t *out)
{
    TCB_UNROLL
    for (size_t i = 0; i < 8; i += 2, out += 2 * width) {
        uint8_t first[16], second[16];
        memcpy(first, from[i], width);
        memcpy(second, from[i + 1], width);
        memcpy(out, first, width);
        memcpy(out + width, second, width);
    }
}

/* The narrow_bytes kernel, for a multiple of 32 values. */
TCB_STEP bool tcb_narrow_thirty_twos(const int32_t *values, uint8_t *out, size_t count)
{
    uint8x16_t excess = vdupq_n_u8(0);
    for (size_t i = 0; i < count; i += 16) {
        uint8x16x4_t planes = vld4q_u8((const uint8_t *)(values + i));
        vst1q_u8(out + i, planes.val[0]);
        excess = vorrq_u8(vorrq_u8(excess, planes.val[1]), vorrq_u8(planes.val[2], planes.val[3]));
    }
    return tcb_is_zero(excess);
}

/* Four values, with `other` where nibble `index` of `bits` has a 0. */
TCB_STEP uint32x4_t tcb_present_or(const void *values, uint32_t bits, unsigned index,
                                   uint32x4_t other)
{
    uint32x4_t own = vshlq_u32((uint32x4_t){1, 2, 4, 8}, vdupq_n_s32((int32_t)index * 4));
    return vbslq_u32(vtstq_u32(vdupq_n_u32(bits), own), tcb_load_words(values), other);
}

/* The clear_absent kernel, for 64 values of 8 or 16 bytes. */
TCB_STEP void tcb_clear_sixty_four_wide(uint8_t *values, size_t width, const uint8_t *bits,
                                        const uint8_t *empty)
{
    uint8x16_t other = vcombine_u8(vld1_u8(empty), vld1_u8(empty + width - 8));
    uint64x2_t word = vdupq_n_u64(tcb_load_u64(bits));
    uint64x2_t own = vcombine_u64(vdup_n_u64(1), vdup_n_u64(16 / width));
    TCB_UNROLL
    for (size_t at = 0; at < 64 * width; at += 16) {
        uint8x16_t present = vreinterpretq_u8_u64(vtstq_u64(word, own));
        vst1q_u8(values + at, vbslq_u8(present, vld1q_u8(values + at), other));
        own = vshlq_u64(own, vdupq_n_s64(16 / (int64_t)width));
    }
}

/* The same for 64 values of 1 or 4 bytes. */
TCB_STEP void tcb_clear_sixty_four(uint8_t *values, size_t width, const uint8_t *bits,
                                   const uint8_t *empty)
{
    uint64_t word = tcb_load_u64(bits);
    TCB_UNROLL
    for (unsigned i = 0; i < 4 * width; i++, values += 16) {
        if (width == 1) {
            uint8x16_t spread = vcombine_u8(vdup_n_u8((uint8_t)(word >> i * 16)),
                                            vdup_n_u8((uint8_t)(word >> (i * 16 + 8))));
            vst1q_u8(values, vbslq_u8(vtstq_u8(spread, tcb_bit_weights()), vld1q_u8(values),
                                      vdupq_n_u8(*empty)));
        } else {
            tcb_store_words(values, tcb_present_or(values, (uint32_t)(word >> i / 8 * 32), i % 8,
                                                   vdupq_n_u32(tcb_load_u32(empty))));
        }
    }
}

#endif

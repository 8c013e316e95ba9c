/* The NEON steps for text. */
#ifndef TCB_KERNELS_ARM_TEXT_H
#define TCB_KERNELS_ARM_TEXT_H

#include "kernels/arm/neon.h"

TCB_STEP uint8x16_t tcb_utf8_faults(const uint8_t *text)
{
    uint8x16_t first = vld1q_u8(text - 1), second = vld1q_u8(text);
    uint8x16_t faults = vqtbl1q_u8(vld1q_u8(tcb_utf8_first_high), vshrq_n_u8(first, 4));
    faults = vandq_u8(faults,
                      vqtbl1q_u8(vld1q_u8(tcb_utf8_first_low), vandq_u8(first, vdupq_n_u8(0x0F))));
    faults = vandq_u8(faults, vqtbl1q_u8(vld1q_u8(tcb_utf8_second_high), vshrq_n_u8(second, 4)));
    uint8x16_t owed = vorrq_u8(vcgeq_u8(vld1q_u8(text - 2), vdupq_n_u8(0xE0)),
                               vcgeq_u8(vld1q_u8(text - 3), vdupq_n_u8(0xF0)));
    return veorq_u8(faults, vandq_u8(owed, vdupq_n_u8(0x80)));
}

/* Whether each of 32 bytes may follow the three before it, which are read too. */
TCB_STEP bool tcb_utf8_step(const uint8_t *text)
{
    uint8x16_t seen = vorrq_u8(vld1q_u8(text - 3), vorrq_u8(vld1q_u8(text), vld1q_u8(text + 16)));
    return vmaxvq_u8(seen) < 0x80 ||
           tcb_is_zero(vorrq_u8(tcb_utf8_faults(text), tcb_utf8_faults(text + 16)));
}

TCB_STEP uint8x16_t tcb_weigh_matches(uint8x16_t bytes, const uint8_t *wanted)
{
    uint8x16_t found = vdupq_n_u8(0);
    TCB_UNROLL
    for (size_t i = 0; i < TCB_MATCHED_BYTES; i++)
        found = vorrq_u8(found, vceqq_u8(bytes, vdupq_n_u8(wanted[i])));
    return vandq_u8(found, tcb_bit_weights());
}

TCB_STEP uint32_t tcb_match_step(const uint8_t *text, const uint8_t *wanted)
{
    uint8x16_t sums = vpaddq_u8(tcb_weigh_matches(vld1q_u8(text), wanted),
                                tcb_weigh_matches(vld1q_u8(text + 16), wanted));
    sums = vpaddq_u8(sums, sums);
    return vgetq_lane_u32(vreinterpretq_u32_u8(vpaddq_u8(sums, sums)), 0);
}

#endif

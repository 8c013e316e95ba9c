/* Short names for what all the NEON steps need. */
#ifndef TCB_KERNELS_ARM_NEON_H
#define TCB_KERNELS_ARM_NEON_H

#include <arm_neon.h>

#include "kernels/scalar.h"
#include "kernels/simd/tables.h"

/* Loading as bytes asks for no alignment. */
TCB_STEP uint32x4_t tcb_load_words(const void *from)
{
    return vreinterpretq_u32_u8(vld1q_u8(from));
}

TCB_STEP void tcb_store_words(void *to, uint32x4_t words)
{
    vst1q_u8(to, vreinterpretq_u8_u32(words));
}

TCB_STEP bool tcb_is_zero(uint8x16_t bytes)
{
    return vmaxvq_u32(vreinterpretq_u32_u8(bytes)) == 0;
}

/* Byte i holds bit i % 8. */
TCB_STEP uint8x16_t tcb_bit_weights(void)
{
    return vreinterpretq_u8_u64(vdupq_n_u64(UINT64_C(0x8040201008040201)));
}

TCB_STEP uint8x8_t tcb_places_of(unsigned byte)
{
    return vcreate_u8(tcb_bit_places[byte]);
}

#endif

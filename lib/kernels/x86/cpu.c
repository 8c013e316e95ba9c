/* Which of the x86 variants this processor and its system can run. */
#include "kernels/variants.h"

#ifdef TCB_AVX2

enum { CPUID_EAX, CPUID_EBX, CPUID_ECX };

/* The bits are those of Intel's manual, volume 2A, under CPUID. */
enum { LEAF1_POPCNT = 1 << 23, LEAF1_OSXSAVE = 1 << 27, LEAF1_AVX = 1 << 28 };
enum { LEAF7_BMI1 = 1 << 3, LEAF7_AVX2 = 1 << 5, LEAF7_BMI2 = 1 << 8 };
#define LEAF7_AVX512_F_DQ_BW_VL (1U << 16 | 1U << 17 | 1U << 30 | 1U << 31)
/* In ECX. They also rule out the early processors whose clocks AVX-512 slows most. */
enum { LEAF7_VBMI = 1 << 1, LEAF7_VBMI2 = 1 << 6, LEAF7_VPOPCNTDQ = 1 << 14 };
enum { SAVES_YMM = 0x06, SAVES_ZMM = 0xE0 };

static bool has_all_bits(int bits, uint32_t wanted)
{
    return ((uint32_t)bits & wanted) == wanted;
}

size_t tcb_usable_x86_variants(void)
{
    int leaf0[4], leaf1[4], leaf7[4];
    tcb_cpuid(0, leaf0);
    tcb_cpuid(1, leaf1);
    if (leaf0[CPUID_EAX] < 7 ||
        !has_all_bits(leaf1[CPUID_ECX], LEAF1_POPCNT | LEAF1_OSXSAVE | LEAF1_AVX))
        return 0;
    tcb_cpuid(7, leaf7);
    int saved = (int)tcb_saved_registers();
    bool avx2 = has_all_bits(saved, SAVES_YMM) &&
                has_all_bits(leaf7[CPUID_EBX], LEAF7_BMI1 | LEAF7_AVX2 | LEAF7_BMI2);
    bool avx512 = has_all_bits(saved, SAVES_ZMM) &&
                  has_all_bits(leaf7[CPUID_EBX], LEAF7_AVX512_F_DQ_BW_VL) &&
                  has_all_bits(leaf7[CPUID_ECX], LEAF7_VBMI | LEAF7_VBMI2 | LEAF7_VPOPCNTDQ);
    return !avx2 ? 0 : avx512 ? 2 : 1;
}

#endif

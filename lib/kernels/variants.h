/* The functions behind each table: kernel K of variant V is tcb_V_K.
 *
 * A build has the portable variant and at most one "simd" variant. The loops, margins and tails of
 * the latter are in simd/, and are the same everywhere; the steps that they repeat are in x86/ or
 * arm/, under the same names. Rare cases and short tails go to the portable kernels. */
#ifndef TCB_KERNELS_VARIANTS_H
#define TCB_KERNELS_VARIANTS_H

#include "kernels/kernels.h"
#include "os/platform.h"

#if defined(__x86_64__) && !defined(TCB_AVX_IS_UNSAFE)
#define TCB_AVX2 1
#define TCB_SIMD_NAME "avx2"
#define TCB_SIMD __attribute__((target("avx2,bmi,bmi2,popcnt")))
#elif defined(__aarch64__) && defined(__ARM_NEON)
#define TCB_NEON 1
#define TCB_SIMD_NAME "neon"
#define TCB_SIMD
#endif

#define TCB_STEP TCB_INLINE TCB_SIMD
#define TCB_UNROLL _Pragma("GCC unroll 16")

/* clang-format off */
#define TCB_EACH_KERNEL(apply, variant) \
    apply(variant, decode_varints) \
    apply(variant, skip_varints) \
    apply(variant, prefix_sum) \
    apply(variant, decode_runs) \
    apply(variant, skip_runs) \
    apply(variant, fill32) \
    apply(variant, unpack32) \
    apply(variant, unpack64) \
    apply(variant, all_below) \
    apply(variant, gather) \
    apply(variant, narrow_bytes) \
    apply(variant, clear_absent) \
    apply(variant, summarize32) \
    apply(variant, summarize_packed) \
    apply(variant, is_utf8) \
    apply(variant, checksum) \
    apply(variant, count_bits) \
    apply(variant, find_bit) \
    apply(variant, list_bits) \
    apply(variant, combine_bits)
/* clang-format on */

#define TCB_DECLARE_KERNEL(variant, kernel)                                                        \
    __typeof__(*((tcb_kernel_table *)NULL)->kernel) tcb_##variant##_##kernel;

TCB_EACH_KERNEL(TCB_DECLARE_KERNEL, portable)
TCB_EACH_KERNEL(TCB_DECLARE_KERNEL, simd)

#endif

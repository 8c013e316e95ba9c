/* The functions behind each table: kernel K of variant V is tcb_V_K.
 *
 *     portable --- simd -+- avx2 --- avx512
 *                        +- neon
 *
 * A variant lists the kernels that it has, and inherits the rest from its left. "simd" is what AVX2
 * and NEON have in common: the loops, margins and tails in simd/, over steps that x86/ and arm/
 * define under the same names. Rare cases and short tails go to the portable kernels.
 *
 * A new kernel needs a member in kernels.h, a function in portable/, and a line in the list of the
 * first variant that has a version of its own. */
#ifndef TCB_KERNELS_VARIANTS_H
#define TCB_KERNELS_VARIANTS_H

#include "kernels/kernels.h"
#include "os/platform.h"

#if defined(TCB_X86_64) && !defined(TCB_AVX_IS_UNSAFE)
#define TCB_AVX2 1
#define TCB_SIMD TCB_TARGET("avx2,bmi,bmi2,popcnt")
#define TCB_AVX512                                                                                 \
    TCB_TARGET("avx2,bmi,bmi2,popcnt,avx512f,avx512bw,avx512dq,avx512vl,avx512vbmi,avx512vbmi2,"   \
               "avx512vpopcntdq" TCB_512_BIT_REGISTERS)
#elif defined(__aarch64__) && defined(__ARM_NEON)
#define TCB_NEON 1
#define TCB_SIMD
#endif

#define TCB_STEP TCB_INLINE TCB_SIMD

/* clang-format off */
#define TCB_SIMD_KERNELS(apply, variant) \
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
    apply(variant, summarize) \
    apply(variant, summarize_reals) \
    apply(variant, match) \
    apply(variant, is_utf8) \
    apply(variant, match_bytes) \
    apply(variant, count_bits) \
    apply(variant, find_bit) \
    apply(variant, list_bits) \
    apply(variant, combine_bits)

#define TCB_AVX2_KERNELS(apply, variant) \
    apply(variant, match_codes) \
    apply(variant, cell_reader) \
    apply(variant, gather_slots) \
    apply(variant, gather_numbers) \
    apply(variant, gather_spans) \
    apply(variant, gather_bits) \
    apply(variant, fill) \
    apply(variant, expand_runs) \
    apply(variant, checksum) \
    apply(variant, checksum_before)

#define TCB_AVX512_KERNELS(apply, variant) \
    apply(variant, decode_varints) \
    apply(variant, gather) \
    apply(variant, gather_slots) \
    apply(variant, gather_numbers) \
    apply(variant, gather_spans) \
    apply(variant, fill) \
    apply(variant, clear_absent) \
    apply(variant, expand_runs) \
    apply(variant, unpack32) \
    apply(variant, unpack64) \
    apply(variant, summarize) \
    apply(variant, summarize_reals) \
    apply(variant, match) \
    apply(variant, checksum) \
    apply(variant, checksum_before) \
    apply(variant, count_bits) \
    apply(variant, list_bits)

#define TCB_ALL_KERNELS(apply, variant) \
    TCB_SIMD_KERNELS(apply, variant) \
    TCB_AVX2_KERNELS(apply, variant)
/* clang-format on */

#define TCB_DECLARE_KERNEL(variant, kernel)                                                        \
    TCB_TYPEOF(*((tcb_kernel_table *)NULL)->kernel) tcb_##variant##_##kernel;

TCB_ALL_KERNELS(TCB_DECLARE_KERNEL, portable)
TCB_SIMD_KERNELS(TCB_DECLARE_KERNEL, simd)
TCB_AVX2_KERNELS(TCB_DECLARE_KERNEL, avx2)
TCB_AVX512_KERNELS(TCB_DECLARE_KERNEL, avx512)

/* How many variants after the portable one this processor can run. */
size_t tcb_usable_x86_variants(void);

#endif

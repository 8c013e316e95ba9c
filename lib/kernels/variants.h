/* The functions behind each table: kernel K of variant V is tcb_V_K. Vector kernels hand their
 * tails and rare cases to the portable ones. */
#ifndef TCB_KERNELS_VARIANTS_H
#define TCB_KERNELS_VARIANTS_H

#include "kernels/kernels.h"

#define TCB_EACH_KERNEL(apply, variant)                                                            \
    apply(variant, decode_varints) apply(variant, skip_varints) apply(variant, prefix_sum)         \
        apply(variant, decode_runs) apply(variant, skip_runs) apply(variant, fill32)               \
            apply(variant, unpack32) apply(variant, unpack64) apply(variant, all_below)            \
                apply(variant, gather) apply(variant, narrow_bytes) apply(variant, clear_absent)   \
                    apply(variant, summarize32) apply(variant, is_utf8) apply(variant, checksum)   \
                        apply(variant, count_bits) apply(variant, find_bit)                        \
                            apply(variant, list_bits) apply(variant, combine_bits)

#define TCB_DECLARE_KERNEL(variant, kernel)                                                        \
    __typeof__(*((tcb_kernel_table *)NULL)->kernel) tcb_##variant##_##kernel;

TCB_EACH_KERNEL(TCB_DECLARE_KERNEL, portable)

#endif

/* The table of each variant, and the choice between them. */
#include <stdlib.h>

#include "kernels/variants.h"

#define KERNEL_ENTRY(variant, kernel) .kernel = tcb_##variant##_##kernel,

/* A table lists its ancestors' kernels and then its own, which replace them. */
#define PORTABLE_ENTRIES TCB_ALL_KERNELS(KERNEL_ENTRY, portable)
#define SIMD_ENTRIES PORTABLE_ENTRIES TCB_SIMD_KERNELS(KERNEL_ENTRY, simd)
#define AVX2_ENTRIES SIMD_ENTRIES TCB_AVX2_KERNELS(KERNEL_ENTRY, avx2)
#define AVX512_ENTRIES AVX2_ENTRIES TCB_AVX512_KERNELS(KERNEL_ENTRY, avx512)

/* From the slowest to the fastest. A processor that can run one can run all before it. */
TCB_BEGIN_OVERRIDES
static const tcb_kernel_table kernel_variants[] = {
    {.name = "portable", PORTABLE_ENTRIES},
#if defined(TCB_AVX2)
    {.name = "avx2", AVX2_ENTRIES},
    {.name = "avx512", AVX512_ENTRIES},
#elif defined(TCB_NEON)
    {.name = "neon", SIMD_ENTRIES},
#endif
};
TCB_END_OVERRIDES

const tcb_kernel_table *_Atomic tcb_chosen_kernels;

static size_t usable_variant_count(void)
{
#ifdef TCB_AVX2
    return 1 + tcb_usable_x86_variants();
#else
    return TCB_COUNT_OF(kernel_variants);
#endif
}

const tcb_kernel_table *tcb_kernel_variant(size_t index)
{
    return index < usable_variant_count() ? &kernel_variants[index] : NULL;
}

/* Threads that race here store the same answer. */
const tcb_kernel_table *tcb_choose_kernels(void)
{
    const char *forced = getenv("TCB_KERNELS");
    const tcb_kernel_table *best = &kernel_variants[usable_variant_count() - 1];
    for (const tcb_kernel_table *variant = kernel_variants; forced && variant < best; variant++)
        if (strcmp(forced, variant->name) == 0)
            best = variant;
    atomic_store_explicit(&tcb_chosen_kernels, best, memory_order_release);
    return best;
}

const char *tcb_kernel_name(void)
{
    return tcb_kernels()->name;
}

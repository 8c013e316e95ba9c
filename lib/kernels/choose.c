/* The tables, and the choice between them. */
#include <stdlib.h>

#include "kernels/variants.h"

#define KERNEL_ENTRY(variant, kernel) .kernel = tcb_##variant##_##kernel,

static const tcb_kernel_table portable_kernels = {.name = "portable",
                                                  TCB_EACH_KERNEL(KERNEL_ENTRY, portable)};

#ifdef TCB_SIMD
static const tcb_kernel_table simd_kernels = {.name = TCB_SIMD_NAME,
                                              TCB_EACH_KERNEL(KERNEL_ENTRY, simd)};
#endif

const tcb_kernel_table *_Atomic tcb_chosen_kernels;

static const tcb_kernel_table *usable_simd_kernels(void)
{
#if defined(TCB_AVX2)
    __builtin_cpu_init();
    bool usable = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi") &&
                  __builtin_cpu_supports("bmi2") && __builtin_cpu_supports("popcnt");
    return usable ? &simd_kernels : NULL;
#elif defined(TCB_NEON)
    return &simd_kernels;
#else
    return NULL;
#endif
}

const tcb_kernel_table *tcb_kernel_variant(size_t index)
{
    return index == 0 ? &portable_kernels : index == 1 ? usable_simd_kernels() : NULL;
}

/* Threads that race here store the same answer. */
const tcb_kernel_table *tcb_choose_kernels(void)
{
    const char *forced = getenv("TCB_KERNELS");
    const tcb_kernel_table *best = usable_simd_kernels();
    if (!best || (forced && strcmp(forced, portable_kernels.name) == 0))
        best = &portable_kernels;
    atomic_store_explicit(&tcb_chosen_kernels, best, memory_order_release);
    return best;
}

const char *tcb_kernel_name(void)
{
    return tcb_kernels()->name;
}

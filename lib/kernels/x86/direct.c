/* Direct access with POPCNT and the shifts of BMI2, and AVX2 steps for the commonest stages. */
#include "kernels/variants.h"

#ifdef TCB_AVX2
#include "kernels/x86/direct.h"

#define TCB_DIRECT(name) tcb_avx2_##name
#define TCB_DIRECT_TARGET TCB_SIMD
#define TCB_DIRECT_STEPS
#include "kernels/cells_template.h"
#include "kernels/stages_template.h"
#undef TCB_DIRECT
#undef TCB_DIRECT_TARGET
#undef TCB_DIRECT_STEPS
#endif

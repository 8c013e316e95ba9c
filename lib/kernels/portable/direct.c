/* Direct access, for any processor. */
#include "kernels/variants.h"

#define TCB_DIRECT(name) tcb_portable_##name
#define TCB_DIRECT_TARGET
#include "kernels/cells_template.h"
#include "kernels/stages_template.h"
#undef TCB_DIRECT
#undef TCB_DIRECT_TARGET

/* The order in which every variant adds up reals, so that their sums agree bit for bit.
 *
 * Value i is added to lane i % TCB_SUM_LANES, as a double. The lanes are then halved until one is
 * left. A variant fills the lanes from whole rows of them, and tcb_finish_reals() does the rest. */
#ifndef TCB_KERNELS_REALS_H
#define TCB_KERNELS_REALS_H

#include <math.h>

#include "kernels/scalar.h"

enum { TCB_SUM_LANES = 32 };

typedef struct tcb_real_lanes {
    double sums[TCB_SUM_LANES];
    double min, max;
} tcb_real_lanes;

/* Adds the values from index `done` on, and reduces the lanes. */
TCB_INLINE tcb_real_summary tcb_finish_reals(tcb_real_lanes *lanes, const tcb_numbers *reals,
                                             const uint8_t *bits, size_t done)
{
    double min = lanes->min, max = lanes->max;
    for (size_t i = done; i < reals->count; i++) {
        if (!tcb_bit(bits, i))
            continue;
        double value = tcb_load_real(reals->bytes + i * (reals->width / 8), reals->width);
        lanes->sums[i % TCB_SUM_LANES] += value;
        min = TCB_MIN(value, min);
        max = TCB_MAX(value, max);
    }
    TCB_UNROLL
    for (size_t half = TCB_SUM_LANES / 2; half; half /= 2)
        for (size_t i = 0; i < half; i++)
            lanes->sums[i] += lanes->sums[i + half];
    /* Which zero wins a comparison differs between variants. Adding 0 makes either one +0. */
    return (tcb_real_summary){min + 0.0, max + 0.0, lanes->sums[0]};
}

#endif

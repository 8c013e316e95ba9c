/* Powers of ten in binary, for turning floats into digits and back. */
#ifndef TOOLS_TEXT_POWERS_H
#define TOOLS_TEXT_POWERS_H

#include "base/compiler.h"

typedef struct wide {
    uint64_t high;
    uint64_t low;
} wide;

enum { LEAST_POWER = -292, MOST_POWER = 324 };

extern const wide powers_of_ten[MOST_POWER - LEAST_POWER + 1];

/* The leading 128 bits of 10^power, rounded up. */
static inline wide power_of_ten(int power)
{
    return powers_of_ten[power - LEAST_POWER];
}

/* The place of the leading bit of 10^power, by a fixed-point log2(10) that is exact in the floor.
 */
static inline int binary_exponent_of(int power)
{
    return power * 1741647 >> 19;
}

static inline wide multiply_wide(uint64_t a, uint64_t b)
{
    wide product;
    product.low = tcb_mul_wide(a, b, &product.high);
    return product;
}

#endif

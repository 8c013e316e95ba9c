/* Powers of ten in binary, for turning floats into digits and back. */
#ifndef TOOLS_TEXT_POWERS_H
#define TOOLS_TEXT_POWERS_H

#include <stdint.h>

typedef struct wide {
    uint64_t high;
    uint64_t low;
} wide;

enum { LEAST_POWER = -292, MOST_POWER = 324 };

extern wide known_powers[MOST_POWER - LEAST_POWER + 1];
wide compute_power(int power);

/* The leading 128 bits of 10^power, rounded up. A column needs few of the powers, so they are
 * worked out on first use. */
static inline wide power_of_ten(int power)
{
    wide *entry = &known_powers[power - LEAST_POWER];
    if (!entry->high)
        *entry = compute_power(power);
    return *entry;
}

/* The place of its leading bit, by a fixed-point log2(10) that is exact in the floor. */
static inline int binary_exponent_of(int power)
{
    return power * 1741647 >> 19;
}

static inline wide multiply_wide(uint64_t a, uint64_t b)
{
#ifdef __SIZEOF_INT128__
    return (wide){(uint64_t)((__uint128_t)a * b >> 64), a * b};
#else
    uint64_t low = (a & UINT32_MAX) * (b & UINT32_MAX);
    uint64_t middle = (a >> 32) * (b & UINT32_MAX) + (low >> 32);
    uint64_t other = (a & UINT32_MAX) * (b >> 32) + (middle & UINT32_MAX);
    return (wide){(a >> 32) * (b >> 32) + (middle >> 32) + (other >> 32), a * b};
#endif
}

#endif

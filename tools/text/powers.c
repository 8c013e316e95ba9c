#include "text/powers.h"

#include <stdbool.h>

wide known_powers[MOST_POWER - LEAST_POWER + 1];

/* A fixed-point number with room for 5^324, and for 128 exact bits of 5^-292. */
enum { LIMBS = 52, UNITS_LIMB = 27 };

static void multiply_by_five(uint32_t *limbs)
{
    uint64_t carry = 0;
    for (int i = 0; i < LIMBS; i++, carry >>= 32) {
        carry += (uint64_t)limbs[i] * 5;
        limbs[i] = (uint32_t)carry;
    }
}

static void divide_by_five(uint32_t *limbs)
{
    uint64_t rest = 0;
    for (int i = LIMBS - 1; i >= 0; i--, rest %= 5) {
        rest = rest << 32 | limbs[i];
        limbs[i] = (uint32_t)(rest / 5);
    }
}

/* The bits of 10^power are those of 5^power. */
wide compute_power(int power)
{
    uint32_t limbs[LIMBS] = {[UNITS_LIMB] = 1};
    for (int i = 0; i < power; i++)
        multiply_by_five(limbs);
    for (int i = 0; i > power; i--)
        divide_by_five(limbs);
    wide bits = {0, 0};
    for (int at = LIMBS * 32 - 1; !(bits.high >> 63); at--) {
        uint64_t bit = limbs[at / 32] >> (at % 32) & 1;
        bits = (wide){bits.high << 1 | bits.low >> 63, bits.low << 1 | bit};
    }
    bool exact = power >= 0 && power <= 55; /* 5^55 < 2^128 */
    bits.low += !exact;
    return bits;
}

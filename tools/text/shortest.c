/* Raffaello Giulietti's Schubfach method: scale the number's rounding interval by a power of ten
 * so that it holds at least one integer and at most one multiple of ten, and pick among those. */
#include "text/shortest.h"

#include <stdbool.h>

#include "text/powers.h"

/* power * factor / 2^128, made odd unless it is exact. */
static inline uint64_t scale(wide power, uint64_t factor)
{
    wide product = multiply_wide(power.high, factor);
    uint64_t low = product.low + multiply_wide(power.low, factor).high;
    return (product.high + (low < product.low)) | (low > 1);
}

/* For significand * 2^exponent. Below a power of two, the neighbour is half as far. */
static scaled_digits choose_digits(uint64_t significand, int exponent, bool narrow_below)
{
    /* Fixed-point log10(2) and log10(4/3), exact in the floor over this range. */
    int power = (exponent * 1262611 - (narrow_below ? 524031 : 0)) >> 22;
    int shift = exponent + binary_exponent_of(-power) + 1;
    wide ten = power_of_ten(-power);

    /* In quarters. Ties round to even, so an odd significand does not own its interval's ends. */
    uint64_t open = significand & 1;
    uint64_t least = scale(ten, (4 * significand - 2 + narrow_below) << shift) + open;
    uint64_t value = scale(ten, 4 * significand << shift);
    uint64_t most = scale(ten, (4 * significand + 2) << shift) - open;

    uint64_t units = value / 4;
    uint64_t tens = units / 10;
    bool up = 40 * tens + 40 <= most;
    if (tens && (least <= 40 * tens) != up)
        return (scaled_digits){tens + up, power + 1};
    up = 4 * units + 4 <= most;
    if ((least <= 4 * units) == up)
        up = value % 4 > 2 || (value % 4 == 2 && units % 2);
    return (scaled_digits){units + up, power};
}

scaled_digits shortest_decimal(uint64_t fraction, int biased_exponent, int fraction_bits, int bias)
{
    if (!biased_exponent)
        return choose_digits(fraction, 1 - bias - fraction_bits, false);
    uint64_t significand = fraction | UINT64_C(1) << fraction_bits;
    int exponent = biased_exponent - bias - fraction_bits;
    if (exponent <= 0 && (int)tcb_lowest_bit(significand) >= -exponent)
        return (scaled_digits){significand >> -exponent, 0};
    return choose_digits(significand, exponent, !fraction && biased_exponent > 1);
}

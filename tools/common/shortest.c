/* Raffaello Giulietti's Schubfach method: scale the number's rounding interval by a power of ten
 * so that it holds at least one integer and at most one multiple of ten, and pick among those. */
#include "common/shortest.h"

#include <stdbool.h>

typedef struct wide {
    uint64_t high;
    uint64_t low;
} wide;

enum { LEAST_POWER = -292, MOST_POWER = 324 };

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

/* The leading 128 bits of 10^power, rounded up. They are those of 5^power. */
static wide compute_power(int power)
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

/* A column needs few of the powers, so they are worked out on first use. */
static wide power_of_ten(int power)
{
    static wide known[MOST_POWER - LEAST_POWER + 1];
    wide *entry = &known[power - LEAST_POWER];
    if (!entry->high)
        *entry = compute_power(power);
    return *entry;
}

static inline wide multiply(uint64_t a, uint64_t b)
{
    uint64_t low = (a & UINT32_MAX) * (b & UINT32_MAX);
    uint64_t middle = (a >> 32) * (b & UINT32_MAX) + (low >> 32);
    uint64_t other = (a & UINT32_MAX) * (b >> 32) + (middle & UINT32_MAX);
    return (wide){(a >> 32) * (b >> 32) + (middle >> 32) + (other >> 32), a * b};
}

/* power * factor / 2^128, made odd unless it is exact. */
static inline uint64_t scale(wide power, uint64_t factor)
{
    wide product = multiply(power.high, factor);
    uint64_t low = product.low + multiply(power.low, factor).high;
    return (product.high + (low < product.low)) | (low > 1);
}

/* For significand * 2^exponent. Below a power of two, the neighbour is half as far. */
static scaled_digits choose_digits(uint64_t significand, int exponent, bool narrow_below)
{
    /* Fixed-point log10(2), log10(4/3) and log2(10), exact in the floor over this range. */
    int power = (exponent * 1262611 - (narrow_below ? 524031 : 0)) >> 22;
    int shift = exponent + (-power * 1741647 >> 19) + 1;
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
    if (exponent <= 0 && __builtin_ctzll(significand) >= -exponent)
        return (scaled_digits){significand >> -exponent, 0};
    return choose_digits(significand, exponent, !fraction && biased_exponent > 1);
}

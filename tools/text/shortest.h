/* The shortest decimal that reads back as a given binary float. */
#ifndef TOOLS_TEXT_SHORTEST_H
#define TOOLS_TEXT_SHORTEST_H

#include <stdint.h>

/* digits * 10^exponent. `digits` may end in zeros. */
typedef struct scaled_digits {
    uint64_t digits;
    int exponent;
} scaled_digits;

/* For the IEEE 754 fields of a finite number that is not zero. Of several shortest, the nearest. */
scaled_digits shortest_decimal(uint64_t fraction, int biased_exponent, int fraction_bits, int bias);

#endif

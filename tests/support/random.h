/* Seeded random numbers. They need no Check, so fuzzers and cross builds can use them. */
#ifndef TESTS_SUPPORT_RANDOM_H
#define TESTS_SUPPORT_RANDOM_H

#include <stddef.h>
#include <stdint.h>

/* Any state is a good one. */
typedef struct test_random {
    uint64_t state;
} test_random;

/* TCB_TEST_SEED, or 1. */
uint64_t test_seed(void);

/* Starts from the seed; `stream` tells tests apart. */
test_random test_random_start(uint64_t stream);
uint64_t test_random_next(test_random *random);
size_t test_random_below(test_random *random, size_t limit);

#endif

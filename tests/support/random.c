#include "support/random.h"

#include <stdlib.h>

uint64_t test_seed(void)
{
    const char *text = getenv("TCB_TEST_SEED");
    return text ? strtoull(text, NULL, 10) : 1;
}

test_random test_random_start(uint64_t stream)
{
    return (test_random){test_seed() << 32 ^ stream};
}

/* SplitMix64. */
uint64_t test_random_next(test_random *random)
{
    uint64_t z = random->state += UINT64_C(0x9E3779B97F4A7C15);
    z = (z ^ z >> 30) * UINT64_C(0xBF58476D1CE4E5B9);
    z = (z ^ z >> 27) * UINT64_C(0x94D049BB133111EB);
    return z ^ z >> 31;
}

size_t test_random_below(test_random *random, size_t limit)
{
    return (size_t)(test_random_next(random) % limit);
}

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "support/test.h"

_Thread_local tcb_error test_error;

static uint64_t seed(void)
{
    const char *text = getenv("TCB_TEST_SEED");
    return text ? strtoull(text, NULL, 10) : 1;
}

test_random test_random_start(uint64_t stream)
{
    return (test_random){seed() << 32 ^ stream};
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

int main(void)
{
    /* The timeout is there to catch hangs, not slow machines or sanitizers. */
    setenv("CK_DEFAULT_TIMEOUT", "300", 0);
    printf("seed %" PRIu64 "\n", seed());
    SRunner *runner = srunner_create(test_suite());
    srunner_run_all(runner, CK_ENV);
    int failed = srunner_ntests_failed(runner);
    srunner_free(runner);
    return failed ? EXIT_FAILURE : EXIT_SUCCESS;
}

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "support/test.h"

_Thread_local tcb_error test_error;

int main(void)
{
    /* The timeout is there to catch hangs, not slow machines or sanitizers. */
    setenv("CK_DEFAULT_TIMEOUT", "300", 0);
    printf("seed %" PRIu64 "\n", test_seed());
    SRunner *runner = srunner_create(test_suite());
    srunner_run_all(runner, CK_ENV);
    int failed = srunner_ntests_failed(runner);
    srunner_free(runner);
    return failed ? EXIT_FAILURE : EXIT_SUCCESS;
}

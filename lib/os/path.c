#include "os/path.h"

#include "base/arith.h"

/* Systems stamp files from a clock that ticks at least every 16 ms. A file system that keeps no
 * fractions may round to 2 s. */
#define FINE_TIME_STEP (TCB_SECOND_IN_NANOSECONDS / 50)
#define COARSE_TIME_STEP (3 * TCB_SECOND_IN_NANOSECONDS)

bool tcb_os_is_recent(const tcb_file_identity *identity)
{
    uint64_t now = tcb_os_now();
    uint64_t then = identity->changed;
    uint64_t step = then % TCB_SECOND_IN_NANOSECONDS ? FINE_TIME_STEP : COARSE_TIME_STEP;
    return TCB_MAX(now, then) - TCB_MIN(now, then) < step;
}

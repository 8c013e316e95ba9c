/* An allocator that counts, and that can refuse one request. Threads may share it. */
#ifndef TESTS_SUPPORT_COUNTING_ALLOCATOR_H
#define TESTS_SUPPORT_COUNTING_ALLOCATOR_H

#include <stdatomic.h>

#include "support/test.h"

typedef struct test_allocations {
    _Atomic size_t held;     /* bytes */
    _Atomic size_t requests; /* so far */
    size_t refused;          /* the number of the request to refuse, from 1; 0 for none */
    /* Unless NULL, TCB_KEY_SIZE bytes that fail the test if they are found in released memory. */
    const uint8_t *secret;
} test_allocations;

tcb_allocator test_counting_allocator(test_allocations *allocations);

/* Runs `attempt` with its first request refused, then its second, and so on until none is. Each
 * run must release all it took and give TCB_OK or TCB_ERR_MEMORY; the last, TCB_OK. */
void test_refuse_each_request(tcb_status (*attempt)(const tcb_allocator *allocator));

#endif

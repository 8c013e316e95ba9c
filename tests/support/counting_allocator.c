#include "support/counting_allocator.h"

#include <stdlib.h>

static void *allocate_counted(void *context, size_t size)
{
    test_allocations *allocations = context;
    if (++allocations->requests == allocations->refused)
        return NULL;
    allocations->held += size;
    return allocations->secret ? calloc(1, size) : malloc(size);
}

static void release_counted(void *context, void *memory, size_t size)
{
    test_allocations *allocations = context;
    for (size_t at = 0; allocations->secret && at + TCB_KEY_SIZE <= size; at++)
        require(memcmp((const uint8_t *)memory + at, allocations->secret, TCB_KEY_SIZE) != 0);
    allocations->held -= size;
    free(memory);
}

tcb_allocator test_counting_allocator(test_allocations *allocations)
{
    return (tcb_allocator){allocate_counted, release_counted, allocations};
}

void test_refuse_each_request(tcb_status (*attempt)(const tcb_allocator *allocator))
{
    for (size_t refused = 1;; refused++) {
        test_allocations allocations = {.refused = refused};
        tcb_allocator allocator = test_counting_allocator(&allocations);
        tcb_status status = attempt(&allocator);
        require(allocations.held == 0);
        if (allocations.requests < refused) {
            assert_ok(status);
            require(refused > 1);
            return;
        }
        if (status != TCB_OK)
            assert_status(status, TCB_ERR_MEMORY);
    }
}

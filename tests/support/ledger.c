#include "support/ledger.h"

#include <stdlib.h>

static void *allocate_on_ledger(void *context, size_t size)
{
    test_ledger *ledger = context;
    if (++ledger->requests == ledger->refused)
        return NULL;
    ledger->held += size;
    return ledger->secret ? calloc(1, size) : malloc(size);
}

static void release_on_ledger(void *context, void *memory, size_t size)
{
    test_ledger *ledger = context;
    for (size_t at = 0; ledger->secret && at + TCB_KEY_SIZE <= size; at++)
        require(memcmp((const uint8_t *)memory + at, ledger->secret, TCB_KEY_SIZE) != 0);
    ledger->held -= size;
    free(memory);
}

tcb_allocator test_ledger_allocator(test_ledger *ledger)
{
    return (tcb_allocator){allocate_on_ledger, release_on_ledger, ledger};
}

void test_refuse_each_request(tcb_status (*attempt)(const tcb_allocator *allocator))
{
    for (size_t refused = 1;; refused++) {
        test_ledger ledger = {.refused = refused};
        tcb_allocator allocator = test_ledger_allocator(&ledger);
        tcb_status status = attempt(&allocator);
        require(ledger.held == 0);
        if (ledger.requests < refused) {
            assert_ok(status);
            require(refused > 1);
            return;
        }
        if (status != TCB_OK)
            assert_status(status, TCB_ERR_MEMORY);
    }
}

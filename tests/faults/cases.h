#ifndef TESTS_FAULTS_CASES_H
#define TESTS_FAULTS_CASES_H

#include "support/digests.h"
#include "support/test.h"
#include "tcbmap/crypto.h"

TCase *damage_case(void);
TCase *live_case(void);
TCase *memory_case(void);
TCase *calls_case(void);

/* For tables of up to a few thousand items. Its allocator gives memory full of junk. */
test_digester start_digester(uint64_t stream);

/* The digest of a path that must succeed. */
uint64_t digest_of(const tcb_column *column, unsigned path);

/* A read-only copy that starts or ends at an unreadable page, and the same memory at a second
 * address for changing it. It lasts until the next call. */
typedef struct fenced_bytes {
    const uint8_t *data;
    uint8_t *writable;
    size_t size;
} fenced_bytes;

fenced_bytes fence_in(tcb_bytes bytes, bool at_end);

#endif

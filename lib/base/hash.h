/* XXH3, inlined. This is the one place that includes xxhash.h. */
#ifndef TCB_BASE_HASH_H
#define TCB_BASE_HASH_H

#define XXH_INLINE_ALL
#include <xxhash.h>

#if XXH_VERSION_NUMBER < 800
#error "xxHash 0.8.0 or later is needed: the XXH3 of earlier versions gives other checksums"
#endif

/* For keys. Long inputs go faster through the `checksum` kernel. */
static inline uint64_t tcb_hash(const void *bytes, size_t size, uint64_t seed)
{
    return XXH3_64bits_withSeed(bytes, size, seed);
}

#endif

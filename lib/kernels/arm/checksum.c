/* XXH3 with NEON, which xxhash.h uses of its own accord. */
#include "kernels/variants.h"

#ifdef TCB_NEON

uint64_t tcb_simd_checksum(const uint8_t *bytes, size_t size)
{
    return tcb_portable_checksum(bytes, size);
}

#endif

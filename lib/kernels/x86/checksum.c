/* XXH3 with AVX2. */
#include "kernels/variants.h"

#ifdef TCB_AVX2

/* These make xxhash.h compile its AVX2 steps without -mavx2, as its own dispatcher does. They come
 * too late if the sources are joined into one file and another has included it first. */
#ifndef TCB_BASE_HASH_H
#include "kernels/x86/avx2.h"
#define XXH_DISPATCH_AVX2 1
#define XXH_TARGET_AVX2 TCB_SIMD
#define XXH_ACC_ALIGN 32
#endif

#include "base/hash.h"

/* xxHash's AVX2 steps are private, so they are used only in versions known to have them. */
#if defined(XXH_DISPATCH_AVX2) && XXH_VERSION_NUMBER == 801
#define CHECKSUM_ACCUMULATE XXH3_accumulate_512_avx2
#elif defined(XXH_DISPATCH_AVX2) && XXH_VERSION_NUMBER >= 802 && XXH_VERSION_NUMBER <= 803
#define CHECKSUM_ACCUMULATE XXH3_accumulate_avx2
#endif

TCB_SIMD uint64_t tcb_avx2_checksum(const uint8_t *bytes, size_t size)
{
#ifdef CHECKSUM_ACCUMULATE
    if (size > XXH3_MIDSIZE_MAX)
        return XXH3_hashLong_64b_internal(bytes, size, XXH3_kSecret, sizeof XXH3_kSecret,
                                          CHECKSUM_ACCUMULATE, XXH3_scrambleAcc_avx2);
#endif
    return tcb_portable_checksum(bytes, size);
}

#endif

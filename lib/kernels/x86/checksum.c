/* XXH3 with AVX2 and with AVX-512. */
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
#include "kernels/avx512/avx512.h"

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

TCB_SIMD uint64_t tcb_avx2_checksum_before(const uint8_t *bytes, size_t size, const uint8_t *next)
{
    TCB_PREFETCH(next);
    return tcb_avx2_checksum(bytes, size);
}

/* xxHash's own AVX-512 steps are no faster than its AVX2 ones: each stripe waits for two additions
 * of the stripe before. The terms here are those of its specification. */
#ifdef CHECKSUM_ACCUMULATE
enum { STRIPE_SIZE = 64, BLOCK_STRIPES = 16, STRIPED_BLOCK_SIZE = BLOCK_STRIPES * STRIPE_SIZE };

/* Each input word is added to its neighbour's lane. That swap is done once, to their sum. */
typedef struct stripe_sums {
    __m512i products, words;
} stripe_sums;

/* `ahead` is the distance to a line to fetch, if `fetches`. */
TCB_WIDE_STEP void add_stripe(stripe_sums *sums, const uint8_t *stripe, size_t secret_at,
                              bool fetches, uintptr_t ahead)
{
    if (fetches)
        TCB_PREFETCH((const void *)((uintptr_t)stripe + ahead)); /* NOLINT(*-no-int-to-ptr) */
    __m512i words = _mm512_loadu_si512(stripe);
    TCB_OPAQUE_VECTOR(words); /* or it is loaded twice */
    __m512i keyed = _mm512_xor_si512(words, _mm512_loadu_si512(XXH3_kSecret + secret_at));
    sums->products =
        _mm512_add_epi64(sums->products, _mm512_mul_epu32(keyed, _mm512_srli_epi64(keyed, 32)));
    sums->words = _mm512_add_epi64(sums->words, words);
}

TCB_WIDE_STEP __m512i accumulate_sums(__m512i state, stripe_sums sums)
{
    __m512i swapped = _mm512_shuffle_epi32(sums.words, _MM_PERM_BADC);
    return _mm512_add_epi64(state, _mm512_add_epi64(sums.products, swapped));
}

TCB_WIDE_STEP __m512i scramble_state(__m512i state)
{
    __m512i key = _mm512_loadu_si512(XXH3_kSecret + sizeof XXH3_kSecret - STRIPE_SIZE);
    state = _mm512_xor_si512(_mm512_xor_si512(state, key), _mm512_srli_epi64(state, 47));
    return _mm512_mullo_epi64(state, _mm512_set1_epi64(XXH_PRIME32_1));
}

TCB_WIDE_STEP uint64_t hash_stripes(const uint8_t *bytes, size_t size, bool fetches,
                                    uintptr_t ahead)
{
    _Alignas(64) uint64_t lanes[] = XXH3_INIT_ACC;
    const stripe_sums none = {_mm512_setzero_si512(), _mm512_setzero_si512()};
    __m512i state = _mm512_load_si512(lanes);
    size_t left = size;
    for (; left > STRIPED_BLOCK_SIZE; left -= STRIPED_BLOCK_SIZE, bytes += STRIPED_BLOCK_SIZE) {
        stripe_sums sums = none;
        TCB_UNROLL_BY(16)
        for (size_t i = 0; i < BLOCK_STRIPES; i++)
            add_stripe(&sums, bytes + i * STRIPE_SIZE, i * XXH_SECRET_CONSUME_RATE, fetches, ahead);
        state = scramble_state(accumulate_sums(state, sums));
    }
    stripe_sums sums = none;
    for (size_t i = 0; i < (left - 1) / STRIPE_SIZE; i++)
        add_stripe(&sums, bytes + i * STRIPE_SIZE, i * XXH_SECRET_CONSUME_RATE, fetches, ahead);
    add_stripe(&sums, bytes + left - STRIPE_SIZE,
               sizeof XXH3_kSecret - STRIPE_SIZE - XXH_SECRET_LASTACC_START, fetches, ahead);
    _mm512_store_si512(lanes, accumulate_sums(state, sums));
    return XXH3_mergeAccs(lanes, XXH3_kSecret + XXH_SECRET_MERGEACCS_START, size * XXH_PRIME64_1);
}
#endif

TCB_AVX512 uint64_t tcb_avx512_checksum(const uint8_t *bytes, size_t size)
{
#ifdef CHECKSUM_ACCUMULATE
    if (size > XXH3_MIDSIZE_MAX)
        return hash_stripes(bytes, size, false, 0);
#endif
    return tcb_portable_checksum(bytes, size);
}

TCB_AVX512 uint64_t tcb_avx512_checksum_before(const uint8_t *bytes, size_t size,
                                               const uint8_t *next)
{
#ifdef CHECKSUM_ACCUMULATE
    if (size > XXH3_MIDSIZE_MAX)
        return hash_stripes(bytes, size, true, (uintptr_t)next - (uintptr_t)bytes);
#endif
    return tcb_portable_checksum_before(bytes, size, next);
}

#endif

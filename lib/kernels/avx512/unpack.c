/* Bit-packed integers, a vector at a time. */
#include "kernels/variants.h"

#ifdef TCB_AVX512
#include "kernels/avx512/avx512.h"

TCB_WIDE_STEP __m512i unpack_vector(const tcb_spreader *spreader, __m512i packed, unsigned lane,
                                    unsigned width, int64_t base)
{
    __m512i fields =
        _mm512_and_si512(tcb_spread(spreader, packed), tcb_repeat512(lane, tcb_low_bits(width)));
    __m512i bases = tcb_repeat512(lane, (uint64_t)base);
    return lane == 32 ? _mm512_add_epi32(fields, bases) : _mm512_add_epi64(fields, bases);
}

TCB_WIDE_STEP void unpack_vectors(const uint8_t *in, size_t size, unsigned bit, unsigned width,
                                  int64_t base, unsigned lane, uint8_t *out, size_t count)
{
    tcb_spreader spreader = tcb_spreader_for(lane, bit, width);
    size_t lanes = 512 / lane, step = lanes / 8 * width, at = 0, done = 0;
    size_t body = tcb_loadable(size, count, lane, width);
    TCB_UNROLL_BY(4)
    for (; done < body; done += lanes, at += step, out += 64)
        _mm512_storeu_si512(
            out, unpack_vector(&spreader, _mm512_loadu_si512(in + at), lane, width, base));
    for (; done < count; done += lanes, at += step, out += 64) {
        __m512i packed = tcb_load_first(in + at, size - at);
        unsigned bytes = (unsigned)TCB_MIN(count - done, lanes) * lane / 8;
        _mm512_mask_storeu_epi8(out, _bzhi_u64(UINT64_MAX, bytes),
                                unpack_vector(&spreader, packed, lane, width, base));
    }
}

TCB_AVX512 void tcb_avx512_unpack32(const uint8_t *in, size_t size, unsigned bit, unsigned width,
                                    int32_t base, int32_t *out, size_t count)
{
    if (tcb_fits_lanes(32, bit, width))
        unpack_vectors(in, size, bit, width, base, 32, (uint8_t *)out, count);
    else
        tcb_simd_unpack32(in, size, bit, width, base, out, count);
}

TCB_AVX512 void tcb_avx512_unpack64(const uint8_t *in, size_t size, unsigned bit, unsigned width,
                                    int64_t base, int64_t *out, size_t count)
{
    if (tcb_fits_lanes(64, bit, width))
        unpack_vectors(in, size, bit, width, base, 64, (uint8_t *)out, count);
    else
        tcb_simd_unpack64(in, size, bit, width, base, out, count);
}

#endif

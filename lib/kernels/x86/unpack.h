/* AVX2 loops over groups of eight bit-packed values. */
#ifndef TCB_KERNELS_X86_UNPACK_H
#define TCB_KERNELS_X86_UNPACK_H

#include "kernels/simd/packed.h"
#include "kernels/x86/avx2.h"

/* How to bring values to the bottom of their lanes. Each half is loaded from its own place. */
typedef struct tcb_unpack_shuffle {
    size_t low, high;
    __m256i bytes, shift;
} tcb_unpack_shuffle;

/* Four 32-bit lanes in each half. */
TCB_STEP tcb_unpack_shuffle tcb_shuffle_words(unsigned bit, unsigned width)
{
    unsigned high = bit + 4 * width;
    __m256i at = _mm256_mullo_epi16(_mm256_set1_epi32((int)width),
                                    _mm256_setr_epi32(0, 1, 2, 3, 0, 1, 2, 3));
    at = _mm256_add_epi32(
        at, _mm256_setr_m128i(_mm_set1_epi32((int)bit), _mm_set1_epi32((int)(high % 8))));
    __m256i bytes = _mm256_mullo_epi32(_mm256_srli_epi32(at, 3), _mm256_set1_epi8(1));
    return (tcb_unpack_shuffle){0, high / 8, _mm256_add_epi8(bytes, _mm256_set1_epi32(0x03020100)),
                                _mm256_and_si256(at, _mm256_set1_epi32(7))};
}

/* Two 64-bit lanes in each half, for the values from bits `low` and `high`. */
TCB_STEP tcb_unpack_shuffle tcb_shuffle_longs(unsigned low, unsigned high, unsigned width)
{
    __m256i at = _mm256_setr_epi64x(low % 8, low % 8 + width, high % 8, high % 8 + width);
    __m256i bytes = _mm256_shuffle_epi8(
        _mm256_srli_epi64(at, 3), _mm256_setr_epi64x(0, 0x0808080808080808, 0, 0x0808080808080808));
    return (tcb_unpack_shuffle){low / 8, high / 8,
                                _mm256_add_epi8(bytes, _mm256_set1_epi64x(0x0706050403020100)),
                                _mm256_and_si256(at, _mm256_set1_epi64x(7))};
}

TCB_STEP __m256i tcb_shuffled_bytes(const tcb_unpack_shuffle *shuffle, const uint8_t *in)
{
    return _mm256_shuffle_epi8(tcb_load_halves(in + shuffle->low, in + shuffle->high),
                               shuffle->bytes);
}

/* A value that spills out of its lane gets its top bits from the same shuffle one byte further on.
 */
TCB_STEP __m256i tcb_extract_words(const tcb_unpack_shuffle *shuffle, const uint8_t *in,
                                   bool spills)
{
    __m256i values = _mm256_srlv_epi32(tcb_shuffled_bytes(shuffle, in), shuffle->shift);
    if (!spills)
        return values;
    __m256i back = _mm256_sub_epi32(_mm256_set1_epi32(8), shuffle->shift);
    return _mm256_or_si256(values, _mm256_sllv_epi32(tcb_shuffled_bytes(shuffle, in + 1), back));
}

TCB_STEP __m256i tcb_extract_longs(const tcb_unpack_shuffle *shuffle, const uint8_t *in,
                                   bool spills)
{
    __m256i values = _mm256_srlv_epi64(tcb_shuffled_bytes(shuffle, in), shuffle->shift);
    if (!spills)
        return values;
    __m256i back = _mm256_sub_epi64(_mm256_set1_epi64x(8), shuffle->shift);
    return _mm256_or_si256(values, _mm256_sllv_epi64(tcb_shuffled_bytes(shuffle, in + 1), back));
}

/* Up to this width, 16 bytes hold eight values, so one load can serve both halves. */
enum { TCB_SMALL_WIDTH = 15 };

TCB_STEP void tcb_unpack_group(const tcb_unpack_shuffle *shuffle, const uint8_t *in, unsigned width,
                               int32_t base, int32_t *out, bool small, bool spills)
{
    __m256i values = small
                         ? _mm256_srlv_epi32(_mm256_shuffle_epi8(tcb_repeat128(in), shuffle->bytes),
                                             shuffle->shift)
                         : tcb_extract_words(shuffle, in, spills);
    values = _mm256_and_si256(values, _mm256_set1_epi32((int32_t)tcb_low_bits(width)));
    tcb_store256(out, _mm256_add_epi32(values, _mm256_set1_epi32(base)));
}

TCB_STEP void tcb_unpack_word_groups(const tcb_unpack_shuffle *shuffle, const uint8_t *in,
                                     unsigned width, int32_t base, int32_t *out, size_t groups,
                                     bool small, bool spills)
{
    size_t per_line = small ? 4 : 2;
    for (; groups >= per_line; groups -= per_line) {
        tcb_prefetch_stream(in);
        TCB_UNROLL
        for (size_t i = 0; i < per_line; i++, in += width, out += 8)
            tcb_unpack_group(shuffle, in, width, base, out, small, spills);
    }
    for (; groups > 0; groups--, in += width, out += 8)
        tcb_unpack_group(shuffle, in, width, base, out, small, spills);
}

/* Widths up to 32. */
TCB_STEP void tcb_unpack_words(const uint8_t *in, unsigned bit, unsigned width, int32_t base,
                               int32_t *out, size_t groups, bool spills)
{
    tcb_unpack_shuffle shuffle = tcb_shuffle_words(bit, width);
    if (spills || width > TCB_SMALL_WIDTH) {
        tcb_unpack_word_groups(&shuffle, in, width, base, out, groups, false, spills);
        return;
    }
    __m256i further = _mm256_setr_m128i(_mm_setzero_si128(), _mm_set1_epi8((char)shuffle.high));
    shuffle.bytes = _mm256_add_epi8(shuffle.bytes, further);
    tcb_unpack_word_groups(&shuffle, in, width, base, out, groups, true, false);
}

/* The low 32 bits of wider values. */
TCB_STEP void tcb_unpack_cut(const uint8_t *in, unsigned bit, unsigned width, int32_t base,
                             int32_t *out, size_t groups)
{
    tcb_unpack_shuffle a = tcb_shuffle_longs(bit, bit + 4 * width, width);
    tcb_unpack_shuffle b = tcb_shuffle_longs(bit + 2 * width, bit + 6 * width, width);
    for (; groups > 0; groups--, in += width, out += 8) {
        __m256i values =
            tcb_low_words(tcb_extract_longs(&a, in, false), tcb_extract_longs(&b, in, false));
        tcb_store256(out, _mm256_add_epi32(values, _mm256_set1_epi32(base)));
    }
}

/* Up to this width, 16 bytes hold four values, so one load can serve both halves. */
enum { TCB_NARROW_WIDTH = 30 };

TCB_STEP void tcb_unpack_narrow_longs(const uint8_t *in, unsigned bit, unsigned width, int64_t base,
                                      int64_t *out, size_t groups)
{
    tcb_unpack_shuffle shuffles[2];
    TCB_UNROLL
    for (unsigned i = 0; i < 2; i++) {
        shuffles[i] = tcb_shuffle_longs(bit + 4 * i * width, bit + (4 * i + 2) * width, width);
        __m128i further = _mm_set1_epi8((char)(shuffles[i].high - shuffles[i].low));
        shuffles[i].bytes =
            _mm256_add_epi8(shuffles[i].bytes, _mm256_setr_m128i(_mm_setzero_si128(), further));
    }
    __m256i mask = _mm256_set1_epi64x((int64_t)tcb_low_bits(width));
    for (; groups > 0; groups--, in += width) {
        TCB_UNROLL
        for (size_t i = 0; i < 2; i++, out += 4) {
            __m256i bytes =
                _mm256_shuffle_epi8(tcb_repeat128(in + shuffles[i].low), shuffles[i].bytes);
            __m256i values = _mm256_and_si256(_mm256_srlv_epi64(bytes, shuffles[i].shift), mask);
            tcb_store256(out, _mm256_add_epi64(values, _mm256_set1_epi64x(base)));
        }
    }
}

TCB_STEP void tcb_unpack_longs(const uint8_t *in, unsigned bit, unsigned width, int64_t base,
                               int64_t *out, size_t groups, bool spills)
{
    if (!spills && width <= TCB_NARROW_WIDTH) {
        tcb_unpack_narrow_longs(in, bit, width, base, out, groups);
        return;
    }
    tcb_unpack_shuffle a = tcb_shuffle_longs(bit, bit + 2 * width, width);
    tcb_unpack_shuffle b = tcb_shuffle_longs(bit + 4 * width, bit + 6 * width, width);
    __m256i mask = _mm256_set1_epi64x((int64_t)tcb_low_bits(width));
    __m256i bases = _mm256_set1_epi64x(base);
    for (; groups > 0; groups--, in += width, out += 8) {
        __m256i first = _mm256_and_si256(tcb_extract_longs(&a, in, spills), mask);
        tcb_store256(out, _mm256_add_epi64(first, bases));
        __m256i second = _mm256_and_si256(tcb_extract_longs(&b, in, spills), mask);
        tcb_store256(out + 4, _mm256_add_epi64(second, bases));
    }
}

/* Two values of up to this width fit a 32-bit lane at any shift, and four add up within 15 bits. */
#define TCB_WIDEST_PAIRED 13

/* Sixteen values in 16-bit lanes, from a shuffle for pairs. */
TCB_STEP __m256i tcb_extract_pairs(const tcb_unpack_shuffle *shuffle, const uint8_t *in,
                                   unsigned width)
{
    __m256i pairs = tcb_extract_words(shuffle, in, false);
    __m256i seconds = _mm256_sllv_epi32(pairs, _mm256_set1_epi32(16 - (int)width));
    return _mm256_and_si256(_mm256_blend_epi16(pairs, seconds, 0xAA),
                            _mm256_set1_epi16((int16_t)tcb_low_bits(width)));
}

#endif

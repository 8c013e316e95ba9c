/* AVX2 loops over groups of eight bit-packed values. */
#ifndef TCB_KERNELS_X86_UNPACK_H
#define TCB_KERNELS_X86_UNPACK_H

#include "kernels/x86/avx2.h"

/* How to bring values to the bottom of their lanes. Each half is loaded from its own place. */
typedef struct tcb_unpack_plan {
    size_t low, high;
    __m256i shuffle, shift;
} tcb_unpack_plan;

/* Four 32-bit lanes in each half. */
TCB_STEP tcb_unpack_plan tcb_plan_words(unsigned bit, unsigned width)
{
    unsigned high = bit + 4 * width;
    __m256i at = _mm256_mullo_epi16(_mm256_set1_epi32((int)width),
                                    _mm256_setr_epi32(0, 1, 2, 3, 0, 1, 2, 3));
    at = _mm256_add_epi32(
        at, _mm256_setr_m128i(_mm_set1_epi32((int)bit), _mm_set1_epi32((int)(high % 8))));
    __m256i bytes = _mm256_mullo_epi32(_mm256_srli_epi32(at, 3), _mm256_set1_epi8(1));
    return (tcb_unpack_plan){0, high / 8, _mm256_add_epi8(bytes, _mm256_set1_epi32(0x03020100)),
                             _mm256_and_si256(at, _mm256_set1_epi32(7))};
}

/* Two 64-bit lanes in each half, for the values from bits `low` and `high`. */
TCB_STEP tcb_unpack_plan tcb_plan_longs(unsigned low, unsigned high, unsigned width)
{
    __m256i at = _mm256_setr_epi64x(low % 8, low % 8 + width, high % 8, high % 8 + width);
    __m256i bytes = _mm256_shuffle_epi8(
        _mm256_srli_epi64(at, 3), _mm256_setr_epi64x(0, 0x0808080808080808, 0, 0x0808080808080808));
    return (tcb_unpack_plan){low / 8, high / 8,
                             _mm256_add_epi8(bytes, _mm256_set1_epi64x(0x0706050403020100)),
                             _mm256_and_si256(at, _mm256_set1_epi64x(7))};
}

TCB_STEP __m256i tcb_plan_bytes(const tcb_unpack_plan *plan, const uint8_t *in)
{
    return _mm256_shuffle_epi8(tcb_load_halves(in + plan->low, in + plan->high), plan->shuffle);
}

/* A value that spills out of its lane gets its top bits from the same plan one byte further on. */
TCB_STEP __m256i tcb_extract_words(const tcb_unpack_plan *plan, const uint8_t *in, bool spills)
{
    __m256i values = _mm256_srlv_epi32(tcb_plan_bytes(plan, in), plan->shift);
    if (!spills)
        return values;
    __m256i back = _mm256_sub_epi32(_mm256_set1_epi32(8), plan->shift);
    return _mm256_or_si256(values, _mm256_sllv_epi32(tcb_plan_bytes(plan, in + 1), back));
}

TCB_STEP __m256i tcb_extract_longs(const tcb_unpack_plan *plan, const uint8_t *in, bool spills)
{
    __m256i values = _mm256_srlv_epi64(tcb_plan_bytes(plan, in), plan->shift);
    if (!spills)
        return values;
    __m256i back = _mm256_sub_epi64(_mm256_set1_epi64x(8), plan->shift);
    return _mm256_or_si256(values, _mm256_sllv_epi64(tcb_plan_bytes(plan, in + 1), back));
}

/* Up to this width, 16 bytes hold eight values, so one load can serve both halves. */
enum { TCB_SMALL_WIDTH = 15 };

TCB_STEP void tcb_unpack_group(const tcb_unpack_plan *plan, const uint8_t *in, unsigned width,
                               int32_t base, int32_t *out, bool small, bool spills)
{
    __m256i values =
        small
            ? _mm256_srlv_epi32(_mm256_shuffle_epi8(tcb_repeat128(in), plan->shuffle), plan->shift)
            : tcb_extract_words(plan, in, spills);
    values = _mm256_and_si256(values, _mm256_set1_epi32((int32_t)tcb_low_bits(width)));
    tcb_store256(out, _mm256_add_epi32(values, _mm256_set1_epi32(base)));
}

TCB_STEP void tcb_unpack_groups(const tcb_unpack_plan *plan, const uint8_t *in, unsigned width,
                                int32_t base, int32_t *out, size_t groups, bool small, bool spills)
{
    size_t per_line = small ? 4 : 2;
    for (; groups >= per_line; groups -= per_line) {
        tcb_prefetch_stream(in);
        TCB_UNROLL
        for (size_t i = 0; i < per_line; i++, in += width, out += 8)
            tcb_unpack_group(plan, in, width, base, out, small, spills);
    }
    for (; groups > 0; groups--, in += width, out += 8)
        tcb_unpack_group(plan, in, width, base, out, small, spills);
}

/* Widths up to 32. */
TCB_STEP void tcb_unpack_words(const uint8_t *in, unsigned bit, unsigned width, int32_t base,
                               int32_t *out, size_t groups, bool spills)
{
    tcb_unpack_plan plan = tcb_plan_words(bit, width);
    if (spills || width > TCB_SMALL_WIDTH) {
        tcb_unpack_groups(&plan, in, width, base, out, groups, false, spills);
        return;
    }
    __m256i further = _mm256_setr_m128i(_mm_setzero_si128(), _mm_set1_epi8((char)plan.high));
    plan.shuffle = _mm256_add_epi8(plan.shuffle, further);
    tcb_unpack_groups(&plan, in, width, base, out, groups, true, false);
}

/* The low 32 bits of wider values. */
TCB_STEP void tcb_unpack_cut(const uint8_t *in, unsigned bit, unsigned width, int32_t base,
                             int32_t *out, size_t groups)
{
    tcb_unpack_plan a = tcb_plan_longs(bit, bit + 4 * width, width);
    tcb_unpack_plan b = tcb_plan_longs(bit + 2 * width, bit + 6 * width, width);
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
    tcb_unpack_plan plans[2];
    TCB_UNROLL
    for (unsigned i = 0; i < 2; i++) {
        plans[i] = tcb_plan_longs(bit + 4 * i * width, bit + (4 * i + 2) * width, width);
        __m128i further = _mm_set1_epi8((char)(plans[i].high - plans[i].low));
        plans[i].shuffle =
            _mm256_add_epi8(plans[i].shuffle, _mm256_setr_m128i(_mm_setzero_si128(), further));
    }
    __m256i mask = _mm256_set1_epi64x((int64_t)tcb_low_bits(width));
    for (; groups > 0; groups--, in += width) {
        TCB_UNROLL
        for (size_t i = 0; i < 2; i++, out += 4) {
            __m256i bytes = _mm256_shuffle_epi8(tcb_repeat128(in + plans[i].low), plans[i].shuffle);
            __m256i values = _mm256_and_si256(_mm256_srlv_epi64(bytes, plans[i].shift), mask);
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
    tcb_unpack_plan a = tcb_plan_longs(bit, bit + 2 * width, width);
    tcb_unpack_plan b = tcb_plan_longs(bit + 4 * width, bit + 6 * width, width);
    __m256i mask = _mm256_set1_epi64x((int64_t)tcb_low_bits(width));
    __m256i bases = _mm256_set1_epi64x(base);
    for (; groups > 0; groups--, in += width, out += 8) {
        __m256i first = _mm256_and_si256(tcb_extract_longs(&a, in, spills), mask);
        tcb_store256(out, _mm256_add_epi64(first, bases));
        __m256i second = _mm256_and_si256(tcb_extract_longs(&b, in, spills), mask);
        tcb_store256(out + 4, _mm256_add_epi64(second, bases));
    }
}

/* Two values of up to this width fit a 32-bit lane at any shift, and four add up within 15 bits.
 * The sums of so many fit 32 bits. */
#define TCB_WIDEST_PAIRED 13
#define TCB_MOST_PAIRED ((size_t)1 << 18)

/* Sixteen values in 16-bit lanes, from a plan for pairs. */
TCB_STEP __m256i tcb_extract_pairs(const tcb_unpack_plan *plan, const uint8_t *in, unsigned width)
{
    __m256i pairs = tcb_extract_words(plan, in, false);
    __m256i seconds = _mm256_sllv_epi32(pairs, _mm256_set1_epi32(16 - (int)width));
    return _mm256_and_si256(_mm256_blend_epi16(pairs, seconds, 0xAA),
                            _mm256_set1_epi16((int16_t)tcb_low_bits(width)));
}

/* All 1s in the lanes whose bit, of the 16 at `bits`, is 0. */
TCB_STEP __m256i tcb_absent_sixteen(const uint8_t *bits)
{
    const __m256i own = _mm256_setr_epi16(1, 2, 4, 8, 16, 32, 64, 128, 256, 512, 1024, 2048, 4096,
                                          8192, 16384, INT16_MIN);
    __m256i word = _mm256_set1_epi16((int16_t)(bits[0] | bits[1] << 8));
    return _mm256_cmpeq_epi16(_mm256_and_si256(word, own), _mm256_setzero_si256());
}

typedef struct tcb_paired_lanes {
    __m256i least, most, sums;
} tcb_paired_lanes;

TCB_STEP void tcb_add_sixty_four(tcb_paired_lanes *lanes, const tcb_unpack_plan *plan,
                                 const uint8_t *in, unsigned width, const uint8_t *bits)
{
    __m256i sums = _mm256_setzero_si256();
    TCB_UNROLL
    for (size_t i = 0; i < 4; i++) {
        __m256i values = tcb_extract_pairs(plan, in + i * 2 * width, width);
        __m256i absent = bits ? tcb_absent_sixteen(bits + i * 2) : _mm256_setzero_si256();
        lanes->least =
            _mm256_min_epu16(lanes->least, bits ? _mm256_or_si256(values, absent) : values);
        values = bits ? _mm256_andnot_si256(absent, values) : values;
        lanes->most = _mm256_max_epu16(lanes->most, values);
        sums = i ? _mm256_add_epi16(sums, values) : values;
    }
    lanes->sums = _mm256_add_epi32(lanes->sums, _mm256_madd_epi16(sums, _mm256_set1_epi16(1)));
}

TCB_STEP int32_t tcb_least_of_sixteen(__m256i lanes)
{
    __m128i eight = _mm_min_epu16(tcb_low_half(lanes), tcb_high_half(lanes));
    return _mm_extract_epi16(_mm_minpos_epu16(eight), 0);
}

/* Summarizes a multiple of 64 values without their base, and takes the absent from `*present`. */
TCB_STEP tcb_summary32 tcb_summarize_paired(const uint8_t *in, unsigned width, const uint8_t *bits,
                                            size_t count, size_t *present)
{
    const __m256i ones = _mm256_set1_epi8(-1);
    tcb_unpack_plan plan = tcb_plan_words(0, 2 * width);
    tcb_paired_lanes lanes = {ones, _mm256_setzero_si256(), _mm256_setzero_si256()};
    for (size_t i = 0; i < count; i += 64, in += (size_t)8 * width) {
        tcb_prefetch_stream(in);
        tcb_prefetch_stream(in + (size_t)4 * width);
        uint64_t absent = bits ? ~tcb_load_u64(bits + i / 8) : 0;
        if (TCB_LIKELY(!absent)) {
            tcb_add_sixty_four(&lanes, &plan, in, width, NULL);
        } else {
            tcb_add_sixty_four(&lanes, &plan, in, width, bits + i / 8);
            *present -= tcb_ones(absent);
        }
    }
    tcb_summary32 summary = {tcb_least_of_sixteen(lanes.least),
                             UINT16_MAX - tcb_least_of_sixteen(_mm256_xor_si256(lanes.most, ones)),
                             0};
    uint32_t sums[8];
    tcb_store256(sums, lanes.sums);
    for (size_t i = 0; i < 8; i++)
        summary.sum += sums[i];
    return summary;
}

#endif

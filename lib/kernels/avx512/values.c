/* Passes over decoded values, with a mask register in place of a blend. */
#include "kernels/variants.h"

#ifdef TCB_AVX512
#include "kernels/avx512/avx512.h"

/* Each bit of the low four, twice. */
TCB_WIDE_STEP __mmask8 doubled_bits(uint64_t bits)
{
    static const uint8_t doubled[16] = {0x00, 0x03, 0x0C, 0x0F, 0x30, 0x33, 0x3C, 0x3F,
                                        0xC0, 0xC3, 0xCC, 0xCF, 0xF0, 0xF3, 0xFC, 0xFF};
    return doubled[bits & 15];
}

TCB_WIDE_STEP void clear_sixty_four(uint8_t *values, size_t width, uint64_t absent, __m512i empty)
{
    TCB_UNROLL
    for (size_t i = 0; i < width; i++) {
        uint8_t *to = values + i * 64;
        uint64_t part = absent >> i * (64 / width) % 64;
        if (width == 1)
            _mm512_mask_storeu_epi8(to, part, empty);
        else if (width == 4)
            _mm512_mask_storeu_epi32(to, (__mmask16)part, empty);
        else
            _mm512_mask_storeu_epi64(to, width == 8 ? (__mmask8)part : doubled_bits(part), empty);
    }
}

/* For a multiple of 64 values. One comparison finds which of eight words have an absent value. */
TCB_WIDE_STEP void clear_masked(uint8_t *values, size_t width, const uint8_t *bits, size_t count,
                                __m512i empty)
{
    const __m512i full = _mm512_set1_epi64(-1);
    for (size_t first = 0, words = count / 64; first < words; first += 8) {
        __mmask8 held = (__mmask8)tcb_low_bits((unsigned)TCB_MIN(words - first, 8));
        unsigned gaps =
            _mm512_cmpneq_epi64_mask(_mm512_mask_loadu_epi64(full, held, bits + first * 8), full);
        for (; gaps; gaps &= gaps - 1) {
            size_t word = first + tcb_lowest_bit(gaps);
            clear_sixty_four(values + word * 64 * width, width, ~tcb_load_u64(bits + word * 8),
                             empty);
        }
    }
}

/* A value of 1, 4, 8 or 16 bytes, repeated. */
TCB_WIDE_STEP __m512i repeat_value(const void *value, size_t width)
{
    switch (width) {
    case 1: return _mm512_set1_epi8(*(const char *)value);
    case 4: return tcb_repeat512(32, tcb_load_u32(value));
    case 8: return tcb_repeat512(64, tcb_load_u64(value));
    default: return _mm512_broadcast_i32x4(_mm_loadu_si128(value));
    }
}

TCB_AVX512 void tcb_avx512_fill(void *out, size_t count, const void *value, size_t width)
{
    size_t size = count * width;
    if (size < 64) {
        tcb_avx2_fill(out, count, value, width);
        return;
    }
    __m512i pattern = repeat_value(value, width);
    /* The steps start on a cache line if a value does, and the ends are stored over them. */
    size_t at = (0 - (uintptr_t)out) % 64 & ~(width - 1);
    _mm512_storeu_si512(out, pattern);
    TCB_UNROLL_BY(4)
    for (; size - at >= 64; at += 64)
        _mm512_storeu_si512((uint8_t *)out + at, pattern);
    _mm512_storeu_si512((uint8_t *)out + size - 64, pattern);
}

TCB_AVX512 void tcb_avx512_clear_absent(void *values, size_t width, const uint8_t *bits,
                                        size_t count, const void *empty)
{
    /* Even a store that is masked off is slow if it reaches an unmapped page. */
    size_t body = count - count % 64;
    __m512i pattern = repeat_value(empty, width);
    switch (width) {
    case 1: clear_masked(values, 1, bits, body, pattern); break;
    case 4: clear_masked(values, 4, bits, body, pattern); break;
    case 8: clear_masked(values, 8, bits, body, pattern); break;
    default: clear_masked(values, 16, bits, body, pattern); break;
    }
    tcb_portable_clear_absent((uint8_t *)values + body * width, width, bits + body / 8,
                              count - body, empty);
}

/* A permutation picks from a pair of vectors. For each width, the most pairs that beat loads. */
enum { PAIR_SIZE = 128, MOST_PAIRS = 4, MOST_PAIRS_OF_STRINGS = 2, LEAST_PERMUTED = 256 };

TCB_WIDE_STEP void permute_entries(const uint8_t *entries, size_t size, size_t width, size_t pairs,
                                   const int32_t *codes, uint8_t *out, size_t count)
{
    __m512i table[2 * MOST_PAIRS];
    TCB_UNROLL
    for (size_t i = 0; i < 2 * pairs; i++)
        table[i] = tcb_load_first(entries + TCB_MIN(size, i * 64), size - TCB_MIN(size, i * 64));
    unsigned shift = tcb_lowest_bit(width / 4);
    __m512i lanes = _mm512_cvtepu8_epi32(_mm512_castsi512_si128(tcb_byte_indexes()));
    __m512i within = _mm512_and_si512(lanes, _mm512_set1_epi32((int)width / 4 - 1));
    for (size_t done = 0; done < count; done += 16) {
        __m512i sixteen = _mm512_slli_epi32(_mm512_loadu_si512(codes + done), shift);
        TCB_UNROLL
        for (size_t part = 0; part < width / 4; part++, out += 64) {
            __m512i rows = _mm512_srli_epi32(
                _mm512_add_epi32(lanes, _mm512_set1_epi32((int)part * 16)), shift);
            __m512i places = width == 4
                                 ? sixteen
                                 : _mm512_or_si512(_mm512_permutexvar_epi32(rows, sixteen), within);
            __m512i found[MOST_PAIRS];
            TCB_UNROLL
            for (size_t i = 0; i < pairs; i++)
                found[i] = _mm512_permutex2var_epi32(table[2 * i], places, table[2 * i + 1]);
            TCB_UNROLL
            for (size_t apart = 1; apart < pairs; apart *= 2) {
                __mmask16 later =
                    _mm512_test_epi32_mask(places, _mm512_set1_epi32((int)apart * 32));
                TCB_UNROLL
                for (size_t i = 0; i < pairs; i += 2 * apart)
                    found[i] = _mm512_mask_blend_epi32(later, found[i], found[i + apart]);
            }
            _mm512_storeu_si512(out, found[0]);
        }
    }
}

/* Gathers whole vectors from the entries in registers, if the codes name only a few. Returns how
 * many it did. */
TCB_WIDE_STEP size_t gather_few(const uint8_t *entries, size_t width, const int32_t *codes,
                                uint8_t *out, size_t count)
{
    size_t room = (size_t)PAIR_SIZE * (width == 16 ? MOST_PAIRS_OF_STRINGS : MOST_PAIRS);
    size_t body = count - count % 16;
    if (count < LEAST_PERMUTED ||
        _mm512_reduce_max_epu32(_mm512_loadu_si512(codes)) >= room / width)
        return 0;
    __m512i most = _mm512_setzero_si512();
    for (size_t i = 0; i < body; i += 16)
        most = _mm512_max_epu32(most, _mm512_loadu_si512(codes + i));
    size_t size = ((size_t)_mm512_reduce_max_epu32(most) + 1) * width;
    if (size > room)
        return 0;
    if (size <= PAIR_SIZE)
        permute_entries(entries, size, width, 1, codes, out, body);
    else if (size <= (size_t)2 * PAIR_SIZE)
        permute_entries(entries, size, width, 2, codes, out, body);
    else
        permute_entries(entries, size, width, MOST_PAIRS, codes, out, body);
    return body;
}

TCB_AVX512 void tcb_avx512_gather(const void *entries, size_t width, const int32_t *codes,
                                  void *out, size_t count)
{
    size_t done = width == 4   ? gather_few(entries, 4, codes, out, count)
                  : width == 8 ? gather_few(entries, 8, codes, out, count)
                               : gather_few(entries, 16, codes, out, count);
    tcb_simd_gather(entries, width, codes + done, (uint8_t *)out + done * width, count - done);
}

/* A vector's rows take their values from the next vector of run values. Each 32-bit lane counts the
 * starts after the first row up to its own. */
TCB_WIDE_STEP const uint8_t *expand_vectors(const uint8_t *values, size_t width,
                                            const uint32_t *starts, uint8_t *out, size_t words)
{
    unsigned shift = tcb_lowest_bit(width / 4), rows = 64 / (unsigned)width;
    __m512i lanes = _mm512_cvtepu8_epi32(_mm512_castsi512_si128(tcb_byte_indexes()));
    __m512i within = _mm512_and_si512(lanes, _mm512_set1_epi32((int)width / 4 - 1));
    __m512i two = _mm512_set1_epi32(2);
    __m512i counted =
        _mm512_sub_epi32(_mm512_sllv_epi32(two, _mm512_srli_epi32(lanes, shift)), two);
    for (size_t word = 0; word < words; word++) {
        uint32_t bits = starts[word];
        if (!bits) {
            __m512i pattern = repeat_value(values, width);
            TCB_UNROLL
            for (unsigned i = 0; i < 32; i += rows, out += 64)
                _mm512_storeu_si512(out, pattern);
            continue;
        }
        TCB_UNROLL
        for (unsigned i = 0; i < 32; i += rows, out += 64) {
            __m512i counts = _mm512_popcnt_epi32(
                _mm512_and_si512(_mm512_set1_epi32((int)bits), _mm512_slli_epi32(counted, i)));
            __m512i places = _mm512_or_si512(_mm512_slli_epi32(counts, shift), within);
            __m512i next = _mm512_loadu_si512(values + tcb_ones(bits << (31 - i)) * width);
            _mm512_storeu_si512(out, _mm512_permutexvar_epi32(places, next));
        }
        values += tcb_ones(bits) * width;
    }
    return values;
}

TCB_AVX512 void tcb_avx512_expand_runs(const void *values, size_t width, const uint32_t *starts,
                                       void *out, size_t count)
{
    size_t words = width == 1 ? 0 : count / 32;
    switch (width) {
    case 1: break;
    case 4: values = expand_vectors(values, 4, starts, out, words); break;
    case 8: values = expand_vectors(values, 8, starts, out, words); break;
    default: values = expand_vectors(values, 16, starts, out, words); break;
    }
    tcb_avx2_expand_runs(values, width, starts + words, (uint8_t *)out + words * 32 * width,
                         count - words * 32);
}

#endif

/* The stages of direct access, sixteen rows at a time. A table that fits in registers
 * is looked up there, and others by scalar loads, which beat the gather instructions. The AVX2
 * kernels do what is left, and find any fault. */
#include "kernels/variants.h"

#ifdef TCB_AVX512
#include "kernels/avx512/avx512.h"
#include "kernels/x86/direct.h"

enum { HELD_WORDS = 64 };

typedef struct held_words {
    __m512i quarters[HELD_WORDS / 16];
} held_words;

TCB_WIDE_STEP __m512i each_lane(uint32_t value)
{
    return _mm512_set1_epi32((int32_t)value);
}

TCB_WIDE_STEP __m512i lane_indexes(void)
{
    return _mm512_cvtepu8_epi32(_mm512_castsi512_si128(tcb_byte_indexes()));
}

TCB_WIDE_STEP __m512i join_vectors(__m256i low, __m256i high)
{
    return _mm512_inserti64x4(_mm512_castsi256_si512(low), high, 1);
}

/* Vector `index` of a list of `size` bytes, with zeros past its end. */
TCB_WIDE_STEP __m512i vector_of_list(const uint8_t *list, size_t size, size_t index)
{
    size_t at = TCB_MIN(size, index * 64);
    return tcb_load_first(list + at, size - at);
}

TCB_WIDE_STEP __m512i look_up_words(const held_words *table, __m512i indexes)
{
    const __m512i *quarters = table->quarters;
    return _mm512_mask_blend_epi32(_mm512_test_epi32_mask(indexes, each_lane(HELD_WORDS / 2)),
                                   _mm512_permutex2var_epi32(quarters[0], indexes, quarters[1]),
                                   _mm512_permutex2var_epi32(quarters[2], indexes, quarters[3]));
}

TCB_WIDE_STEP __m512i load_words(const uint8_t *base, const uint32_t *indexes, size_t scale)
{
    return join_vectors(tcb_load_indexed(base, indexes, scale),
                        tcb_load_indexed(base, indexes + 8, scale));
}

typedef struct rank_lanes {
    __m512i starts, before;
} rank_lanes;

TCB_WIDE_STEP rank_lanes split_ranks(__m512i first, __m512i second)
{
    __m512i even = _mm512_slli_epi32(lane_indexes(), 1), odd = _mm512_or_si512(even, each_lane(1));
    return (rank_lanes){_mm512_permutex2var_epi32(first, even, second),
                        _mm512_permutex2var_epi32(first, odd, second)};
}

TCB_WIDE_STEP rank_lanes load_ranks(const uint8_t *level, const uint32_t *indexes)
{
    return split_ranks(join_vectors(tcb_load_indexed64(level, indexes, TCB_RANK_SIZE),
                                    tcb_load_indexed64(level, indexes + 4, TCB_RANK_SIZE)),
                       join_vectors(tcb_load_indexed64(level, indexes + 8, TCB_RANK_SIZE),
                                    tcb_load_indexed64(level, indexes + 12, TCB_RANK_SIZE)));
}

/* tcb_rank_of() in each lane. `*kept` gets the starts that count, at the top. */
TCB_WIDE_STEP __m512i rank_in_lanes(rank_lanes ranks, __m512i last, __m512i *kept)
{
    *kept = _mm512_sllv_epi32(ranks.starts, _mm512_andnot_si512(last, each_lane(31)));
    return _mm512_add_epi32(_mm512_sub_epi32(ranks.before, each_lane(1)),
                            _mm512_popcnt_epi32(*kept));
}

/* For long runs whose lower ranks can be held. Returns how many rows it did. */
TCB_WIDE_STEP size_t slots_of_few_runs(const tcb_direct *direct, const uint32_t *rows,
                                       uint32_t *slots, size_t count)
{
    const uint8_t *upper_ranks = direct->upper_ranks;
    size_t size = (size_t)direct->rank_count * TCB_RANK_SIZE, body = count - count % 16;
    held_words starts, before;
    TCB_UNROLL
    for (size_t i = 0; i < HELD_WORDS / 16; i++) {
        rank_lanes ranks = split_ranks(vector_of_list(direct->ranks, size, 2 * i),
                                       vector_of_list(direct->ranks, size, 2 * i + 1));
        starts.quarters[i] = ranks.starts;
        before.quarters[i] = ranks.before;
    }
    __m512i last_index = _mm512_setzero_si512(), last_slot = last_index, kept;
    for (size_t done = 0, step; done < body; done += step) {
        _Alignas(64) uint32_t uppers[TCB_PLACES_STEP];
        step = TCB_MIN(body - done, TCB_PLACES_STEP);
        for (size_t i = 0; i < step; i += 16)
            _mm512_store_si512(uppers + i,
                               _mm512_srli_epi32(_mm512_loadu_si512(rows + done + i), 10));
        for (size_t i = 0; i < step; i += 16) {
            __m512i row = _mm512_loadu_si512(rows + done + i);
            __m512i index = rank_in_lanes(load_ranks(upper_ranks, uppers + i),
                                          _mm512_srli_epi32(row, 5), &kept);
            /* If the row's own rank has no start, all the starts of the one before it count. */
            __m512i last = _mm512_mask_mov_epi32(each_lane(31), _mm512_movepi32_mask(kept), row);
            rank_lanes lower = {look_up_words(&starts, index), look_up_words(&before, index)};
            __m512i slot = rank_in_lanes(lower, last, &kept);
            last_index = _mm512_max_epu32(last_index, index);
            last_slot = _mm512_max_epu32(last_slot, slot);
            _mm512_storeu_si512(slots + done + i, slot);
        }
    }
    bool sound = _mm512_reduce_max_epu32(last_index) < direct->rank_count &&
                 _mm512_reduce_max_epu32(last_slot) < direct->slots;
    return sound ? body : 0;
}

TCB_AVX512 bool tcb_avx512_gather_slots(const tcb_direct *direct, const uint32_t *rows,
                                        uint32_t *slots, size_t count)
{
    bool few = direct->runs == TCB_LONG_RUNS && direct->rank_count <= HELD_WORDS;
    size_t done = few && count >= HELD_WORDS ? slots_of_few_runs(direct, rows, slots, count) : 0;
    return tcb_avx2_gather_slots(direct, rows + done, slots + done, count - done);
}

/* As tcb_step_counters(), for a range of counters that lie one to eight bytes apart. */
TCB_WIDE_STEP size_t counters_of_range(const tcb_direct *direct, size_t first, int32_t *out,
                                       size_t count)
{
    size_t stride = direct->stride, left = direct->slots - first;
    /* Each vector loads 128 bytes, so the last few counters are left out. */
    size_t body = TCB_MIN(count, left - TCB_MIN(left, 128)) / 16 * 16;
    const uint8_t *in = direct->fields + first * stride;
    __m512i places = _mm512_add_epi32(
        _mm512_mullo_epi32(lane_indexes(), each_lane((uint32_t)stride * 0x01010101)),
        each_lane(0x03020100));
    __mmask64 own = UINT64_C(0x1111111111111111) * tcb_low_bits((unsigned)direct->width / 8);
    __m512i marks = each_lane((uint32_t)direct->marks), faults = _mm512_setzero_si512();
    for (size_t done = 0; done < body; done += 16, in += 16 * stride) {
        __m512i groups =
            _mm512_xor_si512(_mm512_maskz_permutex2var_epi8(own, _mm512_loadu_si512(in), places,
                                                            _mm512_loadu_si512(in + 64)),
                             marks);
        faults = _mm512_or_si512(faults, groups);
        __m512i pairs = _mm512_maddubs_epi16(_mm512_set1_epi16((int16_t)0x8001), groups);
        __m512i zigzag = _mm512_madd_epi16(pairs, each_lane(0x40000001));
        _mm512_storeu_si512(out + done,
                            _mm512_xor_si512(_mm512_srli_epi32(zigzag, 1),
                                             _mm512_srai_epi32(_mm512_slli_epi32(zigzag, 31), 31)));
    }
    return _mm512_movepi8_mask(faults) ? 0 : body;
}

TCB_AVX512 bool tcb_avx512_gather_numbers(const tcb_direct *direct, const uint32_t *slots,
                                          size_t first, void *out, size_t count)
{
    bool dense = !slots && direct->field >= TCB_FIELD_COUNTER1 && direct->width <= 32 &&
                 direct->stride - 1 < 8;
    size_t done = dense ? counters_of_range(direct, first, out, count) : 0;
    return tcb_avx2_gather_numbers(direct, slots, first + done, (int32_t *)out + done,
                                   count - done);
}

/* As tcb_store_texts(), for sixteen strings. */
TCB_WIDE_STEP bool store_sixteen_texts(const tcb_direct *direct, __m512i pairs, __m512i bases,
                                       tcb_string *out)
{
    const __mmask32 low_halves = 0x55555555;
    __m512i start = _mm512_add_epi32(bases, _mm512_maskz_sub_epi16(low_halves, pairs, bases));
    __m512i span = _mm512_maskz_sub_epi16(low_halves, _mm512_srli_epi32(pairs, 16), pairs);
    __m512i rest = _mm512_sub_epi32(span, each_lane(1));
    /* The total is below 2^31, so the end can wrap only if the start is beyond it too. */
    __m512i reach = _mm512_max_epu32(start, _mm512_add_epi32(start, span));
    if (TCB_UNLIKELY(_mm512_cmpgt_epu32_mask(reach, each_lane(direct->offsets.total)) |
                     _mm512_cmpge_epu32_mask(rest, each_lane(TCB_TEXT_SPAN2))))
        return false;
    __m512i longer = _mm512_srli_epi32(_mm512_sub_epi32(each_lane(TCB_TEXT_SPAN1), span), 31);
    __m512i at = _mm512_add_epi32(start, longer), size = _mm512_sub_epi32(rest, longer);

    __m512i origin = _mm512_maskz_set1_epi64(0x55, (int64_t)(uintptr_t)(direct->entries + 1));
    __m512i places = _mm512_setr_epi64(0, 16, 1, 17, 2, 18, 3, 19);
    TCB_UNROLL
    for (unsigned i = 0; i < 16; i += 4) {
        __m512i four = _mm512_maskz_permutex2var_epi32(
            0x5555, at, _mm512_add_epi32(places, each_lane(i)), size);
        _mm512_storeu_si512(out + i, _mm512_add_epi64(four, origin));
    }
    return true;
}

/* For groups of at least sixteen, so that a vector's spans lie in at most two. */
TCB_WIDE_STEP size_t texts_of_range(const tcb_direct *direct, size_t first, tcb_string *out,
                                    size_t count)
{
    const tcb_offsets *offsets = &direct->offsets;
    size_t done = 0;
    for (; count - done >= 16; done += 16) {
        size_t index = first + done, group = index >> offsets->shift;
        const uint8_t *lows = offsets->lows + index * 2;
        __m512i own = _mm512_cvtepu16_epi32(tcb_load256(lows));
        __m512i next = _mm512_cvtepu16_epi32(tcb_load256(lows + 2));
        uint32_t in_group = (uint32_t)(((group + 1) << offsets->shift) - index);
        __m512i bases = _mm512_mask_blend_epi32(
            _mm512_cmplt_epu32_mask(lane_indexes(), each_lane(in_group)),
            each_lane(tcb_load_u32(offsets->bases + ((index + 15) >> offsets->shift) * 4)),
            each_lane(tcb_load_u32(offsets->bases + group * 4)));
        if (!store_sixteen_texts(direct, _mm512_or_si512(own, _mm512_slli_epi32(next, 16)), bases,
                                 out + done))
            break;
    }
    return done;
}

TCB_WIDE_STEP size_t texts_of_codes(const tcb_direct *direct, const uint32_t *codes,
                                    tcb_string *out, size_t count)
{
    const tcb_offsets *offsets = &direct->offsets;
    size_t group_count = (size_t)(direct->entry_count >> offsets->shift) + 1;
    size_t body = count - count % 16;
    held_words held;
    TCB_UNROLL
    for (size_t i = 0; i < HELD_WORDS / 16; i++)
        held.quarters[i] = vector_of_list(offsets->bases, group_count * 4, i);
    for (size_t done = 0, step; done < body; done += step) {
        _Alignas(64) uint32_t groups[TCB_PLACES_STEP];
        step = TCB_MIN(body - done, TCB_PLACES_STEP);
        for (size_t i = 0; i < step; i += 16)
            _mm512_store_si512(groups + i, _mm512_srlv_epi32(_mm512_loadu_si512(codes + done + i),
                                                             each_lane(offsets->shift)));
        for (size_t i = 0; i < step; i += 16) {
            __m512i bases = group_count <= HELD_WORDS
                                ? look_up_words(&held, _mm512_load_si512(groups + i))
                                : load_words(offsets->bases, groups + i, 4);
            if (!store_sixteen_texts(direct, load_words(offsets->lows, codes + done + i, 2), bases,
                                     out + done + i))
                return done + i;
        }
    }
    return body;
}

TCB_AVX512 bool tcb_avx512_gather_spans(const tcb_direct *shared, const uint32_t *codes,
                                        size_t first, void *out, size_t count)
{
    size_t done = 0;
    if (shared->value == TCB_VALUE_TEXT && shared->offsets.lows && count >= 16) {
        const tcb_direct direct = *shared;
        if (codes)
            done = texts_of_codes(&direct, codes, out, count);
        else if (direct.offsets.shift >= 4)
            done = texts_of_range(&direct, first, out, count);
    }
    return tcb_avx2_gather_spans(shared, codes ? codes + done : NULL, first + done,
                                 (tcb_string *)out + done, count - done);
}

#endif

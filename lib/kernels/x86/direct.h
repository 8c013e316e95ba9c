/* AVX2 steps for the stages of direct access. Each does as many items as suit it, perhaps none, and
 * returns their number. The template's scalar loops do the rest, and find any fault. */
#ifndef TCB_KERNELS_X86_DIRECT_H
#define TCB_KERNELS_X86_DIRECT_H

#include "kernels/x86/values.h"

/* The 4 bytes at base + index * scale, for each of eight indexes in memory. */
TCB_STEP __m256i tcb_load_indexed(const uint8_t *base, const uint32_t *indexes, size_t scale)
{
    const uint8_t *from[8];
    TCB_UNROLL
    for (size_t j = 0; j < 8; j++)
        from[j] = base + tcb_load_u32(indexes + j) * scale;
    return _mm256_blend_epi32(
        _mm256_blend_epi32(tcb_load_two_words(from), tcb_load_two_words(from + 2), 0xCC),
        _mm256_blend_epi32(tcb_load_two_words(from + 4), tcb_load_two_words(from + 6), 0xCC), 0xF0);
}

TCB_STEP __m256i tcb_each32(uint32_t value)
{
    return _mm256_set1_epi32((int32_t)value);
}

/* Counters of up to 4 bytes, each at the bottom of its lane with zeros above. A malformed one sets
 * the top bit of some byte of `*faults`. */
TCB_STEP __m256i tcb_decode_lanes(__m256i bytes, __m256i marks, __m256i *faults)
{
    __m256i groups = _mm256_xor_si256(bytes, marks);
    *faults = _mm256_or_si256(*faults, groups);
    __m256i pairs = _mm256_maddubs_epi16(_mm256_set1_epi16((int16_t)0x8001), groups);
    __m256i zigzag = _mm256_madd_epi16(pairs, tcb_each32(0x40000001));
    return _mm256_xor_si256(_mm256_srli_epi32(zigzag, 1),
                            _mm256_srai_epi32(_mm256_slli_epi32(zigzag, 31), 31));
}

TCB_STEP size_t tcb_step_counters(const tcb_direct *direct, const uint32_t *slots, size_t first,
                                  int32_t *out, size_t count)
{
    size_t width = direct->width / 8, stride = direct->stride, done = 0;
    const uint8_t *in = direct->fields + first * stride;
    __m256i marks = tcb_each32((uint32_t)direct->marks), faults = _mm256_setzero_si256();
    if (slots) {
        __m256i shift = tcb_each32(32 - (uint32_t)direct->width);
        for (in = direct->fields + width - 4; count - done >= 8; done += 8) {
            __m256i bytes = _mm256_srlv_epi32(tcb_load_indexed(in, slots + done, stride), shift);
            tcb_store256(out + done, tcb_decode_lanes(bytes, marks, &faults));
        }
    } else if (stride - 1 < 4) {
        __m256i each = _mm256_mullo_epi32(_mm256_setr_epi32(0, 1, 2, 3, 0, 1, 2, 3),
                                          tcb_each32((uint32_t)stride * 0x01010101));
        __m256i places = _mm256_or_si256(_mm256_add_epi32(each, tcb_each32(0x03020100)),
                                         tcb_each32((uint32_t)(UINT64_C(0x80808080) << width * 8)));
        /* Each half loads 16 bytes for its four counters, so the last few are left out. */
        size_t left = direct->slots - first, most = TCB_MIN(count, left - TCB_MIN(left, 16));
        for (; most - done >= 8; done += 8, in += 8 * stride) {
            __m256i bytes = _mm256_shuffle_epi8(tcb_load_halves(in, in + 4 * stride), places);
            tcb_store256(out + done, tcb_decode_lanes(bytes, marks, &faults));
        }
    }
    return _mm256_movemask_epi8(faults) ? 0 : done;
}

enum { TCB_PLACES_STEP = 256 };

/* The 8 bytes at base + index * scale, for each of four indexes in memory. */
TCB_STEP __m256i tcb_load_indexed64(const uint8_t *base, const uint32_t *indexes, size_t scale)
{
    return tcb_load_quarters(
        base + tcb_load_u32(indexes) * scale, base + tcb_load_u32(indexes + 1) * scale,
        base + tcb_load_u32(indexes + 2) * scale, base + tcb_load_u32(indexes + 3) * scale);
}

/* The low or the high halves of eight 64-bit lanes, in order. */
TCB_STEP __m256i tcb_in_order(__m256i words)
{
    return _mm256_permute4x64_epi64(words, 0xD8);
}

TCB_STEP __m256i tcb_four_fields(const tcb_direct *direct, const uint32_t *bytes,
                                 const uint32_t *bits)
{
    __m256i above = _mm256_cvtepu32_epi64(_mm_load_si128((const void *)bits));
    __m256i top = _mm256_sllv_epi64(tcb_load_indexed64(direct->fields - 7, bytes, 1), above);
    return _mm256_add_epi64(_mm256_srlv_epi64(top, _mm256_set1_epi64x((int64_t)direct->spare_bits)),
                            _mm256_set1_epi64x((int64_t)direct->base));
}

/* For fewer than 2^32 bits in all. The places of some fields are worked out together before they
 * are loaded, which leaves the loop that waits on memory little else to do. */
TCB_STEP size_t tcb_step_bits(const tcb_direct *shared, const uint32_t *slots, void *out,
                              size_t count)
{
    const tcb_direct direct = *shared;
    __m256i width = tcb_each32((uint32_t)direct.width), base = tcb_each32((uint32_t)direct.base);
    __m256i shift = tcb_each32(32 - (uint32_t)direct.width);
    size_t body = count - count % 8;
    for (size_t done = 0, step; done < body; done += step) {
        _Alignas(32) uint32_t bytes[TCB_PLACES_STEP], bits[TCB_PLACES_STEP];
        step = TCB_MIN(body - done, TCB_PLACES_STEP);
        for (size_t i = 0; i < step; i += 8) {
            __m256i last =
                _mm256_add_epi32(_mm256_mullo_epi32(tcb_load256(slots + done + i), width),
                                 tcb_each32((uint32_t)direct.last_bit));
            tcb_store256(bytes + i, _mm256_srli_epi32(last, 3));
            tcb_store256(bits + i, _mm256_andnot_si256(last, tcb_each32(7)));
        }
        if (direct.value == TCB_VALUE_I64) {
            for (size_t i = 0; i < step; i += 4)
                tcb_store256((int64_t *)out + done + i,
                             tcb_four_fields(&direct, bytes + i, bits + i));
        } else if (direct.width > 32 - 7) {
            for (size_t i = 0; i < step; i += 8)
                tcb_store256((int32_t *)out + done + i,
                             tcb_in_order(tcb_low_words(
                                 tcb_four_fields(&direct, bytes + i, bits + i),
                                 tcb_four_fields(&direct, bytes + i + 4, bits + i + 4))));
        } else {
            for (size_t i = 0; i < step; i += 8) {
                __m256i top = _mm256_sllv_epi32(tcb_load_indexed(direct.fields - 3, bytes + i, 1),
                                                tcb_load256(bits + i));
                tcb_store256((int32_t *)out + done + i,
                             _mm256_add_epi32(_mm256_srlv_epi32(top, shift), base));
            }
        }
    }
    return body;
}

TCB_STEP __m256i tcb_ones_of_lanes(__m256i words)
{
    __m256i ones = _mm256_setr_epi64x(0x0302020102010100, 0x0403030203020201, 0x0302020102010100,
                                      0x0403030203020201);
    __m256i nibble = _mm256_set1_epi8(15);
    __m256i bytes = _mm256_add_epi8(
        _mm256_shuffle_epi8(ones, _mm256_and_si256(words, nibble)),
        _mm256_shuffle_epi8(ones, _mm256_and_si256(_mm256_srli_epi16(words, 4), nibble)));
    return _mm256_madd_epi16(_mm256_maddubs_epi16(bytes, _mm256_set1_epi8(1)),
                             _mm256_set1_epi16(1));
}

/* tcb_rank_of() for eight indexes of ranks. `*kept` gets the starts that count, at the top. */
TCB_STEP __m256i tcb_eight_ranks(const uint8_t *level, const uint32_t *indexes, __m256i last,
                                 __m256i *kept)
{
    __m256i a = tcb_load_indexed64(level, indexes, TCB_RANK_SIZE);
    __m256i b = tcb_load_indexed64(level, indexes + 4, TCB_RANK_SIZE);
    *kept = _mm256_sllv_epi32(tcb_in_order(tcb_low_words(a, b)),
                              _mm256_andnot_si256(last, tcb_each32(31)));
    return _mm256_add_epi32(
        _mm256_add_epi32(tcb_in_order(tcb_high_words(a, b)), tcb_each32(UINT32_MAX)),
        tcb_ones_of_lanes(*kept));
}

TCB_STEP size_t tcb_step_slots(const tcb_direct *direct, const uint32_t *rows, uint32_t *slots,
                               size_t count)
{
    const uint8_t *ranks = direct->ranks, *upper_ranks = direct->upper_ranks;
    bool long_runs = direct->runs == TCB_LONG_RUNS;
    size_t done = 0;
    for (; count - done >= TCB_PLACES_STEP; done += TCB_PLACES_STEP) {
        _Alignas(32) uint32_t indexes[TCB_PLACES_STEP], lasts[TCB_PLACES_STEP];
        __m256i kept;
        for (size_t i = 0; i < TCB_PLACES_STEP; i += 8) {
            __m256i eight = tcb_load256(rows + done + i);
            tcb_store256(lasts + i, eight);
            tcb_store256(indexes + i, _mm256_srli_epi32(eight, long_runs ? 10 : 5));
        }
        for (size_t i = 0; long_runs && i < TCB_PLACES_STEP; i += 8) {
            __m256i eight = tcb_load256(lasts + i);
            tcb_store256(indexes + i, tcb_eight_ranks(upper_ranks, indexes + i,
                                                      _mm256_srli_epi32(eight, 5), &kept));
            __m256i not_own = _mm256_cmpgt_epi32(kept, tcb_each32(UINT32_MAX));
            tcb_store256(lasts + i, _mm256_or_si256(eight, not_own));
        }
        if (long_runs && tcb_largest_of_sixteens((const int32_t *)indexes, TCB_PLACES_STEP) >=
                             direct->rank_count)
            break;
        for (size_t i = 0; i < TCB_PLACES_STEP; i += 8)
            tcb_store256(slots + done + i,
                         tcb_eight_ranks(ranks, indexes + i, tcb_load256(lasts + i), &kept));
    }
    return done && tcb_largest_of_sixteens((const int32_t *)slots, done) < direct->slots ? done : 0;
}

TCB_STEP size_t tcb_step_numbers(const tcb_direct *direct, const uint32_t *slots, size_t first,
                                 int32_t *out, size_t count)
{
    size_t done = 0;
    if (direct->field == TCB_FIELD_SEQUENCE) {
        __m256i base = tcb_each32((uint32_t)direct->base),
                stride = tcb_each32((uint32_t)direct->stride);
        for (; slots && count - done >= 8; done += 8)
            tcb_store256(
                out + done,
                _mm256_add_epi32(base, _mm256_mullo_epi32(tcb_load256(slots + done), stride)));
        __m256i next = _mm256_add_epi32(tcb_each32((uint32_t)first),
                                        _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7));
        next = _mm256_add_epi32(base, _mm256_mullo_epi32(next, stride));
        for (; !slots && count - done >= 32; done += 32) {
            TCB_UNROLL
            for (int i = 0; i < 32; i += 8)
                tcb_store256(
                    out + done + i,
                    _mm256_add_epi32(next, _mm256_mullo_epi32(stride, tcb_each32((uint32_t)i))));
            next = _mm256_add_epi32(next, _mm256_slli_epi32(stride, 5));
        }
    } else if (direct->field == TCB_FIELD_BITS) {
        if (slots && (uint64_t)direct->slots * direct->width <= UINT32_MAX)
            done = tcb_step_bits(direct, slots, out, count);
    } else if (direct->field != TCB_FIELD_NONE && direct->width <= 32) {
        done = tcb_step_counters(direct, slots, first, out, count);
    }
    return done;
}

/* Bit rows[i] of a bitmap. The word that ends with a row's byte is loaded, as a field is. */
TCB_STEP size_t tcb_step_gather_bits(const uint8_t *bits, const uint32_t *rows, uint8_t *out,
                                     size_t count)
{
    size_t body = count - count % TCB_PLACES_STEP;
    for (size_t done = 0; done < body; done += TCB_PLACES_STEP) {
        _Alignas(32) uint32_t bytes[TCB_PLACES_STEP];
        for (size_t i = 0; i < TCB_PLACES_STEP; i += 8)
            tcb_store256(bytes + i, _mm256_srli_epi32(tcb_load256(rows + done + i), 3));
        for (size_t i = 0; i < TCB_PLACES_STEP; i += 8) {
            __m256i above = _mm256_andnot_si256(tcb_load256(rows + done + i), tcb_each32(7));
            __m256i signs = _mm256_sllv_epi32(tcb_load_indexed(bits - 3, bytes + i, 1), above);
            out[(done + i) / 8] = (uint8_t)_mm256_movemask_ps(_mm256_castsi256_ps(signs));
        }
    }
    return body;
}

/* Stores eight strings, given for each the low bits of its offset and of the next, and its group's
 * base. False, and nothing stored, if one is out of range or has a length of over two bytes. */
TCB_STEP bool tcb_store_texts(const tcb_direct *direct, __m256i pairs, __m256i bases,
                              tcb_string *out)
{
    __m256i low = tcb_each32(0xFFFF), one = tcb_each32(1);
    __m256i start = _mm256_add_epi32(bases, _mm256_and_si256(_mm256_sub_epi32(pairs, bases), low));
    __m256i span = _mm256_and_si256(_mm256_sub_epi32(_mm256_srli_epi32(pairs, 16), pairs), low);
    __m256i rest = _mm256_sub_epi32(span, one);
    /* The total is below 2^31, so a fault in any of these sets a sign bit. */
    __m256i room = _mm256_sub_epi32(tcb_each32(direct->offsets.total), start);
    __m256i faults =
        _mm256_or_si256(_mm256_or_si256(_mm256_or_si256(start, room), _mm256_sub_epi32(room, span)),
                        _mm256_or_si256(rest, _mm256_sub_epi32(tcb_each32(TCB_TEXT_SPAN2), span)));
    if (TCB_UNLIKELY(_mm256_movemask_ps(_mm256_castsi256_ps(faults))))
        return false;
    __m256i longer = _mm256_cmpgt_epi32(span, tcb_each32(TCB_TEXT_SPAN1));
    __m256i at = _mm256_sub_epi32(start, longer), size = _mm256_add_epi32(rest, longer);

    int64_t text = (int64_t)(uintptr_t)(direct->entries + 1);
    __m256i origin = _mm256_setr_epi64x(text, 0, text, 0);
    __m256i lower = _mm256_unpacklo_epi32(at, size), upper = _mm256_unpackhi_epi32(at, size);
    tcb_store256(out, _mm256_add_epi64(_mm256_cvtepu32_epi64(tcb_low_half(lower)), origin));
    tcb_store256(out + 2, _mm256_add_epi64(_mm256_cvtepu32_epi64(tcb_low_half(upper)), origin));
    tcb_store256(out + 4, _mm256_add_epi64(_mm256_cvtepu32_epi64(tcb_high_half(lower)), origin));
    tcb_store256(out + 6, _mm256_add_epi64(_mm256_cvtepu32_epi64(tcb_high_half(upper)), origin));
    return true;
}

TCB_STEP size_t tcb_step_texts(const tcb_direct *shared, const uint32_t *codes, size_t first,
                               tcb_string *out, size_t count)
{
    const tcb_direct direct = *shared;
    const tcb_offsets *offsets = &direct.offsets;
    size_t done = 0;
    if (!codes) {
        /* An offset lies less than 2^16 past its group's base, and a span reaches no further. So
         * across the end of a group each lane takes its own. */
        for (; count - done >= 8 && offsets->shift >= 3; done += 8) {
            size_t index = first + done, group = index >> offsets->shift;
            const uint8_t *lows = offsets->lows + index * 2;
            __m256i own = _mm256_cvtepu16_epi32(_mm_loadu_si128((const void *)lows));
            __m256i next = _mm256_cvtepu16_epi32(_mm_loadu_si128((const void *)(lows + 2)));
            uint32_t in_group = (uint32_t)(((group + 1) << offsets->shift) - index);
            __m256i bases = _mm256_blendv_epi8(
                tcb_repeat32(offsets->bases + ((index + 7) >> offsets->shift) * 4),
                tcb_repeat32(offsets->bases + group * 4),
                _mm256_cmpgt_epi32(tcb_each32(in_group),
                                   _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7)));
            if (!tcb_store_texts(&direct, _mm256_or_si256(own, _mm256_slli_epi32(next, 16)), bases,
                                 out + done))
                break;
        }
        return done;
    }
    __m256i shift = tcb_each32(offsets->shift);
    for (size_t step; count - done >= 8; done += step) {
        _Alignas(32) uint32_t groups[TCB_PLACES_STEP];
        step = TCB_MIN(count - done, TCB_PLACES_STEP) / 8 * 8;
        for (size_t i = 0; i < step; i += 8)
            tcb_store256(groups + i, _mm256_srlv_epi32(tcb_load256(codes + done + i), shift));
        for (size_t i = 0; i < step; i += 8)
            if (!tcb_store_texts(&direct, tcb_load_indexed(offsets->lows, codes + done + i, 2),
                                 tcb_load_indexed(offsets->bases, groups + i, 4), out + done + i))
                return done + i;
    }
    return done;
}

/* Byte i counts the 1s among bits 1 to i of `starts`. */
TCB_STEP uint64_t tcb_starts_so_far(uint32_t starts)
{
    const uint64_t each = UINT64_C(0x0101010101010101);
    return ((starts & 0xFE) * UINT64_C(0x0002040810204081) & each) * each;
}

/* Expands 32 rows of values of 1, 4 or 8 bytes, from the value of the run before them. */
TCB_STEP void tcb_step_expand(const uint8_t *values, size_t width, uint32_t starts, uint8_t *out)
{
    TCB_UNROLL
    for (unsigned i = 0; i < 32; i += 8, out += 8 * width) {
        const uint8_t *from = values + tcb_ones(starts << (31 - i)) * width;
        uint64_t counts = tcb_starts_so_far(starts >> i);
        __m128i places = _mm_cvtsi64_si128((int64_t)counts);
        if (width == 1) {
            _mm_storel_epi64((void *)out,
                             _mm_shuffle_epi8(_mm_loadl_epi64((const void *)from), places));
        } else if (width == 4) {
            tcb_store256(
                out, _mm256_permutevar8x32_epi32(tcb_load256(from), _mm256_cvtepu8_epi32(places)));
        } else {
            /* Each half has at most four values, and the second starts with its own first. */
            uint32_t middle = (uint8_t)(counts >> 32);
            __m128i twice = _mm_add_epi8(places, places);
            __m128i words = _mm_unpacklo_epi8(twice, _mm_sub_epi8(twice, _mm_set1_epi8(-1)));
            __m256i upper = _mm256_sub_epi32(_mm256_cvtepu8_epi32(_mm_unpackhi_epi64(words, words)),
                                             tcb_each32(2 * middle));
            tcb_store256(
                out, _mm256_permutevar8x32_epi32(tcb_load256(from), _mm256_cvtepu8_epi32(words)));
            tcb_store256(out + 32, _mm256_permutevar8x32_epi32(
                                       tcb_load256(from + (size_t)middle * 8), upper));
        }
    }
}

#endif

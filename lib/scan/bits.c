#include "scan/bits.h"

#include "codec/bitmap.h"

void tcb_set_bits(uint8_t *bits, size_t first, size_t end)
{
    if (first >= end)
        return;
    size_t head = first / 8, tail = (end - 1) / 8;
    unsigned from_first = 0xFFU << first % 8, to_end = 0xFFU >> (7 - (end - 1) % 8);
    if (head == tail) {
        bits[head] |= (uint8_t)(from_first & to_end);
        return;
    }
    bits[head] |= (uint8_t)from_first;
    memset(bits + head + 1, UINT8_MAX, tail - head - 1);
    bits[tail] |= (uint8_t)to_end;
}

size_t tcb_count_bits(const uint8_t *bits, size_t first, size_t end)
{
    if (first >= end)
        return 0;
    const uint8_t *start = bits + first / 8;
    return tcb_kernels()->count_bits(start, end - first / 8 * 8) -
           tcb_ones(*start & ~(0xFFU << first % 8));
}

size_t tcb_find_bit(const uint8_t *bits, size_t first, size_t end, bool wanted)
{
    for (; first < end && first % 8; first++)
        if (tcb_bit(bits, first) == wanted)
            return first;
    return first < end ? first + tcb_kernels()->find_bit(bits + first / 8, end - first, wanted)
                       : end;
}

void tcb_invert_bits(uint8_t *bits, size_t count)
{
    size_t at = 0, size = tcb_bitmap_size(count);
    for (; size - at >= 8; at += 8)
        tcb_store_u64(bits + at, ~tcb_load_u64(bits + at));
    for (; at < size; at++)
        bits[at] = (uint8_t)~bits[at];
    tcb_clear_padding(bits, count);
}

tcb_status tcb_align_bits(tcb_arena *arena, const uint8_t *bitmap, size_t first, size_t count,
                          uint8_t **aligned, tcb_error *error)
{
    unsigned shift = first % 8;
    size_t words = count / 64 + 2;
    TCB_TRY(tcb_arena_allocate(arena, tcb_size_mul(words, 8), aligned, error));
    uint64_t carry = 0;
    for (size_t i = 0; i < words; i++) {
        uint64_t word = i * 64 < count ? tcb_bitmap_word(bitmap, i * 64, count, 0) : 0;
        tcb_store_u64(*aligned + i * 8, word << shift | carry);
        carry = word >> 1 >> (63 - shift);
    }
    return TCB_OK;
}

void tcb_unalign_bits(uint8_t *aligned, size_t first, size_t count)
{
    unsigned shift = first % 8;
    for (size_t at = 0; shift && at * 8 < count; at += 8) {
        uint64_t above = tcb_load_u64(aligned + at + 8) << (64 - shift);
        tcb_store_u64(aligned + at, tcb_load_u64(aligned + at) >> shift | above);
    }
}

/* Passes over decoded values. */
#include "kernels/scalar.h"

bool tcb_portable_all_below(const int32_t *values, size_t count, uint32_t limit)
{
    for (size_t i = 0; i < count; i++)
        if (tcb_value_at(values, i) >= limit)
            return false;
    return true;
}

TCB_INLINE void gather_entries(const uint8_t *entries, size_t width, const int32_t *codes,
                               uint8_t *out, size_t count)
{
    for (size_t i = 0; i < count; i++)
        memcpy(out + i * width, entries + tcb_value_at(codes, i) * width, width);
}

void tcb_portable_gather(const void *entries, size_t width, const int32_t *codes, void *out,
                         size_t count)
{
    switch (width) {
    case 4: gather_entries(entries, 4, codes, out, count); break;
    case 8: gather_entries(entries, 8, codes, out, count); break;
    default: gather_entries(entries, 16, codes, out, count); break;
    }
}

bool tcb_portable_narrow_bytes(const int32_t *values, uint8_t *out, size_t count)
{
    uint32_t seen = 0;
    for (size_t i = 0; i < count; i++) {
        uint32_t value = tcb_value_at(values, i);
        seen |= value;
        out[i] = (uint8_t)value;
    }
    return seen <= UINT8_MAX;
}

void tcb_portable_clear_absent(void *values, size_t width, const uint8_t *bits, size_t count,
                               const void *empty)
{
    for (size_t at = 0; at < count; at += 64)
        tcb_clear_word(tcb_bitmap_word(bits, at, count, UINT64_MAX), (uint8_t *)values + at * width,
                       width, empty);
}

/* UTF-8, searching for bytes, and checksums. */
#include "base/hash.h"
#include "base/utf8.h"
#include "kernels/scalar.h"

bool tcb_portable_is_utf8(const uint8_t *text, size_t size)
{
    if (size <= 32 && tcb_is_short_ascii(text, size))
        return true;
    for (size_t at = 0, step; at < size; at += step) {
        if (size - at >= 8 && !(tcb_load_u64(text + at) & TCB_TOP_BITS))
            step = 8;
        else
            step = tcb_utf8_decode(text + at, size - at, &(uint32_t){0});
        if (step == 0)
            return false;
    }
    return true;
}

void tcb_portable_match_bytes(const uint8_t *text, size_t blocks,
                              const uint8_t wanted[TCB_MATCHED_BYTES], uint8_t *bits)
{
    for (size_t i = 0; i < 8 * blocks; i++) {
        uint64_t word = tcb_load_u64(text + 8 * i), differs = UINT64_MAX;
        for (size_t k = 0; k < TCB_MATCHED_BYTES; k++) {
            uint64_t difference = word ^ (TCB_TOP_BITS >> 7) * wanted[k];
            differs &= difference | ((difference & ~TCB_TOP_BITS) + ~TCB_TOP_BITS);
        }
        /* The product gathers the eight top bits in its highest byte. */
        bits[i] = (uint8_t)((~differs & TCB_TOP_BITS) * UINT64_C(0x0002040810204081) >> 56);
    }
}

uint64_t tcb_portable_checksum(const uint8_t *bytes, size_t size)
{
    return XXH3_64bits(bytes, size);
}

uint64_t tcb_portable_checksum_before(const uint8_t *bytes, size_t size, const uint8_t *next)
{
    TCB_PREFETCH(next);
    return tcb_portable_checksum(bytes, size);
}

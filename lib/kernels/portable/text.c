/* UTF-8 and checksums. */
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

uint64_t tcb_portable_checksum(const uint8_t *bytes, size_t size)
{
    return XXH3_64bits(bytes, size);
}

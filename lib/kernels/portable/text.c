/* UTF-8 and checksums. */
#include "base/hash.h"
#include "kernels/scalar.h"

/* The size of the well-formed character of two to four bytes at `text`, or 0. */
static size_t wide_character_size(const uint8_t *text, size_t size)
{
    static const uint32_t least[] = {[2] = 0x80, [3] = 0x800, [4] = 0x10000};
    unsigned lead = text[0];
    unsigned length = lead < 0xE0 ? 2 : lead < 0xF0 ? 3 : 4;
    if (lead < 0xC0 || lead >= 0xF8 || length > size)
        return 0;
    uint32_t point = lead & 0x7FU >> length;
    for (unsigned i = 1; i < length; i++) {
        if ((text[i] & 0xC0) != 0x80)
            return 0;
        point = point << 6 | (text[i] & 0x3FU);
    }
    bool surrogate = point >= 0xD800 && point <= 0xDFFF;
    return point < least[length] || point > 0x10FFFF || surrogate ? 0 : length;
}

bool tcb_portable_is_utf8(const uint8_t *text, size_t size)
{
    if (size <= 32 && tcb_is_short_ascii(text, size))
        return true;
    for (size_t at = 0, step; at < size; at += step) {
        if (size - at >= 8 && !(tcb_load_u64(text + at) & TCB_TOP_BITS))
            step = 8;
        else
            step = text[at] < 0x80 ? 1 : wide_character_size(text + at, size - at);
        if (step == 0)
            return false;
    }
    return true;
}

uint64_t tcb_portable_checksum(const uint8_t *bytes, size_t size)
{
    return XXH3_64bits(bytes, size);
}

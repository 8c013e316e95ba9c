/* One character of UTF-8. Whole texts go through the `is_utf8` kernel. */
#ifndef TCB_BASE_UTF8_H
#define TCB_BASE_UTF8_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The size of the well-formed character of two to four bytes at `text`, or 0. */
static inline size_t tcb_wide_character_size(const uint8_t *text, size_t size)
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

#endif

/* One character of UTF-8. Whole texts go through the `is_utf8` kernel. The tool shares this file.
 */
#ifndef TCB_BASE_UTF8_H
#define TCB_BASE_UTF8_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { TCB_UTF8_MAX_SIZE = 4 };

/* Decodes the first character of a text that is not empty. Returns its size, or 0 if it is
 * malformed: cut short, overlong, a surrogate or past U+10FFFF. */
static inline size_t tcb_utf8_decode(const void *text, size_t size, uint32_t *code)
{
    static const uint32_t least[] = {[2] = 0x80, [3] = 0x800, [4] = 0x10000};
    const uint8_t *bytes = text;
    unsigned lead = *code = bytes[0];
    if (lead < 0x80)
        return 1;
    unsigned length = lead < 0xE0 ? 2 : lead < 0xF0 ? 3 : 4;
    if (lead < 0xC0 || lead >= 0xF8 || length > size)
        return 0;
    uint32_t point = lead & 0x7FU >> length;
    for (unsigned i = 1; i < length; i++) {
        if ((bytes[i] & 0xC0) != 0x80)
            return 0;
        point = point << 6 | (bytes[i] & 0x3FU);
    }
    *code = point;
    bool surrogate = point >= 0xD800 && point <= 0xDFFF;
    return point < least[length] || point > 0x10FFFF || surrogate ? 0 : length;
}

/* Writes a code point, and returns its size. */
static inline size_t tcb_utf8_encode(char *out, uint32_t code)
{
    unsigned following = (unsigned)((code >= 0x80) + (code >= 0x800) + (code >= 0x10000));
    out[0] = (char)(following ? 0xFF80U >> following | code >> 6 * following : code);
    for (unsigned i = 1; i <= following; i++)
        out[i] = (char)(0x80 | (code >> 6 * (following - i) & 0x3F));
    return following + 1;
}

#endif

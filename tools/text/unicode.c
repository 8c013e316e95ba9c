#define _XOPEN_SOURCE 700 /* NOLINT: the feature macro for wcwidth() */
#include "text/unicode.h"

#include <locale.h>
#include <stdio.h>
#include <wchar.h>

uint32_t take_character(tcb_string *text)
{
    static const uint32_t least_of_size[] = {0, 0, 0x80, 0x800, 0x10000};
    const uint8_t *bytes = (const uint8_t *)text->data;
    uint32_t code = bytes[0];
    size_t size = 1;
    if (code >= 0x80) {
        size_t wanted = code >= 0xF0 ? 4 : code >= 0xE0 ? 3 : 2;
        bool leads = code >= 0xC0 && code < 0xF8;
        code &= 0x7FU >> wanted;
        while (size < wanted && size < text->size && (bytes[size] & 0xC0) == 0x80)
            code = code << 6 | (bytes[size++] & 0x3F);
        if (!leads || size < wanted || code < least_of_size[wanted] || code >= STRAY_BYTE ||
            (code >= 0xD800 && code < 0xE000)) {
            code = STRAY_BYTE + bytes[0];
            size = 1;
        }
    }
    text->data += size;
    text->size -= size;
    return code;
}

char *put_character(char *out, uint32_t code)
{
    int following = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
    *out++ = (char)(following ? 0xFF80U >> following | code >> 6 * following : code);
    while (following--)
        *out++ = (char)(0x80 | (code >> 6 * following & 0x3F));
    return out;
}

bool is_white_space(uint32_t code)
{
    return code == ' ' || (code >= '\t' && code <= '\r') || code == 0x85 || code == 0xA0 ||
           code == 0x1680 || (code >= 0x2000 && code <= 0x200A) || code == 0x2028 ||
           code == 0x2029 || code == 0x202F || code == 0x205F || code == 0x3000;
}

bool is_control(uint32_t code)
{
    return code < 0x20 || (code >= 0x7F && code < 0xA0) || (code >= 0x2028 && code <= 0x202E) ||
           (code >= 0x2066 && code <= 0x2069);
}

/* The output is UTF-8 whatever the user's locale, so widths come from a UTF-8 one. */
static size_t character_width(uint32_t code)
{
    static bool locale_is_set;
    if (code < 0x80)
        return 1;
    if (!locale_is_set) {
        (void)setlocale(LC_CTYPE, "C.UTF-8");
        locale_is_set = true;
    }
    int width = wcwidth((wchar_t)code);
    return width < 0 ? 1 : (size_t)width;
}

static int write_escape(char *out, size_t room, uint32_t code)
{
    if (code == '\n' || code == '\r' || code == '\t')
        return snprintf(out, room, "\\%c", code == '\n' ? 'n' : code == '\r' ? 'r' : 't');
    if (code < 0x80 || code >= STRAY_BYTE)
        return snprintf(out, room, "\\x%02x", (unsigned)(code & 0xFF));
    return snprintf(out, room, "\\u%04x", (unsigned)(code & 0xFFFF));
}

glyph take_glyph(tcb_string *text)
{
    const char *start = text->data;
    uint32_t code = take_character(text);
    glyph shown;
    if (is_control(code) || code >= STRAY_BYTE) {
        shown.width = shown.size = (size_t)write_escape(shown.bytes, sizeof shown.bytes, code);
    } else {
        shown.size = (size_t)(text->data - start);
        shown.width = character_width(code);
        memcpy(shown.bytes, start, shown.size);
    }
    return shown;
}

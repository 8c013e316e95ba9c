#define _XOPEN_SOURCE 700 /* NOLINT: the feature macro for wcwidth() */
#include "text/unicode.h"

#include <locale.h>
#include <stdio.h>
#include <wchar.h>

#include "base/utf8.h"
#include "kernels/kernels.h"

uint32_t take_character(tcb_string *text)
{
    uint32_t code;
    size_t size = tcb_utf8_decode(text->data, text->size, &code);
    if (size == 0) {
        code = STRAY_BYTE + (uint8_t)text->data[0];
        size = 1;
    }
    text->data += size;
    text->size -= size;
    return code;
}

bool is_utf8(tcb_string text)
{
    return tcb_kernels()->is_utf8((const uint8_t *)text.data, text.size);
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
size_t glyph_width(const glyph *shown)
{
    static bool locale_is_set;
    uint32_t code = take_character(&(tcb_string){shown->bytes, shown->size});
    if (code < 0x80)
        return shown->size;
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
        shown.size = (size_t)write_escape(shown.bytes, sizeof shown.bytes, code);
    } else {
        shown.size = (size_t)(text->data - start);
        memcpy(shown.bytes, start, shown.size);
    }
    return shown;
}

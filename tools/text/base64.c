#include "text/base64.h"

char *format_base64(char *out, tcb_string bytes)
{
    static const char alphabet[] =
        "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    const uint8_t *in = (const uint8_t *)bytes.data;
    for (size_t at = 0; at < bytes.size; at += 3) {
        size_t left = bytes.size - at;
        uint32_t group = (uint32_t)in[at] << 16 | (left > 1 ? (uint32_t)in[at + 1] << 8 : 0) |
                         (left > 2 ? in[at + 2] : 0U);
        *out++ = alphabet[group >> 18];
        *out++ = alphabet[group >> 12 & 63];
        *out++ = (char)(left > 1 ? alphabet[group >> 6 & 63] : '=');
        *out++ = (char)(left > 2 ? alphabet[group & 63] : '=');
    }
    return out;
}

/* One more than a digit's value, or 0. It has no branches, which random digits would defeat. */
static unsigned base64_digit(unsigned c)
{
    return (c - 'A' < 26) * (c - 'A' + 1) | (c - 'a' < 26) * (c - 'a' + 27) |
           (c - '0' < 10) * (c - '0' + 53) | (unsigned)((c == '+') | (c == '-')) * 63 |
           (unsigned)((c == '/') | (c == '_')) * 64;
}

bool scan_base64(tcb_string text, char *room, tcb_string *bytes)
{
    if (text.size && text.size % 4 == 0 && text.data[text.size - 1] == '=')
        text.size -= text.data[text.size - 2] == '=' ? 2 : 1;
    uint32_t pending = 0, bits = 0;
    size_t size = 0;
    for (size_t i = 0; i < text.size; i++) {
        unsigned digit = base64_digit((uint8_t)text.data[i]);
        if (digit == 0)
            return false;
        pending = pending << 6 | (digit - 1);
        bits += 6;
        if (bits >= 8) {
            bits -= 8;
            room[size++] = (char)(pending >> bits);
        }
    }
    *bytes = (tcb_string){room, size};
    /* Bits that fill no byte must be zero, or the text would hold more than the value keeps. */
    return bits < 6 && (pending & ((1U << bits) - 1)) == 0;
}

/* JSON's backslash escapes, which quoted names in schemas use too. The tool shares this file. */
#ifndef TCB_BASE_ESCAPE_H
#define TCB_BASE_ESCAPE_H

#include <stddef.h>
#include <stdint.h>
#include <string.h>

#define TCB_ESCAPE_LETTERS "\"\\bfnrt/"
#define TCB_ESCAPE_MEANINGS "\"\\\b\f\n\r\t/"

enum { TCB_LONGEST_ESCAPE = 6 };

/* Writes the shortest escape for a UTF-16 unit, and returns its size. */
static inline size_t tcb_escape(uint16_t unit, char text[TCB_LONGEST_ESCAPE])
{
    static const char meanings[] = TCB_ESCAPE_MEANINGS;
    const char *meaning = unit && unit < 0x80 ? strchr(meanings, unit) : NULL;
    text[0] = '\\';
    text[1] = (char)(meaning ? TCB_ESCAPE_LETTERS[meaning - meanings] : 'u');
    for (size_t i = 2; i < TCB_LONGEST_ESCAPE; i++, unit = (uint16_t)(unit << 4))
        text[i] = "0123456789abcdef"[unit >> 12];
    return meaning ? 2 : TCB_LONGEST_ESCAPE;
}

/* 0-15, or more for any other character. It has no branches, which random digits would defeat. */
static inline uint32_t tcb_hex_digit(char character)
{
    uint32_t byte = (uint8_t)character;
    uint32_t is_hex = (uint32_t)(byte - '0' < 10) | ((byte | 0x20) - 'a' < 6);
    return ((byte & 15) + 9 * (byte >> 6)) | (is_hex ^ 1) << 4;
}

/* The number in \uXXXX, or more than 16 bits for any other text. */
static inline uint32_t tcb_escaped_unit(const char *text, size_t size)
{
    if (size < 6 || text[0] != '\\' || text[1] != 'u')
        return UINT32_MAX;
    uint32_t unit = 0, all_digits = 0;
    for (size_t i = 2; i < 6; i++) {
        all_digits |= tcb_hex_digit(text[i]);
        unit = unit << 4 | tcb_hex_digit(text[i]);
    }
    return all_digits < 16 ? unit : UINT32_MAX;
}

/* Decodes the escape whose backslash starts `text`, and returns its size. Returns 0 if it is
 * malformed, and then `*code` is within 16 bits if the fault is a surrogate without its pair. */
static inline size_t tcb_unescape(const char *text, size_t size, uint32_t *code)
{
    static const char letters[] = TCB_ESCAPE_LETTERS;
    const char *letter = size > 1 && text[1] ? strchr(letters, text[1]) : NULL;
    if (letter) {
        *code = (uint32_t)TCB_ESCAPE_MEANINGS[letter - letters];
        return 2;
    }
    uint32_t high = *code = tcb_escaped_unit(text, size);
    if (high < 0xD800 || high >= 0xE000)
        return high <= UINT16_MAX ? 6 : 0;
    uint32_t low = tcb_escaped_unit(text + 6, size - 6);
    if (high >= 0xDC00 || low < 0xDC00 || low >= 0xE000)
        return 0;
    *code = 0x10000 + ((high - 0xD800) << 10) + (low - 0xDC00);
    return 12;
}

#endif

/* Small steps over a text that is not terminated. */
#ifndef TOOLS_TEXT_SLICE_H
#define TOOLS_TEXT_SLICE_H

#include <string.h>
#include <tcbmap.h>

#include "base/escape.h"
#include "text/unicode.h"
#include "text/words.h"

static inline bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static inline char lower_case(char c)
{
    return (char)(c >= 'A' && c <= 'Z' ? c + ('a' - 'A') : c);
}

static inline tcb_string text_between(const char *start, const char *end)
{
    return (tcb_string){start, (size_t)(end - start)};
}

static inline tcb_string text_after(tcb_string text, size_t count)
{
    return (tcb_string){text.data + count, text.size - count};
}

static inline bool texts_equal(tcb_string a, tcb_string b)
{
    return a.size == b.size && (!a.size || memcmp(a.data, b.data, a.size) == 0);
}

/* Whether the text is `word`, which is in lower case, in any case. */
static inline bool is_word(tcb_string text, const char *word)
{
    if (text.size != strlen(word))
        return false;
    for (size_t i = 0; i < text.size; i++)
        if (lower_case(text.data[i]) != word[i])
            return false;
    return true;
}

static inline bool starts_with(tcb_string text, const char *prefix)
{
    return text.size >= strlen(prefix) && memcmp(text.data, prefix, strlen(prefix)) == 0;
}

/* Takes `c` off the front, if it is there. */
static inline bool take_char(tcb_string *text, char c)
{
    if (text->size == 0 || text->data[0] != c)
        return false;
    *text = text_after(*text, 1);
    return true;
}

/* Takes off a sign and returns it, or returns 0. */
static inline char take_sign(tcb_string *text)
{
    return (char)(take_char(text, '-') ? '-' : take_char(text, '+') ? '+' : 0);
}

static inline tcb_string trim_spaces(tcb_string text)
{
    while (text.size && (text.data[0] == ' ' || text.data[0] == '\t'))
        text = text_after(text, 1);
    while (text.size && (text.data[text.size - 1] == ' ' || text.data[text.size - 1] == '\t'))
        text.size--;
    return text;
}

/* Eight characters as loaded, each less '0'. */
static inline uint64_t load_digits(const char *text)
{
    return tcb_load_u64(text) ^ EACH_BYTE('0');
}

/* The lowest bit set lies in the first character that is no digit. */
static inline uint64_t non_digits(uint64_t word)
{
    return (word | (word + EACH_BYTE(0x76))) & EACH_BYTE(0x80);
}

static inline bool are_digits(uint64_t word)
{
    return !non_digits(word);
}

/* How many digits the text starts with. */
static inline size_t count_digits(tcb_string text)
{
    size_t count = 0;
    for (; text.size - count >= 8; count += 8) {
        uint64_t found = non_digits(load_digits(text.data + count));
        if (found)
            return count + tcb_lowest_bit(found) / 8;
    }
    while (count < text.size && is_digit(text.data[count]))
        count++;
    return count;
}

/* Joins neighbours into pairs, then fours, then the eight. */
static inline uint64_t value_of_digits(uint64_t word)
{
    word = (word * (10 << 8 | 1) >> 8) & UINT64_C(0x00FF00FF00FF00FF);
    word = (word * (100 << 16 | 1) >> 16) & UINT64_C(0x0000FFFF0000FFFF);
    return word * (UINT64_C(10000) << 32 | 1) >> 32;
}

#endif

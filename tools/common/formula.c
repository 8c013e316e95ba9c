#include "common/formula.h"

#include "common/unicode.h"

static bool is_white_space(uint32_t code)
{
    return code == ' ' || (code >= '\t' && code <= '\r') || code == 0x85 || code == 0xA0 ||
           code == 0x1680 || (code >= 0x2000 && code <= 0x200A) || code == 0x2028 ||
           code == 0x2029 || code == 0x202F || code == 0x205F || code == 0x3000;
}

bool looks_like_formula(tcb_string text)
{
    uint32_t first;
    do {
        if (!text.size)
            return false;
        first = take_character(&text);
    } while (first == '\'' || is_white_space(first));
    if (first != '+' && first != '-' && first != '@')
        return first == '=';
    for (size_t i = 0; i < text.size; i++)
        if (text.data[i] == '(' || text.data[i] == '|' || text.data[i] == '!')
            return true;
    return false;
}

#include "text/formula.h"

#include "text/unicode.h"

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

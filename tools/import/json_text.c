#include "import/json_text.h"

#include "import/text.h"

static bool is_filler(char c)
{
    return c <= ' ' || c == ',' || c == ':';
}

static bool is_opening(char c)
{
    return c == '[' || c == '{';
}

static bool is_closing(char c)
{
    return c == ']' || c == '}';
}

tcb_string take_json_token(tcb_string *text)
{
    const char *start = text->data;
    while (is_filler(*start))
        start++;
    const char *end = start + 1;
    if (*start == '"') {
        while (*end != '"')
            end += *end == '\\' ? 2 : 1;
        end++;
    } else if (!is_opening(*start) && !is_closing(*start)) {
        while (!is_filler(*end) && !is_closing(*end))
            end++;
    }
    *text = text_after(*text, (size_t)(end - text->data));
    return text_between(start, end);
}

cell take_json_cell(tcb_string *text, const json_t *value)
{
    tcb_string token = take_json_token(text);
    if (json_is_string(value))
        return (cell){{json_string_value(value), json_string_length(value)}, CELL_JSON_STRING};
    if (!is_opening(token.data[0]))
        return (cell){token, json_is_null(value) ? CELL_JSON_NULL : CELL_JSON_WORD};
    for (int depth = 1; depth > 0;) {
        char first = take_json_token(text).data[0];
        depth += is_opening(first) - is_closing(first);
    }
    return (cell){text_between(token.data, text->data), CELL_JSON_TREE};
}

bool array_text_open(array_text *elements, tcb_string text)
{
    text = trim_spaces(text);
    /* Jansson takes a NUL after a word for white space, and at the end for the end. */
    if (text.size < 2 || text.data[0] != '[' || text.data[text.size - 1] != ']' ||
        memchr(text.data, 0, text.size))
        return false;
    json_t *array = json_loadb(text.data, text.size, PARSING_FLAGS, NULL);
    *elements = (array_text){array, json_array_size(array), 0, text_after(text, 1)};
    return array != NULL;
}

bool array_text_next(array_text *elements, cell *element)
{
    if (elements->next == elements->length)
        return false;
    *element = take_json_cell(&elements->rest, json_array_get(elements->array, elements->next++));
    return true;
}

void array_text_close(array_text *elements)
{
    json_decref(elements->array);
}

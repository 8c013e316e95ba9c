#include "exporter/json_file.h"

#include <ctype.h>

#include "cli/report.h"
#include "text/unicode.h"

static tcb_string without_mark(tcb_string text)
{
    tcb_string rest = text;
    return rest.size && take_character(&rest) == BYTE_ORDER_MARK ? rest : text;
}

/* The next byte that is not white space, or 0. */
static char take_symbol(tcb_string *text)
{
    while (text->size) {
        text->size--;
        char byte = *text->data++;
        if (!isspace((unsigned char)byte))
            return byte;
    }
    return '\0';
}

bool looks_like_json_object(tcb_string text)
{
    text = without_mark(text);
    char opening = take_symbol(&text);
    return opening == '{' && take_symbol(&text) == '"';
}

json_t *parse_json_file(const char *path, tcb_string text)
{
    text = without_mark(text);
    json_error_t error;
    json_t *root = json_loadb(text.data, text.size, JSON_REJECT_DUPLICATES, &error);
    if (root)
        return root;
    if (json_error_code(&error) == json_error_invalid_utf8 || memchr(text.data, 0, text.size))
        report(path, "line %d: the text is not UTF-8; save the file as UTF-8", error.line);
    else
        report(path, "line %d: %s", error.line, error.text);
    return NULL;
}

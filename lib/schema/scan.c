#include "schema/scan.h"

#include <string.h>

#include "base/escape.h"
#include "base/utf8.h"

static void scan_past(tcb_string *line, size_t size)
{
    line->data += size;
    line->size -= size;
}

bool tcb_scan_literal(tcb_string *line, const char *literal)
{
    size_t size = strlen(literal);
    if (size > line->size || memcmp(line->data, literal, size) != 0)
        return false;
    scan_past(line, size);
    return true;
}

tcb_string tcb_scan_line(tcb_string *text)
{
    tcb_string line = {text->data, 0};
    while (line.size < text->size && line.data[line.size] != '\n' && line.data[line.size] != '\r')
        line.size++;
    scan_past(text, line.size);
    (void)tcb_scan_literal(text, "\r");
    (void)tcb_scan_literal(text, "\n");
    return line;
}

/* Web pages and input methods supply the last two spaces, and joined files a byte order mark. */
static bool scan_blank(tcb_string *line)
{
    static const char *const blanks[] = {" ", "\t", "\xC2\xA0", "\xE3\x80\x80", "\xEF\xBB\xBF"};
    for (size_t i = 0; line->size && i < TCB_COUNT_OF(blanks); i++)
        if (*line->data == *blanks[i] && tcb_scan_literal(line, blanks[i]))
            return true;
    return false;
}

static void scan_blanks(tcb_string *line)
{
    while (scan_blank(line)) {
    }
}

bool tcb_scan_symbol(tcb_string *line, const char *symbol)
{
    scan_blanks(line);
    return tcb_scan_literal(line, symbol);
}

bool tcb_scan_end(tcb_string *line)
{
    scan_blanks(line);
    return !line->size || *line->data == '#';
}

tcb_string tcb_scan_word(tcb_string *line, const char *stops)
{
    scan_blanks(line);
    tcb_string word = {line->data, 0};
    for (; line->size && !strchr(stops, *line->data) && !scan_blank(line); word.size++)
        scan_past(line, 1);
    return word;
}

int32_t tcb_scan_number(tcb_string *line)
{
    scan_blanks(line);
    size_t size_before = line->size;
    int64_t number = 0;
    for (; line->size && *line->data >= '0' && *line->data <= '9'; scan_past(line, 1))
        if (number <= INT32_MAX)
            number = number * 10 + (*line->data - '0');
    return line->size < size_before && number <= INT32_MAX ? (int32_t)number : -1;
}

tcb_status tcb_scan_quoted(tcb_string *line, tcb_buffer *name, tcb_error *error)
{
    while (line->size) {
        if (*line->data == '\\') {
            uint32_t code;
            size_t size = tcb_unescape(line->data, line->size, &code);
            if (!size || !code)
                return TCB_FAIL(error, TCB_ERR_SCHEMA,
                                "a quoted name has a bad escape; write a backslash as \\\\");
            char bytes[TCB_UTF8_MAX_SIZE];
            TCB_TRY(tcb_buffer_append(name, bytes, tcb_utf8_encode(bytes, code), error));
            scan_past(line, size);
            continue;
        }
        /* A doubled quote stands for one, as in CSV. */
        if (tcb_scan_literal(line, "\"") && (!line->size || *line->data != '"'))
            return TCB_OK;
        TCB_TRY(tcb_buffer_append(name, line->data, 1, error));
        scan_past(line, 1);
    }
    return TCB_FAIL(error, TCB_ERR_SCHEMA, "a quoted name has no closing quote");
}

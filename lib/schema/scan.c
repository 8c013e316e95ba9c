#include "schema/scan.h"

#include <string.h>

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
    int64_t number = 0;
    for (; line->size && *line->data >= '0' && *line->data <= '9'; scan_past(line, 1))
        if (number <= INT32_MAX)
            number = number * 10 + (*line->data - '0');
    return number <= INT32_MAX ? (int32_t)number : 0;
}

/* Takes \uXXXX, less its backslash. Gives 0 for anything else. */
static uint32_t scan_utf16_unit(tcb_string *line)
{
    static const char digits[] = "0123456789abcdef0123456789ABCDEF";
    if (!tcb_scan_literal(line, "u") || line->size < 4)
        return 0;
    uint32_t unit = 0;
    for (size_t i = 0; i < 4; i++) {
        const char *digit = memchr(digits, line->data[i], sizeof digits - 1);
        if (!digit)
            return 0;
        unit = unit << 4 | (uint32_t)(digit - digits) % 16;
    }
    scan_past(line, 4);
    return unit;
}

/* The character of one of JSON's escapes, after its backslash; or 0 if it is malformed. */
static uint32_t scan_escape(tcb_string *line)
{
    for (const char *pair = "\"\"\\\\//b\bf\fn\nr\rt\t"; *pair; pair += 2)
        if (tcb_scan_literal(line, (const char[]){pair[0], '\0'}))
            return (uint32_t)pair[1];
    uint32_t high = scan_utf16_unit(line);
    if (high < 0xD800 || high >= 0xE000)
        return high;
    uint32_t low = tcb_scan_literal(line, "\\") ? scan_utf16_unit(line) : 0;
    if (high >= 0xDC00 || low < 0xDC00 || low >= 0xE000)
        return 0;
    return 0x10000 + ((high - 0xD800) << 10) + (low - 0xDC00);
}

static tcb_status append_as_utf8(tcb_buffer *name, uint32_t code, tcb_error *error)
{
    static const uint8_t lead_bits[] = {0, 0, 0xC0, 0xE0, 0xF0};
    size_t size = code < 0x80 ? 1 : code < 0x800 ? 2 : code < 0x10000 ? 3 : 4;
    uint8_t bytes[4];
    for (size_t i = size - 1; i > 0; i--, code >>= 6)
        bytes[i] = (uint8_t)(0x80 | (code & 0x3F));
    bytes[0] = (uint8_t)(lead_bits[size] | code);
    return tcb_buffer_append(name, bytes, size, error);
}

tcb_status tcb_scan_quoted(tcb_string *line, tcb_buffer *name, tcb_error *error)
{
    while (line->size) {
        if (tcb_scan_literal(line, "\\")) {
            uint32_t code = scan_escape(line);
            if (!code)
                return TCB_FAIL(error, TCB_ERR_SCHEMA,
                                "a quoted name has a bad escape; write a backslash as \\\\");
            TCB_TRY(append_as_utf8(name, code, error));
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

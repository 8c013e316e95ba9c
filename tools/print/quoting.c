#include "print/quoting.h"

#include <math.h>

#include "base/compiler.h"
#include "base/escape.h"
#include "text/base64.h"
#include "text/formula.h"
#include "text/value_text.h"
#include "text/words.h"

/* Marks the bytes that end a plain stretch of text: for CSV, any reader's separators as well. */
static inline uint64_t special_bytes(uint64_t word, bool csv)
{
    if (!csv)
        return json_special_bytes(word);
    return bytes_below(word, ' ') | bytes_equal(word, '"') | bytes_equal(word, ',') |
           bytes_equal(word, ';') | bytes_equal(word, '|');
}

/* Fewer than eight bytes, followed by zeros. Loads may overlap, but never pass the end. */
static inline uint64_t load_front(const char *bytes, size_t size)
{
    if (size < 4) {
        const uint8_t *few = (const uint8_t *)bytes;
        return size ? few[0] | (uint64_t)few[size / 2] << size / 2 * 8 |
                          (uint64_t)few[size - 1] << (size - 1) * 8
                    : 0;
    }
    size_t second = size - 4;
    uint32_t halves[2];
    memcpy(&halves[0], bytes, 4);
    memcpy(&halves[1], bytes + second, 4);
    return halves[0] | (uint64_t)halves[1] << second * 8;
}

/* How many bytes come before the first special one. The zeros after the text count as such. */
static inline size_t plain_size(tcb_string text, bool csv)
{
    for (size_t size = 0;; size += 8) {
        const char *at = text.data + size;
        uint64_t found = special_bytes(
            text.size - size >= 8 ? tcb_load_u64(at) : load_front(at, text.size - size), csv);
        if (found)
            return size + tcb_lowest_bit(found) / 8;
    }
}

/* Moves the first `size` bytes of the text to the output. */
static inline void put_front(output *out, tcb_string *text, size_t size)
{
    put_bytes(out, text->data, size);
    *text = (tcb_string){text->data + size, text->size - size};
}

static void put_quote(output *out, quoting style)
{
    put_char(out, '"');
    if (style.inside_csv)
        put_char(out, '"');
}

static void put_json_character(output *out, tcb_string *text, quoting style)
{
    const char *start = text->data;
    uint32_t code = take_character(text);
    if (code == '"') {
        put_char(out, '\\');
        put_quote(out, style);
    } else if (code == '\\' || is_control(code) || code >= STRAY_BYTE) {
        char escape[TCB_LONGEST_ESCAPE];
        put_bytes(out, escape, tcb_escape(code >= STRAY_BYTE ? 0xFFFD : (uint16_t)code, escape));
    } else {
        put_bytes(out, start, (size_t)(text->data - start));
    }
}

void put_json_string(output *out, tcb_string text, quoting style)
{
    put_quote(out, style);
    while (text.size) {
        if (!style.terminal)
            put_front(out, &text, plain_size(text, false));
        if (text.size)
            put_json_character(out, &text, style);
    }
    put_quote(out, style);
}

void put_base64(output *out, tcb_string bytes)
{
    enum { PIECE = 3 * 1024 };
    for (size_t done = 0; done < bytes.size; done += PIECE) {
        tcb_string piece = {bytes.data + done, smaller(bytes.size - done, PIECE)};
        output_advance(out, format_base64(output_room(out, base64_size(piece.size)), piece));
    }
}

/* JSON has only finite numbers and booleans; the rest go as strings. */
static bool is_json_literal(tcb_type type, const void *value)
{
    switch (type.element) {
    case TCB_ENUM:
    case TCB_BOOL:
    case TCB_INT: return true;
    case TCB_BIGINT: return !type.logical || !tcb_logical_is_time(type.logical);
    case TCB_FLOAT: return isfinite(*(const float *)value);
    case TCB_DOUBLE: return isfinite(*(const double *)value);
    case TCB_STRING:
    case TCB_UUID:
    case TCB_UNKNOWN: break;
    }
    return false;
}

void put_json_value(output *out, tcb_type type, const void *value, quoting style)
{
    if (!value) {
        put_text(out, "null");
    } else if (type.logical == TCB_BYTES) {
        put_quote(out, style);
        put_base64(out, *(const tcb_string *)value);
        put_quote(out, style);
    } else if (type.element == TCB_STRING) {
        put_json_string(out, *(const tcb_string *)value, style);
    } else if (is_json_literal(type, value)) {
        output_advance(out, format_value(output_room(out, VALUE_TEXT_SIZE), type, value));
    } else {
        put_quote(out, style);
        output_advance(out, format_value(output_room(out, VALUE_TEXT_SIZE), type, value));
        put_quote(out, style);
    }
}

/* Also for what other readers would split at, trim, or take for a byte order mark or for Excel's
 * line that names the separator. */
static bool needs_csv_quotes(tcb_string text)
{
    return !text.size || plain_size(text, true) < text.size || text.data[0] == ' ' ||
           text.data[text.size - 1] == ' ' ||
           (text.size >= 3 && memcmp(text.data, "\xEF\xBB\xBF", 3) == 0) ||
           (text.size == 5 && memcmp(text.data, "sep=", 4) == 0);
}

/* As no formula does. */
static bool starts_plainly(tcb_string text)
{
    return text.size &&
           (text.data[0] >= 'A' ? text.data[0] <= 'z' : text.data[0] >= '0' && text.data[0] <= '9');
}

void put_csv_string(output *out, tcb_string text, quoting style)
{
    bool quoted = needs_csv_quotes(text);
    if (!quoted && !style.terminal && starts_plainly(text)) {
        put_bytes(out, text.data, text.size);
        return;
    }
    if (quoted)
        put_char(out, '"');
    if (!starts_plainly(text) && !style.exact && looks_like_formula(text))
        put_char(out, '\'');
    while (text.size) {
        const char *quote = quoted ? memchr(text.data, '"', text.size) : NULL;
        tcb_string piece = {text.data, quote ? (size_t)(quote - text.data) + 1 : text.size};
        if (style.terminal)
            put_visible(out, piece);
        else
            put_bytes(out, piece.data, piece.size);
        if (quote)
            put_char(out, '"');
        text = (tcb_string){text.data + piece.size, text.size - piece.size};
    }
    if (quoted)
        put_char(out, '"');
}

void put_schema_name(output *out, const char *name, const char *stops)
{
    bool plain = true;
    for (tcb_string rest = string_of(name); rest.size && plain;) {
        uint32_t code = take_character(&rest);
        plain = !is_control(code) && !is_white_space(code) && code != BYTE_ORDER_MARK &&
                (code >= 0x80 || !(strchr("\"#@{", (int)code) || strchr(stops, (int)code)));
    }
    if (plain)
        put_text(out, name);
    else
        put_json_string(out, string_of(name), (quoting){.terminal = true});
}

/* Strings and the dictionaries that only strings have. Text is copied out of the file. */
#include <string.h>

#include "parser.h"

static const tcb_string empty_text = {"", 0};

/* The length of the multi-byte character at `text`, or 0 if it is malformed. */
static size_t character_length(const uint8_t *text, size_t left)
{
    static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
    size_t length = text[0] >= 0xF0 ? 4 : text[0] >= 0xE0 ? 3 : 2;
    if (text[0] < 0xC0 || text[0] > 0xF4 || length > left)
        return 0;
    uint32_t point = text[0] & (0x7FU >> length);
    for (size_t i = 1; i < length; i++) {
        if ((text[i] & 0xC0) != 0x80)
            return 0;
        point = point << 6 | (text[i] & 0x3F);
    }
    bool surrogate = point >= 0xD800 && point <= 0xDFFF;
    return point < least[length] || point > 0x10FFFF || surrogate ? 0 : length;
}

static void check_utf8(parser *in, tcb_string string)
{
    const uint8_t *text = (const uint8_t *)string.data;
    for (size_t at = 0, length; at < string.size; at += length) {
        length = text[at] < 0x80 ? 1 : character_length(text + at, string.size - at);
        if (!length) {
            parse_fail(in);
            return;
        }
    }
}

/* A copy of `prefix` followed by a counted run of bytes. */
static tcb_string extend(parser *in, tcb_string prefix)
{
    size_t rest = parse_count(in);
    const uint8_t *bytes = parse_bytes(in, rest);
    char *text = parse_allocate(in, (uint64_t)prefix.size + rest, 1);
    if (!bytes || !text)
        return empty_text;
    if (prefix.size)
        memcpy(text, prefix.data, prefix.size);
    memcpy(text + prefix.size, bytes, rest);
    return (tcb_string){text, prefix.size + rest};
}

tcb_string parse_string(parser *in)
{
    tcb_string string = extend(in, empty_text);
    check_utf8(in, string);
    return string;
}

/* Every entry takes at least a byte, which bounds the size. */
static tcb_string *allocate_entries(parser *in, size_t *size)
{
    *size = parse_count(in);
    if (*size > parse_left(in))
        *size = (size_t)parse_fail(in);
    return parse_allocate(in, *size, sizeof(tcb_string));
}

static tcb_string *front_coded_list(parser *in, size_t *size)
{
    tcb_string *entries = allocate_entries(in, size);
    tcb_string last = empty_text;
    for (size_t i = 0; entries && i < *size && !in->failed; i++) {
        size_t shared = parse_count(in);
        if (shared > last.size)
            parse_fail(in);
        entries[i] = last = extend(in, (tcb_string){last.data, shared});
    }
    return in->failed ? NULL : entries;
}

static tcb_string join_segments(parser *in, const tcb_string *segments, size_t segment_count)
{
    size_t pieces = parse_count(in);
    parser again = *in;
    uint64_t size = 0;
    for (size_t i = 0; i < pieces && !in->failed; i++) {
        size_t index = parse_count(in);
        size += index < segment_count ? segments[index].size : (size_t)parse_fail(in);
    }
    char *text = parse_allocate(in, size, 1);
    if (!text)
        return empty_text;
    for (size_t i = 0, at = 0; i < pieces; i++) {
        tcb_string piece = segments[parse_count(&again)];
        memcpy(text + at, piece.data, piece.size);
        at += piece.size;
    }
    return (tcb_string){text, (size_t)size};
}

const tcb_string *parse_text_dictionary(parser *in, bool segmented, size_t *size)
{
    tcb_string *entries = front_coded_list(in, size);
    if (entries && segmented) {
        const tcb_string *segments = entries;
        size_t segment_count = *size;
        entries = allocate_entries(in, size);
        for (size_t i = 0; entries && i < *size && !in->failed; i++)
            entries[i] = join_segments(in, segments, segment_count);
    }
    for (size_t i = 0; entries && i < *size && !in->failed; i++)
        check_utf8(in, entries[i]);
    return entries;
}

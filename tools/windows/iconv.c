#include "windows/iconv.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>

#include "base/utf8.h"
#include "cli/report.h"
#include "os/windows/win32.h"

/* Windows numbers the Unicode encodings, though MultiByteToWideChar() does not take them. */
enum { UTF16_LE = 1200, UTF16_BE = 1201, UTF32_LE = 12000, UTF32_BE = 12001 };

struct converter {
    UINT page;
    bool expects_mark; /* a byte order mark may come first, and turn the order round */
};

/* Of a name in capitals, without its hyphens and underscores. 0 if it is unknown. */
static UINT code_page(const char *name)
{
    static const struct {
        const char *name;
        UINT page;
    } known[] = {{"UTF8", CP_UTF8},     {"UTF16", UTF16_LE}, {"UTF16LE", UTF16_LE},
                 {"UTF16BE", UTF16_BE}, {"UTF32", UTF32_LE}, {"UTF32LE", UTF32_LE},
                 {"UTF32BE", UTF32_BE}, {"LATIN1", 28591},   {"LATIN2", 28592},
                 {"LATIN9", 28605},     {"SHIFTJIS", 932},   {"SJIS", 932},
                 {"GBK", 936},          {"GB2312", 936},     {"EUCKR", 949},
                 {"UHC", 949},          {"BIG5", 950},       {"KOI8R", 20866},
                 {"MACINTOSH", 10000}},
      numbered[] = {{"CP", 0}, {"WINDOWS", 0}, {"IBM", 0}, {"ISO8859", 28590}};
    for (size_t i = 0; i < COUNT_OF(known); i++)
        if (strcmp(name, known[i].name) == 0)
            return known[i].page;
    for (size_t i = 0; i < COUNT_OF(numbered); i++) {
        size_t size = strlen(numbered[i].name);
        if (strncmp(name, numbered[i].name, size) != 0)
            continue;
        char *end;
        UINT page = numbered[i].page + (UINT)strtoul(name + size, &end, 10);
        /* Those with longer characters have shift states, which are not kept here. */
        CPINFO info;
        return !*end && IsValidCodePage(page) && GetCPInfo(page, &info) && info.MaxCharSize <= 2
                   ? page
                   : 0;
    }
    return 0;
}

iconv_t iconv_open(const char *to, const char *from)
{
    (void)to;
    char name[32] = "";
    for (size_t size = 0; *from && size < sizeof name - 1; from++)
        if (*from != '-' && *from != '_')
            name[size++] = (char)toupper((unsigned char)*from);
    UINT page = code_page(name);
    if (!page) {
        errno = EINVAL;
        return (iconv_t)(intptr_t)-1; /* NOLINT(performance-no-int-to-ptr) */
    }
    iconv_t converter = allocate(1, sizeof *converter);
    *converter = (struct converter){page, strcmp(name, "UTF16") == 0 || strcmp(name, "UTF32") == 0};
    return converter;
}

int iconv_close(iconv_t from)
{
    free(from);
    return 0;
}

static size_t unit_size(UINT page)
{
    if (page == UTF16_LE || page == UTF16_BE)
        return 2;
    return page == UTF32_LE || page == UTF32_BE ? 4 : 1;
}

static uint32_t read_unit(UINT page, const uint8_t *bytes)
{
    size_t size = unit_size(page);
    bool big_endian = page == UTF16_BE || page == UTF32_BE;
    uint32_t unit = 0;
    for (size_t i = 0; i < size; i++)
        unit = unit << 8 | bytes[big_endian ? i : size - 1 - i];
    return unit;
}

/* How many bytes the first character takes, which may be more than the `size` that there are. */
static size_t character_size(UINT page, const uint8_t *bytes, size_t size)
{
    size_t unit = unit_size(page);
    if (unit > 1)
        return size >= 2 && unit == 2 && IS_HIGH_SURROGATE(read_unit(page, bytes)) ? 4 : unit;
    if (*bytes < 0x80)
        return 1;
    if (page == CP_UTF8)
        return 2U + (*bytes >= 0xE0) + (*bytes >= 0xF0);
    return IsDBCSLeadByteEx(page, *bytes) ? 2 : 1;
}

/* Whether the bytes are a character. */
static bool decode_character(UINT page, const uint8_t *bytes, size_t size, uint32_t *code)
{
    wchar_t units[2];
    size_t count = size / unit_size(page);
    if (unit_size(page) == 1)
        count = (size_t)MultiByteToWideChar(page, MB_ERR_INVALID_CHARS, (const char *)bytes,
                                            (int)size, units, 2);
    for (size_t i = 0; unit_size(page) == 2 && i < count; i++)
        units[i] = (wchar_t)read_unit(page, bytes + 2 * i);
    if (unit_size(page) == 4)
        *code = read_unit(page, bytes);
    else if (count == 1)
        *code = units[0];
    else if (count == 2 && IS_SURROGATE_PAIR(units[0], units[1]))
        *code = 0x10000 + ((units[0] & 0x3FFU) << 10 | (units[1] & 0x3FFU));
    else
        return false;
    return *code <= 0x10FFFF && (*code < 0xD800 || *code > 0xDFFF);
}

static size_t stop_with(int cause)
{
    errno = cause;
    return (size_t)-1;
}

size_t iconv(iconv_t from, char **in, size_t *in_size, char **out, size_t *room)
{
    while (in && *in_size) {
        const uint8_t *bytes = (const uint8_t *)*in;
        if (from->expects_mark && *in_size >= unit_size(from->page)) {
            from->page += read_unit(from->page + 1, bytes) == 0xFEFF;
            from->expects_mark = false;
        }
        size_t size = character_size(from->page, bytes, *in_size);
        uint32_t code;
        if (size > *in_size)
            return stop_with(EINVAL);
        if (!decode_character(from->page, bytes, size, &code))
            return stop_with(EILSEQ);
        char encoded[4];
        size_t written = tcb_utf8_encode(encoded, code);
        if (written > *room)
            return stop_with(E2BIG);
        memcpy(*out, encoded, written);
        *out += written;
        *room -= written;
        *in += size;
        *in_size -= size;
    }
    return 0;
}

#include "base/error.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "base/utf8.h"

/* Leaves most of a message to its cause. */
enum { CONTEXT_SIZE = 160, NAME_SIZE = 96 };
enum { SPELLING_SIZE = 5 };

/* Spells the first character of `text`, and returns how many bytes it had. Names and paths may hold
 * anything, so line breaks and stray bytes are escaped. */
static size_t spell_for_message(const char *text, char spelt[SPELLING_SIZE])
{
    const uint8_t *bytes = (const uint8_t *)text;
    uint32_t code;
    size_t size = tcb_utf8_decode(text, strlen(text), &code);
    memcpy(spelt, text, size);
    spelt[size] = '\0';
    if (!size)
        (void)snprintf(spelt, SPELLING_SIZE, "\\x%02x", *bytes);
    else if (*text == '\n' || *text == '\r')
        (void)snprintf(spelt, SPELLING_SIZE, "\\%c", *text == '\n' ? 'n' : 'r');
    return size ? size : 1;
}

/* Appends the whole characters that fit, so the text stays one line of UTF-8. */
static TCB_PRINTF(3, 0) void append_list(char *text, size_t size, const char *format,
                                         va_list arguments)
{
    /* The margin keeps a character that is cut here from ever being reached. */
    char added[sizeof(((tcb_error *)0)->message) + SPELLING_SIZE] = "";
    (void)vsnprintf(added, sizeof added, format, arguments);
    size_t used = strlen(text);
    for (const char *next = added; *next;) {
        char spelt[SPELLING_SIZE];
        next += spell_for_message(next, spelt);
        size_t length = strlen(spelt);
        if (length >= size - used)
            return;
        memcpy(text + used, spelt, length + 1);
        used += length;
    }
}

static TCB_PRINTF(3, 4) void append(char *text, size_t size, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    append_list(text, size, format, arguments);
    va_end(arguments);
}

void tcb_error_set(tcb_error *error, tcb_status status, uint64_t offset, const char *format, ...)
{
    if (!error)
        return;
    *error = (tcb_error){.status = status, .offset = offset};
    va_list arguments;
    va_start(arguments, format);
    append_list(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
    if (offset != TCB_NO_OFFSET)
        append(error->message, sizeof error->message, " at byte %" PRIu64, offset);
}

void tcb_error_prefix(tcb_error *error, const char *format, ...)
{
    if (!error)
        return;
    char joined[sizeof error->message] = "";
    va_list arguments;
    va_start(arguments, format);
    append_list(joined, CONTEXT_SIZE, format, arguments);
    va_end(arguments);
    append(joined, sizeof joined, ": %s", error->message);
    memcpy(error->message, joined, sizeof joined);
}

void tcb_error_blame(tcb_error *error, int32_t tag, const char *name)
{
    if (!error || error->tag)
        return;
    error->tag = tag;
    if (!name) {
        tcb_error_prefix(error, "column %" PRId32, tag);
        return;
    }
    char shown[NAME_SIZE] = "";
    append(shown, sizeof shown, "%s", name);
    tcb_error_prefix(error, "column %" PRId32 " (%s)", tag, shown);
}

const char *tcb_status_text(tcb_status status)
{
    switch (status) {
    case TCB_OK: return "success";
    case TCB_ABSENT: return "absent";
    case TCB_END: return "end";
    case TCB_ERR_IO: return "I/O error";
    case TCB_ERR_NOT_TCB: return "not a TCB file";
    case TCB_ERR_UNSUPPORTED: return "unsupported";
    case TCB_ERR_CORRUPT: return "corrupt data";
    case TCB_ERR_KEY: return "missing or wrong key";
    case TCB_ERR_LIMIT: return "over a limit";
    case TCB_ERR_MEMORY: return "out of memory";
    case TCB_ERR_TYPE: return "wrong type";
    case TCB_ERR_RANGE: return "out of range";
    case TCB_ERR_ARGUMENT: return "invalid argument";
    case TCB_ERR_SCHEMA: return "bad schema";
    case TCB_ERR_NOT_FOUND: return "not found";
    case TCB_ERR_DUPLICATE: return "duplicate key";
    case TCB_ERR_STALE: return "stale file";
    }
    return "unknown status";
}

const char *tcb_version(void)
{
    return TCB_VERSION;
}

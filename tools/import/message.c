#include "import/message.h"

#include <stdarg.h>

#include "text/unicode.h"

void set_failure(failure *cause, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    (void)vsnprintf(cause->text, sizeof cause->text, format, values);
    va_end(values);
}

void say(const import_options *options, const char *format, ...)
{
    char message[sizeof(failure)];
    va_list values;
    va_start(values, format);
    (void)vsnprintf(message, sizeof message, format, values);
    va_end(values);
    if (options->on_message)
        options->on_message(options->context, message);
}

excerpt excerpt_of(tcb_string text)
{
    excerpt quoted = {"\""};
    size_t size = 1;
    while (text.size && size + sizeof(glyph){0}.bytes + sizeof "...\"" <= sizeof quoted.text) {
        glyph next = take_glyph(&text);
        memcpy(quoted.text + size, next.bytes, next.size);
        size += next.size;
    }
    (void)snprintf(quoted.text + size, sizeof quoted.text - size, "%s\"", text.size ? "..." : "");
    return quoted;
}

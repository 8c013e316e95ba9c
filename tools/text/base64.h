/* Bytes as text, by RFC 4648. */
#ifndef TOOLS_TEXT_BASE64_H
#define TOOLS_TEXT_BASE64_H

#include <tcbmap.h>

static inline size_t base64_size(size_t bytes)
{
    return (bytes + 2) / 3 * 4;
}

/* Writes base64_size() characters, padded with =, and returns the end. A long value can be written
 * in pieces that are multiples of three bytes. */
char *format_base64(char *out, tcb_string bytes);

/* Decodes into `room`, which needs `text.size` bytes. The padding may be left out, and the alphabet
 * may be the one for URLs. */
bool scan_base64(tcb_string text, char *room, tcb_string *bytes);

#endif

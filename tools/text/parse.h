/* Reads one text as a value of a declared type. Nothing here depends on the locale. */
#ifndef TOOLS_TEXT_PARSE_H
#define TOOLS_TEXT_PARSE_H

#include <tcbmap.h>

#include "text/number.h"

/* Fills the member of `value` for the element's own C type, and returns NULL. On failure it returns
 * words that can follow the quoted text in a message, such as "is not an integer". An array type
 * stands for its elements.
 *
 * A string points into `text`. Bytes are decoded from base64 into `room`, which needs `text.size`
 * bytes; other types leave it alone. */
const char *parse_value(tcb_string text, tcb_type type, tcb_value *value, char *room);

/* Whether the type's values are written as numbers. */
bool is_number_type(tcb_type type);

/* As parse_value(), for such a type and a number that is already scanned, with either mark. */
const char *convert_number(const scanned_number *number, tcb_type type, tcb_value *value);

/* Why these ticks are no value of a type that is a date or a datetime, or NULL. */
const char *check_ticks(int64_t ticks, tcb_type type);

/* 8-4-4-4-12 hexadecimal digits, in any case. */
bool scan_uuid(tcb_string text, tcb_uuid *uuid);

#endif

/* Reads one text as a value of a declared type. Nothing here depends on the locale. */
#ifndef TOOLS_IMPORT_VALUE_H
#define TOOLS_IMPORT_VALUE_H

#include <tcbmap.h>

#include "text/number.h"

/* Fills the member of `value` for the element's own C type, and returns NULL; a string points
 * into `text`. On failure it returns words that can follow the quoted text in a message, such as
 * "is not an integer". Only the element and the logical type of `type` matter. */
const char *parse_value(tcb_string text, tcb_type type, tcb_value *value);

/* The same for a number already scanned, with either mark, and an element that is a number. */
const char *convert_numeral(const numeral *number, tcb_element element, tcb_value *value);

/* 8-4-4-4-12 hexadecimal digits, in any case. */
bool scan_uuid(tcb_string text, tcb_uuid *uuid);

#endif

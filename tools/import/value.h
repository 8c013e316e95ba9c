/* Reads one text as a value of a declared type. Nothing here depends on the locale. */
#ifndef TOOLS_IMPORT_VALUE_H
#define TOOLS_IMPORT_VALUE_H

#include <tcbmap.h>

/* Fills the member of `value` for the element's own C type, and returns NULL; a string points
 * into `text`. On failure it returns words that can follow the quoted text in a message, such as
 * "is not an integer". Only the element and the logical type of `type` matter. */
const char *parse_value(tcb_string text, tcb_type type, tcb_value *value);

#endif

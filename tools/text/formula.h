/* CSV cells that a spreadsheet would run. */
#ifndef TOOLS_TEXT_FORMULA_H
#define TOOLS_TEXT_FORMULA_H

#include <tcbmap.h>

/* Whether, after any apostrophes and white space, the text starts with `=`, or starts with `+`,
 * `-` or `@` and holds `(`, `|` or `!`. Printing puts one apostrophe before such a string, and
 * importing takes one off such a string, so every string survives the round trip. */
bool looks_like_formula(tcb_string text);

#endif

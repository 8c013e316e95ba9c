/* Tells whether the quotes in tab-separated text are quoting. Spreadsheets quote such text, whereas
 * most other programs write a quote as it is, even at the start of a value. */
#ifndef TOOLS_IMPORT_QUOTES_H
#define TOOLS_IMPORT_QUOTES_H

#include "import/input.h"
#include "import/records.h"

/* Quotes are text if quoting would merge or break lines, and all such lines are whole rows without
 * it. A row has from `least_fields` to `most_fields`. This may read the rest of the input, and then
 * goes back to the start of the window, which must be the start of a row. */
bool find_quote_rule(input *in, dialect rules, size_t least_fields, size_t most_fields,
                     quote_rule *rule);

#endif

/* Each reads the rest of the input into the table, or reports why it cannot. */
#ifndef TOOLS_IMPORT_READERS_H
#define TOOLS_IMPORT_READERS_H

#include "import/input.h"

bool read_csv(draft *table, input *in, char usual_separator);
bool read_json(draft *table, input *in);

#endif

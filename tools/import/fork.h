/* A fork is a thread's copy of the table, into which it parses one chunk ahead of its turn.
 *
 * Most chunks add rows and teach nothing: no new column, no value that forces a string, no fault.
 * The fork of such a chunk is joined to the table. Any other chunk is parsed again in its turn, by
 * the table itself, so the result and every message are those of one thread reading in order. */
#ifndef TOOLS_IMPORT_FORK_H
#define TOOLS_IMPORT_FORK_H

#include "import/table.h"

/* Gives a fork with no rows that knows what the table does. `fork` is one to use again, or NULL. */
staged_table *fork_table(const staged_table *table, staged_table *fork);

/* Whether the fork began where the table now ends, and has learnt nothing that the table lacks. */
bool can_join(const staged_table *table, const staged_table *fork);

/* Moves the chunk that `parsed` holds into the table's store. That is a fork, or the table. */
bool join_chunk(staged_table *table, staged_table *parsed);

#endif

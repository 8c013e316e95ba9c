/* Reads the input a chunk at a time, parses chunks on several threads, and joins them in order.
 *
 * Where a row ends is known for certain only by parsing from the start, so a chunk is cut at a
 * guess. If the guess was wrong, the chunk ends in an unfinished row, which is carried over and
 * parsed with the next. */
#ifndef TOOLS_IMPORT_CHUNKS_H
#define TOOLS_IMPORT_CHUNKS_H

#include "import/input.h"
#include "import/table.h"

/* As an input's window, it is followed by a line feed and padding, and does not end within CR LF.
 */
typedef struct chunk {
    const char *at, *end;
    bool is_first; /* and so parsed before any other is cut */
    bool is_last;
    bool has_quoting; /* for CSV */
} chunk;

typedef struct chunk_format {
    /* Sets `text->end` to a likely start of a row in the window. One call runs at a time, in order.
     * On failure the input has the cause. */
    bool (*cut)(void *context, input *in, chunk *text);
    /* Adds the chunk's whole rows to a table or a fork, and moves `text->at` past them. */
    bool (*parse)(void *context, staged_table *table, chunk *text);
    void *context;
} chunk_format;

/* Reads the rest of the input. On failure the table has the cause. */
bool read_chunks(staged_table *table, input *in, const chunk_format *format);

#endif

/* A sliding window of UTF-8 over a file. */
#ifndef TOOLS_IMPORT_INPUT_H
#define TOOLS_IMPORT_INPUT_H

#include <iconv.h>

#include "import/draft.h"

/* At `end` stands a line feed that is not part of the input, and this much can be read there. */
enum { INPUT_PADDING = 80 };

typedef struct input {
    char *at, *end; /* what has been read and not yet used */
    bool finished;  /* nothing follows `end` */

    const draft *table;
    FILE *file;
    uint64_t bytes_read;
    char *buffer;
    size_t capacity;
    iconv_t converter;
    char *raw; /* with a converter, what it has yet to take */
    size_t raw_size;
} input;

/* Reads the first window, without a byte order mark. Close it even if this fails. */
bool input_open(input *in, FILE *file, const draft *table);
void input_close(input *in);

/* Reads on, and moves the window. A window that is not being used up doubles, so a reader that
 * starts an unfinished row again each time still takes linear time. */
bool input_extend(input *in);

#endif

/* A sliding window of UTF-8 over a file, without the lines of its footer. */
#ifndef TOOLS_IMPORT_INPUT_H
#define TOOLS_IMPORT_INPUT_H

#include <iconv.h>

#include "import/message.h"
#include "os/spill_file.h"

/* At `end` stands a line feed that is not part of the input, and this much can be read there. */
enum { INPUT_PADDING = 80 };

/* A window and its items stay in the second-level cache. */
enum { USUAL_WINDOW_SIZE = 1 << 18 };

/* All zero is an empty buffer. Its padding is not counted. */
typedef struct text_buffer {
    char *bytes;
    size_t capacity;
} text_buffer;

void resize_text_buffer(const import_options *options, text_buffer *buffer, size_t capacity);
void free_text_buffer(const import_options *options, text_buffer buffer);

typedef struct input {
    char *at, *end;     /* what has been read and not yet used; it does not end within CR LF */
    bool finished;      /* nothing follows `end` */
    size_t window_size; /* how much input_extend() reads up to; a reader may raise it */
    uint64_t bytes_read;
    failure failure;

    const import_options *options;
    FILE *file;
    bool is_exhausted;
    text_buffer buffer;
    size_t held;  /* bytes from `end` on, which may be the footer or half of CR LF */
    char covered; /* the first of them, where the line feed stands */
    iconv_t converter;
    char *raw; /* with a converter, what it has yet to take */
    size_t raw_size;

    /* For going back: a place in the window, in the file or in a copy of what a pipe gave. */
    char *mark;
    int64_t mark_offset; /* or -1 */
    bool is_spooling;
    tcb_spill_file spool;
    uint64_t spool_offset;
} input;

/* Reads the first window, without a byte order mark. Close the input even if this fails. */
bool input_open(input *in, FILE *file, const import_options *options);
void input_close(input *in);

/* Reads on, and moves the window. A window that is not being used up doubles, so a reader that
 * starts an unfinished row again each time still takes linear time. */
bool input_extend(input *in);

/* Moves the window into `other`, which gets the old buffer with its text as it was. */
void input_swap_buffer(input *in, text_buffer *other);

/* After input_rewind() the window starts where it did at input_mark(). This works once. */
void input_mark(input *in);
bool input_rewind(input *in);

/* The most bytes in one row. */
size_t longest_row(const import_options *options);
#define LONG_ROW_FAULT                                                                             \
    "over the limit for a row, of 1 GiB or 1/16 of --memory-limit; is a quote open, or does "      \
    "JSON wrap its rows (see --rows-at)?"

#endif

#include "import/input.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>

/* The window stays in the second-level cache. */
enum { FIRST_CAPACITY = 1 << 17, RAW_CAPACITY = 1 << 16, ROW_LIMIT = 1 << 30 };

static bool read_bytes(input *in, char *bytes, size_t *size, size_t capacity)
{
    size_t count = fread(bytes + *size, 1, capacity - *size, in->file);
    *size += count;
    in->bytes_read += count;
    return !ferror(in->file) || REFUSE(in->table, "cannot be read: %s", strerror(errno));
}

static bool read_plain(input *in, size_t *size)
{
    bool done = read_bytes(in, in->buffer, size, in->capacity);
    in->finished = feof(in->file);
    return done;
}

static bool read_converted(input *in, size_t *size)
{
    char *out = in->buffer + *size;
    size_t room = in->capacity - *size;
    for (bool full = false; !full && !in->finished;) {
        if (!read_bytes(in, in->raw, &in->raw_size, RAW_CAPACITY))
            return false;
        /* The last call has no input, for converters that hold a character back. */
        bool last = in->raw_size == 0;
        char *rest = in->raw;
        bool stopped =
            iconv(in->converter, last ? NULL : &rest, &in->raw_size, &out, &room) == (size_t)-1;
        full = stopped && errno == E2BIG;
        if (stopped && !full && (errno != EINVAL || feof(in->file)))
            return REFUSE(in->table, "byte %" PRIu64 " is not %s; check --encoding",
                          in->bytes_read - in->raw_size, in->table->options->encoding);
        memmove(in->raw, rest, in->raw_size);
        in->finished = last && !full;
    }
    *size = in->capacity - room;
    return true;
}

bool input_extend(input *in)
{
    size_t size = (size_t)(in->end - in->at);
    if (size >= ROW_LIMIT)
        return REFUSE(in->table, "line %zu: over the limit of 1 GiB for a row; is a quote open?",
                      in->table->line);
    memmove(in->buffer, in->at, size);
    if (size > in->capacity / 2 && in->capacity <= ROW_LIMIT) {
        in->capacity = in->capacity < ROW_LIMIT / 2 ? 2 * in->capacity : ROW_LIMIT + FIRST_CAPACITY;
        in->buffer = reallocate(in->buffer, 1, in->capacity + INPUT_PADDING);
    }
    bool done = in->raw ? read_converted(in, &size) : read_plain(in, &size);
    in->at = in->buffer;
    in->end = in->buffer + size;
    memset(in->end, '\n', INPUT_PADDING);

    const import_options *options = in->table->options;
    if (done && options->on_progress)
        options->on_progress(options->context, in->bytes_read, in->table->rows);
    return done;
}

/* UTF-16 and UTF-32 can pass for UTF-8 with NULs in it, and compressed files fail oddly. */
static bool check_start(const input *in)
{
    size_t size = (size_t)(in->end - in->at);
    if (size >= 4 && memcmp(in->at, "TCB", 4) == 0)
        return REFUSE(in->table, "is a TCB file already; tcb convert rewrites those");
    if (memchr(in->at, 0, size < 2 ? size : 2) || (unsigned char)in->at[0] >= 0xFE)
        return REFUSE(in->table, "is not UTF-8; " ENCODING_ADVICE);
    if (memcmp(in->at, "PK\3\4", 4) == 0 || memcmp(in->at, "\x1F\x8B", 2) == 0 ||
        memcmp(in->at, "\3757zXZ", 5) == 0)
        return REFUSE(in->table, "is compressed or a workbook; unpack it, or save it as CSV");
    return true;
}

bool input_open(input *in, FILE *file, const draft *table)
{
    *in = (input){.table = table, .file = file, .capacity = FIRST_CAPACITY};
    in->at = in->end = in->buffer = reallocate(NULL, 1, in->capacity + INPUT_PADDING);
    const char *encoding = table->options->encoding;
    if (encoding) {
        in->converter = iconv_open("UTF-8", encoding);
        if ((intptr_t)in->converter == -1)
            return REFUSE(table, "--encoding %s is not known; iconv -l lists the names", encoding);
        in->raw = allocate(RAW_CAPACITY, 1);
    }
    if (!input_extend(in))
        return false;
    while (memcmp(in->at, "\xEF\xBB\xBF", 3) == 0)
        in->at += 3;
    return check_start(in);
}

void input_close(input *in)
{
    if (in->raw)
        iconv_close(in->converter);
    free(in->raw);
    free(in->buffer);
}

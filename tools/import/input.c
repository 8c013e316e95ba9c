#include "import/input.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>

#include "cli/report.h"
#include "import/memory.h"
#include "import/signature.h"
#include "text/slice.h"

/* The first windows are short, so that a small input touches little memory and is still shared
 * between threads. */
enum { FIRST_WINDOW_SIZE = 1 << 16, RAW_CAPACITY = 1 << 16 };
enum { SMALL_INPUT_SIZE = 16 * USUAL_WINDOW_SIZE };
enum { LEAST_ROW_LIMIT = 4 * USUAL_WINDOW_SIZE, LONGEST_ROW = 1 << 30 };

size_t longest_row(const import_options *options)
{
    uint64_t share = options->longest_row ? options->longest_row : LONGEST_ROW;
    return (size_t)TCB_MIN(TCB_MAX(share, LEAST_ROW_LIMIT), LONGEST_ROW);
}

void resize_text_buffer(const import_options *options, text_buffer *buffer, size_t capacity)
{
    buffer->bytes = resize_buffer(options->allocator, buffer->bytes,
                                  buffer->capacity + INPUT_PADDING, capacity + INPUT_PADDING);
    buffer->capacity = capacity;
}

void free_text_buffer(const import_options *options, text_buffer buffer)
{
    release_buffer(options->allocator, buffer.bytes, buffer.capacity + INPUT_PADDING);
}

static bool read_bytes(input *in, char *bytes, size_t *size, size_t capacity)
{
    size_t count = fread(bytes + *size, 1, capacity - *size, in->file);
    *size += count;
    in->bytes_read += count;
    return !ferror(in->file) || REFUSE(in, "cannot be read: %s", strerror(errno));
}

static bool read_plain(input *in, size_t *size)
{
    bool done = read_bytes(in, in->at, size, in->window_size);
    in->is_exhausted = feof(in->file);
    return done;
}

static bool read_converted(input *in, size_t *size)
{
    char *out = in->at + *size;
    size_t room = in->window_size - *size;
    for (bool full = false; !full && !in->is_exhausted;) {
        if (!read_bytes(in, in->raw, &in->raw_size, RAW_CAPACITY))
            return false;
        /* The last call has no input, for converters that hold a character back. */
        bool last = in->raw_size == 0;
        char *rest = in->raw;
        bool stopped =
            iconv(in->converter, last ? NULL : &rest, &in->raw_size, &out, &room) == (size_t)-1;
        full = stopped && errno == E2BIG;
        if (stopped && !full && (errno != EINVAL || feof(in->file)))
            return REFUSE(in, "byte %" PRIu64 " is not %s; check --encoding",
                          in->bytes_read - in->raw_size, in->options->encoding);
        memmove(in->raw, rest, in->raw_size);
        in->is_exhausted = last && !full;
    }
    *size = in->window_size - room;
    return true;
}

static bool refuse_spool(input *in, const tcb_error *error)
{
    return REFUSE(in, "cannot look ahead in a temporary file: %s; see TMPDIR, or give --quote",
                  error->message);
}

static bool write_spool(input *in, const char *start, const char *end)
{
    tcb_error error;
    uint64_t offset;
    if (tcb_spill_file_append(&in->spool, start, (size_t)(end - start), &offset, &error) < 0)
        return refuse_spool(in, &error);
    in->spool_offset = in->spool.size;
    return true;
}

static bool read_spool(input *in, size_t *size)
{
    tcb_error error;
    size_t step = (size_t)TCB_MIN(in->spool.size - in->spool_offset, in->window_size - *size);
    if (tcb_spill_file_read(&in->spool, in->spool_offset, in->at + *size, step, &error) < 0)
        return refuse_spool(in, &error);
    in->spool_offset += step;
    *size += step;
    return true;
}

static bool is_line_end(char c)
{
    return c == '\n' || c == '\r';
}

/* Ends the window within the `size` bytes that have been read. */
static void set_end(input *in, size_t size)
{
    const char *start = in->at;
    size_t kept = size - (size && !in->finished && start[size - 1] == '\r');
    for (size_t lines = in->options->footer_lines; lines && kept; lines--) {
        kept -= start[kept - 1] == '\n';
        kept -= kept && start[kept - 1] == '\r';
        while (kept && !is_line_end(start[kept - 1]))
            kept--;
    }
    memset(in->at + size, '\n', INPUT_PADDING);
    in->end = in->at + kept;
    in->held = size - kept;
    in->covered = *in->end;
    *in->end = '\n';
}

static bool fill_window(input *in, size_t *size)
{
    size_t before = *size;
    if (!read_spool(in, size))
        return false;
    if (!in->is_exhausted && *size < in->window_size &&
        !(in->raw ? read_converted(in, size) : read_plain(in, size)))
        return false;
    in->finished = in->is_exhausted && in->spool_offset == in->spool.size;
    return !in->is_spooling || write_spool(in, in->at + before, in->at + *size);
}

bool input_extend(input *in)
{
    size_t size = (size_t)(in->end - in->at) + in->held;
    if (in->finished)
        return true;
    if (size >= longest_row(in->options))
        return REFUSE(in, "near byte %" PRIu64 ": " LONG_ROW_FAULT, in->bytes_read - size);
    *in->end = in->covered;
    if (in->mark && in->mark_offset < 0) {
        in->is_spooling = true;
        if (!write_spool(in, in->mark, in->end + in->held))
            return false;
    }
    in->mark = NULL;
    memmove(in->buffer.bytes, in->at, size);
    if (in->bytes_read > SMALL_INPUT_SIZE)
        in->window_size = TCB_MAX(in->window_size, USUAL_WINDOW_SIZE);
    if (size > in->window_size / 2)
        in->window_size = size + smaller(size, longest_row(in->options) - size + FIRST_WINDOW_SIZE);
    if (in->buffer.capacity < in->window_size)
        resize_text_buffer(in->options, &in->buffer, in->window_size);
    in->at = in->buffer.bytes;
    bool done = fill_window(in, &size);
    set_end(in, size);
    return done;
}

void input_swap_buffer(input *in, text_buffer *other)
{
    size_t visible = (size_t)(in->end - in->at), size = visible + in->held;
    if (!other->bytes || other->capacity < size)
        resize_text_buffer(in->options, other, size);
    memcpy(other->bytes, in->at, size);
    memset(other->bytes + size, '\n', INPUT_PADDING);
    text_buffer old = in->buffer;
    in->buffer = *other;
    *other = old;
    in->at = in->buffer.bytes;
    in->end = in->at + visible;
}

void input_mark(input *in)
{
    int64_t offset = in->raw ? -1 : ftello(in->file);
    in->mark = in->at;
    in->mark_offset = offset < 0 ? -1 : offset - (in->end - in->at) - (int64_t)in->held;
}

bool input_rewind(input *in)
{
    if (in->mark) {
        in->at = in->mark;
        in->mark = NULL;
        return true;
    }
    if (in->is_spooling) {
        in->is_spooling = false;
        in->spool_offset = 0;
    } else {
        in->bytes_read -= (uint64_t)(ftello(in->file) - in->mark_offset);
        in->is_exhausted = false;
        if (fseeko(in->file, in->mark_offset, SEEK_SET) != 0)
            return REFUSE(in, "cannot be read again: %s", strerror(errno));
    }
    in->at = in->end;
    in->held = 0;
    in->finished = false;
    return input_extend(in);
}

bool input_open(input *in, FILE *file, const import_options *options)
{
    *in = (input){.options = options, .file = file, .window_size = FIRST_WINDOW_SIZE};
    tcb_spill_file_encrypt(&in->spool, options->crypto, options->encryption_key);
    resize_text_buffer(in->options, &in->buffer, in->window_size);
    in->at = in->end = in->buffer.bytes;
    const char *encoding = options->encoding;
    if (encoding) {
        in->converter = iconv_open("UTF-8", encoding);
        if ((intptr_t)in->converter == -1)
            return REFUSE(in, "--encoding %s is not known; iconv -l lists the names", encoding);
        in->raw = allocate(RAW_CAPACITY, 1);
    }
    if (!input_extend(in))
        return false;
    while (starts_with(text_between(in->at, in->end), "\xEF\xBB\xBF"))
        in->at += 3;
    const char *fault = foreign_format(text_between(in->at, in->end));
    return !fault || REFUSE(in, "%s", fault);
}

void input_close(input *in)
{
    if (in->raw)
        iconv_close(in->converter);
    tcb_spill_file_close(&in->spool);
    free(in->raw);
    free_text_buffer(in->options, in->buffer);
}

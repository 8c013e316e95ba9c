#include "import/records.h"

#include <stdlib.h>

#include "text/formula.h"

enum { BLOCK_SIZE = 64 };

/* The place reached, apart from the splitter so that it can stay in registers. */
typedef struct search {
    const char *block;
    uint64_t stops;
    char separator;
} search;

/* The compiler's own vectors, which it lowers to whatever the target has. */
typedef char byte_vector __attribute__((vector_size(16)));
typedef uint64_t word_vector __attribute__((vector_size(16)));

/* A bit for each of eight bytes that are 0 or 0xFF: the product adds them up in its top byte. */
static inline uint64_t gather_bits(uint64_t flags)
{
    return (flags & UINT64_C(0x8040201008040201)) * UINT64_C(0x0101010101010101) >> 56;
}

static uint64_t find_stops(const char *block, char separator)
{
    uint64_t stops = 0;
    TCB_UNROLL
    for (size_t i = 0; i < BLOCK_SIZE; i += sizeof(byte_vector)) {
        byte_vector bytes;
        memcpy(&bytes, block + i, sizeof bytes);
        word_vector flags = (word_vector)((bytes == separator) | (bytes == '"') | (bytes == '\n') |
                                          (bytes == '\r'));
        stops |= (gather_bits(flags[0]) | gather_bits(flags[1]) << 8) << i;
    }
    return stops;
}

/* The line feed at the end of the window ends every search. */
static inline const char *next_stop(search *from)
{
    while (from->stops == 0) {
        from->block += BLOCK_SIZE;
        from->stops = find_stops(from->block, from->separator);
    }
    const char *stop = from->block + tcb_lowest_bit(from->stops);
    from->stops &= from->stops - 1;
    return stop;
}

void splitter_start(splitter *split, const input *in)
{
    split->at = split->block = in->at;
    split->end = in->end;
    split->finished = in->finished;
    split->stops = find_stops(split->block, split->separator);
}

void splitter_free(splitter *split)
{
    free(split->cells);
}

/* A quote in a field that does not start with one is an inch mark, or the like. */
static const char *end_of_bare_field(search *from, const char *stop)
{
    while (*stop == '"')
        stop = next_stop(from);
    return stop;
}

/* Reads a field whose first stop is a quote, and moves `*stop` to the one that ends it. */
static split_result split_at_quote(splitter *split, search *from, const char **stop, cell *field)
{
    if (field->text.size && !(split->trims && trim_spaces(field->text).size == 0)) {
        *stop = end_of_bare_field(from, *stop);
        field->text = text_between(field->text.data, *stop);
        return SPLIT_RECORD;
    }
    const char *open = *stop, *close;
    size_t lines = 0;
    bool spans_fields = false;
    *field = (cell){text_between(open, split->end), CELL_QUOTED};
    while (*(close = next_stop(from)) != '"' || close[1] == '"') {
        if (close == split->end)
            return split->finished ? SPLIT_UNCLOSED_QUOTE : SPLIT_END;
        if (*close == '"') {
            field->kind = CELL_ESCAPED;
            next_stop(from);
        } else {
            spans_fields = true;
            lines += *close == '\n' || (*close == '\r' && close[1] != '\n');
        }
    }
    *stop = next_stop(from);
    if (**stop != '"' && trim_spaces(text_between(close + 1, *stop)).size == 0) {
        field->text = text_between(open + 1, close);
        split->inner_lines += lines;
        return SPLIT_RECORD;
    }
    /* Many programs write tab-separated text with no quoting at all. */
    if (split->separator != '\t' || spans_fields)
        return SPLIT_STRAY_QUOTE;
    *stop = end_of_bare_field(from, *stop);
    *field = (cell){text_between(open, *stop), CELL_BARE};
    return SPLIT_RECORD;
}

static bool make_room(splitter *split)
{
    if (split->capacity > TCB_MAX_DESCRIPTORS)
        return false;
    split->capacity = 2 * split->capacity + 1;
    split->cells = reallocate(split->cells, split->capacity, sizeof *split->cells);
    return true;
}

static split_result end_record(splitter *split, search from, const char *stop)
{
    if (split->end - stop <= (*stop == '\r') && !split->finished)
        return SPLIT_END;
    if (stop[0] == '\r' && stop[1] == '\n')
        stop = next_stop(&from);
    split->at = stop == split->end ? stop : stop + 1;
    split->block = from.block;
    split->stops = from.stops;
    for (size_t i = 0; split->trims && i < split->count; i++)
        if (split->cells[i].kind == CELL_BARE)
            split->cells[i].text = trim_spaces(split->cells[i].text);
    return SPLIT_RECORD;
}

split_result split_record(splitter *split)
{
    if (split->at == split->end)
        return SPLIT_END;
    search from = {split->block, split->stops, split->separator};
    split->inner_lines = 0;
    const char *start = split->at;
    for (size_t count = 0;;) {
        if (count == split->capacity && !make_room(split))
            return SPLIT_TOO_WIDE;
        const char *stop = next_stop(&from);
        cell *field = &split->cells[count++];
        field->text = text_between(start, stop);
        field->kind = CELL_BARE;
        if (*stop != from.separator) {
            split->count = count;
            if (*stop == '"') {
                split_result result = split_at_quote(split, &from, &stop, field);
                if (result != SPLIT_RECORD)
                    return result;
            }
            if (*stop != from.separator)
                return end_record(split, from, stop);
        }
        start = stop + 1;
    }
}

bool record_is_blank(const splitter *split)
{
    for (size_t i = 0; i < split->count; i++) {
        const cell *field = &split->cells[i];
        if (field->kind != CELL_BARE ||
            (split->count == 1 ? trim_spaces(field->text) : field->text).size)
            return false;
    }
    return true;
}

tcb_string undouble_quotes(tcb_string text, char *out)
{
    size_t size = 0;
    while (text.size) {
        const char *quote = memchr(text.data, '"', text.size);
        size_t kept = quote ? (size_t)(quote - text.data) + 1 : text.size;
        memmove(out + size, text.data, kept);
        size += kept;
        text = text_after(text, kept + (quote != NULL));
    }
    return (tcb_string){out, size};
}

tcb_string unguard_formula(tcb_string text)
{
    return text.size && text.data[0] == '\'' && looks_like_formula(text) ? text_after(text, 1)
                                                                         : text;
}

char *name_in_cell(const cell *field, bool exact)
{
    char *name = allocate(field->text.size + 1, 1);
    tcb_string text = field->kind == CELL_ESCAPED ? undouble_quotes(field->text, name)
                      : field->kind == CELL_BARE  ? trim_spaces(field->text)
                                                  : field->text;
    if (!exact)
        text = unguard_formula(text);
    memmove(name, text.data, text.size);
    name[text.size] = '\0';
    return name;
}

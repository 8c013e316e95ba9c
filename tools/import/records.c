#include "import/records.h"

#include "import/memory.h"
#include "kernels/kernels.h"
#include "text/formula.h"
#include "text/slice.h"

/* The line feed at the end of the text is the last stop, and no caller asks for one after it. */
static TCB_NOINLINE void find_stops(splitter *split, const char *strip)
{
    const dialect rules = split->dialect;
    const uint8_t wanted[TCB_MATCHED_BYTES] = {(uint8_t)rules.separator, '\n', '\r',
                                               rules.has_quoting ? '"' : '\n',
                                               rules.has_escapes ? '\\' : '\n'};
    const tcb_kernel_table *kernels = tcb_kernels();
    uint8_t bits[STRIP_SIZE / 8];
    for (;; strip += STRIP_SIZE) {
        size_t size = smaller(STRIP_SIZE, (size_t)(split->end - strip) + 1);
        kernels->match_bytes((const uint8_t *)strip, (size + 63) / 64, wanted, bits);
        size_t count = kernels->list_bits(bits, size, true, 0, split->stops);
        split->stops_end = split->stops + count;
        if (count)
            break;
    }
    split->strip = strip;
    split->next_stop = split->stops;
}

static inline const char *next_stop(splitter *split)
{
    if (split->next_stop == split->stops_end)
        find_stops(split, split->strip + STRIP_SIZE);
    return split->strip + *split->next_stop++;
}

void splitter_start(splitter *split, const char *at, const char *end, bool finished)
{
    split->at = at;
    split->end = end;
    split->finished = finished;
    find_stops(split, at);
}

void splitter_free(splitter *split)
{
    release_buffer(split->allocator, split->cells, split->capacity * sizeof *split->cells);
}

static bool is_escape(const splitter *split, const char *stop)
{
    return *stop == '\\' && split->dialect.has_escapes;
}

/* Passes what a backslash escapes, if that is a stop. Returns how many lines it ends. */
static size_t skip_escaped(splitter *split, const char *backslash)
{
    const char *c = backslash + 1;
    if (c == split->end)
        return 0;
    bool ends_line = *c == '\n' || *c == '\r';
    if (ends_line || *c == '\\' || *c == split->dialect.separator ||
        (*c == '"' && split->dialect.has_quoting))
        next_stop(split);
    if (c[0] == '\r' && c[1] == '\n' && c + 1 != split->end)
        next_stop(split);
    return ends_line;
}

/* Each of these reads on in `field` from its stop, and returns the stop that ends it. A quote in a
 * field that does not start with one is an inch mark, or the like. */
static const char *finish_bare_field(splitter *split, const char *stop, cell *field)
{
    for (; *stop == '"' || is_escape(split, stop); stop = next_stop(split)) {
        if (*stop == '\\') {
            field->kind = CELL_BARE_ESCAPED;
            split->inner_lines += skip_escaped(split, stop);
        }
    }
    field->text = text_between(field->text.data, stop);
    return stop;
}

/* NULL for a fault. */
static const char *finish_quoted_field(splitter *split, const char *open, cell *field,
                                       split_result *fault)
{
    const char *close;
    size_t lines = 0;
    bool spans_fields = false;
    *field = (cell){text_between(open, split->end), CELL_QUOTED};
    while (*(close = next_stop(split)) != '"' || close[1] == '"') {
        if (close == split->end) {
            *fault = split->finished ? SPLIT_UNCLOSED_QUOTE : SPLIT_END;
            split->quotes_matter = true;
            return NULL;
        }
        if (*close == '"') {
            field->kind = CELL_QUOTED_ESCAPED;
            next_stop(split);
        } else if (is_escape(split, close)) {
            field->kind = CELL_QUOTED_ESCAPED;
            lines += skip_escaped(split, close);
        } else {
            spans_fields = true;
            lines += *close == '\n' || (*close == '\r' && close[1] != '\n');
        }
    }
    split->quotes_matter |= spans_fields;
    const char *stop = next_stop(split);
    if (*stop != '"' && !is_escape(split, stop) &&
        (stop == close + 1 || trim_spaces(text_between(close + 1, stop)).size == 0)) {
        field->text = text_between(open + 1, close);
        split->inner_lines += lines;
        return stop;
    }
    split->quotes_matter = true;
    field->text = text_between(open, stop);
    /* Many programs write tab-separated text with no quoting at all. */
    if (split->dialect.separator != '\t' || spans_fields) {
        *fault = SPLIT_STRAY_QUOTE;
        return NULL;
    }
    bool may_hold_escapes = field->kind == CELL_QUOTED_ESCAPED && split->dialect.has_escapes;
    field->kind = may_hold_escapes ? CELL_BARE_ESCAPED : CELL_BARE;
    return finish_bare_field(split, stop, field);
}

static const char *finish_field(splitter *split, const char *stop, cell *field, split_result *fault)
{
    bool opens = *stop == '"' && (field->text.size == 0 ||
                                  (split->dialect.trims && trim_spaces(field->text).size == 0));
    return opens ? finish_quoted_field(split, stop, field, fault)
                 : finish_bare_field(split, stop, field);
}

void reserve_cells(splitter *split, size_t count)
{
    if (split->capacity >= split->first + count)
        return;
    size_t old_size = split->capacity * sizeof *split->cells;
    split->capacity = TCB_MAX(split->first + count, 2 * split->capacity);
    split->cells = resize_buffer(split->allocator, split->cells, old_size,
                                 split->capacity * sizeof *split->cells);
}

static split_result end_record(splitter *split, const char *stop)
{
    split->is_unended = stop == split->end;
    if (split->is_unended && !split->finished)
        return SPLIT_END;
    if (stop[0] == '\r' && stop[1] == '\n')
        stop = next_stop(split);
    split->at = stop == split->end ? stop : stop + 1;
    cell *cells = record_cells(split);
    for (size_t i = 0; split->dialect.trims && i < split->count; i++)
        if (cells[i].kind == CELL_BARE || cells[i].kind == CELL_BARE_ESCAPED)
            cells[i].text = trim_spaces(cells[i].text);
    return SPLIT_RECORD;
}

split_result split_record(splitter *split)
{
    split->inner_lines = split->count = 0;
    split->quotes_matter = false;
    if (split->at == split->end)
        return SPLIT_END;
    const char separator = split->dialect.separator;
    for (const char *start = split->at, *stop;; start = stop + 1) {
        if (split->count > TCB_MAX_DESCRIPTORS)
            return SPLIT_TOO_WIDE;
        if (split->next_stop == split->stops_end)
            find_stops(split, split->strip + STRIP_SIZE);
        /* The plain fields of this strip, with the state in locals. */
        const uint32_t *next = split->next_stop, *const last = split->stops_end - 1;
        const char *const strip = split->strip;
        reserve_cells(split, split->count + (size_t)(last - next) + 1);
        cell *field = record_cells(split) + split->count;
        for (;; next++, field++, start = stop + 1) {
            stop = strip + *next;
            field->text = text_between(start, stop);
            field->kind = CELL_BARE;
            if (TCB_LIKELY(*stop == separator && next != last))
                continue;
            /* A quoted field with nothing to decode, and not the record's last. */
            if (*start != '"' || stop != start || last - next < 3 || strip[next[1]] != '"' ||
                strip[next[1] + 1] != separator)
                break;
            *field = (cell){text_between(start + 1, strip + next[1]), CELL_QUOTED};
            next += 2;
            stop = strip + *next;
        }
        split->next_stop = next + 1;
        split->count = (size_t)(field - record_cells(split)) + 1;

        split_result fault = SPLIT_RECORD;
        if ((*stop == '"' || is_escape(split, stop)) &&
            !(stop = finish_field(split, stop, field, &fault)))
            return fault;
        if (*stop != separator)
            return end_record(split, stop);
    }
}

void pad_record(splitter *split, size_t count)
{
    reserve_cells(split, count);
    for (size_t i = split->count; i < count; i++)
        record_cells(split)[i] = (cell){{split->end, 0}, CELL_BARE};
}

bool record_is_blank(const splitter *split)
{
    for (size_t i = 0; i < split->count; i++) {
        const cell *field = &record_cells(split)[i];
        if (field->kind != CELL_BARE ||
            (split->count == 1 ? trim_spaces(field->text) : field->text).size)
            return false;
    }
    return true;
}

/* As MySQL and PostgreSQL write them. Before any other letter or digit, the backslash is text. */
static char *decode_escape(char *out, char c)
{
    static const char letters[] = "tnrbfv0Z", meanings[] = "\t\n\r\b\f\v\0\x1A";
    const char *letter = memchr(letters, c, sizeof letters - 1);
    if (!letter && (is_digit(c) || (lower_case(c) >= 'a' && lower_case(c) <= 'z')))
        *out++ = '\\';
    *out++ = *(letter ? &meanings[letter - letters] : &c);
    return out;
}

cell decode_cell(const cell *field, bool has_escapes, char *out)
{
    const bool is_quoted = field->kind == CELL_QUOTED_ESCAPED;
    const char *at = field->text.data, *end = at + field->text.size, *start = out;
    if (!is_quoted && texts_equal(field->text, string_of("\\N")))
        return (cell){{start, 0}, CELL_BARE};
    /* Eight bytes at a time, up to and with the next that may need decoding. */
    const char quote = is_quoted ? '"' : '\\', backslash = has_escapes ? '\\' : '"';
    while (at < end) {
        uint64_t word = tcb_load_u64(at);
        uint64_t found = bytes_equal(word, quote) | bytes_equal(word, backslash);
        tcb_store_u64(out, word);
        if (!found && end - at >= 8) {
            at += 8;
            out += 8;
            continue;
        }
        size_t plain = smaller(found ? tcb_lowest_bit(found) / 8 : 8, (size_t)(end - at) - 1);
        at += plain;
        out += plain;
        if (at + 1 == end || *at == '"')
            out++;
        else
            out = decode_escape(out, at[1]);
        at += at + 1 == end ? 1 : 2;
    }
    return (cell){text_between(start, out), is_quoted ? CELL_QUOTED : CELL_BARE};
}

tcb_string unguard_formula(tcb_string text)
{
    return text.size && text.data[0] == '\'' && looks_like_formula(text) ? text_after(text, 1)
                                                                         : text;
}

char *name_in_cell(const cell *field, bool has_escapes, bool exact)
{
    char *name = allocate(field->text.size + CELL_PADDING, 1);
    cell plain = cell_is_escaped(field) ? decode_cell(field, has_escapes, name) : *field;
    tcb_string text = plain.kind == CELL_BARE ? trim_spaces(plain.text) : plain.text;
    if (!exact)
        text = unguard_formula(text);
    memmove(name, text.data, text.size);
    name[text.size] = '\0';
    return name;
}

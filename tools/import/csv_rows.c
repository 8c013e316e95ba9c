/* The rows of CSV text. Records are split a batch at a time, and a batch is added column by column,
 * so that each inner loop meets one sort of value. */
#include <stdlib.h>

#include "import/chunks.h"
#include "import/column.h"
#include "import/csv.h"
#include "import/fast_path.h"
#include "import/quotes.h"

enum {
    BATCH_CELLS = 8192,
    LEAST_BATCH_ROWS = 32,
    QUOTE_SEARCH = 1 << 15, /* how far back from a cut a quote is looked for */
    WINDOW_PER_COLUMN = 512 /* enough rows in a chunk to pay for each column's bookkeeping */
};

typedef struct row_reader {
    const csv_format *format;
    staged_table *table;
    splitter split; /* its cells hold the batch, `width` to a row */
    size_t next_line;
    size_t rows;
    size_t lines[LONGEST_VECTOR];
    item_buffer decoded;
} row_reader;

bool refuse_record(staged_table *table, const csv_format *format, const splitter *split,
                   split_result result)
{
    if (result == SPLIT_TOO_WIDE)
        return REFUSE(table, "line %zu: over the limit of %d columns", table->line,
                      TCB_MAX_DESCRIPTORS);
    size_t index = split->count - 1, line = table->line + split->inner_lines;
    tcb_string text = text_after(record_cells(split)[index].text, 1);
    const char *quote = memchr(text.data, '"', text.size);
    const char *cause = result == SPLIT_UNCLOSED_QUOTE ? "" : " at the end of a field";
    const char *advice = quote && quote[-1] == '\\' && !split->dialect.has_escapes
                             ? "give --escape backslash if \\\" stands for a quote"
                         : format
                             ? "double the quotes within a field, or give --quote none"
                             : "double the quotes within a field, or see --quote and --header-line";
    if (!format || index >= format->width)
        return REFUSE(table, "line %zu, column %zu: the quote before %s is not closed%s; %s", line,
                      index + 1, excerpt_of(text).text, cause, advice);
    set_cell_failure(table, line, table->columns[format->positions[index]],
                     "the quote before %s is not closed%s; %s", excerpt_of(text).text, cause,
                     advice);
    return false;
}

/* Quotes keep a --null word as text, except the empty one, which has no other use. */
static bool is_absent(const staged_table *table, const cell *field)
{
    bool is_bare = field->kind == CELL_BARE, is_empty = field->text.size == 0;
    return (is_bare && is_empty) ||
           ((is_bare || is_empty) && table_is_null_word(table, field->text));
}

static bool add_field(row_reader *reader, staged_column *column, cell field)
{
    staged_table *table = reader->table;
    if (cell_is_escaped(&field)) {
        items_reserve(&reader->decoded, field.text.size);
        field = decode_cell(&field, table->options->has_escapes, (char *)reader->decoded.start);
    }
    if (!is_absent(table, &field)) {
        if (!table->options->exact)
            field.text = unguard_formula(field.text);
        if (!column_add(table, column, &field))
            return false;
    }
    return column_check_presence(table, column);
}

/* After a fault, later columns stop short of its row, so the fault that remains is the first. */
static bool add_batch(row_reader *reader)
{
    staged_table *table = reader->table;
    const size_t width = reader->format->width, first_row = table->rows;
    size_t rows = reader->rows;
    for (size_t field = 0; field < width; field++) {
        staged_column *column = table->columns[reader->format->positions[field]];
        for (size_t row = 0; row < rows; row++) {
            const cell *cells = reader->split.cells + field;
            field_range rest = {cells + row * width, width, first_row + row, rows - row};
            row += add_known_fields(table, column, rest);
            if (row == rows)
                break;
            table->rows = first_row + row;
            table->line = reader->lines[row];
            if (!add_field(reader, column, cells[row * width]))
                rows = row;
        }
    }
    for (size_t row = 0; table->options->keeps_lines && row < rows; row++)
        table_mark_line(table, first_row + row, reader->lines[row]);
    bool done = rows == reader->rows;
    table->rows = first_row + rows;
    table->line = reader->next_line;
    reader->rows = reader->split.first = 0;
    return done;
}

/* One word above fields like these may be a title just as well as a name. */
static void note_other_separator(const staged_table *table, const cell *field, size_t line)
{
    tcb_string text = field->text;
    if (field->kind == CELL_BARE && !table->options->schema && !table->options->separator &&
        (memchr(text.data, ';', text.size) || memchr(text.data, '\t', text.size)))
        say(table->options, "note: line %zu, %s, was read as one column; see --separator", line,
            excerpt_of(text).text);
}

static bool has_surplus(const row_reader *reader)
{
    const splitter *split = &reader->split;
    bool may_end_in_separator =
        reader->format->layout.shape == ROWS_END_IN_SEPARATOR || reader->table->options->no_header;
    for (size_t i = reader->format->width; i < split->count; i++)
        if (!may_end_in_separator || record_cells(split)[i].kind != CELL_BARE ||
            trim_spaces(record_cells(split)[i].text).size)
            return true;
    return false;
}

/* A fault here must not hide one in an earlier row, so the caller adds the batch after it too. */
static bool check_width(row_reader *reader, size_t line)
{
    const csv_format *format = reader->format;
    const splitter *split = &reader->split;
    staged_table *table = reader->table;
    if (has_surplus(reader))
        return REFUSE(table,
                      "line %zu, column %zu: too many fields, from %s on; the header has %zu. "
                      "Quote a value that holds the separator, or see --header-line",
                      line, format->width + 1,
                      excerpt_of(record_cells(split)[format->width].text).text, format->width);
    size_t usual = TCB_MAX(format->named_width, format->layout.first_row_fields);
    if (split->is_unended && split->count < usual)
        return REFUSE(table,
                      "line %zu: the input ends after %zu of %zu fields, with no line end, so it "
                      "may have been cut short. If it is whole, end the line or give --skip-footer",
                      line, split->count, usual);
    if (split->count < format->width && format->layout.shape == ROWS_START_WITH_NAMES)
        return REFUSE(table, "line %zu: too few fields; the rows above it start with a row name",
                      line);
    if (split->count < format->named_width)
        count_occurrences(&table->noted[SHORT_ROWS], 1, line);
    return true;
}

/* The sort of line that is skipped, or LINE_SORT_COUNT for a row. */
static line_sort sort_of_record(const row_reader *reader)
{
    const splitter *split = &reader->split;
    tcb_string first = record_cells(split)->text;
    if (reader->format->width == 1 && split->count == 1 && first.size)
        return LINE_SORT_COUNT;
    /* The end of a code block that was copied along with the table. */
    if (split->count == 1 && texts_equal(first, string_of("```")))
        return CODE_FENCES;
    return record_is_blank(split) ? BLANK_ROWS : LINE_SORT_COUNT;
}

static bool keep_record(row_reader *reader)
{
    splitter *split = &reader->split;
    const size_t width = reader->format->width, line = reader->next_line;
    reader->next_line += 1 + split->inner_lines;
    if (TCB_UNLIKELY(split->count != width || !record_cells(split)->text.size ||
                     split->is_unended)) {
        line_sort sort = sort_of_record(reader);
        if (sort == LINE_SORT_COUNT) {
            if (!check_width(reader, line))
                return false;
        } else if (sort == BLANK_ROWS && reader->format->keeps_blank_rows) {
            split->count = 0;
        } else {
            count_occurrences(&reader->table->noted[sort], 1, line);
            return true;
        }
        pad_record(split, width);
    }
    reader->lines[reader->rows++] = line;
    split->first += width;
    return true;
}

static bool read_batches(row_reader *reader, bool is_first)
{
    const size_t width = reader->format->width;
    const size_t most = TCB_MIN(TCB_MAX(BATCH_CELLS / width, LEAST_BATCH_ROWS), LONGEST_VECTOR);
    reserve_cells(&reader->split, smaller(most * width, BATCH_CELLS) + STRIP_SIZE);
    split_result result = SPLIT_RECORD;
    for (bool is_sound = true; result == SPLIT_RECORD; is_first = false) {
        while (is_sound && reader->rows < most &&
               (result = split_record(&reader->split)) == SPLIT_RECORD)
            is_sound = keep_record(reader);
        if (result > SPLIT_END) {
            reader->table->line = reader->next_line;
            is_sound = refuse_record(reader->table, reader->format, &reader->split, result);
        }
        if (is_first && width == 1 && reader->rows)
            note_other_separator(reader->table, reader->split.cells, reader->lines[0]);
        if (!add_batch(reader) || !is_sound)
            return false;
    }
    return true;
}

static bool parse_csv_chunk(void *context, staged_table *table, chunk *text)
{
    row_reader reader = {.format = context, .table = table, .next_line = table->line};
    reader.split.allocator = table->options->allocator;
    reader.split.dialect = reader.format->layout.dialect;
    reader.split.dialect.has_quoting = text->has_quoting;
    splitter_start(&reader.split, text->at, text->end, text->is_last);
    bool done = read_batches(&reader, text->is_first);
    text->at = reader.split.at;
    splitter_free(&reader.split);
    free(reader.decoded.start);
    return done;
}

static bool is_field_edge(char c, char separator)
{
    return c == separator || c == '\n' || c == '\r';
}

static const char *start_of_line(const char *start, const char *at)
{
    while (at > start && at[-1] != '\n' && at[-1] != '\r')
        at--;
    return at;
}

/* Goes back to a line that is not within quotes, as far as the nearest telling quote shows: one at
 * the start of a field and before text opens it, and one after text and at the end closes it. */
static const char *leave_quotes(const char *start, const char *cut, char separator)
{
    const char *const line = cut, *limit = cut - smaller((size_t)(cut - start), QUOTE_SEARCH);
    if (!memchr(limit, '"', (size_t)(cut - limit)))
        return cut;
    for (const char *at = cut; at > limit;) {
        const char *after = at;
        while (at > limit && at[-1] == '"')
            at--;
        bool is_odd = (after - at) % 2, ends = is_field_edge(*after, separator);
        bool starts = at == start || is_field_edge(at[-1], separator);
        if (is_odd && ends && !starts)
            break;
        if (is_odd && starts && !ends)
            at = cut = start_of_line(start, at);
        else if (at == after)
            at--;
    }
    return cut > start ? cut : line;
}

static bool cut_csv_chunk(void *context, input *in, chunk *text)
{
    csv_format *format = context;
    const csv_layout *layout = &format->layout;
    if (format->quotes == QUOTES_DETECT && memchr(in->at, '"', (size_t)(in->end - in->at))) {
        size_t most =
            TCB_MAX(format->width, layout->shape == ROWS_PLAIN ? 0 : layout->first_row_fields);
        if (!find_quote_rule(in, layout->dialect, format->width, most, &format->quotes))
            return false;
    }
    text->has_quoting = format->quotes != QUOTES_NONE;
    text->end = start_of_line(in->at, in->end);
    if (text->has_quoting)
        text->end = leave_quotes(in->at, text->end, layout->dialect.separator);
    return true;
}

static void note_lines(const staged_table *table)
{
    static const char *const wording[LINE_SORT_COUNT][3] = {
        [BLANK_ROWS] = {"skipped", "blank row", ""},
        [SHORT_ROWS] = {"too few fields in", "row", "; the rest are absent"},
        [CODE_FENCES] = {"skipped", "code fence", ""}};
    for (size_t sort = 0; sort < LINE_SORT_COUNT; sort++) {
        occurrences noted = table->noted[sort];
        if (noted.count)
            say(table->options, "note: %s %zu %s%s line %zu%s", wording[sort][0], noted.count,
                wording[sort][1], noted.count == 1 ? " on" : "s, from", noted.first_line,
                wording[sort][2]);
    }
}

bool read_csv_rows(staged_table *table, input *in, csv_format *format)
{
    size_t wanted = smaller(WINDOW_PER_COLUMN * format->width, longest_row(table->options) / 4);
    in->window_size = TCB_MAX(in->window_size, wanted);
    if (!read_chunks(table, in, &(chunk_format){cut_csv_chunk, parse_csv_chunk, format}))
        return false;
    if (format->quotes == QUOTES_NONE && table->options->quotes == QUOTES_DETECT)
        say(table->options, "note: quotes were read as text, since quoting would merge or break "
                            "whole rows; see --quote");
    note_lines(table);
    return true;
}

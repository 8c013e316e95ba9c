/* CSV and TSV: finding the header, then handing each field to its column. */
#include <stdlib.h>

#include "import/dialect.h"
#include "import/fast_path.h"
#include "import/readers.h"
#include "import/records.h"
#include "text/unicode.h"

enum { LARGEST_SAMPLE = 1 << 24 };

/* Rows of one sort that deserve a note. */
typedef struct tally {
    size_t count, first_line;
} tally;

typedef struct csv_reader {
    draft *table;
    input *in;
    splitter split;
    size_t next_line;
    draft_column **columns; /* one for each field of the header */
    size_t width;
    size_t named_width; /* without the nameless columns at the end */
    bool keeps_blank_rows;
    unsigned never_null; /* SEEN_ bits */
    tally blank_rows, short_rows;
} csv_reader;

static void count_row(tally *rows, size_t line)
{
    if (rows->count++ == 0)
        rows->first_line = line;
}

static bool refuse_record(const csv_reader *csv, split_result result)
{
    const draft *table = csv->table;
    if (result == SPLIT_TOO_WIDE)
        return REFUSE(table, "line %zu: over the limit of %d columns", table->line,
                      TCB_MAX_DESCRIPTORS);
    size_t index = csv->split.count - 1, line = table->line + csv->split.inner_lines;
    excerpt value = excerpt_of(text_after(csv->split.cells[index].text, 1));
    const char *cause = result == SPLIT_UNCLOSED_QUOTE
                            ? "is not closed"
                            : "is not closed at the end of a field; double the quotes within one";
    if (index >= csv->width)
        return REFUSE(table, "line %zu, column %zu: the quote before %s %s", line, index + 1,
                      value.text, cause);
    draft_say_at(table, line, csv->columns[index], "the quote before %s %s", value.text, cause);
    return false;
}

/* At the end of the input it succeeds with a record of no fields. */
static bool next_record(csv_reader *csv)
{
    csv->table->line = csv->next_line;
    split_result result;
    while ((result = split_record(&csv->split)) == SPLIT_END) {
        if (csv->in->finished) {
            csv->split.count = 0;
            return true;
        }
        csv->in->at += csv->split.at - csv->in->at;
        if (!input_extend(csv->in))
            return false;
        splitter_start(&csv->split, csv->in);
    }
    csv->next_line += 1 + csv->split.inner_lines;
    return result == SPLIT_RECORD || refuse_record(csv, result);
}

/* Skips a line without regard to quotes. */
static bool skip_line(csv_reader *csv)
{
    input *in = csv->in;
    size_t size = 0;
    for (;;) {
        while (in->at[size] != '\n' && in->at[size] != '\r')
            size++;
        if (in->finished || in->at + size + 1 < in->end)
            break;
        if (!input_extend(in))
            return false;
    }
    in->at += size + (memcmp(in->at + size, "\r\n", 2) == 0 ? 2 : 1);
    if (in->at > in->end)
        in->at = in->end;
    csv->next_line++;
    return true;
}

static bool read_sample(input *in)
{
    for (;;) {
        size_t lines = 0;
        for (const char *c = in->at; c < in->end && lines < SAMPLE_RECORDS; c++)
            lines += *c == '\n' || *c == '\r';
        if (lines == SAMPLE_RECORDS || in->finished || in->end - in->at > LARGEST_SAMPLE)
            return true;
        if (!input_extend(in))
            return false;
    }
}

/* Excel's first line, such as sep=; */
static char announced_separator(const input *in)
{
    const char *line = in->at;
    bool announced = memcmp(line, "sep=", 4) == 0 && line[4] && strchr(",;\t|:^~ ", line[4]) &&
                     (line[5] == '\r' || line[5] == '\n');
    return (char)(announced ? line[4] : 0);
}

/* Leaves the header as the current record. */
static bool reach_header(csv_reader *csv, char usual_separator)
{
    draft *table = csv->table;
    char announced = announced_separator(csv->in);
    if (announced && !skip_line(csv))
        return false;
    while (csv->next_line < table->options->header_line && csv->in->at < csv->in->end)
        if (!skip_line(csv))
            return false;
    if (!read_sample(csv->in))
        return false;
    char separator = (char)(table->options->separator ? table->options->separator : announced);
    dialect found = find_dialect(table, csv->in, separator, usual_separator);
    csv->split.separator = found.separator;
    csv->split.trims = found.trims;
    table->separator = found.separator;
    splitter_start(&csv->split, csv->in);

    excerpt title = {""};
    for (size_t i = 0; i <= found.records_above; i++) {
        if (!next_record(csv))
            return false;
        if (i < found.records_above && !title.text[0] && !record_is_blank(&csv->split))
            title = excerpt_of(csv->split.cells[0].text);
    }
    if (found.records_above)
        draft_say(
            table, "note: the header is line %zu; skipped %s%s (see --header-line)", table->line,
            title.text[0] ? "what is above it, from " : "the blank rows above it", title.text);
    if (csv->split.count == 0 || (record_is_blank(&csv->split) && !table->options->schema))
        return REFUSE(table, "is empty: there is no header");
    return true;
}

static bool add_named_column(csv_reader *csv, const char *name, size_t index)
{
    draft *table = csv->table;
    draft_column *column = name[0] ? draft_find(table, name) : NULL;
    if (column && column->in_header)
        return REFUSE(table, "line %zu, column %zu: the name %s is repeated", table->line,
                      index + 1, excerpt_of(string_of(name)).text);
    if (!column && !(column = draft_add_column(table, name)))
        return false;
    csv->columns[csv->width++] = column;
    column->in_header = true;
    column->is_optional = !name[0];
    if (name[0])
        csv->named_width = csv->width;
    return true;
}

static bool read_header(csv_reader *csv)
{
    draft *table = csv->table;
    csv->columns = allocate(csv->split.count, sizeof(draft_column *));
    size_t typed = 0;
    for (size_t i = 0; i < csv->split.count; i++) {
        const cell *field = &csv->split.cells[i];
        if (memchr(field->text.data, 0, field->text.size) || !is_utf8(field->text))
            return REFUSE(table, "line %zu, column %zu: %s shows that the file is not UTF-8; %s",
                          table->line, i + 1, excerpt_of(field->text).text, ENCODING_ADVICE);
        char *name = name_in_cell(field, table->options->exact);
        bool added = add_named_column(csv, name, i);
        free(name);
        if (!added)
            return false;
        typed += !(class_of(field, false) & SEEN_TEXT);
    }
    if (!table->options->schema && 2 * typed >= csv->width)
        draft_say(table, "note: line %zu was taken as the header, though it looks like data",
                  table->line);
    return true;
}

static bool compare_with_schema(csv_reader *csv)
{
    const draft *table = csv->table;
    bool all_nullable = true;
    for (size_t i = 0; i < table->declared_count; i++) {
        const draft_column *column = table->columns[i];
        all_nullable &= column->field.type.nullable;
        if (column->in_header)
            continue;
        draft_say(table, "%sthe header (line %zu) lacks the schema's column %s",
                  column->field.type.nullable ? "note: " : "", table->line,
                  excerpt_of(string_of(column->name)).text);
        if (!column->field.type.nullable)
            return false;
    }
    csv->keeps_blank_rows =
        table->options->schema && !table->options->infer_absence ? all_nullable : csv->width == 1;
    return true;
}

/* Quotes keep a --null word as text, except the empty one, which has no other use. */
static bool is_absent(const draft *table, const cell *field)
{
    bool is_bare = field->kind == CELL_BARE, is_empty = field->text.size == 0;
    return (is_bare && is_empty) ||
           ((is_bare || is_empty) && draft_is_null_word(table, field->text));
}

static bool add_field(csv_reader *csv, draft_column *column, cell *field)
{
    draft *table = csv->table;
    if (field->kind == CELL_ESCAPED)
        field->text = undouble_quotes(field->text, csv->in->at + (field->text.data - csv->in->at));
    else if (is_absent(table, field))
        return true;
    if (field->text.data[0] == '\'' && !table->options->exact)
        field->text = unguard_formula(field->text);
    return column_add(table, column, field);
}

static bool add_fields(csv_reader *csv)
{
    const size_t row = csv->table->rows, count = csv->split.count;
    const unsigned never_null = csv->never_null;
    draft_column *const *columns = csv->columns;
    cell *cells = csv->split.cells;
    for (size_t i = 0; i < count; i++)
        if (!add_familiar(columns[i], row, never_null, &cells[i]) &&
            !add_field(csv, columns[i], &cells[i]))
            return false;
    return true;
}

/* The end of a code block that was copied along with the table. */
static bool is_code_fence(const splitter *split)
{
    return split->count == 1 && texts_equal(split->cells[0].text, string_of("```"));
}

static bool skip_code_fence(const draft *table)
{
    draft_say(table, "note: skipped the code fence on line %zu", table->line);
    return true;
}

/* One word above fields like these may be a title just as well as a name. */
static void note_other_separator(const draft *table, const cell *field)
{
    tcb_string text = field->text;
    if (field->kind == CELL_BARE && !table->options->schema && !table->options->separator &&
        (memchr(text.data, ';', text.size) || memchr(text.data, '\t', text.size)))
        draft_say(table, "note: line %zu, %s, was read as one column; see --separator", table->line,
                  excerpt_of(text).text);
}

static bool add_record(csv_reader *csv)
{
    draft *table = csv->table;
    const splitter *split = &csv->split;
    bool is_blank = record_is_blank(split);
    if (csv->width == 1 && split->count == 1)
        is_blank &= split->cells[0].text.size == 0;
    else if (is_code_fence(split))
        return skip_code_fence(table);
    if (is_blank) {
        if (csv->keeps_blank_rows)
            return draft_end_row(table);
        count_row(&csv->blank_rows, table->line);
        return true;
    }
    if (split->count > csv->width)
        return REFUSE(table,
                      "line %zu, column %zu: too many fields, from %s on; the header has %zu. "
                      "Quote a value that holds the separator, or see --header-line",
                      table->line, csv->width + 1, excerpt_of(split->cells[csv->width].text).text,
                      csv->width);
    if (csv->width == 1 && table->rows == 0)
        note_other_separator(table, &split->cells[0]);
    if (split->count < csv->named_width)
        count_row(&csv->short_rows, table->line);
    return add_fields(csv) && draft_check_row(table) && draft_end_row(table);
}

static bool read_rows(csv_reader *csv)
{
    const draft *table = csv->table;
    csv->never_null = classes_never_null(table->options);
    for (;;) {
        if (!next_record(csv))
            return false;
        if (csv->split.count == 0)
            break;
        if (!add_record(csv))
            return false;
    }
    if (csv->blank_rows.count)
        draft_say(table, "note: skipped %zu blank row%s, from line %zu", csv->blank_rows.count,
                  csv->blank_rows.count == 1 ? "" : "s", csv->blank_rows.first_line);
    if (csv->short_rows.count)
        draft_say(table, "note: too few fields in %zu row%s, from line %zu; the rest are absent",
                  csv->short_rows.count, csv->short_rows.count == 1 ? "" : "s",
                  csv->short_rows.first_line);
    return true;
}

bool read_csv(draft *table, input *in, char usual_separator)
{
    csv_reader csv = {.table = table, .in = in, .next_line = 1};
    bool done = reach_header(&csv, usual_separator) && read_header(&csv) &&
                compare_with_schema(&csv) && read_rows(&csv);
    splitter_free(&csv.split);
    free(csv.columns);
    return done;
}

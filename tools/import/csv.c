#include "import/csv.h"

#include <stdlib.h>

enum { LARGEST_SAMPLE = 1 << 24 };

typedef struct header_reader {
    staged_table *table;
    input *in;
    splitter split;
    csv_format format;
} header_reader;

/* Skips a line without regard to quotes. */
static bool skip_line(staged_table *table, input *in)
{
    size_t size = 0;
    for (;;) {
        while (in->at[size] != '\n' && in->at[size] != '\r')
            size++;
        if (in->finished || in->at + size < in->end)
            break;
        if (!input_extend(in))
            return false;
    }
    in->at += size + (memcmp(in->at + size, "\r\n", 2) == 0 ? 2 : 1);
    if (in->at > in->end)
        in->at = in->end;
    table->line++;
    return true;
}

/* Counts up to a sample's records, roughly, since the dialect is not known yet. A quote may be
 * text, so in a window of the usual size each line counts. */
static size_t count_sample_records(const input *in)
{
    bool heeds_quotes = in->end - in->at < USUAL_WINDOW_SIZE, is_quoted = false, is_blank = true;
    size_t records = 0;
    for (const char *c = in->at; c < in->end && records < SAMPLE_RECORDS; c++) {
        bool ends_line = *c == '\n' || *c == '\r';
        is_quoted ^= heeds_quotes && *c == '"';
        records += ends_line && !is_blank && !is_quoted;
        is_blank = ends_line;
    }
    return records;
}

static bool read_sample(input *in)
{
    size_t largest = smaller(LARGEST_SAMPLE, longest_row(in->options) / 4);
    while (!in->finished && (size_t)(in->end - in->at) <= largest &&
           count_sample_records(in) < SAMPLE_RECORDS)
        if (!input_extend(in))
            return false;
    return true;
}

/* Excel's first line, such as sep=; */
static char announced_separator(const input *in)
{
    const char *line = in->at;
    bool announced = memcmp(line, "sep=", 4) == 0 && line[4] && strchr(",;\t|:^~ ", line[4]) &&
                     (line[5] == '\r' || line[5] == '\n');
    return (char)(announced ? line[4] : 0);
}

static bool choose_layout(header_reader *reader, char usual_separator)
{
    staged_table *table = reader->table;
    const import_options *options = table->options;
    input *in = reader->in;
    char announced = announced_separator(in);
    if (announced && !skip_line(table, in))
        return false;
    while (table->line < options->header_line && (in->at < in->end || !in->finished))
        if (!skip_line(table, in))
            return false;
    if (!read_sample(in))
        return false;
    char separator = (char)(options->separator ? options->separator : announced);
    csv_layout layout = reader->format.layout = find_layout(table, in, separator, usual_separator);
    reader->split.dialect = layout.dialect;
    table->separator = layout.dialect.separator;
    table->marks = options->decimal_mark == '.'   ? MARKS_POINT
                   : options->decimal_mark == ',' ? MARKS_COMMA
                   : table->separator == ';'      ? MARKS_EITHER
                                                  : MARKS_POINT_ASSUMED;

    size_t first = table->line + layout.first_line, header = table->line + layout.header_line;
    if (layout.verdict == HEADER_IN_DOUBT)
        return REFUSE(table,
                      "the header may be line %zu, or line %zu under a title; give --header-line "
                      "%zu or --header-line %zu",
                      first, header, first, header);
    if (layout.verdict == HEADER_IS_DATA)
        return REFUSE(table,
                      "line %zu looks like the rows under it; give --no-header if it is a row, or "
                      "--header-line %zu if it has the names",
                      header, header);
    if (layout.verdict == HEADER_OF_YEARS)
        say(options, "note: line %zu was taken as the header; if it is a row, give --no-header",
            header);
    return true;
}

/* Splits the record at the start of the window. At the end of the input it has no fields. */
static bool peek_record(header_reader *reader)
{
    for (input *in = reader->in;;) {
        splitter_start(&reader->split, in->at, in->end, in->finished);
        split_result result = split_record(&reader->split);
        if (result != SPLIT_END || in->finished)
            return result <= SPLIT_END ||
                   refuse_record(reader->table, NULL, &reader->split, result);
        if (!input_extend(in))
            return false;
    }
}

static void pass_record(header_reader *reader)
{
    reader->in->at += reader->split.at - reader->in->at;
    reader->table->line += 1 + reader->split.inner_lines;
}

/* Leaves the header, or without one the first row, as the current record. */
static bool reach_header(header_reader *reader)
{
    staged_table *table = reader->table;
    const splitter *split = &reader->split;
    size_t above = reader->format.layout.records_above;
    /* Without a header, a schema tells the width, and may make rows of blank lines. */
    if (table->options->no_header && table->options->schema)
        return true;
    excerpt title = {""};
    for (size_t i = 0; i < above; i++, pass_record(reader)) {
        if (!peek_record(reader))
            return false;
        if (!title.text[0] && !record_is_blank(split))
            title = excerpt_of(split->cells[0].text);
    }
    if (above)
        say(table->options, "note: the table starts on line %zu; skipped %s%s (see --header-line)",
            table->line, title.text[0] ? "what is above it, from " : "the blank rows above it",
            title.text);
    if (!peek_record(reader))
        return false;
    if (split->count == 0 || (record_is_blank(split) && !table->options->schema))
        return REFUSE(table, "is empty: there is no header");
    return true;
}

static bool add_field_column(header_reader *reader, const char *name)
{
    staged_table *table = reader->table;
    csv_format *format = &reader->format;
    staged_column *column = name[0] ? table_find(table, name) : NULL;
    if (!column && !(column = table_add_column(table, name)))
        return false;
    format->positions[format->width++] = column->position;
    column->is_optional = !name[0];
    if (name[0])
        format->named_width = format->width;
    return true;
}

static bool number_columns(header_reader *reader)
{
    const staged_table *table = reader->table;
    size_t width = table->options->schema ? table->schema_count : reader->split.count;
    reader->format.positions = allocate(width, sizeof(size_t));
    bool done = true;
    for (size_t i = 0; done && i < width; i++) {
        char *name = table->options->schema ? allocate_text("%s", table->columns[i]->name)
                                            : allocate_text("c%zu", i + 1);
        done = add_field_column(reader, name);
        free(name);
    }
    return done && (width || REFUSE(reader->table, "has no header, and the schema has no columns"));
}

/* The header's names while they are made distinct. */
typedef struct header_names {
    char **names;
    size_t count;
    name_map written; /* each name in the header or made for it */
    name_map uses;    /* how often a name has been met, or the last suffix that it got */
} header_names;

/* The second `item` becomes item_2. A field with no name is c<N> if that has been declared. */
static void make_distinct(const staged_table *table, header_names *header, size_t index)
{
    char *name = header->names[index], *other = NULL;
    const staged_column *declared = table_find(table, name);
    const char *key = declared && name[0] ? declared->name : name;
    size_t uses = names_find(&header->uses, key);
    if (!name[0]) {
        other = allocate_text("c%zu", index + 1);
        if (names_find(&header->written, other) != NO_POSITION ||
            !(table_find(table, other) || table_type_option(table, other)))
            other[0] = '\0';
    } else if (uses == NO_POSITION) {
        names_set(&header->uses, key, 1);
        return;
    } else {
        do {
            free(other);
            other = allocate_text("%s_%zu", name, ++uses);
        } while (names_find(&header->written, other) != NO_POSITION);
        names_set(&header->uses, key, uses);
        names_set(&header->written, other, index);
        if (uses == 2)
            say(table->options, "note: the name %s is repeated, so column %zu is %s",
                excerpt_of(string_of(name)).text, index + 1, excerpt_of(string_of(other)).text);
    }
    free(name);
    header->names[index] = other;
}

static bool read_names(header_reader *reader, header_names *header)
{
    staged_table *table = reader->table;
    const splitter *split = &reader->split;
    header->names = allocate(split->count + 1, sizeof(char *));
    if (reader->format.layout.shape == ROWS_START_WITH_NAMES) {
        header->names[header->count++] = allocate(1, 1);
        say(table->options, "note: the rows have one field more than the header, so their first "
                            "fields are taken as row names, in column c1");
    }
    for (size_t i = 0; i < split->count; i++) {
        const cell *field = &split->cells[i];
        if (memchr(field->text.data, 0, field->text.size) || !is_utf8(field->text))
            return REFUSE(table, "line %zu, column %zu: %s shows that the file is not UTF-8; %s",
                          table->line, i + 1, excerpt_of(field->text).text, ENCODING_ADVICE);
        char *name = name_in_cell(field, split->dialect.has_escapes, table->options->exact);
        names_set(&header->written, name, header->count);
        header->names[header->count++] = name;
    }
    return true;
}

static bool name_columns(header_reader *reader)
{
    header_names header = {0};
    bool done = read_names(reader, &header);
    reader->format.positions = allocate(header.count, sizeof(size_t));
    for (size_t i = 0; done && i < header.count; i++)
        make_distinct(reader->table, &header, i);
    for (size_t i = 0; i < header.count; i++) {
        done = done && add_field_column(reader, header.names[i]);
        free(header.names[i]);
    }
    free((void *)header.names);
    names_free(&header.written);
    names_free(&header.uses);
    return done;
}

static bool compare_with_schema(header_reader *reader)
{
    staged_table *table = reader->table;
    csv_format *format = &reader->format;
    bool *is_named = allocate(table->column_count, sizeof(bool)), any_required = false;
    size_t named = 0;
    for (size_t i = 0; i < format->width; i++) {
        named += !is_named[format->positions[i]];
        is_named[format->positions[i]] = true;
    }
    bool done = named == format->width ||
                REFUSE(table, "line %zu: a name is repeated, in another case", table->line);
    for (size_t i = 0; done && i < table->schema_count; i++) {
        const staged_column *column = table->columns[i];
        any_required |= column->is_required;
        if (!is_named[i] && column->is_required)
            done =
                REFUSE(table, "the header (line %zu) lacks the schema's column %s; see --no-header",
                       table->line, column_label(column).text);
        else if (!is_named[i])
            say(table->options, "note: the header (line %zu) lacks the schema's column %s",
                table->line, column_label(column).text);
    }
    free(is_named);
    bool has_absence_rules = table->options->schema && !table->options->infer_absence;
    format->keeps_blank_rows = has_absence_rules ? !any_required : format->width == 1;
    return done;
}

bool read_csv(staged_table *table, input *in, char usual_separator)
{
    const import_options *options = table->options;
    header_reader reader = {.table = table, .in = in};
    bool done = choose_layout(&reader, usual_separator) && reach_header(&reader) &&
                (options->no_header ? number_columns(&reader) : name_columns(&reader)) &&
                compare_with_schema(&reader) && check_type_options(table);
    if (done && !options->no_header)
        pass_record(&reader);
    splitter_free(&reader.split);
    bool is_usual_csv = options->quotes == QUOTES_DETECT && table->separator != '\t';
    reader.format.quotes = is_usual_csv ? QUOTES_DOUBLE : options->quotes;
    done = done && read_csv_rows(table, in, &reader.format);
    free(reader.format.positions);
    return done;
}

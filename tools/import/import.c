#include "import/import.h"

#include "import/csv.h"
#include "import/json.h"
#include "import/types.h"

static const char *after_space(const input *in, const char *at)
{
    while (at < in->end && is_json_space(*at))
        at++;
    return at;
}

/* No rows as JSON Lines are no text at all, whereas CSV always has a header. */
static bool looks_like_json(const input *in)
{
    const char *first = after_space(in, in->at);
    if (first == in->end)
        return in->at == in->end && in->finished;
    char second = *after_space(in, first + 1);
    return (*first == '[' && (second == '{' || second == ']' || second == '[')) ||
           (*first == '{' && (second == '"' || second == '}'));
}

static bool read_rows(staged_table *table, input *in)
{
    const import_options *options = table->options;
    import_format format = options->format;
    if (format == IMPORT_JSON || format == IMPORT_JSON_LINES ||
        (format == IMPORT_DETECT && (options->rows_at || looks_like_json(in))))
        return read_json(table, in);
    if (options->rows_at)
        return REFUSE(table, "is read as CSV, and --rows-at is for JSON; see --format");
    return read_csv(table, in, format == IMPORT_TSV ? '\t' : ',');
}

staged_table *import_read(FILE *file, const import_options *options)
{
    staged_table *table = table_create(options);
    input in;
    bool done = input_open(&in, file, options) && table_declare_schema(table) &&
                read_rows(table, &in) && choose_types(table);
    input_close(&in);
    if (done)
        return table;
    say(options, "%s", table->failure.text[0] ? table->failure.text : in.failure.text);
    import_free(table);
    return NULL;
}

size_t import_row_count(const staged_table *table)
{
    return table->rows;
}

const tcb_field *import_fields(const staged_table *table, size_t *count)
{
    *count = table->column_count;
    return table->fields;
}

/* Reads the input, and then settles each column's type. */
#include <inttypes.h>
#include <stdlib.h>

#include "import/column.h"
#include "import/infer.h"
#include "import/readers.h"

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
        return in->at == in->end;
    char second = *after_space(in, first + 1);
    return (*first == '[' && (second == '{' || second == ']' || second == '[')) ||
           (*first == '{' && (second == '"' || second == '}'));
}

/* Whether the 1.234 in a column may be 1234, given the marks seen in the whole file. */
static bool has_doubtful_marks(unsigned seen, unsigned in_file)
{
    return (seen & SEEN_POINT_OR_GROUP &&
            (seen & SEEN_ANY_COMMA || (in_file & SEEN_COMMA && !(seen & SEEN_POINT)))) ||
           (seen & SEEN_COMMA_OR_GROUP &&
            (seen & SEEN_ANY_POINT || (in_file & SEEN_POINT && !(seen & SEEN_COMMA))));
}

static bool settle_declared(const draft *table, draft_column *column, unsigned in_file)
{
    tcb_type *type = &column->field.type;
    const survey *values = type->array ? &column->elements : &column->scalars;
    const char *doubt = NULL;
    if (values->seen & SEEN_DATETIME && column->date_order == ORDER_UNKNOWN)
        doubt = "may have the day or the month first, and no date in the column settles it; give "
                "--date-order dmy or --date-order mdy";
    else if (has_doubtful_marks(values->seen, in_file))
        doubt = "may have a thousands separator or a decimal mark; save the file with decimal "
                "points and no such separators";
    if (doubt) {
        draft_say_at(table, values->odd_line, column, "%s %s", values->odd.text, doubt);
        return false;
    }
    if (table->options->infer_absence) {
        type->nullable = column->absent_rows > 0;
        type->element_nullable = column->has_absent_elements;
    }
    return true;
}

static excerpt column_label(const draft_column *column)
{
    if (column->name[0])
        return excerpt_of(string_of(column->name));
    excerpt label;
    (void)snprintf(label.text, sizeof label.text, "c%" PRId32, column->field.tag);
    return label;
}

/* A column of strings that looks meant for another type deserves a word on why. */
static void explain_strings(const draft *table, const draft_column *column, const survey *values)
{
    size_t present = table->rows - column->absent_rows;
    bool is_mostly_typed =
        column->has_arrays ? values->seen != SEEN_TEXT : 2 * values->texts <= present;
    if (values->odd_line && (is_mostly_typed || (values->advice && values->seen == SEEN_TEXT &&
                                                 strcmp(values->odd.text, "\"\"") != 0)))
        draft_say(table, "note: column %s holds strings because of %s on line %zu%s%s",
                  column_label(column).text, values->odd.text, values->odd_line,
                  values->advice ? "; " : "", values->advice ? values->advice : "");
}

static void settle_inferred(const draft *table, draft_column *column, unsigned in_file)
{
    /* As an array of strings, the field [1,"a"] would lose what its text keeps. */
    unsigned elements = column->elements.seen;
    bool is_array =
        column->has_arrays ||
        (column->scalars.seen == SEEN_ARRAY_TEXT &&
         (type_for(elements).element != TCB_STRING || !(elements & (SEEN_ANY_NUMBER | SEEN_BOOL))));
    const survey *values = is_array ? &column->elements : &column->scalars;
    tcb_type type = type_for(values->seen);
    if (type.element == TCB_STRING) {
        explain_strings(table, column, values);
    } else if (!is_array && has_doubtful_marks(values->seen, in_file)) {
        type.element = TCB_STRING;
        draft_say(table, "note: column %s holds strings because it may have thousands separators",
                  column_label(column).text);
    }
    type.array = is_array;
    type.nullable = column->absent_rows > 0;
    type.element_nullable = is_array && column->has_absent_elements;
    column->field.name = column->name[0] ? column->name : NULL;
    column->field.type = type;
}

static void drop_empty_columns(draft *table)
{
    size_t kept = 0;
    for (size_t i = 0; i < table->column_count; i++) {
        draft_column *column = table->columns[i];
        if (column->origin == COLUMN_DECLARED ||
            (column->origin == COLUMN_INFERRED &&
             (!column->is_optional || column->scalars.seen || column->elements.seen)))
            table->columns[kept++] = column;
        else
            draft_free_column(column);
    }
    table->column_count = kept;
}

static bool settle(draft *table)
{
    drop_empty_columns(table);
    if (table->column_count == 0 && table->rows > 0)
        return REFUSE(table, "has rows but no columns");
    /* Only semicolons between fields suggest that 1,234 has a decimal comma. */
    unsigned in_file = table->separator == ';' ? 0 : SEEN_POINT;
    for (size_t i = 0; i < table->column_count; i++)
        in_file |= table->columns[i]->scalars.seen;
    table->fields = allocate(table->column_count, sizeof *table->fields);
    for (size_t i = 0; i < table->column_count; i++) {
        draft_column *column = table->columns[i];
        column_reach_row(column, table->rows);
        if (column->origin == COLUMN_INFERRED) {
            column->field.tag = (int32_t)i + 1;
            if (!column->name[0])
                draft_avoid_taken_name(table, column);
            settle_inferred(table, column, in_file);
        } else if (!settle_declared(table, column, in_file)) {
            return false;
        }
        table->fields[i] = column->field;
    }
    return true;
}

static bool read_rows(draft *table, input *in)
{
    import_format format = table->options->format;
    if (format == IMPORT_JSON || (format == IMPORT_DETECT && looks_like_json(in)))
        return read_json(table, in);
    return read_csv(table, in, format == IMPORT_TSV ? '\t' : ',');
}

draft *import_read(FILE *file, const import_options *options)
{
    draft *table = draft_create(options);
    if (!table)
        return NULL;
    input in;
    bool done = input_open(&in, file, table) && read_rows(table, &in) && settle(table);
    input_close(&in);
    if (done)
        return table;
    import_free(table);
    return NULL;
}

size_t import_row_count(const draft *table)
{
    return table->rows;
}

const tcb_field *import_fields(const draft *table, size_t *count)
{
    *count = table->column_count;
    return table->fields;
}

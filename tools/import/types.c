#include "import/types.h"

#include <stdlib.h>

#include "import/spellings.h"

/* Whether the 1.234 in a column may be 1234, given the marks that the file's numbers have. */
static bool has_doubtful_mark(unsigned seen, unsigned in_file)
{
    bool file_has_point = (in_file & (SEEN_POINT | SEEN_COMMA)) == SEEN_POINT;
    bool file_has_comma = (in_file & (SEEN_POINT | SEEN_COMMA)) == SEEN_COMMA;
    bool is_point = !(seen & SEEN_ANY_COMMA) && (seen & SEEN_POINT || file_has_point);
    bool is_comma = !(seen & SEEN_ANY_POINT) && (seen & SEEN_COMMA || file_has_comma);
    return (seen & SEEN_POINT_OR_GROUP && !is_point) || (seen & SEEN_COMMA_OR_GROUP && !is_comma);
}

static size_t count_absent(const staged_table *table, const staged_column *column)
{
    return column->absent_rows + (table->rows - column->rows);
}

static bool finish_declared(staged_table *table, staged_column *column, unsigned in_file)
{
    tcb_type *type = &column->field.type;
    const profile *values = type->array ? &column->elements : &column->scalars;
    const char *doubt = NULL;
    if (values->seen & SEEN_TWO_DATES && column->date_order == ORDER_UNKNOWN)
        doubt = "may have the day or the month first, and no date in the column tells; give "
                "--date-order dmy or --date-order mdy";
    else if (!type->array && has_doubtful_mark(values->seen, in_file))
        doubt = "may have a thousands separator or a decimal mark; give --decimal . or --decimal ,";
    if (doubt) {
        set_cell_failure(table, values->odd_line, column, "%s %s", values->odd.text, doubt);
        return false;
    }
    if (column->infers_absence) {
        type->nullable |= count_absent(table, column) > 0;
        type->element_nullable |= column->has_absent_elements;
    }
    return true;
}

/* A column of strings that looks meant for another type deserves a word on why. */
static void explain_strings(const staged_table *table, const staged_column *column,
                            const profile *values)
{
    bool is_all_text = values == &column->scalars ? values->texts == column->profiled_rows
                                                  : values->seen == SEEN_TEXT;
    bool is_mostly_typed =
        column->has_arrays ? !is_all_text : 2 * values->texts <= column->profiled_rows;
    bool has_advice = values->advice && is_all_text && strcmp(values->odd.text, "\"\"") != 0;
    if (!values->odd_line || !(is_mostly_typed || has_advice))
        return;
    const char *advice = values->advice;
    if (!advice && table->separator && table->rows > 2 && values->odd_line + 1 == table->line)
        advice = "if that line is no row, give --skip-footer 1";
    say(table->options, "note: column %s holds strings because of %s on line %zu%s%s",
        column_label(column).text, values->odd.text, values->odd_line, advice ? "; " : "",
        advice ? advice : "");
}

static void infer_type(const staged_table *table, staged_column *column)
{
    /* As an array of strings, the field [1,"a"] would lose what its text keeps. */
    unsigned elements = column->elements.seen;
    bool is_array =
        column->has_arrays ||
        (column->scalars.seen == SEEN_ARRAY_TEXT &&
         (type_for(elements).element != TCB_STRING || !(elements & (SEEN_ANY_NUMBER | SEEN_BOOL))));
    const profile *values = is_array ? &column->elements : &column->scalars;
    tcb_type type = type_for(values->seen);
    if (type.element == TCB_STRING)
        explain_strings(table, column, values);
    type.array = is_array;
    type.nullable = count_absent(table, column) > 0;
    type.element_nullable = is_array && column->has_absent_elements;
    column->field.type = type;
}

static void drop_empty_columns(staged_table *table)
{
    size_t kept = 0;
    for (size_t i = 0; i < table->column_count; i++) {
        staged_column *column = table->columns[i];
        if (column->origin == COLUMN_DECLARED ||
            (column->origin == COLUMN_INFERRED &&
             (!column->is_optional || column->scalars.seen || column->elements.seen))) {
            column->position = kept;
            table->columns[kept++] = column;
        } else {
            free_column(table, column);
        }
    }
    table->column_count = kept;
}

/* Readers call a column without a name c<tag>. If another has that name, this one gets c<tag>_. */
static void name_column(const staged_table *table, staged_column *column, size_t position)
{
    column->field.tag = (int32_t)position + 1;
    char *name = allocate_text("c%zu", position + 1);
    bool is_taken = false;
    for (; !column->name[0] && names_find(&table->by_name, name) != NO_POSITION; is_taken = true) {
        char *longer = allocate_text("%s_", name);
        free(name);
        name = longer;
    }
    free(is_taken ? column->name : name);
    if (is_taken)
        column->name = name;
    column->field.name = column->name[0] ? column->name : NULL;
}

/* The marks that the file has shown to be decimal ones. Columns of strings show nothing. */
static unsigned find_decimal_marks(const staged_table *table)
{
    /* Only semicolons between fields suggest that 1,234 has a decimal comma. */
    unsigned in_file = table->separator == ';' ? 0 : SEEN_POINT;
    for (size_t i = 0; i < table->column_count; i++)
        if (table->columns[i]->field.type.element != TCB_STRING)
            in_file |= table->columns[i]->scalars.seen;
    return in_file;
}

bool choose_types(staged_table *table)
{
    drop_empty_columns(table);
    if (table->column_count == 0 && table->rows > 0)
        return REFUSE(table, "has rows but no columns");
    for (size_t i = 0; i < table->column_count; i++) {
        staged_column *column = table->columns[i];
        if (!table->options->schema)
            name_column(table, column, i);
        if (column->origin == COLUMN_INFERRED)
            infer_type(table, column);
    }
    if (table->separator && !compare_spellings(table))
        return false;
    unsigned in_file = find_decimal_marks(table);
    table->fields = allocate(table->column_count, sizeof *table->fields);
    for (size_t i = 0; i < table->column_count; i++) {
        staged_column *column = table->columns[i];
        tcb_type *type = &column->field.type;
        if (column->origin == COLUMN_DECLARED) {
            if (!finish_declared(table, column, in_file))
                return false;
        } else if (type->element == TCB_DOUBLE &&
                   has_doubtful_mark(column->scalars.seen, in_file)) {
            type->element = TCB_STRING;
            say(table->options,
                "note: column %s holds strings because it may have thousands separators; give "
                "--decimal . or --decimal , to name the decimal mark",
                column_label(column).text);
        }
        table->fields[i] = column->field;
    }
    return true;
}

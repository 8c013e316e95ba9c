#include "import/draft.h"

#include <stdarg.h>
#include <stdlib.h>

#include "text/unicode.h"

enum { MESSAGE_SIZE = 640 };

static char *lowercase_copy(const char *name)
{
    char *copy = allocate_text("%s", name);
    for (char *c = copy; *c; c++)
        *c = lower_case(*c);
    return copy;
}

static draft_column *look_up(const draft *table, const name_map *map, const char *name)
{
    size_t position = names_find(map, name);
    return position == NO_POSITION ? NULL : table->columns[position];
}

draft_column *draft_find(const draft *table, const char *name)
{
    draft_column *column = look_up(table, &table->by_name, name);
    if (column || table->declared_count == 0)
        return column;
    char *lowercase = lowercase_copy(name);
    column = look_up(table, &table->by_lowercase, lowercase);
    free(lowercase);
    return column;
}

draft_column *draft_add_column(draft *table, const char *name)
{
    size_t position = table->column_count;
    if (position == TCB_MAX_DESCRIPTORS) {
        draft_say(table, "line %zu: over the limit of %d columns", table->line,
                  TCB_MAX_DESCRIPTORS);
        return NULL;
    }
    names_set(&table->by_name, name, position);
    if ((position & (position - 1)) == 0)
        table->columns = reallocate(table->columns, 2 * position + 1, sizeof(draft_column *));
    draft_column *column = allocate(1, sizeof *column);
    column->name = allocate_text("%s", name);
    column->name_size = strlen(name);
    column->origin = table->options->schema ? COLUMN_UNDECLARED : COLUMN_INFERRED;
    column->date_order = table->options->date_order;
    table->columns[table->column_count++] = column;
    return column;
}

void draft_avoid_taken_name(const draft *table, draft_column *column)
{
    char *name = allocate_text("c%d", column->field.tag);
    while (look_up(table, &table->by_name, name)) {
        free(column->name);
        column->name = allocate_text("%s_", name);
        column->name_size = strlen(column->name);
        free(name);
        name = allocate_text("%s", column->name);
    }
    free(name);
}

static bool declare(draft *table, const tcb_field *field)
{
    char *name = field->name ? allocate_text("%s", field->name) : allocate_text("c%d", field->tag);
    if (look_up(table, &table->by_name, name)) {
        draft_say(table, "the schema gives the name %s to one column and its tag to an unnamed one",
                  name);
        free(name);
        return false;
    }
    char *lowercase = lowercase_copy(name);
    draft_column *column = draft_add_column(table, name);
    names_set(&table->by_lowercase, lowercase, table->declared_count++);
    free(name);
    free(lowercase);
    if (!column)
        return false;
    column->origin = COLUMN_DECLARED;
    column->field = *field;
    if (table->options->infer_absence) {
        column->field.type.nullable = true;
        column->field.type.element_nullable = field->type.array;
    }
    return true;
}

draft *draft_create(const import_options *options)
{
    draft *table = allocate(1, sizeof *table);
    *table = (draft){.options = options, .line = 1};
    size_t count = options->schema ? tcb_schema_count(options->schema) : 0;
    for (size_t i = 0; i < count; i++) {
        if (!declare(table, &tcb_schema_fields(options->schema)[i])) {
            import_free(table);
            return NULL;
        }
    }
    return table;
}

void draft_free_column(draft_column *column)
{
    tape_free(&column->values);
    free(column->name);
    free(column);
}

void import_free(draft *table)
{
    if (!table)
        return;
    for (size_t i = 0; i < table->column_count; i++)
        draft_free_column(table->columns[i]);
    names_free(&table->by_name);
    names_free(&table->by_lowercase);
    free_json_tree(&table->array);
    free(table->columns);
    free(table->fields);
    free(table);
}

bool draft_check_row(const draft *table)
{
    for (size_t i = 0; i < table->declared_count; i++) {
        const draft_column *column = table->columns[i];
        if (column->rows <= table->rows && !column->field.type.nullable)
            return REFUSE_CELL(table, column,
                               "the value is absent; to allow that, declare the type as %s?",
                               tcb_type_name(column->field.type).text);
    }
    return true;
}

bool draft_end_row(draft *table)
{
    size_t limit = table->options->row_limit;
    if (table->rows++ == limit && limit)
        return REFUSE(table,
                      "line %zu: over the limit of %zu rows; write parts with --split-rows N",
                      table->line, limit);
    return true;
}

bool draft_is_null_word(const draft *table, tcb_string text)
{
    for (size_t i = 0; i < table->options->null_word_count; i++) {
        tcb_string word = string_of(table->options->null_words[i]);
        if (texts_equal(text, word) || (word.size && texts_equal(trim_spaces(text), word)))
            return true;
    }
    return false;
}

void draft_say(const draft *table, const char *format, ...)
{
    char message[MESSAGE_SIZE];
    va_list values;
    va_start(values, format);
    (void)vsnprintf(message, sizeof message, format, values);
    va_end(values);
    if (table->options->on_message)
        table->options->on_message(table->options->context, message);
}

void draft_say_at(const draft *table, size_t line, const draft_column *column, const char *format,
                  ...)
{
    char cause[MESSAGE_SIZE];
    va_list values;
    va_start(values, format);
    (void)vsnprintf(cause, sizeof cause, format, values);
    va_end(values);
    if (column->name[0])
        draft_say(table, "line %zu, column %s: %s", line, excerpt_of(string_of(column->name)).text,
                  cause);
    else
        draft_say(table, "line %zu, a column with no name: %s", line, cause);
}

excerpt excerpt_of(tcb_string text)
{
    excerpt quoted = {"\""};
    size_t size = 1;
    while (text.size && size + sizeof(glyph){0}.bytes + sizeof "...\"" <= sizeof quoted.text) {
        glyph next = take_glyph(&text);
        memcpy(quoted.text + size, next.bytes, next.size);
        size += next.size;
    }
    (void)snprintf(quoted.text + size, sizeof quoted.text - size, "%s\"", text.size ? "..." : "");
    return quoted;
}

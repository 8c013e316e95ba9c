#include "import/table.h"

#include <stdarg.h>
#include <stdlib.h>
#include <tcbmap/threads.h>

#include "import/declared.h"

static char *lowercase_copy(const char *name)
{
    char *copy = allocate_text("%s", name);
    for (char *c = copy; *c; c++)
        *c = lower_case(*c);
    return copy;
}

static staged_column *look_up(const staged_table *table, const name_map *map, const char *name)
{
    size_t position = names_find(map, name);
    return position == NO_POSITION ? NULL : table->columns[position];
}

staged_column *table_find(const staged_table *table, const char *name)
{
    staged_column *column = look_up(table, &table->by_name, name);
    if (column || table->schema_count == 0)
        return column;
    char *lowercase = lowercase_copy(name);
    column = look_up(table, &table->by_lowercase, lowercase);
    free(lowercase);
    return column;
}

const tcb_field *table_type_option(const staged_table *table, const char *name)
{
    for (size_t i = 0; i < table->options->type_count; i++)
        if (strcmp(table->options->types[i].name, name) == 0)
            return &table->options->types[i];
    return NULL;
}

bool check_type_options(staged_table *table)
{
    for (size_t i = 0; i < table->options->type_count; i++) {
        const char *name = table->options->types[i].name;
        if (!table_find(table, name))
            return REFUSE(table, "has no column %s for --type", excerpt_of(string_of(name)).text);
    }
    return true;
}

staged_column *table_append_column(staged_table *table, const char *name)
{
    size_t position = table->column_count++;
    names_set(&table->by_name, name, position);
    if (position < table->schema_count) {
        char *lowercase = lowercase_copy(name);
        names_set(&table->by_lowercase, lowercase, position);
        free(lowercase);
    }
    if ((position & (position - 1)) == 0)
        table->columns = reallocate(table->columns, 2 * position + 1, sizeof(staged_column *));
    staged_column *column = table->columns[position] = allocate(1, sizeof *column);
    column->position = position;
    column->name = allocate_text("%s", name);
    column->name_size = strlen(name);
    column->date_order = table->options->date_order;
    return column;
}

static void declare(staged_column *column, const tcb_field *field, bool infers_absence)
{
    column->origin = COLUMN_DECLARED;
    column->field = *field;
    column->infers_absence = infers_absence;
    column->is_required = !infers_absence && !field->type.nullable;
    column->fast_classes = classes_taken_by(field->type);
    column->is_text = column->fast_classes == SEEN_TEXT;
}

staged_column *table_add_column(staged_table *table, const char *name)
{
    if (table->is_fork)
        return NULL;
    if (table->column_count == TCB_MAX_DESCRIPTORS) {
        set_failure(&table->failure, "line %zu: over the limit of %d columns", table->line,
                    TCB_MAX_DESCRIPTORS);
        return NULL;
    }
    staged_column *column = table_append_column(table, name);
    const tcb_field *declared = table_type_option(table, name);
    if (declared)
        declare(column, declared, true);
    else if (table->options->schema)
        column->origin = COLUMN_UNDECLARED;
    else
        column->fast_classes = ~0U;
    return column;
}

bool table_declare_schema(staged_table *table)
{
    bool done = true;
    for (size_t i = 0; done && i < table->schema_count; i++) {
        const tcb_field *field = &tcb_schema_fields(table->options->schema)[i];
        char *name =
            field->name ? allocate_text("%s", field->name) : allocate_text("c%d", field->tag);
        done = !look_up(table, &table->by_name, name) ||
               REFUSE(table,
                      "the schema gives the name %s to one column and its tag to an unnamed one",
                      name);
        declare(table_append_column(table, name), field, table->options->infer_absence);
        free(name);
    }
    return done;
}

staged_table *table_create(const import_options *options)
{
    staged_table *table = allocate(1, sizeof *table);
    table->options = options;
    table->line = 1;
    /* The other half is for the threads' chunks, and for comparing spellings. */
    table->store.allocator = options->allocator;
    table->store.limit = options->memory_limit / 2;
    tcb_spill_file_encrypt(&table->store.file, options->crypto, options->encryption_key);
    table->schema_count = options->schema ? tcb_schema_count(options->schema) : 0;
    return table;
}

void free_column(staged_table *table, staged_column *column)
{
    store_free_list(&table->store, &column->pieces);
    free(column->items.start);
    free(column->name);
    free(column);
}

void import_free(staged_table *table)
{
    if (!table)
        return;
    for (size_t i = 0; i < table->column_count; i++)
        free_column(table, table->columns[i]);
    names_free(&table->by_name);
    names_free(&table->by_lowercase);
    tcb_spill_file_close(&table->store.file);
    free_json_tree(&table->row);
    free_json_tree(&table->array);
    free(table->scratch.start);
    free(table->line_marks);
    free(table->columns);
    free(table->fields);
    free(table);
}

excerpt column_label(const staged_column *column)
{
    if (column->name[0])
        return excerpt_of(string_of(column->name));
    excerpt label;
    (void)snprintf(label.text, sizeof label.text, "c%d", column->field.tag);
    return label;
}

void table_mark_line(staged_table *table, size_t row, size_t line)
{
    size_t count = table->line_mark_count;
    if (count &&
        table->line_marks[count - 1].line + (row - table->line_marks[count - 1].row) == line)
        return;
    if ((count & (count - 1)) == 0)
        table->line_marks = reallocate(table->line_marks, 2 * count + 1, sizeof(line_mark));
    table->line_marks[table->line_mark_count++] = (line_mark){row, line};
}

size_t import_line_of(const staged_table *table, size_t row)
{
    const line_mark *mark = table->line_marks;
    for (size_t count = table->line_mark_count; count > 1; count -= count / 2)
        if (mark[count / 2].row <= row)
            mark += count / 2;
    return mark->line + (row - mark->row);
}

bool table_is_null_word(const staged_table *table, tcb_string text)
{
    for (size_t i = 0; i < table->options->null_word_count; i++) {
        tcb_string word = string_of(table->options->null_words[i]);
        if (texts_equal(text, word) || (word.size && texts_equal(trim_spaces(text), word)))
            return true;
    }
    return false;
}

void set_cell_failure(staged_table *table, size_t line, const staged_column *column,
                      const char *format, ...)
{
    char cause[sizeof(failure)];
    va_list values;
    va_start(values, format);
    (void)vsnprintf(cause, sizeof cause, format, values);
    va_end(values);
    if (column->name[0])
        set_failure(&table->failure, "line %zu, column %s: %s", line, column_label(column).text,
                    cause);
    else
        set_failure(&table->failure, "line %zu, a column with no name: %s", line, cause);
}

uint32_t import_thread_count(const import_options *options, size_t bytes_each)
{
    uint64_t room = options->memory_limit ? options->memory_limit / 4 : UINT64_MAX;
    return (uint32_t)TCB_MIN(tcb_thread_count(options->threads), TCB_MAX(room / bytes_each, 1));
}

bool check_store(staged_table *table, tcb_status status, const tcb_error *error)
{
    return status >= 0 ||
           REFUSE(table,
                  "cannot keep values in a temporary file: %s; see TMPDIR and --memory-limit",
                  error->message);
}

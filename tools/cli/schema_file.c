#include "cli/schema_file.h"

#include <inttypes.h>
#include <stdlib.h>

#include "cli/files.h"
#include "exporter/baseline.h"
#include "exporter/json_file.h"

bool read_schema_file(const char *path, const char *table_name, schema_file *file)
{
    *file = (schema_file){0};
    output bytes = {0};
    bool ok = read_file(path, TCB_MAX_SCHEMA_BYTES, &bytes);
    tcb_string text = output_text(&bytes);
    file->is_baseline = looks_like_json_object(text);
    tcb_error error;
    if (ok && file->is_baseline)
        ok = read_baseline(path, text, table_name, &file->schema, &file->format_version);
    else if (ok)
        ok = tcb_schema_parse_for(table_name, text.data, text.size, NULL, &file->schema, &error) >=
                 0 ||
             succeeded(error.status, path, &error);
    free(bytes.data);
    return ok;
}

bool load_named_schema(const arguments *args, const char *table_name, schema_file *file)
{
    *file = (schema_file){0};
    const char *path = option_text(args, OPTION_SCHEMA);
    return !path || read_schema_file(path, table_name, file);
}

bool has_asked_schema(const arguments *args, const char *table_name, const schema_file *file)
{
    return file->schema || !option_given(args, OPTION_SCHEMA) ||
           FAIL(option_text(args, OPTION_SCHEMA),
                "there is no schema below [%s]; name a table with --table", table_name);
}

char *chosen_table_name(const arguments *args, const char *table_path)
{
    const char *name = option_text(args, OPTION_TABLE);
    return name ? allocate_text("%s", name) : path_stem(table_path);
}

bool load_schema_file(const arguments *args, const char *table_path, schema_file *file)
{
    char *name = chosen_table_name(args, table_path);
    bool ok = load_named_schema(args, name, file) && has_asked_schema(args, name, file);
    free(name);
    return ok;
}

static bool fit_field(tcb_field *field, const tcb_table *table, const char *path)
{
    const tcb_column *column = tcb_column_by_tag(table, field->tag);
    if (!column)
        return FAIL(path, "the baseline has column %s with tag %" PRId32 ", and the file does not",
                    field->name, field->tag);
    tcb_type stored = tcb_column_type(column);
    if (stored.element != field->type.element || stored.array != field->type.array)
        return FAIL(path, "column %s (tag %" PRId32 ") is %s in the baseline and %s in the file",
                    field->name, field->tag, tcb_type_name(field->type).text,
                    tcb_type_name(stored).text);
    field->type = stored;
    return true;
}

bool fit_baseline(schema_file *file, const tcb_table *table, const char *table_path)
{
    size_t count = tcb_schema_count(file->schema);
    tcb_field *fields = allocate(count, sizeof *fields);
    bool ok = true;
    for (size_t i = 0; i < count && ok; i++) {
        fields[i] = tcb_schema_fields(file->schema)[i];
        ok = fit_field(&fields[i], table, table_path);
    }
    tcb_schema *fitted = NULL;
    tcb_error error;
    ok = ok &&
         succeeded(tcb_schema_create(fields, count, NULL, &fitted, &error), table_path, &error);
    free(fields);
    tcb_schema_free(file->schema);
    file->schema = fitted;
    return ok;
}

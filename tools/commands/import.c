/* tcb import, of one table. */
#include <stdlib.h>
#include <tcbmap/dataset.h>

#include "cli/files.h"
#include "cli/importing.h"
#include "cli/report.h"
#include "cli/writing.h"
#include "commands/commands.h"

/* Rows that are appended must have the table's columns, so those are declared and not inferred. */
static bool declare_columns_of(const char *path, const tcb_writer_options *written,
                               schema_file *declared)
{
    const tcb_options options = {.crypto = written->crypto,
                                 .encryption_key = written->encryption_key,
                                 .mac_key = written->mac_key};
    tcb_dataset *dataset;
    tcb_error error;
    if (!succeeded(tcb_dataset_open(path, &options, &dataset, &error), path, &error))
        return false;
    const tcb_table *table = tcb_dataset_part(dataset, 0);
    size_t count = tcb_column_count(table);
    tcb_field *fields = allocate(count, sizeof *fields);
    for (size_t i = 0; i < count; i++) {
        const tcb_column *column = tcb_column_at(table, i);
        fields[i] = (tcb_field){tcb_column_has_name(column) ? tcb_column_name(column) : NULL,
                                tcb_column_tag(column), tcb_column_type(column)};
    }
    bool ok =
        succeeded(tcb_schema_create(fields, count, NULL, &declared->schema, &error), path, &error);
    free(fields);
    tcb_dataset_close(dataset);
    return ok;
}

static bool choose_schema(const writing *written, schema_file *declared)
{
    const arguments *args = written->args;
    const char *in = args->operands.words[0], *out = args->operands.words[1];
    if (written->options.append && !option_given(args, OPTION_SCHEMA) && is_regular_file(out))
        return declare_columns_of(out, &written->options, declared);
    return load_schema_file(args, is_standard_stream(in) ? out : in, declared);
}

static bool write_table(staged_table *table, const schema_file *declared, const writing *settings)
{
    const char *path = settings->args->operands.words[1];
    size_t count;
    const tcb_field *fields = import_fields(table, &count);
    tcb_writer *writer = NULL;
    tcb_error error = {0};
    bool done = succeeded(tcb_writer_open(&settings->options, &writer, &error), path, &error) &&
                succeeded(import_write(table, writer, &error), path, &error) &&
                add_declared_constraints(declared, writer, false, path) &&
                writing_add_indexes(settings, writer, fields, count, path) &&
                writing_finish(writer, path);
    tcb_writer_close(writer);
    return done;
}

bool run_import(const arguments *args)
{
    const char *in = args->operands.words[0];
    if (is_folder(in))
        return import_folder(args);
    writing written;
    importing read;
    schema_file declared = {0};
    bool done = writing_start(&written, args);
    importing_start(&read, args, &written.options);
    done = done && choose_schema(&written, &declared);
    staged_table *table = done ? importing_read(&read, in, &declared) : NULL;
    if (!written.options.version)
        written.options.version = declared.format_version;
    if (table)
        importing_show_writing(&read, import_row_count(table));
    done = table && write_table(table, &declared, &written);
    importing_clear(&read);
    import_free(table);
    tcb_schema_free(declared.schema);
    importing_end(&read);
    writing_end(&written);
    return done;
}

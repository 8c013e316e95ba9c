/* tcb import, of one table. */
#include "cli/files.h"
#include "cli/importing.h"
#include "cli/report.h"
#include "cli/writing.h"
#include "commands/commands.h"

static bool write_table(staged_table *table, const writing *settings, const char *path)
{
    size_t count;
    const tcb_field *fields = import_fields(table, &count);
    tcb_writer *writer = NULL;
    tcb_error error = {0};
    bool done = succeeded(tcb_writer_open(&settings->options, &writer, &error), path, &error) &&
                succeeded(import_write(table, writer, &error), path, &error) &&
                writing_add_indexes(settings, writer, fields, count, path) &&
                writing_finish(writer, path);
    tcb_writer_close(writer);
    return done;
}

bool run_import(const arguments *args)
{
    const char *in = args->operands.words[0], *out = args->operands.words[1];
    writing written;
    importing read;
    schema_file declared = {0};
    bool done = writing_start(&written, args);
    importing_start(&read, args, &written.options);
    done = done && load_schema_file(args, is_standard_stream(in) ? out : in, &declared);
    staged_table *table = done ? importing_read(&read, in, &declared) : NULL;
    if (!written.options.version)
        written.options.version = declared.format_version;
    if (table)
        importing_show_writing(&read, import_row_count(table));
    done = table && write_table(table, &written, out);
    importing_clear(&read);
    import_free(table);
    tcb_schema_free(declared.schema);
    importing_end(&read);
    writing_end(&written);
    return done;
}

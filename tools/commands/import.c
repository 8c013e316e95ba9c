/* tcb import, of one table. */
#include <stdlib.h>
#include <unistd.h>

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

static bool write_part(staged_table *table, const tcb_table *whole, tcb_range rows,
                       const writing *settings, const char *path)
{
    size_t count;
    const tcb_field *fields = import_fields(table, &count);
    tcb_writer *writer = NULL;
    tcb_error error = {0};
    bool done = succeeded(tcb_writer_open(&settings->options, &writer, &error), path, &error);
    for (size_t i = 0; done && i < count; i++)
        done = succeeded(tcb_writer_add_column(writer, &fields[i], &error), path, &error) &&
               succeeded(tcb_append_from(writer, i, tcb_column_at(whole, i), rows.first, rows.count,
                                         &error),
                         path, &error);
    done = done && writing_add_indexes(settings, writer, fields, count, path) &&
           writing_finish(writer, path);
    tcb_writer_close(writer);
    return done;
}

/* big.tcb becomes big-0001.tcb, with enough digits for the names to sort in order. */
static char *part_path(const char *path, size_t number, size_t part_count)
{
    const char *slash = strrchr(path, '/'), *name = slash ? slash + 1 : path;
    const char *dot = strrchr(name, '.');
    const char *extension = dot && dot != name ? dot : name + strlen(name);
    int digits = snprintf(NULL, 0, "%04zu", part_count);
    return allocate_text("%.*s-%0*zu%s", (int)(extension - path), path, digits, number, extension);
}

static bool write_parts(staged_table *table, size_t part_rows, const writing *settings,
                        const char *path)
{
    size_t rows = import_row_count(table), part_count = rows ? (rows - 1) / part_rows + 1 : 1;
    char *surplus = part_path(path, part_count + 1, part_count);
    bool done = access(surplus, F_OK) != 0 ||
                FAIL(surplus,
                     "would pass for a part of this table, which has only %zu; remove the "
                     "old parts, or choose another name",
                     part_count);
    free(surplus);
    tcb_writer *writer = NULL;
    tcb_table *whole = NULL;
    tcb_error error;
    const uint8_t *bytes;
    size_t size;
    done = done && succeeded(tcb_writer_open(NULL, &writer, &error), path, &error) &&
           succeeded(import_write(table, writer, &error), path, &error) &&
           succeeded(tcb_writer_finish_memory(writer, &bytes, &size, &error), path, &error) &&
           succeeded(tcb_open_memory(bytes, size, NULL, &whole, &error), path, &error);
    for (size_t i = 0; done && i < part_count; i++) {
        char *part = part_path(path, i + 1, part_count);
        tcb_range range = {i * part_rows, smaller(part_rows, rows - i * part_rows)};
        done = write_part(table, whole, range, settings, part);
        free(part);
    }
    tcb_close(whole);
    tcb_writer_close(writer);
    return done;
}

bool run_import(const arguments *args)
{
    const char *in = args->operands.words[0], *out = args->operands.words[1];
    size_t part_rows = (size_t)option_number(args, OPTION_SPLIT_ROWS, TCB_MAX_ROWS);
    if (part_rows && is_standard_stream(out))
        usage_error("--split-rows writes files, so it needs a name for them");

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
    done = table && (part_rows ? write_parts(table, part_rows, &written, out)
                               : write_table(table, &written, out));
    importing_clear(&read);
    import_free(table);
    tcb_schema_free(declared.schema);
    importing_end(&read);
    writing_end(&written);
    return done;
}

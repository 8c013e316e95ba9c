/* tcb import DIR OUT: a folder of text tables as one pack, once its keys and references hold. */
#include <stdlib.h>
#include <tcbmap/pack.h>
#include <unistd.h>

#include "cli/files.h"
#include "cli/importing.h"
#include "cli/report.h"
#include "cli/writing.h"
#include "commands/commands.h"
#include "os/path.h"
#include "os/source.h"
#include "os/write.h"
#include "print/constraints.h"

typedef struct text_table {
    char *path, *name;
    schema_file declared;
    staged_table *rows;      /* for their lines */
    tcb_schema *bare_schema; /* what a bare table cannot hold itself */
    tcb_source bytes;        /* in memory, or mapped from a temporary file */
    tcb_table *table;        /* NULL if the file failed */
} text_table;

typedef struct content_build {
    const arguments *args;
    const char *folder;
    writing written;
    importing read;
    text_table *tables; /* in order of name */
    size_t count;
    tcb_heap heap;             /* counts the tables that are in memory */
    const text_table *checked; /* the one whose breaches are being reported */
} content_build;

static void refuse_options_of_one_table(const arguments *args)
{
    static const option_id options[] = {OPTION_TYPE,    OPTION_INDEX,       OPTION_UNIQUE,
                                        OPTION_SORT_BY, OPTION_APPEND,      OPTION_SPLIT_ROWS,
                                        OPTION_TABLE,   OPTION_INPUT_FORMAT};
    for (size_t i = 0; i < COUNT_OF(options); i++)
        if (option_given(args, options[i]))
            usage_error("--%s is for one table; in a folder, NAME.schema declares types and keys",
                        option_specs[options[i]].name);
    if (is_standard_stream(args->operands.words[1]))
        usage_error("a pack goes to a file, not to standard output");
}

/* Hidden files are left out, and with them the locks of editors, such as Excel's ~$Item.csv. */
static tcb_status add_file(void *context, const char *file, tcb_error *error)
{
    (void)error;
    content_build *build = context;
    const char *schema_path = option_text(build->args, OPTION_SCHEMA);
    char *path = path_join(build->folder, file);
    if (file[0] == '.' || strncmp(file, "~$", 2) == 0 || format_of_path(file) == IMPORT_DETECT ||
        is_folder(path) || (schema_path && is_same_file(path, schema_path))) {
        free(path);
        return TCB_OK;
    }
    if ((build->count & (build->count - 1)) == 0)
        build->tables = reallocate(build->tables, 2 * build->count + 1, sizeof *build->tables);
    build->tables[build->count++] = (text_table){.path = path, .name = path_stem(file)};
    return TCB_OK;
}

static int compare_names(const void *left, const void *right)
{
    return strcmp(((const text_table *)left)->name, ((const text_table *)right)->name);
}

static const text_table *find_table(const content_build *build, const char *name)
{
    text_table key = {.name = (char *)name};
    return bsearch(&key, build->tables, build->count, sizeof key, compare_names);
}

/* A misspelt name would otherwise leave a table unchecked without a word. */
static tcb_status note_unused_schema(void *context, const char *file, tcb_error *error)
{
    (void)error;
    const content_build *build = context;
    const char *dot = strrchr(file, '.'), *schema_path = option_text(build->args, OPTION_SCHEMA);
    char *name = path_stem(file), *path = path_join(build->folder, file);
    if (file[0] != '.' && dot && strcmp(dot, ".schema") == 0 && !find_table(build, name) &&
        !(schema_path && is_same_file(path, schema_path)))
        report(path, "note: there is no table %s for this schema", name);
    free(name);
    free(path);
    return TCB_OK;
}

static bool list_tables(content_build *build)
{
    const char *folder = build->folder;
    tcb_error error;
    if (!succeeded(tcb_os_list_folder(folder, add_file, build, &error), folder, &error))
        return false;
    if (build->count == 0)
        return FAIL(folder, "the folder has no .csv, .tsv, .json or .jsonl files");
    if (build->count > TCB_MAX_PACKED_TABLES)
        return FAIL(folder, "a pack has a limit of %d tables", TCB_MAX_PACKED_TABLES);
    qsort(build->tables, build->count, sizeof *build->tables, compare_names);
    bool ok = true;
    for (const text_table *next = build->tables + 1; next < build->tables + build->count; next++)
        if (compare_names(next - 1, next) == 0)
            ok = FAIL(next->path, "%s would be the table %s too", next[-1].path, next->name);
    return ok &&
           succeeded(tcb_os_list_folder(folder, note_unused_schema, build, &error), folder, &error);
}

/* --schema comes first, as everywhere, and then the file beside the table. */
static bool load_schema(const content_build *build, text_table *text)
{
    if (!load_named_schema(build->args, text->name, &text->declared))
        return false;
    char *file = allocate_text("%s.schema", text->name), *path = path_join(build->folder, file);
    bool ok = text->declared.schema || !is_regular_file(path) ||
              read_schema_file(path, text->name, &text->declared);
    free(file);
    free(path);
    return ok;
}

static tcb_status describe_bare_table(text_table *text, tcb_error *error)
{
    size_t count, constraint_count = 0;
    const tcb_field *fields = import_fields(text->rows, &count);
    const tcb_schema *declared = text->declared.schema;
    const tcb_constraint *constraints =
        declared ? tcb_schema_constraints(declared, &constraint_count) : NULL;
    return tcb_schema_create_constrained(fields, count, constraints, constraint_count, NULL,
                                         &text->bare_schema, error);
}

static tcb_status finish_in_memory(content_build *build, tcb_writer *writer, tcb_source *table,
                                   tcb_error *error)
{
    const uint8_t *bytes;
    TCB_TRY(tcb_writer_finish_memory(writer, &bytes, &table->size, error));
    TCB_TRY(tcb_allocate(&build->heap, table->size, &table->copy, error));
    table->copy_size = table->size;
    table->data = memcpy(table->copy, bytes, table->size);
    return TCB_OK;
}

static tcb_status finish_in_file(content_build *build, tcb_writer *writer, tcb_source *table,
                                 tcb_error *error)
{
    tcb_file file;
    TCB_TRY(tcb_file_open_temporary(&file, error));
    int fd = tcb_file_into_descriptor(file);
    tcb_status status = tcb_writer_finish_fd(writer, fd, error);
    if (status == TCB_OK)
        status =
            tcb_source_open_fd(table, fd, 0, TCB_TO_END, TCB_MODE_MAP, NULL, &build->heap, error);
    close(fd);
    return status;
}

/* The keys seal the pack and not each table, so the tables of an encrypted pack must stay off the
 * disk. Unique keys are checked later, to name every line. */
static bool encode_table(content_build *build, text_table *text)
{
    tcb_writer_options options = build->written.options;
    bool is_secret = options.encryption_key;
    uint64_t expected = atomic_load(&build->heap.used) + build->read.total_bytes;
    if (is_secret && options.memory_limit && expected > options.memory_limit)
        return FAIL(text->path, "an encrypted pack is built in memory, and this table would take "
                                "it past half of --memory-limit");
    bool in_memory = is_secret || expected <= build->read.options.memory_limit / 4;
    options.memory_limit = is_secret ? TCB_NO_LIMIT : options.memory_limit;
    options.encryption_key = options.mac_key = NULL;
    options.version = options.version ? options.version : text->declared.format_version;
    tcb_writer *writer = NULL;
    const char *path = text->path;
    tcb_error error;
    bool ok = succeeded(tcb_writer_open(&options, &writer, &error), path, &error) &&
              succeeded(import_write(text->rows, writer, &error), path, &error) &&
              add_declared_constraints(&text->declared, writer, true, path) &&
              succeeded((in_memory ? finish_in_memory : finish_in_file)(build, writer, &text->bytes,
                                                                        &error),
                        path, &error);
    tcb_writer_close(writer);
    return ok && (!options.bare || succeeded(describe_bare_table(text, &error), path, &error));
}

static bool import_table(content_build *build, text_table *text)
{
    tcb_error error;
    return load_schema(build, text) &&
           (text->rows = importing_read(&build->read, text->path, &text->declared)) &&
           encode_table(build, text) &&
           succeeded(tcb_open_memory(text->bytes.data, text->bytes.size,
                                     &(tcb_options){.schema = text->bare_schema}, &text->table,
                                     &error),
                     text->path, &error);
}

static void report_with_line(void *context, const tcb_breach *breach)
{
    const content_build *build = context;
    const text_table *text = build->checked;
    const text_table *target = breach->reason ? find_table(build, breach->constraint->table) : NULL;
    if (target && !target->table)
        return; /* that file's own fault has been reported */
    char *words = describe_breach(text->table, breach);
    if (breach->reason)
        report(text->path, "%s", words);
    else if (breach->first_row == TCB_NO_ROW)
        report(text->path, "line %zu: %s", import_line_of(text->rows, breach->row), words);
    else
        report(text->path, "line %zu: %s from line %zu", import_line_of(text->rows, breach->row),
               words, import_line_of(text->rows, breach->first_row));
    free(words);
}

static const tcb_table *find_target(void *context, const char *name)
{
    const text_table *text = find_table(context, name);
    return text ? text->table : NULL;
}

static bool check_table(content_build *build, const text_table *text)
{
    build->checked = text;
    tcb_error error;
    tcb_status status =
        tcb_check_constraints_with(find_target, text->table, report_with_line, build, &error);
    return status != TCB_ERR_DUPLICATE && status != TCB_ERR_NOT_FOUND &&
           succeeded(status, text->path, &error);
}

/* Goes on after a fault, so that one run reports them all. */
static bool build_tables(content_build *build)
{
    bool ok = true;
    for (size_t i = 0; i < build->count; i++)
        ok &= import_table(build, &build->tables[i]);
    for (size_t i = 0; i < build->count; i++)
        ok &= !build->tables[i].table || check_table(build, &build->tables[i]);
    return ok || FAIL(build->folder, "nothing was written");
}

static bool write_pack(const content_build *build, const char *path)
{
    tcb_pack_member *members = allocate(build->count, sizeof *members);
    for (size_t i = 0; i < build->count; i++) {
        const text_table *text = &build->tables[i];
        members[i] =
            (tcb_pack_member){text->name, text->bytes.data, text->bytes.size, text->bare_schema};
    }
    tcb_error error;
    tcb_status status =
        tcb_pack_write(members, build->count, path, &build->written.options, &error);
    free(members);
    return succeeded(status, path, &error);
}

static void free_table(text_table *text, tcb_heap *heap)
{
    tcb_close(text->table);
    tcb_source_close(&text->bytes, heap);
    tcb_schema_free(text->bare_schema);
    import_free(text->rows);
    tcb_schema_free(text->declared.schema);
    free(text->name);
    free(text->path);
}

bool import_folder(const arguments *args)
{
    refuse_options_of_one_table(args);
    content_build build = {.args = args, .folder = args->operands.words[0]};
    tcb_heap_init(&build.heap, NULL, TCB_NO_LIMIT);
    bool ok = writing_start_pack(&build.written, args);
    importing_start(&build.read, args, &build.written.options);
    build.read.options.keeps_lines = true;
    ok = ok && list_tables(&build) && build_tables(&build) &&
         write_pack(&build, args->operands.words[1]);
    for (size_t i = 0; i < build.count; i++)
        free_table(&build.tables[i], &build.heap);
    free(build.tables);
    importing_end(&build.read);
    writing_end(&build.written);
    return ok;
}

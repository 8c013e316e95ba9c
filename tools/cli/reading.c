#include "cli/reading.h"

#include <stdlib.h>
#include <unistd.h>

#include "cli/files.h"
#include "cli/schema_file.h"
#include "cli/secrets.h"

/* As the library's default, for a file whose size is not known yet. */
enum { DEFAULT_COPY_LIMIT = 1 << 30 };

/* Points `*chosen` at `key` if the option or the variable gives one. */
static bool load_key(const char *path, const char *variable, const char *text, uint8_t *key,
                     const uint8_t **chosen)
{
    if (!path && !text)
        return true;
    *chosen = key;
    return path ? read_key_file(path, key) : parse_key(string_of(text), variable, key);
}

uint32_t chosen_threads(const arguments *args)
{
    uint32_t threads = (uint32_t)option_number(args, OPTION_THREADS, TCB_MAX_THREADS);
    return threads ? threads : TCB_ALL_CORES;
}

bool reading_start(reading *settings, const arguments *args)
{
    *settings = (reading){.args = args};
    tcb_options *options = &settings->options;
    options->accept_102 = option_given(args, OPTION_ACCEPT_102);
    options->memory_limit = option_number(args, OPTION_MEMORY_LIMIT, INT64_MAX);
    options->threads = chosen_threads(args);
    options->crypto = crypto_functions();
    /* An empty TCB_MAC_KEY is refused, or a slip in a script would switch the check off. */
    const char *key_text = getenv("TCB_KEY");
    return load_key(option_text(args, OPTION_KEY_FILE), "TCB_KEY",
                    key_text && *key_text ? key_text : NULL, settings->encryption_key,
                    &options->encryption_key) &&
           load_key(option_text(args, OPTION_MAC_KEY_FILE), "TCB_MAC_KEY", getenv("TCB_MAC_KEY"),
                    settings->mac_key, &options->mac_key);
}

void reading_end(reading *settings)
{
    explicit_bzero(settings, sizeof *settings);
}

/* Checking a MAC reads the whole file, which is left to the real opening. */
bool is_pack_file(const char *path, const uint8_t *encryption_key)
{
    const tcb_options options = {.crypto = crypto_functions(), .encryption_key = encryption_key};
    tcb_table *table = NULL;
    bool is_pack = is_regular_file(path) && tcb_open(path, &options, &table, NULL) == TCB_OK &&
                   tcb_is_pack(table);
    tcb_close(table);
    return is_pack;
}

bool open_if_catalog(const reading *settings, const char *path, tcb_catalog **catalog)
{
    *catalog = NULL;
    tcb_error error;
    return (!is_folder(path) && !is_pack_file(path, settings->options.encryption_key)) ||
           succeeded(tcb_catalog_open(path, &settings->options, catalog, &error), path, &error);
}

typedef struct location {
    const char *path;
    const tcb_catalog *catalog; /* or NULL */
    const char *name;           /* in the catalog and in a baseline */
} location;

/* A table that cannot be in parts, since it has no folder for them to be in. */
static tcb_status open_single(const table_source *source, location where,
                              const tcb_options *options, tcb_table **table, tcb_error *error)
{
    if (where.catalog)
        return tcb_catalog_open_table(where.catalog, where.name, options->schema, table, error);
    if (source->copy.data)
        return tcb_open_memory(source->copy.data, source->copy.size, options, table, error);
    if (!is_standard_stream(where.path))
        return tcb_open(where.path, options, table, error);
    off_t position = lseek(STDIN_FILENO, 0, SEEK_CUR);
    return tcb_open_fd(STDIN_FILENO, position > 0 ? (uint64_t)position : 0, TCB_TO_END, options,
                       table, error);
}

static bool open_with_schema(table_source *source, location where, const tcb_schema *schema)
{
    tcb_options options = source->settings->options;
    options.schema = schema;
    tcb_dataset_close(source->dataset);
    source->dataset = NULL;
    tcb_table *single = NULL;
    tcb_error error;
    bool is_file = !where.catalog && is_regular_file(where.path);
    tcb_status status = is_file ? TCB_OK : open_single(source, where, &options, &single, &error);
    /* A catalog refuses a folder's list of parts. */
    if (is_file || (status == TCB_ERR_TYPE && where.catalog && is_regular_file(source->label)))
        status = tcb_dataset_open(source->label, &options, &source->dataset, &error);
    bool is_pack = single && tcb_is_pack(single);
    if (single && !is_pack)
        status = tcb_dataset_of_table(single, &source->dataset, &error);
    tcb_close(single);
    source->table = source->dataset ? tcb_dataset_part(source->dataset, 0) : NULL;
    return succeeded(status, where.path, &error) &&
           (!is_pack || FAIL(where.path, "a pack must be given by its file's name"));
}

/* A baseline lacks parts of each type, so they are taken from a first look at the file. */
static bool complete_baseline(table_source *source, location where, schema_file *baseline)
{
    uint64_t limit = source->settings->options.memory_limit;
    size_t copy_limit = limit && limit <= SIZE_MAX ? (size_t)limit : DEFAULT_COPY_LIMIT;
    return (where.catalog || is_regular_file(where.path) ||
            read_file(where.path, copy_limit, &source->copy)) &&
           open_with_schema(source, where, NULL) &&
           fit_baseline(baseline, source->table, source->label);
}

static bool open_location(table_source *source, location where)
{
    const arguments *args = source->settings->args;
    schema_file file;
    bool ok = load_named_schema(args, where.name, &file) &&
              (where.catalog || has_asked_schema(args, where.name, &file)) &&
              (!file.is_baseline || complete_baseline(source, where, &file)) &&
              open_with_schema(source, where, file.schema);
    if (ok && file.schema && !tcb_schema_count(file.schema) && tcb_column_count(source->table))
        ok = FAIL(option_text(args, OPTION_SCHEMA), "the schema has no columns");
    source->schema = file.schema;
    source->format_version = file.format_version;
    if (!ok || where.catalog || file.schema || !option_given(args, OPTION_TABLE))
        return ok;
    char *stem = path_stem(where.path);
    ok = strcmp(stem, where.name) == 0 ||
         FAIL(where.path, "this is one table, so --table %s has nothing to choose", where.name);
    free(stem);
    return ok;
}

bool source_open_member(table_source *source, const reading *settings, const char *path,
                        const tcb_catalog *catalog, size_t index)
{
    *source = (table_source){.settings = settings, .label = member_label(path, catalog, index)};
    return open_location(source, (location){path, catalog, tcb_catalog_name(catalog, index)});
}

char *member_label(const char *path, const tcb_catalog *catalog, size_t index)
{
    const char *file = tcb_catalog_file(catalog, index);
    return file ? path_join(path, file)
                : allocate_text("%s:%s", path, tcb_catalog_name(catalog, index));
}

size_t member_index(const tcb_catalog *catalog, const char *name)
{
    size_t index = 0;
    while (index < tcb_catalog_count(catalog) &&
           strcmp(tcb_catalog_name(catalog, index), name) != 0)
        index++;
    return index;
}

static bool open_named_member(table_source *source, location where)
{
    size_t index = member_index(where.catalog, where.name);
    if (index < tcb_catalog_count(where.catalog))
        return source_open_member(source, source->settings, where.path, where.catalog, index);
    if (option_given(source->settings->args, OPTION_TABLE))
        return FAIL(where.path, "there is no table \"%s\"; `tcb info` lists them", where.name);
    return FAIL(where.path, "choose a table of this %s with --table; `tcb info` lists them",
                is_folder(where.path) ? "folder" : "pack");
}

bool source_open(table_source *source, const reading *settings, const char *path)
{
    *source = (table_source){.settings = settings};
    tcb_catalog *catalog;
    if (!open_if_catalog(settings, path, &catalog))
        return false;
    char *name = chosen_table_name(settings->args, path);
    location where = {path, catalog, name};
    if (!catalog)
        source->label = allocate_text("%s", path);
    bool ok = catalog ? open_named_member(source, where) : open_location(source, where);
    free(name);
    tcb_catalog_close(catalog);
    return ok;
}

void source_close(table_source *source)
{
    tcb_dataset_close(source->dataset);
    tcb_schema_free(source->schema);
    free(source->copy.data);
    free(source->label);
}

bool with_source(const arguments *args,
                 bool (*work)(const table_source *source, const arguments *args))
{
    reading settings;
    table_source source = {0};
    bool ok = reading_start(&settings, args) &&
              source_open(&source, &settings, args->operands.words[0]) && work(&source, args);
    source_close(&source);
    reading_end(&settings);
    return ok;
}

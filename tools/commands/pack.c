/* tcb pack: a folder is checked, then written as one file. */
#include <stdlib.h>

#include "cli/files.h"
#include "cli/reading.h"
#include "cli/writing.h"
#include "commands/commands.h"
#include "exporter/manifest.h"

/* Whether opening would fail only for want of a key that was not given. */
static bool is_locked(const reading *settings, const tcb_catalog *tables, const char *name)
{
    if (settings->options.encryption_key || settings->options.mac_key)
        return false;
    tcb_table *table;
    tcb_status status = tcb_catalog_open_table(tables, name, NULL, &table, NULL);
    tcb_close(table);
    return status == TCB_ERR_KEY;
}

/* Checks a table, and gives the catalog what --schema has for it. */
static bool prepare_member(const reading *settings, const char *folder, tcb_catalog *tables,
                           size_t index)
{
    const char *name = tcb_catalog_name(tables, index);
    if (!option_given(settings->args, OPTION_SCHEMA) && is_locked(settings, tables, name)) {
        char *label = member_label(folder, tables, index);
        report(label, "note: it is encrypted, so it is packed unchecked");
        free(label);
        return true;
    }
    table_source source;
    tcb_error error;
    bool ok =
        source_open_member(&source, settings, folder, tables, index) &&
        succeeded(tcb_verify_known(source.table, &error), source.label, &error) &&
        (!source.schema ||
         succeeded(tcb_catalog_set_schema(tables, name, source.schema, &error), folder, &error));
    source_close(&source);
    return ok;
}

static bool prepare_folder(const reading *settings, const char *folder, tcb_catalog *tables)
{
    char *manifest = find_manifest(folder);
    bool ok = !manifest || check_manifest(manifest, folder, tables);
    for (size_t i = 0; i < tcb_catalog_count(tables); i++)
        ok &= prepare_member(settings, folder, tables, i);
    free(manifest);
    return ok || FAIL(folder, "nothing was packed");
}

bool run_pack(const arguments *args)
{
    const char *folder = args->operands.words[0];
    const char *path = args->operands.words[1];
    if (is_standard_stream(path))
        usage_error("a pack goes to a file, not to standard output");
    if (option_given(args, OPTION_TABLE))
        usage_error("a pack takes every table of the folder, so --table has nothing to choose");
    reading from;
    writing to = {0};
    tcb_catalog *tables = NULL;
    tcb_error error;
    bool ok = reading_start(&from, args) && writing_start_pack(&to, args) &&
              (is_folder(folder) || FAIL(folder, "there is no such folder")) &&
              open_if_catalog(&from, folder, &tables) && prepare_folder(&from, folder, tables) &&
              succeeded(tcb_pack_catalog(tables, path, &to.options, &error), folder, &error);
    tcb_catalog_close(tables);
    writing_end(&to);
    reading_end(&from);
    return ok;
}

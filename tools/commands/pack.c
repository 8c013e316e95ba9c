/* tcb pack: a folder is checked, then written as one file. */
#include <stdlib.h>

#include "cli/files.h"
#include "cli/reading.h"
#include "cli/writing.h"
#include "commands/commands.h"
#include "exporter/manifest.h"

static bool check_member(const reading *settings, const char *folder, const tcb_catalog *tables,
                         size_t index)
{
    char *label = member_label(folder, tables, index);
    tcb_table *table;
    tcb_error error;
    tcb_status status =
        tcb_catalog_open_table(tables, tcb_catalog_name(tables, index), NULL, &table, &error);
    bool ok = true;
    if (status == TCB_ERR_KEY && !settings->options.encryption_key && !settings->options.mac_key)
        report(label, "note: it is encrypted, so it is packed unchecked");
    else
        ok = succeeded(status, folder, &error) &&
             succeeded(tcb_verify_known(table, &error), label, &error);
    tcb_close(table);
    free(label);
    return ok;
}

static bool check_folder(const reading *settings, const char *folder)
{
    if (!is_folder(folder))
        return FAIL(folder, "there is no such folder");
    tcb_catalog *tables;
    if (!open_if_catalog(settings, folder, &tables))
        return false;
    char *manifest = find_manifest(folder);
    bool ok = !manifest || check_manifest(manifest, folder, tables);
    for (size_t i = 0; i < tcb_catalog_count(tables); i++)
        ok &= check_member(settings, folder, tables, i);
    free(manifest);
    tcb_catalog_close(tables);
    return ok || FAIL(folder, "nothing was packed");
}

bool run_pack(const arguments *args)
{
    const char *folder = args->operands.words[0];
    const char *path = args->operands.words[1];
    if (is_standard_stream(path))
        usage_error("a pack goes to a file, not to standard output");
    refuse_mistaken_output(args, path);
    reading settings;
    bool ok = reading_start(&settings, args) && check_folder(&settings, folder);
    reading_end(&settings);
    tcb_error error;
    return ok && succeeded(tcb_pack_folder(folder, path, NULL, &error), path, &error);
}

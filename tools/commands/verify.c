/* tcb verify: a verdict for each table, manifest and pack. */
#include <stdlib.h>

#include "cli/files.h"
#include "cli/reading.h"
#include "commands/commands.h"
#include "exporter/manifest.h"
#include "print/constraints.h"
#include "print/listing.h"

static const heading headings[] = {{"file", false}, {"status", false}, {"checked", false}};

static bool add_result(listing *rows, const char *label, bool ok, const char *checked)
{
    listing_start_row(rows);
    listing_add_text(rows, label);
    listing_add_text(rows, ok ? "ok" : "failed");
    listing_add_text(rows, ok ? checked : NULL);
    listing_end_row(rows);
    return ok;
}

/* `table` is NULL if it failed. */
static void add_table_result(listing *rows, const char *label, const tcb_table *table,
                             const reading *settings)
{
    tcb_table_info info = table ? tcb_table_describe(table) : (tcb_table_info){0};
    const char *mac = settings->options.mac_key ? ", MAC" : "; not the MAC (no key)";
    char *checked = allocate_text("structure%s%s", info.checksummed ? ", checksums" : "",
                                  info.has_mac ? mac : "");
    add_result(rows, label, table, checked);
    free(checked);
}

/* tcb_verify() stops at the first fault, so the other columns are then asked one by one. */
static bool check_table(const tcb_table *table, const char *label)
{
    tcb_error first;
    if (succeeded(tcb_verify(table, &first), label, &first))
        return true;
    bool goes_on = first.status != TCB_ERR_LIMIT && first.tag != 0;
    for (size_t i = 0; i < tcb_column_count(table) && goes_on; i++) {
        const tcb_column *column = tcb_column_at(table, i);
        tcb_error error;
        tcb_status status =
            tcb_column_tag(column) == first.tag ? TCB_OK : tcb_column_verify(column, &error);
        goes_on = succeeded(status, label, &error) || status != TCB_ERR_LIMIT;
    }
    return false;
}

static bool check_parts(const table_source *source, const tcb_catalog *catalog)
{
    bool ok = true;
    for (size_t i = 0; i < tcb_dataset_part_count(source->dataset); i++) {
        const tcb_table *part = tcb_dataset_part(source->dataset, i);
        const char *path = tcb_dataset_part_path(source->dataset, i);
        ok &= check_table(part, path ? path : source->label);
    }
    return ok && check_constraints(catalog, source->dataset, source->label);
}

/* Takes a source as opening left it, and closes it. */
static bool verify_source(listing *rows, table_source *source, bool opened, const char *path,
                          const tcb_catalog *catalog)
{
    bool ok = opened && check_parts(source, catalog);
    add_table_result(rows, source->label ? source->label : path, ok ? source->table : NULL,
                     source->settings);
    source_close(source);
    return ok;
}

/* A pack's tables are checked already. Its MAC is too, if it has one. */
static bool verify_pack(listing *rows, const reading *settings, const char *path, bool tables_ok)
{
    tcb_options options = settings->options;
    options.mac_key = NULL;
    tcb_table *pack = NULL;
    tcb_error error;
    bool ok = tables_ok && succeeded(tcb_open(path, &options, &pack, &error), path, &error) &&
              succeeded(tcb_verify(pack, &error), path, &error);
    add_table_result(rows, path, ok ? pack : NULL, settings);
    tcb_close(pack);
    return ok;
}

static bool verify_folder(listing *rows, const char *path, const tcb_catalog *catalog)
{
    char *manifest = find_manifest(path);
    bool ok = !manifest ||
              add_result(rows, manifest, check_manifest(manifest, path, catalog), "sizes, hashes");
    free(manifest);
    return ok && (tcb_catalog_count(catalog) ||
                  add_result(rows, path, FAIL(path, "the folder has no tables"), NULL));
}

static bool verify_path(listing *rows, const reading *settings, const char *path)
{
    tcb_catalog *catalog = NULL;
    if (!option_given(settings->args, OPTION_TABLE) && !open_if_catalog(settings, path, &catalog))
        return add_result(rows, path, false, NULL);
    table_source source;
    if (!catalog)
        return verify_source(rows, &source, source_open(&source, settings, path), path, NULL);
    bool ok = true;
    for (size_t i = 0; i < tcb_catalog_count(catalog); i++)
        ok &= verify_source(rows, &source, source_open_member(&source, settings, path, catalog, i),
                            path, catalog);
    ok &= is_folder(path) ? verify_folder(rows, path, catalog)
                          : verify_pack(rows, settings, path, ok);
    tcb_catalog_close(catalog);
    return ok;
}

bool run_verify(const arguments *args)
{
    reading settings;
    bool ok = reading_start(&settings, args);
    if (ok) {
        listing rows;
        listing_start(&rows, args, headings, COUNT_OF(headings));
        for (size_t i = 0; i < args->operands.count; i++)
            ok &= verify_path(&rows, &settings, args->operands.words[i]);
        listing_finish(&rows, true);
    }
    reading_end(&settings);
    return ok;
}

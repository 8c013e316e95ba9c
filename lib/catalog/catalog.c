/* Finding a catalog's tables by name, and opening each once. */
#include "catalog/catalog.h"

#include <stdlib.h>

#include "catalog/listing.h"
#include "catalog/pack.h"
#include "table/open.h"
#include "table/options.h"

typedef struct catalog_entry {
    const char *name;
    tcb_table *_Atomic table; /* once used */
    tcb_lock opening;
} catalog_entry;

struct tcb_catalog {
    tcb_heap heap;
    tcb_options_copy kept;
    /* Entry i is table i of whichever of these two is in use. */
    tcb_listing folder;
    tcb_pack pack;
    catalog_entry *entries;
    size_t count;
};

static tcb_status make_entries(tcb_catalog *catalog, tcb_error *error)
{
    bool packed = catalog->pack.container;
    catalog->count = packed ? catalog->pack.count : catalog->folder.count;
    TCB_TRY(tcb_allocate(&catalog->heap, catalog->count * sizeof *catalog->entries,
                         &catalog->entries, error));
    const char *name = (const char *)catalog->pack.names.data;
    for (size_t i = 0; i < catalog->count; i++) {
        catalog->entries[i] =
            (catalog_entry){.name = packed ? name : catalog->folder.tables[i].name};
        if (packed)
            name += strlen(name) + 1;
    }
    return TCB_OK;
}

static tcb_status fill_catalog(tcb_catalog *catalog, const char *path, const tcb_options *options,
                               tcb_error *error)
{
    TCB_TRY(tcb_options_keep(&catalog->kept, options, error));
    tcb_path_kind kind;
    tcb_file_identity identity;
    TCB_TRY(tcb_os_identify(path, &kind, &identity, error));
    if (kind == TCB_PATH_FOLDER)
        TCB_TRY(tcb_list_folder(&catalog->folder, path, error));
    else
        TCB_TRY(tcb_pack_open(&catalog->pack, path, &catalog->kept.options, error));
    return make_entries(catalog, error);
}

tcb_status tcb_catalog_open(const char *path, const tcb_options *options, tcb_catalog **catalog,
                            tcb_error *error)
{
    *catalog = NULL;
    tcb_heap heap;
    tcb_heap_init(&heap, options ? options->allocator : NULL, TCB_NO_LIMIT);
    tcb_catalog *made;
    TCB_TRY(tcb_allocate(&heap, sizeof *made, &made, error));
    *made = (tcb_catalog){
        .heap = heap, .folder.text.heap = &made->heap, .pack.names.heap = &made->heap};
    tcb_status status = fill_catalog(made, path, options, error);
    if (status < 0)
        tcb_catalog_close(made);
    else
        *catalog = made;
    return status;
}

void tcb_catalog_close(tcb_catalog *catalog)
{
    if (!catalog)
        return;
    for (size_t i = 0; catalog->entries && i < catalog->count; i++)
        tcb_close(catalog->entries[i].table);
    tcb_release(&catalog->heap, catalog->entries, catalog->count * sizeof *catalog->entries);
    tcb_pack_close(&catalog->pack);
    tcb_listing_release(&catalog->folder);
    tcb_options_release(&catalog->kept);
    tcb_release(&catalog->heap, catalog, sizeof *catalog);
}

size_t tcb_catalog_count(const tcb_catalog *catalog)
{
    return catalog->count;
}

const char *tcb_catalog_name(const tcb_catalog *catalog, size_t index)
{
    return index < catalog->count ? catalog->entries[index].name : NULL;
}

const char *tcb_catalog_file(const tcb_catalog *catalog, size_t index)
{
    return index < catalog->folder.count ? catalog->folder.tables[index].file : NULL;
}

static tcb_status open_listed(const tcb_listed *listed, const tcb_options *options,
                              tcb_table **table, tcb_error *error)
{
    TCB_TRY(tcb_listed_check_name(listed, error));
    tcb_table *opened;
    tcb_status status = tcb_open(listed->path, options, &opened, error);
    status = tcb_listed_check_opened(listed, status, opened ? &opened->source : NULL, error);
    if (status < 0)
        tcb_close(opened);
    else
        *table = opened;
    return status;
}

static tcb_status blame_entry(const tcb_catalog *catalog, size_t index, tcb_status status,
                              tcb_error *error)
{
    if (status < 0) {
        const char *file = tcb_catalog_file(catalog, index);
        tcb_error_prefix(error, "%s", file ? file : catalog->entries[index].name);
    }
    return status;
}

/* Puts a new table into `*table`, which is NULL to begin with. */
static tcb_status open_entry(const tcb_catalog *catalog, size_t index, const tcb_schema *schema,
                             tcb_table **table, tcb_error *error)
{
    tcb_options options = catalog->kept.options;
    options.schema = schema ? schema : options.schema;
    if (catalog->pack.container)
        return tcb_pack_open_member(&catalog->pack, index, &options, table, error);
    const tcb_table *loaded = catalog->entries[index].table;
    if (!loaded)
        return open_listed(&catalog->folder.tables[index], &options, table, error);
    /* The file may be gone by now, but its bytes are still here. */
    const tcb_location within = {.kind = TCB_AT_MEMORY,
                                 .bytes = loaded->source.data,
                                 .size = loaded->source.size,
                                 .parent = loaded};
    return tcb_open_at(&within, &options, 0, table, error);
}

static TCB_NOINLINE tcb_status load_entry(const tcb_catalog *catalog, size_t index,
                                          const tcb_table **table, tcb_error *error)
{
    catalog_entry *entry = &catalog->entries[index];
    tcb_lock_acquire(&entry->opening);
    tcb_table *loaded = entry->table;
    tcb_status status = loaded ? TCB_OK : open_entry(catalog, index, NULL, &loaded, error);
    atomic_store_explicit(&entry->table, loaded, memory_order_release);
    tcb_lock_release(&entry->opening);
    *table = loaded;
    return blame_entry(catalog, index, status, error);
}

tcb_status tcb_catalog_table_at(const tcb_catalog *catalog, size_t index, const tcb_table **table,
                                tcb_error *error)
{
    *table = NULL;
    if (index >= catalog->count)
        return TCB_FAIL(error, TCB_ERR_RANGE, "table %zu is past the catalog's %zu tables", index,
                        catalog->count);
    *table = atomic_load_explicit(&catalog->entries[index].table, memory_order_acquire);
    return TCB_LIKELY(*table) ? TCB_OK : load_entry(catalog, index, table, error);
}

static int compare_name_to_entry(const void *name, const void *entry)
{
    return strcmp(name, ((const catalog_entry *)entry)->name);
}

static tcb_status find_entry(const tcb_catalog *catalog, const char *name, size_t *index,
                             tcb_error *error)
{
    const catalog_entry *entry =
        bsearch(name, catalog->entries, catalog->count, sizeof *entry, compare_name_to_entry);
    if (!entry)
        return TCB_FAIL(error, TCB_ERR_NOT_FOUND, "there is no table named \"%s\"%s", name,
                        strchr(name, '.') ? "; a table's name has no extension" : "");
    *index = (size_t)(entry - catalog->entries);
    return TCB_OK;
}

tcb_status tcb_catalog_table(const tcb_catalog *catalog, const char *name, const tcb_table **table,
                             tcb_error *error)
{
    *table = NULL;
    size_t index = 0;
    TCB_TRY(find_entry(catalog, name, &index, error));
    return tcb_catalog_table_at(catalog, index, table, error);
}

tcb_status tcb_catalog_open_table(const tcb_catalog *catalog, const char *name,
                                  const tcb_schema *schema, tcb_table **table, tcb_error *error)
{
    *table = NULL;
    size_t index = 0;
    TCB_TRY(find_entry(catalog, name, &index, error));
    return blame_entry(catalog, index, open_entry(catalog, index, schema, table, error), error);
}

tcb_status tcb_catalog_load(const tcb_catalog *catalog, tcb_error *error)
{
    const tcb_table *table;
    for (size_t i = 0; i < catalog->count; i++)
        TCB_TRY(tcb_catalog_table_at(catalog, i, &table, error));
    return TCB_OK;
}

bool tcb_catalog_is_stale(const tcb_catalog *catalog)
{
    for (size_t i = 0; i < catalog->count; i++) {
        const tcb_table *table = catalog->entries[i].table;
        if (table && tcb_check_current(table, NULL) < 0)
            return true;
    }
    return false;
}

tcb_status tcb_catalog_verify_known(const tcb_catalog *catalog, tcb_error *error)
{
    /* Opening all first keeps the time short in which a file can go stale. */
    TCB_TRY(tcb_catalog_load(catalog, error));
    for (size_t i = 0; i < catalog->count; i++)
        TCB_TRY(blame_entry(catalog, i, tcb_verify_known(catalog->entries[i].table, error), error));
    return TCB_OK;
}

tcb_status tcb_catalog_verify(const tcb_catalog *catalog, tcb_error *error)
{
    /* One table at a time, so that the memory needed is that of the largest. */
    for (size_t i = 0; i < catalog->count; i++) {
        tcb_table *table = NULL;
        tcb_status status = open_entry(catalog, i, NULL, &table, error);
        if (status == TCB_OK)
            status = tcb_verify(table, error);
        tcb_close(table);
        TCB_TRY(blame_entry(catalog, i, status, error));
    }
    /* This comes last because it cannot say which table is damaged. */
    return catalog->pack.container ? tcb_verify(catalog->pack.container, error) : TCB_OK;
}

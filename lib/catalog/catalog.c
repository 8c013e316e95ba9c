/* Finding a catalog's tables by name, and opening each once. */
#include "catalog/catalog.h"

#include <stdlib.h>

#include "table/load.h"
#include "tcbmap.h"

size_t tcb_catalog_count(const tcb_catalog *catalog)
{
    return catalog->count;
}

const char *tcb_catalog_name(const tcb_catalog *catalog, size_t index)
{
    return index < catalog->count ? catalog->entries[index].name : NULL;
}

static const char *file_of_entry(const tcb_catalog_entry *entry)
{
    return entry->home->pack.container ? NULL : entry->home->folder.tables[entry->index].file;
}

const char *tcb_catalog_file(const tcb_catalog *catalog, size_t index)
{
    return index < catalog->count ? file_of_entry(&catalog->entries[index]) : NULL;
}

tcb_status tcb_entry_blame(const tcb_catalog_entry *entry, tcb_status status, tcb_error *error)
{
    if (status < 0)
        tcb_error_prefix(error, "%s", file_of_entry(entry) ? file_of_entry(entry) : entry->name);
    return status;
}

static tcb_status open_entry_bytes(const tcb_catalog_entry *entry, const tcb_options *options,
                                   tcb_table **table, tcb_error *error)
{
    if (entry->home->pack.container)
        return tcb_pack_open_member(&entry->home->pack, entry->index, options, table, error);
    /* The file of a loaded table may be gone by now, but its bytes are still here. */
    const tcb_table *loaded = entry->table;
    if (loaded) {
        const tcb_location within = {.kind = TCB_AT_MEMORY,
                                     .bytes = loaded->source.data,
                                     .size = loaded->source.size,
                                     .parent = loaded};
        return tcb_open_at(&within, options, 0, table, error);
    }
    const tcb_listed *listed = &entry->home->folder.tables[entry->index];
    TCB_TRY(tcb_listed_check_name(listed, error));
    const tcb_location file = {.kind = TCB_AT_PATH, .path = listed->path};
    tcb_status status = tcb_open_at(&file, options, 0, table, error);
    TCB_TRY(tcb_listed_check_opened(listed, status, status < 0 ? NULL : &(*table)->source, error));
    return status;
}

static tcb_status apply_entry_schema(const tcb_catalog_entry *entry, tcb_table *table,
                                     tcb_error *error)
{
    const tcb_schema *schema;
    tcb_schema *parsed;
    TCB_TRY(tcb_entry_schema(entry, !table->extended, &schema, &parsed, error));
    tcb_status status = schema ? tcb_load_schema(table, schema, error) : TCB_OK;
    tcb_schema_free(parsed);
    return status;
}

/* Opens a new table, with `schema` unless that is NULL. On failure `*table` is NULL. */
static tcb_status open_entry(const tcb_catalog_entry *entry, const tcb_schema *schema,
                             tcb_table **table, tcb_error *error)
{
    entry = tcb_home_entry(entry);
    tcb_options options = entry->home->kept.options;
    options.schema = schema;
    *table = NULL;
    tcb_status status = open_entry_bytes(entry, &options, table, error);
    if (status == TCB_OK && !schema)
        status = apply_entry_schema(entry, *table, error);
    if (status < 0) {
        tcb_close(*table);
        *table = NULL;
    }
    return tcb_entry_blame(entry, status, error);
}

static TCB_NOINLINE tcb_status load_entry(tcb_catalog_entry *entry, const tcb_table **table,
                                          tcb_error *error)
{
    tcb_catalog_entry *home = tcb_home_entry(entry);
    tcb_lock_acquire(&home->opening);
    tcb_table *loaded = home->table;
    tcb_status status = loaded ? TCB_OK : open_entry(home, NULL, &loaded, error);
    atomic_store_explicit(&home->table, loaded, memory_order_release);
    atomic_store_explicit(&entry->table, loaded, memory_order_release);
    tcb_lock_release(&home->opening);
    *table = loaded;
    return status;
}

static tcb_status table_of_entry(tcb_catalog_entry *entry, const tcb_table **table,
                                 tcb_error *error)
{
    *table = atomic_load_explicit(&entry->table, memory_order_acquire);
    return TCB_LIKELY(*table) ? TCB_OK : load_entry(entry, table, error);
}

tcb_status tcb_catalog_table_at(const tcb_catalog *catalog, size_t index, const tcb_table **table,
                                tcb_error *error)
{
    *table = NULL;
    if (index >= catalog->count)
        return TCB_FAIL(error, TCB_ERR_RANGE, "table %zu is past the catalog's %zu tables", index,
                        catalog->count);
    return table_of_entry(&catalog->entries[index], table, error);
}

static int compare_name_to_entry(const void *name, const void *entry)
{
    return strcmp(name, ((const tcb_catalog_entry *)entry)->name);
}

tcb_catalog_entry *tcb_catalog_find(const tcb_catalog *catalog, const char *name)
{
    return bsearch(name, catalog->entries, catalog->count, sizeof *catalog->entries,
                   compare_name_to_entry);
}

static tcb_status fail_no_table(const char *name, tcb_error *error)
{
    return TCB_FAIL(error, TCB_ERR_NOT_FOUND, "there is no table named \"%s\"%s", name,
                    strchr(name, '.') ? "; a table's name has no extension" : "");
}

tcb_status tcb_catalog_table(const tcb_catalog *catalog, const char *name, const tcb_table **table,
                             tcb_error *error)
{
    *table = NULL;
    tcb_catalog_entry *entry = tcb_catalog_find(catalog, name);
    return entry ? table_of_entry(entry, table, error) : fail_no_table(name, error);
}

tcb_status tcb_catalog_open_table(const tcb_catalog *catalog, const char *name,
                                  const tcb_schema *schema, tcb_table **table, tcb_error *error)
{
    *table = NULL;
    const tcb_catalog_entry *entry = tcb_catalog_find(catalog, name);
    return entry ? open_entry(entry, schema, table, error) : fail_no_table(name, error);
}

tcb_status tcb_catalog_set_schema(tcb_catalog *catalog, const char *name, const tcb_schema *schema,
                                  tcb_error *error)
{
    tcb_catalog_entry *entry = tcb_catalog_find(catalog, name);
    if (!entry)
        return fail_no_table(name, error);
    entry = tcb_home_entry(entry);
    if (entry->table)
        return TCB_FAIL(error, TCB_ERR_ARGUMENT, "the table \"%s\" is in use already", name);
    tcb_schema *copy;
    TCB_TRY(tcb_schema_copy(schema, &entry->home->heap.allocator, &copy, error));
    tcb_schema_free(entry->schema);
    entry->schema = copy;
    return TCB_OK;
}

tcb_status tcb_catalog_load(const tcb_catalog *catalog, tcb_error *error)
{
    const tcb_table *table;
    for (size_t i = 0; i < catalog->count; i++)
        TCB_TRY(table_of_entry(&catalog->entries[i], &table, error));
    return TCB_OK;
}

/* Opening all first keeps the time short in which a file can be replaced unopened. */
static tcb_status load_and_visit(const tcb_catalog *catalog,
                                 tcb_status (*visit)(const tcb_table *, tcb_error *),
                                 tcb_error *error)
{
    TCB_TRY(tcb_catalog_load(catalog, error));
    for (const tcb_catalog_entry *at = catalog->entries; at < catalog->entries + catalog->count;
         at++)
        TCB_TRY(tcb_entry_blame(at, visit(at->table, error), error));
    return TCB_OK;
}

/* The target of a reference is looked up, even if it is no key of its own table. A patch alone may
 * lack it. */
static tcb_status warm_target(const tcb_catalog *catalog, const tcb_constraint *reference,
                              tcb_error *error)
{
    const tcb_catalog_entry *entry = tcb_catalog_find(catalog, reference->table);
    if (!entry)
        return TCB_OK;
    const tcb_column *target = tcb_column_by_name(entry->table, reference->column);
    tcb_type type = tcb_column_type(target);
    if (type.array || type.element == TCB_UNKNOWN)
        return TCB_OK;
    const tcb_index *index;
    TCB_TRY(tcb_entry_blame(entry, tcb_index_on(&target, 1, &index, error), error));
    return tcb_entry_blame(entry, tcb_index_warm(index, error), error);
}

tcb_status tcb_catalog_warm(const tcb_catalog *catalog, tcb_error *error)
{
    TCB_TRY(load_and_visit(catalog, tcb_table_warm, error));
    for (size_t i = 0; i < catalog->count; i++) {
        const tcb_constraint *constraints;
        size_t count;
        TCB_TRY(tcb_table_constraints(catalog->entries[i].table, &constraints, &count, error));
        for (size_t k = 0; k < count; k++)
            if (constraints[k].kind == TCB_CONSTRAINT_REF)
                TCB_TRY(warm_target(catalog, &constraints[k], error));
    }
    return TCB_OK;
}

tcb_status tcb_catalog_verify_known(const tcb_catalog *catalog, tcb_error *error)
{
    return load_and_visit(catalog, tcb_verify_known, error);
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

/* NOLINTNEXTLINE(misc-no-recursion): as deep as the program has stacked overlays */
tcb_status tcb_catalog_verify(const tcb_catalog *catalog, tcb_error *error)
{
    if (catalog->layers[0]) {
        TCB_TRY(tcb_catalog_verify(catalog->layers[0], error));
        return tcb_catalog_verify(catalog->layers[1], error);
    }
    /* One table at a time, so that the memory needed is that of the largest. */
    for (size_t i = 0; i < catalog->count; i++) {
        tcb_table *table;
        TCB_TRY(open_entry(&catalog->entries[i], NULL, &table, error));
        tcb_status status = tcb_verify(table, error);
        tcb_close(table);
        TCB_TRY(tcb_entry_blame(&catalog->entries[i], status, error));
    }
    /* The pack's own checksums come last, because they cannot say which table is damaged. */
    return catalog->pack.container ? tcb_verify(catalog->pack.container, error) : TCB_OK;
}

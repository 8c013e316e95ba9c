/* A catalog, as reloading and packing see it. It is a folder, a pack, or one catalog over another.
 */
#ifndef TCB_CATALOG_CATALOG_H
#define TCB_CATALOG_CATALOG_H

#include "catalog/listing.h"
#include "catalog/pack.h"
#include "table/options.h"
#include "tcbmap/catalog.h"

typedef struct tcb_catalog_entry {
    const char *name;
    /* The folder or pack that has the table, and the table's number there. The rest is used only in
     * that catalog's own entry, except that an overlay repeats `table` without owning it. */
    const tcb_catalog *home;
    size_t index;
    tcb_table *_Atomic table; /* once used */
    tcb_lock opening;
    tcb_schema *schema;     /* from tcb_catalog_set_schema() */
    tcb_string schema_text; /* from the schema file, or else the pack; NULL data for none */
} tcb_catalog_entry;

struct tcb_catalog {
    tcb_heap heap;
    _Atomic size_t references;
    tcb_options_copy kept;
    tcb_listing folder;
    tcb_pack pack;
    tcb_catalog *layers[2]; /* of an overlay: the base and the patch */
    tcb_source schema_file;
    tcb_catalog_entry *entries; /* in strcmp order of their names */
    size_t count;
    size_t capacity;
};

/* NULL if there is no such table. */
tcb_catalog_entry *tcb_catalog_find(const tcb_catalog *catalog, const char *name);

static inline tcb_catalog_entry *tcb_home_entry(const tcb_catalog_entry *entry)
{
    return &entry->home->entries[entry->index];
}

/* The schema for a home entry, or NULL. If it had to be parsed, `*parsed` is set too, for the
 * caller to free. NAME.schema counts only if the table is `bare`. */
TCB_MUST_CHECK tcb_status tcb_entry_schema(const tcb_catalog_entry *entry, bool bare,
                                           const tcb_schema **schema, tcb_schema **parsed,
                                           tcb_error *error);

/* Gives each entry its section of `text`, which must last as long as the catalog. */
TCB_MUST_CHECK tcb_status tcb_catalog_take_schemas(tcb_catalog *catalog, tcb_string text,
                                                   tcb_error *error);

/* Passes a status on, with the table's file or name before its message. */
tcb_status tcb_entry_blame(const tcb_catalog_entry *entry, tcb_status status, tcb_error *error);

/* Loads every table, and checks each with tcb_verify_known(). */
TCB_MUST_CHECK tcb_status tcb_catalog_verify_known(const tcb_catalog *catalog, tcb_error *error);

/* Whether any table that is open has gone stale. */
bool tcb_catalog_is_stale(const tcb_catalog *catalog);

#endif

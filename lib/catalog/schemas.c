/* Which schema each table of a catalog takes. */
#include "catalog/catalog.h"
#include "schema/sections.h"
#include "tcbmap/schema.h"

typedef struct section_taker {
    tcb_catalog *catalog;
    tcb_string text;
} section_taker;

/* A file for all tables may name more than this catalog has, as when the catalog is a patch. */
static tcb_status take_section(void *context, const char *name, tcb_string body, tcb_error *error)
{
    const section_taker *taker = context;
    tcb_catalog_entry *entry = tcb_catalog_find(taker->catalog, name);
    if (!entry)
        return TCB_OK;
    if ((uintptr_t)entry->schema_text.data - (uintptr_t)taker->text.data < taker->text.size)
        return tcb_fail_repeated_section(name, error);
    entry->schema_text = body;
    return TCB_OK;
}

tcb_status tcb_catalog_take_schemas(tcb_catalog *catalog, tcb_string text, tcb_error *error)
{
    return tcb_schema_sections_read(text, &catalog->heap, take_section,
                                    &(section_taker){catalog, text}, error);
}

static tcb_status load_schema_beside(const tcb_listed *table, tcb_buffer *path, tcb_schema **schema,
                                     tcb_error *error)
{
    size_t folder_size = (size_t)(table->file - table->path);
    TCB_TRY(tcb_buffer_append(path, table->path, folder_size + strlen(table->name), error));
    TCB_TRY(tcb_buffer_append(path, TCB_SCHEMA_ENDING, sizeof TCB_SCHEMA_ENDING, error));
    const char *text = (const char *)path->data;
    tcb_path_kind kind;
    tcb_file_identity identity;
    tcb_status status = tcb_os_identify(text, &kind, &identity, error);
    if (status == TCB_OK && kind == TCB_PATH_FILE)
        status = tcb_schema_load(text, &path->heap->allocator, schema, error);
    if (status >= 0)
        return TCB_OK;
    tcb_error_prefix(error, "%s", text + folder_size);
    return status;
}

tcb_status tcb_entry_schema(const tcb_catalog_entry *entry, bool bare, const tcb_schema **schema,
                            tcb_schema **parsed, tcb_error *error)
{
    tcb_catalog *home = (tcb_catalog *)entry->home;
    *parsed = NULL;
    *schema = entry->schema ? entry->schema : home->kept.options.schema;
    if (*schema)
        return TCB_OK;
    tcb_status status = TCB_OK;
    if (entry->schema_text.data) {
        status = tcb_schema_section_parse(entry->name, entry->schema_text, &home->heap.allocator,
                                          parsed, error);
    } else if (bare && home->folder.has_schemas) {
        tcb_buffer path = {.heap = &home->heap};
        status = load_schema_beside(&home->folder.tables[entry->index], &path, parsed, error);
        tcb_buffer_release(&path);
    }
    *schema = *parsed;
    return status;
}

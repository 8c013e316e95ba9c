/* A catalog's life: opening a folder or a pack, laying one catalog over another, and closing. */
#include "catalog/catalog.h"
#include "tcbmap/schema.h"

static tcb_status create_catalog(const tcb_allocator *allocator, tcb_catalog **catalog,
                                 tcb_error *error)
{
    *catalog = NULL;
    tcb_heap heap;
    tcb_heap_init(&heap, allocator, TCB_NO_LIMIT);
    tcb_catalog *made;
    TCB_TRY(tcb_allocate(&heap, sizeof *made, &made, error));
    *made = (tcb_catalog){.heap = heap,
                          .references = 1,
                          .folder.text.heap = &made->heap,
                          .pack.names.heap = &made->heap,
                          .pack.schemas.heap = &made->heap};
    *catalog = made;
    return TCB_OK;
}

static tcb_status reserve_entries(tcb_catalog *catalog, size_t capacity, tcb_error *error)
{
    catalog->capacity = capacity;
    return tcb_allocate(&catalog->heap, tcb_size_mul(capacity, sizeof *catalog->entries),
                        &catalog->entries, error);
}

static tcb_status finish_catalog(tcb_catalog **catalog, tcb_status status)
{
    if (status < 0) {
        tcb_catalog_close(*catalog);
        *catalog = NULL;
    }
    return status;
}

static tcb_status make_entries(tcb_catalog *catalog, tcb_error *error)
{
    bool packed = catalog->pack.container;
    size_t count = packed ? catalog->pack.count : catalog->folder.count;
    TCB_TRY(reserve_entries(catalog, count, error));
    const char *name = (const char *)catalog->pack.names.data;
    for (size_t i = 0; i < count; i++) {
        catalog->entries[catalog->count++] = (tcb_catalog_entry){
            .name = packed ? name : catalog->folder.tables[i].name, .home = catalog, .index = i};
        if (packed)
            name += strlen(name) + 1;
    }
    const tcb_buffer *schemas = &catalog->pack.schemas;
    return tcb_catalog_take_schemas(catalog, (tcb_string){(char *)schemas->data, schemas->size},
                                    error);
}

static tcb_status load_schema_file(tcb_catalog *catalog, const char *path, tcb_error *error)
{
    const tcb_stream_limits limits = {.limit = TCB_MAX_SCHEMA_BYTES};
    tcb_source *file = &catalog->schema_file;
    tcb_status status = tcb_source_open(file, path, TCB_MODE_COPY, &limits, &catalog->heap, error);
    if (status == TCB_OK)
        status = tcb_catalog_take_schemas(
            catalog, (tcb_string){(const char *)file->data, file->size}, error);
    if (status < 0)
        tcb_error_prefix(error, "%s", path);
    return status;
}

static tcb_status fill_catalog(tcb_catalog *catalog, const tcb_location *where,
                               const tcb_options *options, tcb_error *error)
{
    TCB_TRY(tcb_options_keep(&catalog->kept, options, error));
    options = &catalog->kept.options;
    tcb_path_kind kind = TCB_PATH_FILE;
    tcb_file_identity identity;
    if (where->kind == TCB_AT_PATH)
        TCB_TRY(tcb_os_identify(where->path, &kind, &identity, error));
    TCB_TRY(kind == TCB_PATH_FOLDER ? tcb_list_folder(&catalog->folder, where->path, error)
                                    : tcb_pack_open(&catalog->pack, where, options, error));
    TCB_TRY(make_entries(catalog, error));
    return options->schema_file ? load_schema_file(catalog, options->schema_file, error) : TCB_OK;
}

static tcb_status open_catalog_at(tcb_location where, const tcb_options *options,
                                  tcb_catalog **catalog, tcb_error *error)
{
    *catalog = NULL;
    TCB_TRY(tcb_options_check(&options, error));
    TCB_TRY(create_catalog(options->allocator, catalog, error));
    return finish_catalog(catalog, fill_catalog(*catalog, &where, options, error));
}

tcb_status tcb_catalog_open(const char *path, const tcb_options *options, tcb_catalog **catalog,
                            tcb_error *error)
{
    return open_catalog_at((tcb_location){.kind = TCB_AT_PATH, .path = path}, options, catalog,
                           error);
}

tcb_status tcb_catalog_open_fd(int fd, uint64_t offset, uint64_t length, const tcb_options *options,
                               tcb_catalog **catalog, tcb_error *error)
{
    const tcb_location where = {.kind = TCB_AT_FD, .fd = fd, .offset = offset, .size = length};
    return open_catalog_at(where, options, catalog, error);
}

tcb_status tcb_catalog_open_memory(const void *bytes, size_t size, const tcb_options *options,
                                   tcb_catalog **catalog, tcb_error *error)
{
    const tcb_location where = {.kind = TCB_AT_MEMORY, .bytes = bytes, .size = size};
    return open_catalog_at(where, options, catalog, error);
}

static tcb_status merge_layers(tcb_catalog *overlay, const tcb_catalog *base,
                               const tcb_catalog *patch, tcb_error *error)
{
    TCB_TRY(reserve_entries(overlay, base->count + patch->count, error));
    for (size_t i = 0, j = 0; i < base->count || j < patch->count;) {
        int order = i == base->count    ? 1
                    : j == patch->count ? -1
                                        : strcmp(base->entries[i].name, patch->entries[j].name);
        const tcb_catalog_entry *top = order < 0 ? &base->entries[i] : &patch->entries[j];
        overlay->entries[overlay->count++] =
            (tcb_catalog_entry){.name = top->name, .home = top->home, .index = top->index};
        i += order <= 0;
        j += order >= 0;
    }
    return TCB_OK;
}

tcb_status tcb_catalog_overlay(const tcb_catalog *base, const tcb_catalog *patch,
                               tcb_catalog **catalog, tcb_error *error)
{
    TCB_TRY(create_catalog(&base->heap.allocator, catalog, error));
    tcb_catalog **layers = (*catalog)->layers;
    layers[0] = (tcb_catalog *)base;
    layers[1] = (tcb_catalog *)patch;
    atomic_fetch_add(&layers[0]->references, 1);
    atomic_fetch_add(&layers[1]->references, 1);
    return finish_catalog(catalog, merge_layers(*catalog, base, patch, error));
}

/* NOLINTNEXTLINE(misc-no-recursion): as deep as the program has stacked overlays */
void tcb_catalog_close(tcb_catalog *catalog)
{
    if (!catalog || atomic_fetch_sub(&catalog->references, 1) != 1)
        return;
    for (size_t i = 0; !catalog->layers[0] && i < catalog->count; i++) {
        tcb_close(catalog->entries[i].table);
        tcb_schema_free(catalog->entries[i].schema);
    }
    tcb_catalog_close(catalog->layers[0]);
    tcb_catalog_close(catalog->layers[1]);
    tcb_release(&catalog->heap, catalog->entries, catalog->capacity * sizeof *catalog->entries);
    tcb_source_close(&catalog->schema_file, &catalog->heap);
    tcb_pack_close(&catalog->pack);
    tcb_listing_release(&catalog->folder);
    tcb_options_release(&catalog->kept);
    tcb_release(&catalog->heap, catalog, sizeof *catalog);
}

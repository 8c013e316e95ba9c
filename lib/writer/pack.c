/* Writing packs. */
#include <stdlib.h>

#include "catalog/catalog.h"
#include "schema/sections.h"
#include "tcbmap/pack.h"
#include "tcbmap/schema.h"
#include "writer/assemble.h"

/* Each member may be preceded by padding, without which its aligned columns would not be. */
_Static_assert(TCB_MAX_PACKED_TABLES <= TCB_TAG_LAST_PADDING - TCB_TAG_FIRST_PADDING &&
                   TCB_MAX_PACKED_TABLES <= TCB_TAG_LAST_PACK_MEMBER - TCB_TAG_FIRST_PACK_MEMBER,
               "every member needs its tags");

typedef struct packer {
    tcb_writer_options options;
    tcb_heap heap;
    tcb_arena arena;
    tcb_buffer directory;
    tcb_buffer schemas;
    tcb_bytes *members;
    size_t count;
    tcb_source *files; /* one for each table of a catalog, all zero if unused */
    size_t file_count;
} packer;

static void start_packer(packer *pack, const tcb_writer_options *options)
{
    *pack = (packer){
        .arena.heap = &pack->heap, .directory.heap = &pack->heap, .schemas.heap = &pack->heap};
    if (options)
        pack->options = *options;
    /* These are for tables. A pack is always version 106, with checksums. */
    pack->options.version = 0;
    pack->options.bare = pack->options.append = false;
    tcb_heap_init(&pack->heap, pack->options.allocator, TCB_NO_LIMIT);
}

static tcb_status end_packer(packer *pack, tcb_status status)
{
    for (size_t i = 0; i < pack->file_count; i++)
        tcb_source_close(&pack->files[i], &pack->heap);
    tcb_buffer_release(&pack->directory);
    tcb_buffer_release(&pack->schemas);
    tcb_arena_release(&pack->arena);
    return status;
}

typedef struct member_facts {
    bool has_mac;
    bool extended; /* these two are false if it is encrypted */
    bool is_pack;
} member_facts;

static tcb_status study_member(tcb_bytes bytes, member_facts *facts, tcb_error *error)
{
    tcb_input in = {.data = bytes.data, .size = bytes.size};
    tcb_header header;
    TCB_TRY(tcb_header_read_clear(&in, true, &header, error));
    *facts = (member_facts){.has_mac = header.has_mac};
    if (!header.encrypted)
        TCB_TRY(tcb_header_read_rest(&in, &header, error));
    for (uint32_t i = 0; i < header.descriptors; i++) {
        tcb_descriptor descriptor;
        TCB_TRY(tcb_descriptor_read(&in, header.version, &descriptor, error));
        int32_t tag = tcb_is_extension(&descriptor) ? descriptor.tag : 0;
        if (tag == TCB_TAG_PARTS)
            return TCB_FAIL(error, TCB_ERR_TYPE, "a table in parts cannot be packed");
        facts->extended |= tag == TCB_TAG_ROOT;
        facts->is_pack |= tag == TCB_TAG_PACK_DIRECTORY;
    }
    if (bytes.size > TCB_MAX_ROWS && !facts->is_pack)
        return TCB_FAIL(error, TCB_ERR_LIMIT, "a packed table has a limit of %d bytes",
                        TCB_MAX_ROWS);
    return TCB_OK;
}

/* Members come in order of name. `guard` is that of their bytes. */
static tcb_status add_member(packer *pack, const tcb_pack_member *member, bool has_mac,
                             const tcb_guard *guard, tcb_error *error)
{
    if (pack->count == TCB_MAX_PACKED_TABLES)
        return TCB_FAIL(error, TCB_ERR_LIMIT, "a pack has a limit of %d tables",
                        TCB_MAX_PACKED_TABLES);
    tcb_bytes *bytes = &pack->members[pack->count++];
    *bytes = (tcb_bytes){member->bytes, member->size};
    /* A table that kept its own MAC could be lifted out of a signed pack into a forged one. */
    bool loses_mac = has_mac && pack->options.mac_key;
    if (loses_mac || !tcb_guard_will_last(guard)) {
        uint8_t *copy;
        TCB_TRY(tcb_arena_allocate(&pack->arena, bytes->size, &copy, error));
        bytes->data = memcpy(copy, bytes->data, bytes->size);
        if (loses_mac)
            memset(copy + TCB_MAC_AT, 0, TCB_MAC_SIZE);
        TCB_TRY(tcb_guard_check(guard, TCB_OK, error));
    }
    if (member->schema)
        TCB_TRY(tcb_schema_section_write(&pack->schemas, member->name, member->schema, error));
    return tcb_buffer_append(&pack->directory, member->name, strlen(member->name) + 1, error);
}

static tcb_status blame_name(const char *name, tcb_status status, tcb_error *error)
{
    if (status < 0 && name)
        tcb_error_prefix(error, "%s", name);
    return status;
}

/* A table that cannot be read counts as not sealed. */
static tcb_header header_of(const uint8_t *bytes, size_t size)
{
    tcb_header header;
    tcb_input in = {.data = bytes, .size = size};
    return tcb_header_read_clear(&in, true, &header, NULL) < 0 ? (tcb_header){0} : header;
}

/* Both packs are in order of name. */
static tcb_status compare_member_seals(const packer *pack, const tcb_pack *old, tcb_error *error)
{
    const char *name = (const char *)pack->directory.data;
    const char *old_name = (const char *)old->names.data;
    for (size_t i = 0, j = 0; i < pack->count; i++, name += strlen(name) + 1) {
        for (; j < old->count && strcmp(old_name, name) < 0; j++)
            old_name += strlen(old_name) + 1;
        tcb_block *block;
        if (j == old->count || strcmp(old_name, name) != 0 ||
            tcb_pack_member_block(old, j, &block, NULL) < 0)
            continue;
        tcb_header was = header_of(block->data, block->size);
        tcb_header now = header_of(pack->members[i].data, pack->members[i].size);
        tcb_status status = tcb_check_seals_kept(&pack->options, was.encrypted && !now.encrypted,
                                                 was.has_mac && !now.has_mac, error);
        TCB_TRY(blame_name(name, status, error));
    }
    return TCB_OK;
}

/* The pack that is replaced may hold tables that are sealed on their own. */
static tcb_status check_member_seals(packer *pack, const char *path, tcb_error *error)
{
    tcb_pack old = {.names.heap = &pack->heap, .schemas.heap = &pack->heap};
    const tcb_location where = {.kind = TCB_AT_PATH, .path = path};
    const tcb_options options = {.allocator = pack->options.allocator};
    tcb_path_kind kind;
    tcb_file_identity identity;
    if (tcb_os_identify(path, &kind, &identity, NULL) != TCB_OK || kind != TCB_PATH_FILE)
        return TCB_OK;
    tcb_status status = tcb_pack_open(&old, &where, &options, error);
    if (status == TCB_OK)
        status = compare_member_seals(pack, &old, error);
    else if (status != TCB_ERR_MEMORY)
        status = TCB_OK;
    tcb_pack_close(&old);
    return status;
}

static tcb_status write_pack(packer *pack, const char *path, tcb_error *error)
{
    if (pack->directory.size > TCB_MAX_ROWS || pack->schemas.size > TCB_MAX_ROWS)
        return TCB_FAIL(error, TCB_ERR_LIMIT, "the names or the schemas are over 2 GiB");
    TCB_TRY(check_member_seals(pack, path, error));
    tcb_output_block *blocks;
    size_t count = 0;
    TCB_TRY(tcb_arena_allocate(&pack->arena, (2 + pack->count) * sizeof *blocks, &blocks, error));
    blocks[count++] =
        tcb_extension_block(TCB_TAG_PACK_DIRECTORY, pack->directory.data, pack->directory.size, 0);
    if (pack->schemas.size)
        blocks[count++] =
            tcb_extension_block(TCB_TAG_PACK_SCHEMAS, pack->schemas.data, pack->schemas.size, 0);
    for (size_t i = 0; i < pack->count; i++)
        blocks[count++] =
            tcb_extension_block(TCB_TAG_FIRST_PACK_MEMBER + (int32_t)i, pack->members[i].data,
                                pack->members[i].size, TCB_MAX_ALIGNMENT);
    tcb_assembly assembly = {&pack->options, 0, blocks, count};
    return tcb_assemble_file(&assembly, path, &pack->heap, error);
}

static int compare_members(const void *left, const void *right)
{
    return strcmp(((const tcb_pack_member *)left)->name, ((const tcb_pack_member *)right)->name);
}

static tcb_status add_given_member(packer *pack, const tcb_pack_member *member, tcb_error *error)
{
    member_facts facts;
    if (pack->count && !compare_members(member - 1, member))
        return TCB_FAIL(error, TCB_ERR_DUPLICATE, "two tables have this name");
    TCB_TRY(study_member((tcb_bytes){member->bytes, member->size}, &facts, error));
    if (facts.is_pack)
        return TCB_FAIL(error, TCB_ERR_TYPE, "a pack cannot hold a pack");
    return add_member(pack, member, facts.has_mac, &tcb_no_guard, error);
}

static tcb_status pack_members(packer *pack, const tcb_pack_member *members, size_t count,
                               const char *path, tcb_error *error)
{
    if (!count)
        return TCB_FAIL(error, TCB_ERR_ARGUMENT, "a pack needs at least one table");
    for (size_t i = 0; i < count; i++)
        if (!members[i].name || !*members[i].name)
            return TCB_FAIL(error, TCB_ERR_ARGUMENT, "table %zu has no name", i);
    tcb_pack_member *sorted;
    TCB_TRY(tcb_arena_allocate(&pack->arena, tcb_size_mul(count, sizeof *sorted), &sorted, error));
    TCB_TRY(tcb_arena_allocate(&pack->arena, count * sizeof *pack->members, &pack->members, error));
    qsort(memcpy(sorted, members, count * sizeof *sorted), count, sizeof *sorted, compare_members);
    for (size_t i = 0; i < count; i++)
        TCB_TRY(blame_name(sorted[i].name, add_given_member(pack, &sorted[i], error), error));
    return write_pack(pack, path, error);
}

tcb_status tcb_pack_write(const tcb_pack_member *members, size_t count, const char *path,
                          const tcb_writer_options *options, tcb_error *error)
{
    packer pack;
    start_packer(&pack, options);
    return end_packer(&pack, pack_members(&pack, members, count, path, error));
}

/* The bytes of a table as they are stored, so that a sealed one needs no key. */
static tcb_status get_entry_bytes(packer *pack, const tcb_catalog_entry *entry, tcb_source *file,
                                  tcb_bytes *bytes, const tcb_guard **guard, tcb_error *error)
{
    const tcb_catalog *home = entry->home;
    if (home->pack.container) {
        tcb_block *block;
        TCB_TRY(tcb_pack_member_block(&home->pack, entry->index, &block, error));
        *bytes = (tcb_bytes){block->data, block->size};
        *guard = home->pack.container->guard;
        return tcb_block_check(block, 0, block->size, error);
    }
    const tcb_listed *listed = &home->folder.tables[entry->index];
    TCB_TRY(tcb_listed_check_name(listed, error));
    tcb_status status =
        tcb_source_open(file, listed->path, TCB_MODE_AUTO, NULL, &pack->heap, error);
    *bytes = (tcb_bytes){file->data, file->size};
    *guard = &file->guard;
    return tcb_listed_check_opened(listed, status, file, error);
}

static tcb_status add_entry(packer *pack, const tcb_catalog_entry *entry, tcb_source *file,
                            const tcb_file_identity *output, tcb_error *error)
{
    tcb_bytes bytes;
    const tcb_guard *guard;
    member_facts facts;
    TCB_TRY(get_entry_bytes(pack, entry, file, &bytes, &guard, error));
    TCB_TRY(study_member(bytes, &facts, error));
    bool is_output = file->data && file->identity.device == output->device &&
                     file->identity.inode == output->inode;
    if (facts.is_pack)
        return TCB_OK;
    if (is_output)
        return TCB_FAIL(error, TCB_ERR_ARGUMENT,
                        "the pack would replace this table; give it another name");
    tcb_pack_member member = {entry->name, bytes.data, bytes.size, NULL};
    tcb_schema *parsed;
    TCB_TRY(tcb_entry_schema(entry, !facts.extended, &member.schema, &parsed, error));
    tcb_status status = add_member(pack, &member, facts.has_mac, guard, error);
    tcb_schema_free(parsed);
    return status;
}

static tcb_status add_entries(packer *pack, const tcb_catalog *catalog,
                              const tcb_file_identity *output, tcb_error *error)
{
    size_t count = catalog->count;
    TCB_TRY(tcb_arena_allocate(&pack->arena, count * sizeof *pack->members, &pack->members, error));
    TCB_TRY(tcb_arena_allocate_zeroed(&pack->arena, tcb_size_mul(count, sizeof *pack->files),
                                      &pack->files, error));
    pack->file_count = count;
    for (size_t i = 0; i < count; i++) {
        const tcb_catalog_entry *entry = tcb_home_entry(&catalog->entries[i]);
        TCB_TRY(
            tcb_entry_blame(entry, add_entry(pack, entry, &pack->files[i], output, error), error));
    }
    return pack->count ? TCB_OK : TCB_FAIL(error, TCB_ERR_NOT_FOUND, "the folder has no tables");
}

/* Two paths may be in play, so a message says which one it is about. `folder` may be NULL. */
static tcb_status pack_entries(packer *pack, const tcb_catalog *catalog, const char *folder,
                               const char *path, tcb_error *error)
{
    tcb_path_kind kind;
    tcb_file_identity output;
    TCB_TRY(blame_name(path, tcb_os_identify(path, &kind, &output, error), error));
    TCB_TRY(blame_name(folder, add_entries(pack, catalog, &output, error), error));
    return blame_name(path, write_pack(pack, path, error), error);
}

tcb_status tcb_pack_catalog(const tcb_catalog *catalog, const char *path,
                            const tcb_writer_options *options, tcb_error *error)
{
    packer pack;
    start_packer(&pack, options);
    return end_packer(&pack, pack_entries(&pack, catalog, NULL, path, error));
}

tcb_status tcb_pack_folder(const char *folder, const char *path, const tcb_allocator *allocator,
                           tcb_error *error)
{
    tcb_catalog *catalog;
    const tcb_options options = {.allocator = allocator};
    TCB_TRY(blame_name(folder, tcb_catalog_open(folder, &options, &catalog, error), error));
    packer pack;
    start_packer(&pack, &(tcb_writer_options){.allocator = allocator});
    tcb_status status = end_packer(&pack, pack_entries(&pack, catalog, folder, path, error));
    tcb_catalog_close(catalog);
    return status;
}

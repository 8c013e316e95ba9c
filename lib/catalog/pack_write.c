/* Writing a folder's tables as one pack. */
#include "catalog/listing.h"
#include "tcbmap/catalog.h"
#include "writer/assemble.h"

/* Each member may be preceded by padding, without which its aligned columns would not be. */
_Static_assert(TCB_MAX_PACKED_TABLES <= TCB_TAG_LAST_PADDING - TCB_TAG_FIRST_PADDING &&
                   TCB_MAX_PACKED_TABLES <= TCB_TAG_LAST_PACK_MEMBER - TCB_TAG_FIRST_PACK_MEMBER,
               "every member needs its tags");

typedef struct packer {
    tcb_heap heap;
    tcb_arena arena;
    tcb_listing folder;
    tcb_file_identity output; /* of the file that the pack will replace */
    tcb_buffer directory;
    tcb_source *members;
    size_t count;
} packer;

/* TCB_OK for a table that belongs in a pack, and TCB_ABSENT for a pack. */
static tcb_status judge_member(const tcb_source *source, tcb_error *error)
{
    tcb_input in = {.data = source->data, .size = source->size};
    tcb_header header;
    TCB_TRY(tcb_header_read_clear(&in, true, &header, error));
    if (!header.encrypted)
        TCB_TRY(tcb_header_read_rest(&in, &header, error));
    for (uint32_t i = 0; i < header.descriptors; i++) {
        tcb_descriptor descriptor;
        TCB_TRY(tcb_descriptor_read(&in, header.version, &descriptor, error));
        if (descriptor.tag == TCB_TAG_PACK_DIRECTORY && tcb_is_extension(&descriptor))
            return TCB_ABSENT;
    }
    if (source->size > TCB_MAX_ROWS)
        return TCB_FAIL(error, TCB_ERR_LIMIT, "a packed table has a limit of %d bytes",
                        TCB_MAX_ROWS);
    return TCB_OK;
}

static tcb_status admit_member(packer *pack, const tcb_listed *table, const tcb_source *source,
                               tcb_error *error)
{
    TCB_TRY(tcb_listed_check_opened(table, TCB_OK, source, error));
    tcb_status status = judge_member(source, error);
    if (status != TCB_OK)
        return status;
    if (source->identity.device == pack->output.device &&
        source->identity.inode == pack->output.inode)
        return TCB_FAIL(error, TCB_ERR_ARGUMENT,
                        "the pack would replace this table; give it another name");
    if (pack->count == TCB_MAX_PACKED_TABLES)
        return TCB_FAIL(error, TCB_ERR_LIMIT, "a pack has a limit of %d tables",
                        TCB_MAX_PACKED_TABLES);
    return tcb_buffer_append(&pack->directory, table->name, strlen(table->name) + 1, error);
}

static tcb_status add_member(packer *pack, const tcb_listed *table, tcb_error *error)
{
    TCB_TRY(tcb_listed_check_name(table, error));
    tcb_source *source = &pack->members[pack->count];
    tcb_status status =
        tcb_source_open(source, table->path, TCB_MODE_AUTO, NULL, &pack->heap, error);
    if (status < 0)
        return tcb_listed_check_opened(table, status, NULL, error);
    status = admit_member(pack, table, source, error);
    if (status == TCB_OK)
        pack->count++;
    else
        tcb_source_close(source, &pack->heap);
    return status;
}

static tcb_status gather_members(packer *pack, const char *folder, tcb_error *error)
{
    TCB_TRY(tcb_list_folder(&pack->folder, folder, error));
    TCB_TRY(tcb_arena_allocate(&pack->arena, tcb_size_mul(pack->folder.count, sizeof(tcb_source)),
                               &pack->members, error));
    for (size_t i = 0; i < pack->folder.count; i++) {
        tcb_status status = add_member(pack, &pack->folder.tables[i], error);
        if (status < 0) {
            tcb_error_prefix(error, "%s", pack->folder.tables[i].file);
            return status;
        }
    }
    return pack->count ? TCB_OK : TCB_FAIL(error, TCB_ERR_NOT_FOUND, "the folder has no tables");
}

static tcb_status write_pack(packer *pack, const char *path, tcb_error *error)
{
    tcb_output_block *parts;
    TCB_TRY(tcb_arena_allocate(&pack->arena, (1 + pack->count) * sizeof *parts, &parts, error));
    parts[0] =
        tcb_extension_block(TCB_TAG_PACK_DIRECTORY, pack->directory.data, pack->directory.size, 0);
    for (size_t i = 0; i < pack->count; i++)
        parts[1 + i] =
            tcb_extension_block(TCB_TAG_FIRST_PACK_MEMBER + (int32_t)i, pack->members[i].data,
                                pack->members[i].size, TCB_MAX_ALIGNMENT);
    tcb_assembly assembly = {&(tcb_writer_options){0}, 0, parts, 1 + pack->count};
    return tcb_assemble_file(&assembly, path, &pack->heap, error);
}

/* Two paths are in play, so a message says which one it is about. */
static tcb_status blame_path(const char *path, tcb_status status, tcb_error *error)
{
    if (status < 0)
        tcb_error_prefix(error, "%s", path);
    return status;
}

static tcb_status run_packer(packer *pack, const char *folder, const char *path, tcb_error *error)
{
    tcb_path_kind kind;
    TCB_TRY(blame_path(path, tcb_os_identify(path, &kind, &pack->output, error), error));
    TCB_TRY(blame_path(folder, gather_members(pack, folder, error), error));
    return blame_path(path, write_pack(pack, path, error), error);
}

tcb_status tcb_pack_folder(const char *folder, const char *path, const tcb_allocator *allocator,
                           tcb_error *error)
{
    packer pack = {
        .arena.heap = &pack.heap, .folder.text.heap = &pack.heap, .directory.heap = &pack.heap};
    tcb_heap_init(&pack.heap, allocator, TCB_NO_LIMIT);
    tcb_status status = run_packer(&pack, folder, path, error);
    for (size_t i = 0; i < pack.count; i++)
        tcb_source_close(&pack.members[i], &pack.heap);
    tcb_buffer_release(&pack.directory);
    tcb_listing_release(&pack.folder);
    tcb_arena_release(&pack.arena);
    return status;
}

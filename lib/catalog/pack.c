#include "catalog/pack.h"

#include "table/open.h"
#include "tcbmap/catalog.h"

bool tcb_is_pack(const tcb_table *table)
{
    return tcb_is_container(table, TCB_TAG_PACK_DIRECTORY);
}

static tcb_status fail_not_a_pack(tcb_error *error)
{
    return TCB_FAIL(error, TCB_ERR_TYPE, "this is a single table, not a folder or a pack");
}

static tcb_status fail_directory(const tcb_block *directory, const char *fault, tcb_error *error)
{
    return TCB_FAIL_AT(error, TCB_ERR_CORRUPT, directory->origin, "the pack's directory %s", fault);
}

static tcb_status read_directory(tcb_pack *pack, tcb_block *directory, tcb_error *error)
{
    TCB_TRY(tcb_buffer_append(&pack->names, directory->data, directory->size, error));
    TCB_TRY(tcb_block_check(directory, 0, directory->size, error));
    const char *names = (const char *)pack->names.data;
    size_t size = pack->names.size;
    if (!size || names[size - 1])
        return fail_directory(directory, "is cut short", error);

    const char *previous = "";
    for (size_t at = 0; at < size; at += strlen(previous) + 1) {
        if (strcmp(previous, names + at) >= 0)
            return fail_directory(directory, "is out of order", error);
        if (++pack->count > TCB_MAX_PACKED_TABLES)
            return TCB_FAIL(error, TCB_ERR_LIMIT, "the pack is over the limit of %d tables",
                            TCB_MAX_PACKED_TABLES);
        previous = names + at;
    }
    return TCB_OK;
}

tcb_status tcb_pack_open(tcb_pack *pack, const char *path, const tcb_options *options,
                         tcb_error *error)
{
    /* Keys and the schema are for the members. A pack itself is never sealed. */
    tcb_options plain = {.mode = options->mode,
                         .accept_102 = true,
                         .skip_checksums = options->skip_checksums,
                         .memory_limit = options->memory_limit,
                         .allocator = options->allocator};
    tcb_status status = tcb_open(path, &plain, &pack->container, error);
    if (status < 0)
        return status == TCB_ERR_KEY ? fail_not_a_pack(error) : status;
    if (!tcb_is_pack(pack->container))
        return fail_not_a_pack(error);

    tcb_block *directory;
    status = tcb_table_extension(pack->container, TCB_TAG_PACK_DIRECTORY, &directory, error);
    if (status != TCB_OK)
        return status < 0 ? status : fail_not_a_pack(error);
    return tcb_guard_check(pack->container->guard, read_directory(pack, directory, error), error);
}

void tcb_pack_close(tcb_pack *pack)
{
    tcb_close(pack->container);
    tcb_buffer_release(&pack->names);
}

tcb_status tcb_pack_open_member(const tcb_pack *pack, size_t index, const tcb_options *options,
                                tcb_table **table, tcb_error *error)
{
    *table = NULL;
    tcb_block *member;
    int32_t tag = TCB_TAG_FIRST_PACK_MEMBER + (int32_t)index;
    tcb_status status = tcb_table_extension(pack->container, tag, &member, error);
    if (status != TCB_OK)
        return status < 0 ? status
                          : TCB_FAIL(error, TCB_ERR_CORRUPT, "the pack lists it but lacks it");

    const tcb_location within = {.kind = TCB_AT_MEMORY,
                                 .bytes = member->data,
                                 .size = member->size,
                                 .parent = pack->container};
    status = tcb_open_at(&within, options, 0, table, error);
    if (status == TCB_OK && (*table)->extended)
        return TCB_OK;

    /* A bare table has only the pack's checksums. They also tell whether damage is the real reason
     * why a table did not open. */
    tcb_status checked = tcb_guard_check(pack->container->guard,
                                         tcb_block_check(member, 0, member->size, error), error);
    if (checked == TCB_OK)
        return status;
    tcb_close(*table);
    *table = NULL;
    return checked;
}

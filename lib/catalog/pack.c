#include "catalog/pack.h"

#include "tcbmap/catalog.h"

bool tcb_is_pack(const tcb_table *table)
{
    return tcb_is_container(table, TCB_TAG_PACK_DIRECTORY);
}

/* Leaves `copy` empty if there is no such extension. */
static tcb_status copy_extension(const tcb_table *table, int32_t tag, tcb_buffer *copy,
                                 tcb_error *error)
{
    tcb_block *block;
    TCB_TRY(tcb_table_extension(table, tag, &block, error));
    if (!block)
        return TCB_OK;
    TCB_TRY(tcb_buffer_append(copy, block->data, block->size, error));
    return tcb_block_check(block, 0, block->size, error);
}

static tcb_status read_directory(tcb_pack *pack, tcb_error *error)
{
    TCB_TRY(copy_extension(pack->container, TCB_TAG_PACK_DIRECTORY, &pack->names, error));
    const char *names = (const char *)pack->names.data;
    size_t size = pack->names.size;
    if (!size || names[size - 1])
        return TCB_FAIL(error, TCB_ERR_CORRUPT, "the pack's directory is cut short");

    const char *previous = "";
    for (size_t at = 0; at < size; at += strlen(previous) + 1) {
        if (strcmp(previous, names + at) >= 0)
            return TCB_FAIL(error, TCB_ERR_CORRUPT, "the pack's directory is out of order");
        if (++pack->count > TCB_MAX_PACKED_TABLES)
            return TCB_FAIL(error, TCB_ERR_LIMIT, "the pack is over the limit of %d tables",
                            TCB_MAX_PACKED_TABLES);
        previous = names + at;
    }
    return copy_extension(pack->container, TCB_TAG_PACK_SCHEMAS, &pack->schemas, error);
}

tcb_status tcb_pack_open(tcb_pack *pack, const tcb_location *where, const tcb_options *options,
                         tcb_error *error)
{
    tcb_options own = *options;
    own.schema = NULL;
    own.accept_102 = true; /* so that such a file is told what it is not */
    TCB_TRY(tcb_open_at(where, &own, TCB_OPEN_LISTS | TCB_OPEN_UNSIGNED, &pack->container, error));
    if (!tcb_is_pack(pack->container))
        return TCB_FAIL(error, TCB_ERR_TYPE, "this is a single table, not a folder or a pack");
    return tcb_guard_check(pack->container->guard, read_directory(pack, error), error);
}

void tcb_pack_close(tcb_pack *pack)
{
    tcb_close(pack->container);
    tcb_buffer_release(&pack->names);
    tcb_buffer_release(&pack->schemas);
}

tcb_status tcb_pack_member_block(const tcb_pack *pack, size_t index, tcb_block **block,
                                 tcb_error *error)
{
    int32_t tag = TCB_TAG_FIRST_PACK_MEMBER + (int32_t)index;
    TCB_TRY(tcb_table_extension(pack->container, tag, block, error));
    return *block ? TCB_OK : TCB_FAIL(error, TCB_ERR_CORRUPT, "the pack lists it but lacks it");
}

/* A pack that is opened while it is overwritten may still hold a table of the old one, which passes
 * its own checks until the writer gets there. The pack's checksums tell from the table's start. */
static tcb_status check_member_is_current(tcb_block *member, const tcb_table *table,
                                          tcb_error *error)
{
    const tcb_slot *sums = &table->slots[1];
    TCB_TRY(tcb_block_check(member, 0, (size_t)sums->offset + sums->descriptor.size, error));
    if (table->content_id && !table->header.encrypted &&
        tcb_load_u64(member->data + table->content_id_at) != table->content_id)
        return TCB_FAIL(error, TCB_ERR_STALE, "the pack was overwritten while it was opened");
    return TCB_OK;
}

tcb_status tcb_pack_open_member(const tcb_pack *pack, size_t index, const tcb_options *options,
                                tcb_table **table, tcb_error *error)
{
    tcb_block *member;
    TCB_TRY(tcb_pack_member_block(pack, index, &member, error));
    /* A signed pack vouches for its tables. In any other, each must be signed on its own. */
    tcb_options own = *options;
    if (pack->container->header.has_mac)
        own.mac_key = NULL;
    const tcb_location within = {.kind = TCB_AT_MEMORY,
                                 .bytes = member->data,
                                 .size = member->size,
                                 .parent = pack->container};
    tcb_status status = tcb_open_at(&within, &own, 0, table, error);
    if (status == TCB_OK && (*table)->extended)
        return tcb_guard_is_quiet(pack->container->guard)
                   ? TCB_OK
                   : tcb_guard_check(pack->container->guard,
                                     check_member_is_current(member, *table, error), error);

    /* A bare table has only the pack's checksums. They also tell whether damage is the real reason
     * why a table did not open. */
    tcb_status checked = tcb_block_check(member, 0, member->size, error);
    return tcb_guard_check(pack->container->guard, checked < 0 ? checked : status, error);
}

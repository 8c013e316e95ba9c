/* Applying the ROOT extension to a table: names, logical types, and where each checksum lies. */
#include "kernels/kernels.h"
#include "table/load.h"

static bool slot_is(const tcb_table *table, size_t index, int32_t tag)
{
    if (index >= table->header.descriptors)
        return false;
    const tcb_descriptor *descriptor = &table->slots[index].descriptor;
    return descriptor->tag == tag && tcb_is_extension(descriptor);
}

static tcb_status place_sums(tcb_table *table, tcb_error *error)
{
    uint64_t sums = 0;
    for (size_t i = 2; i < table->header.descriptors; i++) {
        table->slots[i].first_sum = (uint32_t)sums;
        sums += tcb_chunk_count(table->slots[i].descriptor.size, table->chunk_shift);
    }
    if (sums * TCB_CHECKSUM_SIZE != table->slots[1].descriptor.size)
        return TCB_FAIL_AT(error, TCB_ERR_CORRUPT, table->slots[1].offset,
                           "there is not one checksum for each chunk");
    return TCB_OK;
}

/* Names are copied, since mapped bytes can change. */
static tcb_status read_root_columns(tcb_table *table, tcb_root_reader *root, tcb_error *error)
{
    /* Each column takes more of ROOT than its name and a terminator. */
    char *names;
    TCB_TRY(tcb_arena_allocate(&table->arena, tcb_input_left(&root->in), &names, error));
    size_t used = 0;
    for (size_t i = 0; i < table->column_count; i++) {
        tcb_column *column = &table->columns[i];
        tcb_string name;
        TCB_TRY(
            tcb_root_read_column(root, &column->root, &column->type, &name, &table->arena, error));
        if (!name.size)
            continue;
        column->name = memcpy(names + used, name.data, name.size);
        if (memchr(column->name, '\0', name.size))
            return TCB_MALFORMED(&root->in, error, "a column name holds NUL");
        used += name.size;
        names[used++] = '\0';
    }
    if (!tcb_kernels()->is_utf8((const uint8_t *)names, used))
        return TCB_MALFORMED(&root->in, error, "a column name is not UTF-8, among those that end");
    return TCB_OK;
}

/* After this, every slice is known to lie within its extension. */
static tcb_status check_root_totals(const tcb_table *table, const tcb_root_reader *root,
                                    tcb_error *error)
{
    if (tcb_input_left(&root->in) && !tcb_slot_by_tag(table, TCB_TAG_FIRST_KEY_INDEX))
        return TCB_MALFORMED(&root->in, error, "the root extension goes on after the last column");
    for (unsigned kind = 0; kind < TCB_MIN(root->slice_kinds, TCB_SLICE_KINDS); kind++) {
        const tcb_slot *slot = tcb_slot_by_tag(table, tcb_slice_tag((tcb_slice_kind)kind));
        uint32_t size = slot && tcb_is_extension(&slot->descriptor) ? slot->descriptor.size : 0;
        if (root->slice_ends[kind] != size)
            return TCB_MALFORMED(&root->in, error,
                                 "an extension's slices differ in size from the root's count");
    }
    return TCB_OK;
}

tcb_status tcb_load_root(tcb_table *table, tcb_error *error)
{
    table->extended = slot_is(table, 0, TCB_TAG_ROOT);
    if (table->extended != slot_is(table, 1, TCB_TAG_SUMS))
        return TCB_FAIL_AT(error, TCB_ERR_CORRUPT, table->slots[0].offset,
                           "the descriptor of the %s extension is damaged, before the blocks",
                           table->extended ? "checksum" : "root");
    if (!table->extended)
        return TCB_OK;

    size_t start = (size_t)table->slots[0].offset, end = (size_t)table->slots[1].offset;
    const uint8_t *head;
    tcb_root_reader root;
    TCB_TRY(tcb_table_bytes(table, 0, end, &table->arena, &head, error));
    TCB_TRY(tcb_root_read_start(&root, &table->header, head, start, end, error));
    table->extension_version = root.version;
    table->chunk_shift = root.chunk_shift;
    table->content_id = root.content_id;
    table->content_id_at = start + TCB_CONTENT_ID_AT;
    TCB_TRY(place_sums(table, error));
    TCB_TRY(read_root_columns(table, &root, error));
    table->root = root.in;
    return check_root_totals(table, &root, error);
}

tcb_status tcb_check_content_id(tcb_table *table, tcb_error *error)
{
    if (!table->content_id || table->header.encrypted)
        return TCB_OK;
    const tcb_slot *sums = &table->slots[1];
    size_t size = (size_t)sums->offset;
    uint8_t *head;
    TCB_TRY(tcb_allocate(&table->heap, size, &head, error));
    memcpy(head, table->source.data, size);
    uint64_t hash = tcb_kernels()->checksum(table->source.data + size, sums->descriptor.size);
    uint64_t id =
        tcb_root_stamp(head, (size_t)table->slots[0].offset, size, table->header.version, hash);
    tcb_release(&table->heap, head, size);
    if (id == table->content_id)
        return TCB_OK;
    return TCB_FAIL_AT(error, TCB_ERR_CORRUPT, size,
                       "the file is damaged or being overwritten: its content id does not match "
                       "the checksums, which start");
}

/* The ROOT extension: the checksum of the head, the names, and where all other checksums lie. */
#include "kernels/kernels.h"
#include "table/load.h"

static bool slot_is(const tcb_table *table, size_t index, int32_t tag)
{
    if (index >= table->header.descriptors)
        return false;
    const tcb_descriptor *descriptor = &table->slots[index].descriptor;
    return descriptor->tag == tag && tcb_is_extension(descriptor);
}

/* The checksum leaves the nonce out because sealing sets it; until then it is zero. */
static bool has_stray_nonce(const tcb_table *table, const uint8_t *head)
{
    static const uint8_t zero[TCB_NONCE_SIZE];
    return table->header.version >= TCB_SINCE_SIGNED_HEADER && !table->header.encrypted &&
           memcmp(head + TCB_NONCE_AT, zero, sizeof zero) != 0;
}

/* Leaves `in` on what the root holds before its checksum. */
static tcb_status check_head(tcb_table *table, tcb_input *in, tcb_error *error)
{
    const tcb_slot *root = &table->slots[0];
    size_t end = (size_t)root->offset + root->descriptor.size;
    *in = (tcb_input){.size = end - TCB_CHECKSUM_SIZE, .at = (size_t)root->offset};
    TCB_TRY(tcb_table_bytes(table, 0, end, &table->arena, &in->data, error));
    if (root->descriptor.size < TCB_CHECKSUM_SIZE || has_stray_nonce(table, in->data) ||
        tcb_root_checksum(in->data, in->size, table->header.version) !=
            tcb_load_u64(in->data + in->size))
        return TCB_FAIL_AT(error, TCB_ERR_CORRUPT, end,
                           "checksum mismatch in the header, descriptors or names, which end");
    return TCB_OK;
}

static tcb_status place_sums(tcb_table *table, tcb_input *in, tcb_error *error)
{
    uint8_t shift;
    TCB_TRY(tcb_input_u8(in, &shift, error));
    if (shift < TCB_MIN_CHUNK_SHIFT || shift > TCB_MAX_CHUNK_SHIFT)
        return TCB_MALFORMED(in, error, "the chunk size is out of range");
    table->chunk_shift = shift;
    uint64_t sums = 0;
    for (size_t i = 2; i < table->header.descriptors; i++) {
        table->slots[i].first_sum = (uint32_t)sums;
        sums += tcb_chunk_count(table->slots[i].descriptor.size, shift);
    }
    if (sums * TCB_CHECKSUM_SIZE != table->slots[1].descriptor.size)
        return TCB_FAIL_AT(error, TCB_ERR_CORRUPT, table->slots[1].offset,
                           "there is not one checksum for each chunk");
    return TCB_OK;
}

/* Takes a column's entry, and adds its terminated name to `names`. */
static tcb_status read_root_entry(tcb_column *column, tcb_input *in, char **names, tcb_error *error)
{
    uint8_t logical;
    uint32_t size;
    const uint8_t *name;
    TCB_TRY(tcb_input_u8(in, &logical, error));
    TCB_TRY(tcb_input_count(in, &column->points_size, error));
    TCB_TRY(tcb_input_count(in, &column->outline_size, error));
    column->outline_at = (uint32_t)in->at;
    TCB_TRY(tcb_input_skip(in, column->outline_size, error));
    TCB_TRY(tcb_input_count(in, &size, error));
    TCB_TRY(tcb_input_take(in, size, &name, error));
    /* A logical type from a later release reads as the plain one. */
    if (column->type.element == TCB_BIGINT && logical <= TCB_TIMESPAN)
        column->type.logical = logical;
    if (!size)
        return TCB_OK;
    if (memchr(name, '\0', size))
        return TCB_MALFORMED(in, error, "a column name holds NUL");
    column->name = memcpy(*names, name, size);
    (*names)[size] = '\0';
    *names += size + 1;
    return TCB_OK;
}

static tcb_status read_root_entries(tcb_table *table, tcb_input *in, tcb_error *error)
{
    /* Names are copied, since mapped bytes can change. Each entry is longer than its name. */
    char *names;
    TCB_TRY(tcb_arena_allocate(&table->arena, tcb_input_left(in), &names, error));
    char *names_end = names;
    uint64_t points = 0;
    for (size_t i = 0; i < table->column_count; i++) {
        tcb_column *column = &table->columns[i];
        TCB_TRY(read_root_entry(column, in, &names_end, error));
        column->points_at = (uint32_t)points;
        points += column->points_size;
    }
    if (!tcb_kernels()->is_utf8((const uint8_t *)names, (size_t)(names_end - names)))
        return TCB_MALFORMED(in, error, "a column name is not UTF-8, among those that end");
    if (tcb_input_left(in) && !tcb_slot_by_tag(table, TCB_TAG_FIRST_KEY_INDEX))
        return TCB_MALFORMED(in, error, "the root extension goes on after the last column");
    table->root = *in;

    const tcb_slot *seek = tcb_slot_by_tag(table, TCB_TAG_SEEK);
    if (points != (seek && tcb_is_extension(&seek->descriptor) ? seek->descriptor.size : 0))
        return TCB_MALFORMED(in, error, "the seek points differ in size from the root's count");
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

    tcb_input in;
    uint8_t version;
    TCB_TRY(check_head(table, &in, error));
    TCB_TRY(tcb_input_u8(&in, &version, error));
    if (version != TCB_EXTENSION_VERSION)
        return TCB_FAIL(error, TCB_ERR_UNSUPPORTED,
                        "extension version %d is not supported (expected %d)", version,
                        TCB_EXTENSION_VERSION);
    TCB_TRY(place_sums(table, &in, error));
    return read_root_entries(table, &in, error);
}

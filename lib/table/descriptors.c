/* From the descriptors to slots and columns, with the checks that opening owes. */
#include <inttypes.h>
#include <stdlib.h>

#include "table/load.h"

enum { LONGEST_HEADER = TCB_SIGNED_HEADER_SIZE + 2 * TCB_COUNTER32_MAX_SIZE };

/* Lets `in` reach as far as `end`, if the table does. */
static tcb_status reach_head(tcb_table *table, uint64_t end, tcb_input *in, tcb_error *error)
{
    in->size = (size_t)TCB_MIN(end, table->source.size);
    return tcb_table_bytes(table, 0, in->size, &table->arena, &in->data, error);
}

static tcb_status read_slots(tcb_table *table, tcb_input *in, tcb_error *error)
{
    size_t count = table->header.descriptors;
    TCB_TRY(reach_head(table, in->at + count * TCB_DESCRIPTOR_MAX_SIZE, in, error));
    if (count > tcb_input_left(in) / TCB_DESCRIPTOR_MIN_SIZE)
        return TCB_MALFORMED(in, error, "the file is too short for the %zu descriptors", count);
    TCB_TRY(tcb_arena_allocate(&table->arena, count * (sizeof(tcb_slot) + sizeof(tcb_slot *)),
                               &table->slots, error));
    table->by_tag = (tcb_slot **)(table->slots + count);
    for (size_t i = 0; i < count; i++) {
        tcb_slot *slot = &table->slots[i];
        TCB_TRY(tcb_descriptor_read(in, table->header.version, &slot->descriptor, error));
        slot->first_sum = 0;
        atomic_init(&slot->extension, NULL);
    }
    return TCB_OK;
}

static tcb_status place_blocks(tcb_table *table, size_t start, tcb_error *error)
{
    uint64_t offset = start;
    for (size_t i = 0; i < table->header.descriptors; i++) {
        table->slots[i].offset = offset;
        offset += table->slots[i].descriptor.size;
    }
    if (offset == table->source.size)
        return TCB_OK;
    return TCB_FAIL_AT(error, TCB_ERR_CORRUPT, TCB_MIN(offset, table->source.size),
                       "the block lengths call for %" PRIu64 " bytes, but the file %s", offset,
                       offset > table->source.size ? "is cut short" : "goes on");
}

static int compare_slot_tags(const void *a, const void *b)
{
    int32_t first = (*(tcb_slot *const *)a)->descriptor.tag;
    int32_t second = (*(tcb_slot *const *)b)->descriptor.tag;
    return (first > second) - (first < second);
}

/* The first slot whose tag is not above the one before, or NULL. */
static const tcb_slot *first_out_of_order(tcb_slot *const *slots, size_t count)
{
    for (size_t i = 1; i < count; i++)
        if (slots[i]->descriptor.tag <= slots[i - 1]->descriptor.tag)
            return slots[i];
    return NULL;
}

/* Data, padding, key indexes and other extensions are interleaved in a file, but each ascends. */
enum { TAG_SERIES = 4 };

static int tag_series(const tcb_descriptor *descriptor)
{
    return tcb_is_extension(descriptor) + (descriptor->tag >= TCB_TAG_FIRST_PADDING) +
           (descriptor->tag >= TCB_TAG_FIRST_KEY_INDEX);
}

static tcb_status sort_tags(tcb_table *table, tcb_error *error)
{
    /* With the series taken in turn, nearly every file is sorted already. */
    size_t count = table->header.descriptors;
    size_t starts[TAG_SERIES + 1] = {0};
    for (size_t i = 0; i < count; i++)
        starts[tag_series(&table->slots[i].descriptor) + 1]++;
    for (size_t series = 1; series < TAG_SERIES; series++)
        starts[series] += starts[series - 1];
    for (size_t i = 0; i < count; i++)
        table->by_tag[starts[tag_series(&table->slots[i].descriptor)]++] = &table->slots[i];
    if (!first_out_of_order(table->by_tag, count))
        return TCB_OK;
    qsort(table->by_tag, count, sizeof(tcb_slot *), compare_slot_tags);
    const tcb_slot *repeated = first_out_of_order(table->by_tag, count);
    if (!repeated)
        return TCB_OK;
    tcb_error_set(error, TCB_ERR_CORRUPT, repeated->offset,
                  "its tag is used twice, once for the block");
    tcb_error_blame(error, repeated->descriptor.tag, NULL);
    return TCB_ERR_CORRUPT;
}

tcb_slot *tcb_slot_by_tag(const tcb_table *table, int32_t tag)
{
    tcb_slot **found = table->by_tag;
    size_t span = table->header.descriptors;
    for (; span > 1; span -= span / 2)
        found += found[span / 2]->descriptor.tag <= tag ? span / 2 : 0;
    return span && (*found)->descriptor.tag == tag ? *found : NULL;
}

/* By hand, because snprintf would cost more than all the rest of opening a column. */
static void write_default_name(char *name, int32_t tag)
{
    size_t digits = 0;
    for (int32_t rest = tag; rest; rest /= 10)
        digits++;
    name[0] = 'c';
    for (; digits; tag /= 10)
        name[digits--] = (char)('0' + tag % 10);
}

/* For a column whose type is set. */
static void init_column(tcb_column *column, tcb_column *owner, tcb_table *table,
                        const tcb_slot *slot)
{
    column->ctype = tcb_element_ctype(column->type.element);
    column->table = table;
    column->slot = slot;
    column->owner = owner;
    column->arena.heap = &table->heap;
}

/* Counts an unknown kind too, which only wastes a handle. */
static bool may_be_array(const tcb_descriptor *descriptor)
{
    return descriptor->wire >> TCB_WIRE_KIND_SHIFT & 3;
}

static tcb_status create_columns(tcb_table *table, tcb_error *error)
{
    const tcb_slot *end = table->slots + table->header.descriptors;
    size_t data = 0;
    size_t arrays = 0;
    for (const tcb_slot *slot = table->slots; slot < end; slot++) {
        data += !tcb_is_extension(&slot->descriptor);
        arrays += may_be_array(&slot->descriptor);
    }
    TCB_TRY(tcb_arena_allocate_zeroed(&table->arena, (data + arrays) * sizeof(tcb_column),
                                      &table->columns, error));

    tcb_column *spare = table->columns + data;
    for (tcb_slot *slot = table->slots; slot < end; slot++) {
        if (tcb_is_extension(&slot->descriptor))
            continue;
        tcb_column *column = slot->column = &table->columns[table->column_count++];
        const tcb_type *type = &column->type;
        tcb_descriptor_type(&slot->descriptor, table->header.version, &column->type);
        init_column(column, column, table, slot);
        write_default_name(column->default_name, slot->descriptor.tag);
        if (type->array) {
            column->elements = spare++;
            column->elements->type =
                (tcb_type){.element = type->element, .nullable = type->element_nullable};
            init_column(column->elements, column, table, slot);
        }
        if (type->element != TCB_UNKNOWN && slot->descriptor.encoding == TCB_RAW &&
            slot->descriptor.size < table->header.rows)
            return tcb_blame(column,
                             TCB_FAIL_AT(error, TCB_ERR_CORRUPT, slot->offset,
                                         "%" PRIu32 " rows cannot fit in the RAW block",
                                         table->header.rows),
                             error);
    }
    return TCB_OK;
}

tcb_status tcb_load_descriptors(tcb_table *table, size_t at, tcb_error *error)
{
    tcb_input in = {.at = at};
    TCB_TRY(reach_head(table, LONGEST_HEADER, &in, error));
    TCB_TRY(tcb_header_read_rest(&in, &table->header, error));
    TCB_TRY(read_slots(table, &in, error));
    TCB_TRY(place_blocks(table, in.at, error));
    TCB_TRY(sort_tags(table, error));
    return create_columns(table, error);
}

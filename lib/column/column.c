#include "column/column.h"

#include "codec/seek_store.h"
#include "tcbmap/array.h"
#include "tcbmap/column.h"

static tcb_status start_parser(tcb_column *column, tcb_parser *parser, tcb_error *error)
{
    parser->version = column->table->header.version;
    parser->arena = &column->plan_arena;
    parser->outline = NULL;
    parser->stored = (tcb_shortcuts){.outline = tcb_column_outline(column)};
    tcb_slice points = column->root.slices[TCB_SLICE_SEEK];
    if (!points.size)
        return TCB_OK;
    /* Opening checked that the extension is there and holds this part. */
    tcb_block *home;
    TCB_TRY(tcb_table_extension(column->table, TCB_TAG_SEEK, &home, error));
    return tcb_seek_load(home, (tcb_range){points.at, points.size}, &parser->stored, error);
}

static tcb_status locate_bitmaps(tcb_column *column, tcb_parser *parser, tcb_error *error)
{
    const tcb_table *table = column->table;
    tcb_plan *plan;
    TCB_TRY(tcb_arena_allocate_zeroed(parser->arena, sizeof *plan, &plan, error));
    TCB_TRY(tcb_table_block(table, column->slot, parser->arena, &plan->block, error));
    TCB_TRY(tcb_plan_bitmaps(plan, &column->slot->descriptor, table->header.rows, parser, error));
    column->plan = plan;
    if (column->elements)
        atomic_store_explicit(&column->elements->presence, &plan->array->element_bitmap,
                              memory_order_release);
    atomic_store_explicit(&column->presence, &plan->row_bitmap, memory_order_release);
    return TCB_OK;
}

static tcb_status locate_values(tcb_column *column, tcb_parser *parser, tcb_error *error)
{
    tcb_values *values = &column->plan->values;
    TCB_TRY(tcb_plan_values(column->plan, parser, error));
    if (values->dictionary)
        atomic_fetch_add(&column->table->decoded_bytes,
                         tcb_dictionary_decoded_size(values->dictionary));
    tcb_column *holder = tcb_value_holder(column);
    const tcb_bitmap *bitmap = tcb_column_presence(holder);
    if (bitmap->stored && bitmap->bytes.encoding == TCB_RAW)
        holder->raw_presence = values->block->data + bitmap->bytes.start;
    holder->address = tcb_address_of(values);
    atomic_store_explicit(&holder->values, values, memory_order_release);
    return TCB_OK;
}

typedef tcb_status plan_step(tcb_column *column, tcb_parser *parser, tcb_error *error);

static tcb_status take_step(plan_step *step, tcb_column *column, tcb_parser *parser,
                            tcb_error *error)
{
    tcb_arena before = column->plan_arena;
    tcb_status status = step(column, parser, error);
    if (status < 0)
        tcb_arena_rewind(&column->plan_arena, before);
    return status;
}

static bool has_values(tcb_column *owner)
{
    return atomic_load_explicit(&tcb_value_holder(owner)->values, memory_order_acquire);
}

static tcb_status make_plan(tcb_column *owner, bool whole, tcb_error *error)
{
    tcb_parser parser;
    TCB_TRY(start_parser(owner, &parser, error));
    tcb_status status = TCB_OK;
    tcb_lock_acquire(&owner->plan_lock);
    if (!owner->plan)
        status = take_step(locate_bitmaps, owner, &parser, error);
    if (status == TCB_OK && whole && !has_values(owner))
        status = take_step(locate_values, owner, &parser, error);
    tcb_lock_release(&owner->plan_lock);
    return status;
}

tcb_status tcb_column_plan(const tcb_column *column, tcb_plan **plan, tcb_error *error)
{
    if (!has_values(column->owner))
        TCB_TRY(make_plan(column->owner, true, error));
    *plan = column->owner->plan;
    return TCB_OK;
}

tcb_status tcb_column_bitmap(const tcb_column *column, tcb_bitmap **bitmap, size_t *length,
                             tcb_error *error)
{
    *length = column->table->header.rows;
    if (column->owner != column) {
        tcb_plan *plan;
        TCB_TRY(tcb_column_plan(column, &plan, error));
        *length = plan->values.count;
    } else if (!tcb_column_presence(column)) {
        TCB_TRY(make_plan(column->owner, false, error));
    }
    *bitmap = tcb_column_presence(column);
    return TCB_OK;
}

tcb_status tcb_column_values(const tcb_column *column, tcb_ctype as, tcb_values **values,
                             tcb_error *error)
{
    /* For an unknown element, planning has the better message. */
    tcb_type type = column->type;
    if ((type.array || as != column->ctype) && type.element != TCB_UNKNOWN &&
        (type.array || !tcb_reads_as(type.element, as)))
        return TCB_FAIL(error, TCB_ERR_TYPE, "%s cannot be read as %s%s", tcb_type_name(type).text,
                        tcb_ctype_name(as), type.array ? "; read its elements instead" : "");
    tcb_plan *plan;
    TCB_TRY(tcb_column_plan(column, &plan, error));
    *values = &plan->values;
    return TCB_OK;
}

tcb_status tcb_check_range(const tcb_column *column, size_t first, size_t count, size_t length,
                           tcb_error *error)
{
    if (TCB_LIKELY(tcb_within(first, count, length)))
        return TCB_OK;
    const char *item = column->owner == column ? "row" : "element";
    if (count == 1)
        return TCB_FAIL(error, TCB_ERR_RANGE, "%s %zu is out of range; there are %zu", item, first,
                        length);
    return TCB_FAIL(error, TCB_ERR_RANGE, "%zu %ss from %zu are out of range; there are %zu", count,
                    item, first, length);
}

const tcb_table *tcb_column_table(const tcb_column *column)
{
    return column->table;
}

const tcb_column *tcb_column_elements(const tcb_column *column)
{
    return column->elements;
}

int32_t tcb_column_tag(const tcb_column *column)
{
    return column->slot->descriptor.tag;
}

tcb_type tcb_column_type(const tcb_column *column)
{
    tcb_type type = column->type;
    type.logical = column->owner->type.logical;
    return type;
}

const char *tcb_column_name(const tcb_column *column)
{
    return column->owner->name ? column->owner->name : column->owner->default_name;
}

bool tcb_column_has_name(const tcb_column *column)
{
    return column->owner->name;
}

tcb_range tcb_column_extent(const tcb_column *column)
{
    return (tcb_range){(size_t)column->slot->offset, column->slot->descriptor.size};
}

tcb_status tcb_column_length(const tcb_column *column, size_t *length, tcb_error *error)
{
    *length = column->table->header.rows;
    if (column->owner == column)
        return TCB_OK;
    tcb_bitmap *bitmap;
    return tcb_blame(column, tcb_column_bitmap(column, &bitmap, length, error), error);
}

static const char *bitmap_encoding(const tcb_bitmap *bitmap)
{
    return bitmap->stored ? tcb_encoding_name(bitmap->bytes.encoding) : NULL;
}

tcb_status tcb_column_encodings(const tcb_column *column, tcb_encodings *encodings,
                                tcb_error *error)
{
    unsigned declared = column->slot->descriptor.encoding;
    *encodings = (tcb_encodings){
        .block = declared < TCB_ENCODING_COUNT ? tcb_encoding_name(declared) : "unknown"};
    tcb_plan *plan;
    TCB_TRY(tcb_blame(column, tcb_column_plan(column, &plan, error), error));
    const tcb_values *values = &plan->values;
    if (plan->encoding == TCB_ARRAY)
        encodings->elements = tcb_encoding_name(values->encoding);
    if (values->encoding == TCB_WHOLE)
        encodings->inner = tcb_encoding_name(values->inner);
    if (values->encoding == TCB_BITPACK)
        encodings->inner = tcb_encoding_name(values->packed.bytes.encoding);
    encodings->row_bitmap = bitmap_encoding(&plan->row_bitmap);
    const tcb_array_plan *array = plan->array;
    if (array)
        encodings->element_bitmap = bitmap_encoding(&array->element_bitmap);
    if (array && array->rows.has_lengths)
        encodings->lengths = tcb_encoding_name(array->rows.offsets.runs ? TCB_RLE : TCB_RAW);
    return TCB_OK;
}

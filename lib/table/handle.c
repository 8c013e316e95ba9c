/* What a handle tells without reading its block. NULL has no table, tag, name or known type. */
#include "table/handle.h"

#include "format/types.h"
#include "tcbmap/array.h"

void tcb_declare_columns(tcb_table *table)
{
    for (size_t i = 0; i < table->column_count; i++) {
        tcb_column *column = &table->columns[i];
        if (column->type.logical != TCB_BYTES)
            continue;
        column->type = tcb_declared_type(column->type);
        column->ctype = tcb_element_ctype(column->type.element);
        if (!column->type.array)
            column->elements = NULL;
    }
}

static void release_kept_parts(const tcb_column *column)
{
    if (column && column->kept)
        tcb_arena_release(&column->kept->arena);
}

void tcb_release_columns(tcb_table *table)
{
    for (size_t i = 0; i < table->column_count; i++) {
        tcb_column *column = &table->columns[i];
        release_kept_parts(column);
        release_kept_parts(column->elements);
        tcb_arena_release(&column->arena);
    }
}

const tcb_table *tcb_column_table(const tcb_column *column)
{
    return column ? column->table : NULL;
}

const tcb_column *tcb_column_elements(const tcb_column *column)
{
    return column ? column->elements : NULL;
}

int32_t tcb_column_tag(const tcb_column *column)
{
    return column ? column->slot->descriptor.tag : 0;
}

tcb_type tcb_column_type(const tcb_column *column)
{
    if (!column)
        return (tcb_type){.element = TCB_UNKNOWN};
    tcb_type type = column->owner->type;
    if (column != column->owner) {
        type.nullable = type.element_nullable;
        type.array = type.element_nullable = false;
        type.fixed_length = 0;
    }
    return type;
}

const char *tcb_column_name(const tcb_column *column)
{
    if (!column)
        return "";
    return column->owner->name ? column->owner->name : column->owner->default_name;
}

bool tcb_column_has_name(const tcb_column *column)
{
    return column && column->owner->name;
}

tcb_range tcb_column_extent(const tcb_column *column)
{
    if (!column)
        return (tcb_range){0};
    return (tcb_range){(size_t)column->slot->offset, column->slot->descriptor.size};
}

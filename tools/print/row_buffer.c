#include "print/row_buffer.h"

#include <stdlib.h>

#include "base/compiler.h"
#include "cli/report.h"

void row_buffer_open(row_buffer *cells, const tcb_column *column, size_t capacity)
{
    tcb_type type = tcb_column_type(column);
    size_t width = type.array ? sizeof(tcb_range) : tcb_ctype_size(tcb_element_ctype(type.element));
    *cells = (row_buffer){
        .column = column,
        .type = type,
        .capacity = capacity,
        .width = width,
        .values = allocate(capacity, width),
        .presence = type.nullable ? allocate(capacity / 8 + 1, 1) : NULL,
        .offsets = type.array ? allocate(capacity + 1, sizeof(int32_t)) : NULL,
    };
}

void row_buffer_close(row_buffer *cells)
{
    free(cells->values);
    free(cells->presence);
    free(cells->offsets);
}

tcb_status row_buffer_read(row_buffer *cells, tcb_range rows, tcb_error *error)
{
    cells->rows = rows;
    if (!cells->type.array)
        return tcb_read(cells->column, tcb_element_ctype(cells->type.element), rows.first,
                        rows.count, cells->values, cells->presence, error);
    int32_t *offsets = cells->offsets;
    tcb_status status =
        tcb_read_offsets(cells->column, rows.first, rows.count, offsets, cells->presence, error);
    tcb_range *arrays = cells->values;
    for (size_t i = 0; status >= 0 && i < rows.count; i++)
        arrays[i] = (tcb_range){(size_t)offsets[i], (size_t)(offsets[i + 1] - offsets[i])};
    return status;
}

tcb_status row_buffer_gather(row_buffer *cells, const uint32_t *rows, size_t count,
                             tcb_error *error)
{
    if (cells->type.array)
        return tcb_gather_arrays(cells->column, rows, count, cells->values, cells->presence, error);
    return tcb_gather(cells->column, tcb_element_ctype(cells->type.element), rows, count,
                      cells->values, cells->presence, error);
}

void row_buffer_prefetch_text(const row_buffer *cells, size_t count)
{
    const tcb_string *strings = cells->values;
    if (cells->type.element == TCB_STRING && !cells->type.array)
        for (size_t i = 0; i < count; i++)
            TCB_PREFETCH_TO_L2(strings[i].data);
}

#include "diff/cells.h"

#include <stdlib.h>

#include "print/quoting.h"

static bool present_or_exit(tcb_status status, const table_source *source, const tcb_error *error)
{
    if (succeeded(status, source->label, error))
        return status == TCB_OK;
    if (status != TCB_ERR_STALE)
        flush_output();
    exit(EXIT_TROUBLE);
}

void require_current(const table_source *source)
{
    tcb_error error;
    for (size_t i = 0; i < tcb_dataset_part_count(source->dataset); i++)
        (void)present_or_exit(tcb_check_current(tcb_dataset_part(source->dataset, i), &error),
                              source, &error);
}

/* The column in the part that holds `row`, and the rows of that part. */
static const tcb_column *locate(const table_source *source, const tcb_column *column, size_t row,
                                tcb_range *part_rows)
{
    size_t part;
    size_t within;
    tcb_error error;
    (void)present_or_exit(tcb_dataset_locate(source->dataset, row, &part, &within, &error), source,
                          &error);
    const tcb_table *table = tcb_dataset_part(source->dataset, part);
    *part_rows = (tcb_range){row - within, tcb_row_count(table)};
    return part ? tcb_column_by_tag(table, tcb_column_tag(column)) : column;
}

static bool put_scalar(output *out, const table_source *source, const tcb_column *column,
                       size_t row)
{
    tcb_type type = tcb_column_type(column);
    tcb_value value;
    tcb_error error;
    bool present = present_or_exit(
        tcb_get(column, tcb_element_ctype(type.element), row, &value, &error), source, &error);
    put_json_value(out, type, present ? &value : NULL, (quoting){.terminal = true});
    return present;
}

bool put_cell(output *out, const table_source *source, const tcb_column *column, size_t row)
{
    tcb_range part_rows;
    column = locate(source, column, row, &part_rows);
    row -= part_rows.first;
    const tcb_column *elements = tcb_column_elements(column);
    if (!elements)
        return put_scalar(out, source, column, row);
    tcb_range range;
    tcb_error error;
    if (!present_or_exit(tcb_get_array(column, row, &range, &error), source, &error)) {
        put_text(out, "null");
        return false;
    }
    uint64_t limit = tcb_table_describe(source->table).memory_limit;
    put_char(out, '[');
    for (size_t i = 0; i < range.count; i++) {
        if (range.count > limit / sizeof(tcb_value) || out->size > limit) {
            report(source->label,
                   "row %zu of \"%s\" is too long to compare; --memory-limit sets "
                   "the limit",
                   row, tcb_column_name(column));
            exit(EXIT_TROUBLE);
        }
        if (i)
            put_char(out, ',');
        (void)put_scalar(out, source, elements, range.first + i);
    }
    put_char(out, ']');
    return true;
}

static bool is_plain_scalar(tcb_type type)
{
    return !type.array && type.logical == TCB_PLAIN;
}

/* A column that was widened without loss, as from int to double, keeps its values. */
static bool find_common_ctype(column_pair pair, tcb_ctype *as)
{
    tcb_type types[SIDES];
    for (int side = OLD; side < SIDES; side++) {
        types[side] = tcb_column_type(pair.columns[side]);
        types[side].nullable = false;
    }
    *as = tcb_element_ctype(types[OLD].element);
    if (!is_plain_scalar(types[OLD]) || !is_plain_scalar(types[NEW]))
        return !types[OLD].array &&
               strcmp(tcb_type_name(types[OLD]).text, tcb_type_name(types[NEW]).text) == 0;
    if (!tcb_reads_as(types[NEW].element, *as))
        *as = tcb_element_ctype(types[NEW].element);
    return tcb_reads_as(types[OLD].element, *as);
}

cell_batch *batch_open(const table_source *source, column_pair pair, int side)
{
    cell_batch *batch = allocate(1, sizeof *batch);
    batch->source = source;
    batch->column = pair.columns[side];
    batch->as_text = !find_common_ctype(pair, &batch->as);
    batch->width = tcb_ctype_size(batch->as);
    return batch;
}

void batch_close(cell_batch *batch)
{
    free(batch->text.data);
    free(batch);
}

void batch_load(cell_batch *batch, const uint32_t *rows, size_t count)
{
    batch->rows = rows;
    /* Each turn gathers the neighbours in the list that lie in one part. */
    for (size_t done = 0, taken; done < count && !batch->as_text; done += taken) {
        tcb_range part;
        const tcb_column *column = locate(batch->source, batch->column, rows[done], &part);
        uint32_t within[CELL_BATCH_ROWS];
        for (taken = 0; done + taken < count && rows[done + taken] - part.first < part.count;
             taken++)
            within[taken] = (uint32_t)(rows[done + taken] - part.first);
        uint8_t presence[CELL_BATCH_ROWS / 8];
        tcb_error error;
        (void)present_or_exit(tcb_gather(column, batch->as, within, taken,
                                         (char *)batch->values + done * batch->width, presence,
                                         &error),
                              batch->source, &error);
        for (size_t i = 0; i < taken; i++)
            batch->present[done + i] = tcb_bit(presence, i);
    }
}

tcb_string batch_cell(cell_batch *batch, size_t index)
{
    const tcb_string absent = {NULL, 0};
    if (batch->as_text) {
        batch->text.size = 0;
        bool present = put_cell(&batch->text, batch->source, batch->column, batch->rows[index]);
        return present ? output_text(&batch->text) : absent;
    }
    if (!batch->present[index])
        return absent;
    tcb_string cell = {(const char *)batch->values + index * batch->width, batch->width};
    if (batch->as == TCB_AS_STRING)
        memcpy(&cell, cell.data, sizeof cell);
    return cell;
}

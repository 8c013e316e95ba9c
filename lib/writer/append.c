#include "writer/append.h"

#include <inttypes.h>

#include "kernels/kernels.h"

/* What absent rows and elements are appended from. */
enum { ABSENT_STEP = 512 };
static const tcb_value no_values[ABSENT_STEP];
static const int32_t no_offsets[ABSENT_STEP + 1];
static const uint8_t none_present[ABSENT_STEP / 8];

static tcb_status check_batch_size(uint64_t count, const char *items, tcb_error *error)
{
    if (count > TCB_MAX_ROWS)
        return TCB_FAIL(error, TCB_ERR_LIMIT, "one append is over the limit of %d %s", TCB_MAX_ROWS,
                        items);
    return TCB_OK;
}

static tcb_status fail_absent(const tcb_writer_column *column, const char *item, uint64_t index,
                              tcb_error *error)
{
    return TCB_FAIL(error, TCB_ERR_TYPE, "%s %" PRIu64 " is absent, which %s does not allow", item,
                    index, tcb_type_name(column->field.type).text);
}

static tcb_status add_row_presence(tcb_writer_column *column, const tcb_new_rows *batch,
                                   tcb_error *error)
{
    tcb_column_rows *rows = &column->rows;
    if (rows->type.nullable)
        return tcb_bit_list_append(&rows->row_bits, batch->presence, 0, batch->count, error);
    size_t absent =
        batch->presence ? tcb_kernels()->find_bit(batch->presence, batch->count, false) : SIZE_MAX;
    return absent < batch->count ? fail_absent(column, "row", rows->count + absent, error) : TCB_OK;
}

/* Adds scalars or elements. */
static tcb_status add_values(tcb_writer_column *column, const void *values, const uint8_t *presence,
                             size_t first, size_t count, tcb_error *error)
{
    tcb_column_rows *rows = &column->rows;
    size_t bad;
    tcb_status status = tcb_check_values(rows->type, values, presence, first, count, &bad, error);
    if (status < 0) {
        tcb_error_prefix(error, "%s %" PRIu64, rows->type.array ? "element" : "row",
                         rows->values.end.count + (bad - first));
        return status;
    }
    if (rows->type.element_nullable)
        TCB_TRY(tcb_bit_list_append(&rows->element_bits, presence, first, count, error));
    return tcb_list_append(&rows->values, values, presence, first, count, error);
}

/* An absent row of a fixed array still has its elements, all empty and absent. */
static tcb_status add_absent_elements(tcb_writer_column *column, size_t count, tcb_error *error)
{
    for (size_t done = 0; done < count; done += ABSENT_STEP)
        TCB_TRY(add_values(column, no_values, none_present, 0, TCB_MIN(count - done, ABSENT_STEP),
                           error));
    return TCB_OK;
}

static tcb_status check_present_array(const tcb_writer_column *column, const tcb_new_rows *batch,
                                      size_t index, tcb_error *error)
{
    tcb_type type = column->field.type;
    uint64_t row = column->rows.count + index;
    int32_t first = batch->offsets[index], end = batch->offsets[index + 1];
    if (first < 0 || end < first)
        return TCB_FAIL(error, TCB_ERR_ARGUMENT,
                        "the offsets of row %" PRIu64 " are negative or decrease", row);
    if (type.fixed_length && (uint32_t)(end - first) != type.fixed_length)
        return TCB_FAIL(error, TCB_ERR_TYPE,
                        "row %" PRIu64 " has %" PRId32 " elements, so it is no %s", row,
                        end - first, tcb_type_name(type).text);
    for (int32_t i = first; batch->element_presence && !type.element_nullable && i < end; i++)
        if (!tcb_bit(batch->element_presence, (size_t)i))
            return fail_absent(column, "an element of row", row, error);
    return TCB_OK;
}

static tcb_status add_lengths(tcb_writer_column *column, const tcb_new_rows *batch,
                              tcb_error *error)
{
    int32_t lengths[TCB_FRAME_VALUES];
    for (size_t first = 0; first < batch->count; first += TCB_FRAME_VALUES) {
        size_t count = TCB_MIN(batch->count - first, TCB_FRAME_VALUES);
        for (size_t row = first; row < first + count; row++) {
            bool present = tcb_bit(batch->presence, row);
            if (present)
                TCB_TRY(check_present_array(column, batch, row, error));
            lengths[row - first] = present ? batch->offsets[row + 1] - batch->offsets[row] : 0;
        }
        if (!column->rows.type.fixed_length)
            TCB_TRY(tcb_list_append(&column->rows.lengths, lengths, NULL, 0, count, error));
    }
    return TCB_OK;
}

/* The elements of neighbouring present rows go in together. */
static tcb_status add_arrays(tcb_writer_column *column, const tcb_new_rows *batch, tcb_error *error)
{
    TCB_TRY(add_lengths(column, batch, error));
    for (size_t row = 0; row < batch->count; row++) {
        size_t start = row;
        while (row < batch->count && tcb_bit(batch->presence, row))
            row++;
        if (row > start) {
            /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): arrays come with offsets. */
            size_t first = (size_t)batch->offsets[start];
            TCB_TRY(add_values(column, batch->values, batch->element_presence, first,
                               (size_t)batch->offsets[row] - first, error));
        }
        if (row < batch->count)
            TCB_TRY(add_absent_elements(column, column->rows.type.fixed_length, error));
    }
    return TCB_OK;
}

tcb_status tcb_add_batch(tcb_writer_column *column, const tcb_new_rows *batch, tcb_error *error)
{
    TCB_TRY(check_batch_size(batch->count, "rows", error));
    TCB_TRY(add_row_presence(column, batch, error));
    TCB_TRY(column->rows.type.array
                ? add_arrays(column, batch, error)
                : add_values(column, batch->values, batch->presence, 0, batch->count, error));
    column->rows.count += batch->count;
    return TCB_OK;
}

tcb_status tcb_add_array_row(tcb_writer_column *column, int32_t length, tcb_error *error)
{
    const tcb_new_rows row = {.count = 1, .offsets = (const int32_t[]){0, length}};
    TCB_TRY(add_row_presence(column, &row, error));
    TCB_TRY(add_lengths(column, &row, error));
    column->rows.count++;
    return TCB_OK;
}

tcb_status tcb_add_elements(tcb_writer_column *column, const void *values, const uint8_t *presence,
                            size_t count, tcb_error *error)
{
    if (!column->rows.type.element_nullable &&
        tcb_kernels()->find_bit(presence, count, false) < count)
        return fail_absent(column, "an element of row", column->rows.count - 1, error);
    return add_values(column, values, presence, 0, count, error);
}

tcb_status tcb_begin_append(tcb_writer_column *column, uint64_t rows, uint64_t values,
                            tcb_error *error)
{
    column->saved_count = column->rows.count;
    column->saved_row_bits = column->rows.row_bits.end;
    column->saved_element_bits = column->rows.element_bits.end;
    tcb_status status = tcb_list_save(&column->rows.lengths, rows, error);
    if (status == TCB_OK)
        status = tcb_list_save(&column->rows.values, values, error);
    return tcb_blame_field(&column->field, status, error);
}

static void undo_append(tcb_writer_column *column)
{
    column->rows.count = column->saved_count;
    tcb_bit_list_rewind(&column->rows.row_bits, column->saved_row_bits);
    tcb_bit_list_rewind(&column->rows.element_bits, column->saved_element_bits);
    tcb_list_undo(&column->rows.lengths);
    tcb_list_undo(&column->rows.values);
}

tcb_status tcb_end_append(tcb_writer_column *column, tcb_status status, tcb_error *error)
{
    if (status < 0)
        undo_append(column);
    return tcb_blame_field(&column->field, status, error);
}

/* The number of values that a batch adds. Past a frame of rows it is just the rows, since callers
 * ask only whether the batch is small. */
static uint64_t most_values_in(tcb_type type, const tcb_new_rows *batch)
{
    if (!type.array || batch->count > TCB_FRAME_VALUES)
        return batch->count;
    uint64_t count = (uint64_t)batch->count * type.fixed_length;
    for (size_t row = 0; !type.fixed_length && row < batch->count; row++)
        if (tcb_bit(batch->presence, row))
            count += (uint32_t)batch->offsets[row + 1] - (uint32_t)batch->offsets[row];
    return count;
}

static tcb_status append_batch(tcb_writer_column *column, const tcb_new_rows *batch,
                               tcb_error *error)
{
    TCB_TRY(
        tcb_begin_append(column, batch->count, most_values_in(column->field.type, batch), error));
    return tcb_end_append(column, tcb_add_batch(column, batch, error), error);
}

static tcb_status append_typed(tcb_writer *writer, size_t number, tcb_ctype as, bool arrays,
                               const tcb_new_rows *batch, tcb_error *error)
{
    tcb_writer_column *column;
    TCB_TRY(tcb_find_writer_column(writer, number, &column, error));
    tcb_type type = column->field.type;
    if (as == tcb_element_ctype(type.element) && arrays == type.array)
        return append_batch(column, batch, error);
    tcb_status status =
        TCB_FAIL(error, TCB_ERR_TYPE, "%s cannot be appended as %s%s", tcb_type_name(type).text,
                 arrays ? "arrays of " : "", tcb_ctype_name(as));
    return tcb_blame_field(&column->field, status, error);
}

tcb_status tcb_append(tcb_writer *writer, size_t column, tcb_ctype as, const void *values,
                      size_t count, const uint8_t *presence, tcb_error *error)
{
    tcb_new_rows batch = {.count = count, .presence = presence, .values = values};
    return append_typed(writer, column, as, false, &batch, error);
}

tcb_status tcb_append_arrays(tcb_writer *writer, size_t column, tcb_ctype as,
                             const int32_t *offsets, size_t count, const uint8_t *presence,
                             const void *elements, const uint8_t *element_presence,
                             tcb_error *error)
{
    tcb_new_rows batch = {count, presence, elements, offsets, element_presence};
    return append_typed(writer, column, as, true, &batch, error);
}

static tcb_new_rows absent_batch(size_t count)
{
    return (tcb_new_rows){count, none_present, no_values, no_offsets, NULL};
}

static tcb_status add_absent_rows(tcb_writer_column *column, size_t count, tcb_error *error)
{
    TCB_TRY(check_batch_size(count, "rows", error));
    for (size_t done = 0; done < count; done += ABSENT_STEP) {
        tcb_new_rows batch = absent_batch(TCB_MIN(count - done, ABSENT_STEP));
        TCB_TRY(tcb_add_batch(column, &batch, error));
    }
    return TCB_OK;
}

tcb_status tcb_append_absent(tcb_writer *writer, size_t column, size_t count, tcb_error *error)
{
    tcb_writer_column *found;
    TCB_TRY(tcb_find_writer_column(writer, column, &found, error));
    uint64_t values = tcb_size_mul(count, TCB_MAX(found->field.type.fixed_length, 1));
    TCB_TRY(tcb_begin_append(found, count, values, error));
    return tcb_end_append(found, add_absent_rows(found, count, error), error);
}

static tcb_status append_cell(tcb_writer_column *column, const tcb_cell *cell, tcb_error *error)
{
    size_t length = cell->values && column->field.type.array ? cell->count : 0;
    TCB_TRY(tcb_blame_field(&column->field, check_batch_size(length, "elements", error), error));
    const int32_t offsets[] = {0, (int32_t)length};
    tcb_new_rows batch =
        cell->values ? (tcb_new_rows){1, NULL, cell->values, offsets, cell->element_presence}
                     : absent_batch(1);
    return append_batch(column, &batch, error);
}

tcb_status tcb_append_row(tcb_writer *writer, const tcb_cell *cells, size_t count, tcb_error *error)
{
    if (count != tcb_writer_column_count(writer))
        return TCB_FAIL(error, TCB_ERR_ARGUMENT, "the row has %zu cells for %zu columns", count,
                        tcb_writer_column_count(writer));
    writer->rows_without_columns += !count;
    for (size_t i = 0; i < count; i++) {
        tcb_status status = append_cell(&tcb_writer_columns(writer)[i], &cells[i], error);
        if (status < 0) {
            while (i--)
                undo_append(&tcb_writer_columns(writer)[i]);
            return status;
        }
    }
    return TCB_OK;
}

#include "writer/append.h"

#include <inttypes.h>

#include "kernels/kernels.h"

static tcb_status check_room(size_t held, uint64_t more, const char *items, tcb_error *error)
{
    if (!tcb_within(held, more, TCB_MAX_ROWS))
        return TCB_FAIL(error, TCB_ERR_LIMIT, "over the format's limit of %d %s", TCB_MAX_ROWS,
                        items);
    return TCB_OK;
}

static tcb_status fail_absent(const tcb_draft *draft, const char *item, size_t index,
                              tcb_error *error)
{
    return TCB_FAIL(error, TCB_ERR_TYPE, "%s %zu is absent, which %s does not allow", item, index,
                    tcb_type_name(draft->field.type).text);
}

static tcb_status add_row_presence(tcb_draft *draft, const tcb_batch *batch, tcb_error *error)
{
    tcb_block_rows *rows = &draft->rows;
    if (rows->type.nullable)
        return tcb_bit_list_append(&rows->row_bits, batch->presence, 0, batch->count, error);
    size_t absent =
        batch->presence ? tcb_kernels()->find_bit(batch->presence, batch->count, false) : SIZE_MAX;
    return absent < batch->count ? fail_absent(draft, "row", rows->count + absent, error) : TCB_OK;
}

static tcb_status add_elements(tcb_draft *draft, const void *elements, const uint8_t *presence,
                               size_t first, size_t count, tcb_error *error)
{
    tcb_block_rows *rows = &draft->rows;
    TCB_TRY(check_room(rows->values.items.count, count, "elements", error));
    if (rows->type.element_nullable)
        TCB_TRY(tcb_bit_list_append(&rows->element_bits, presence, first, count, error));
    return tcb_value_list_append(&rows->values, elements, presence, first, count, error);
}

/* An absent row of a fixed array still has its elements, all empty and absent. */
static tcb_status add_absent_elements(tcb_draft *draft, size_t count, tcb_error *error)
{
    enum { STEP = 64 };
    static const tcb_value nothing[STEP];
    static const uint8_t none_present[STEP / 8];
    TCB_TRY(check_room(draft->rows.values.items.count, count, "elements", error));
    for (size_t done = 0; done < count; done += STEP)
        TCB_TRY(add_elements(draft, nothing, none_present, 0, TCB_MIN(count - done, STEP), error));
    return TCB_OK;
}

static tcb_status check_present_array(const tcb_draft *draft, const tcb_batch *batch, size_t index,
                                      tcb_error *error)
{
    tcb_type type = draft->field.type;
    size_t row = draft->rows.count + index;
    int32_t first = batch->offsets[index], end = batch->offsets[index + 1];
    if (first < 0 || end < first)
        return TCB_FAIL(error, TCB_ERR_ARGUMENT, "the offsets of row %zu are negative or decrease",
                        row);
    if (type.fixed_length && (uint32_t)(end - first) != type.fixed_length)
        return TCB_FAIL(error, TCB_ERR_TYPE, "row %zu has %" PRId32 " elements, so it is no %s",
                        row, end - first, tcb_type_name(type).text);
    for (int32_t i = first; batch->element_presence && !type.element_nullable && i < end; i++)
        if (!tcb_bit(batch->element_presence, (size_t)i))
            return fail_absent(draft, "an element of row", row, error);
    return TCB_OK;
}

static tcb_status add_lengths(tcb_draft *draft, const tcb_batch *batch, tcb_error *error)
{
    int32_t lengths[TCB_ENCODE_BATCH];
    for (size_t first = 0; first < batch->count; first += TCB_ENCODE_BATCH) {
        size_t count = TCB_MIN(batch->count - first, TCB_ENCODE_BATCH);
        for (size_t row = first; row < first + count; row++) {
            bool present = tcb_bit(batch->presence, row);
            if (present)
                TCB_TRY(check_present_array(draft, batch, row, error));
            lengths[row - first] = present ? batch->offsets[row + 1] - batch->offsets[row] : 0;
        }
        if (!draft->rows.type.fixed_length)
            TCB_TRY(tcb_items_append(&draft->rows.lengths, lengths, count, error));
    }
    return TCB_OK;
}

/* The elements of neighbouring present rows go in together. */
static tcb_status add_arrays(tcb_draft *draft, const tcb_batch *batch, tcb_error *error)
{
    TCB_TRY(add_lengths(draft, batch, error));
    for (size_t row = 0; row < batch->count; row++) {
        size_t start = row;
        while (row < batch->count && tcb_bit(batch->presence, row))
            row++;
        if (row > start) {
            /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): arrays come with offsets. */
            size_t first = (size_t)batch->offsets[start];
            TCB_TRY(add_elements(draft, batch->values, batch->element_presence, first,
                                 (size_t)batch->offsets[row] - first, error));
        }
        if (row < batch->count)
            TCB_TRY(add_absent_elements(draft, draft->rows.type.fixed_length, error));
    }
    return TCB_OK;
}

tcb_status tcb_draft_add(tcb_draft *draft, const tcb_batch *batch, tcb_error *error)
{
    tcb_block_rows *rows = &draft->rows;
    TCB_TRY(check_room(rows->count, batch->count, "rows", error));
    TCB_TRY(add_row_presence(draft, batch, error));
    if (rows->type.array)
        TCB_TRY(add_arrays(draft, batch, error));
    else
        TCB_TRY(tcb_value_list_append(&rows->values, batch->values, batch->presence, 0,
                                      batch->count, error));
    rows->count += batch->count;
    return TCB_OK;
}

static void undo_adds(tcb_block_rows *rows, const tcb_append_mark *mark)
{
    rows->count = mark->rows;
    tcb_bit_list_truncate(&rows->row_bits, TCB_MIN(rows->row_bits.count, mark->rows));
    tcb_bit_list_truncate(&rows->element_bits, TCB_MIN(rows->element_bits.count, mark->values));
    tcb_items_truncate(&rows->lengths, TCB_MIN(rows->lengths.count, mark->rows));
    tcb_items_truncate(&rows->values.items, mark->values);
    tcb_pool_rewind(&rows->values.strings, &mark->strings);
}

tcb_status tcb_draft_commit(tcb_draft *draft, tcb_status status)
{
    tcb_block_rows *rows = &draft->rows;
    if (status < 0) {
        undo_adds(rows, &draft->mark);
        return status;
    }
    tcb_items_settle(&rows->lengths);
    tcb_items_settle(&rows->values.items);
    draft->mark = (tcb_append_mark){rows->count, rows->values.items.count,
                                    tcb_pool_now(&rows->values.strings)};
    return status;
}

static tcb_status add_typed_batch(tcb_draft *draft, tcb_ctype as, bool arrays,
                                  const tcb_batch *batch, tcb_error *error)
{
    tcb_type type = draft->field.type;
    if (as != tcb_element_ctype(type.element) || arrays != type.array)
        return TCB_FAIL(error, TCB_ERR_TYPE, "%s cannot be appended as %s%s",
                        tcb_type_name(type).text, arrays ? "arrays of " : "", tcb_ctype_name(as));
    return tcb_draft_add(draft, batch, error);
}

static tcb_status append_batch(tcb_writer *writer, size_t column, tcb_ctype as, bool arrays,
                               const tcb_batch *batch, tcb_error *error)
{
    tcb_draft *draft;
    TCB_TRY(tcb_find_draft(writer, column, &draft, error));
    tcb_status status = add_typed_batch(draft, as, arrays, batch, error);
    return tcb_draft_commit(draft, tcb_blame_field(&draft->field, status, error));
}

tcb_status tcb_append(tcb_writer *writer, size_t column, tcb_ctype as, const void *values,
                      size_t count, const uint8_t *presence, tcb_error *error)
{
    tcb_batch batch = {.count = count, .presence = presence, .values = values};
    return append_batch(writer, column, as, false, &batch, error);
}

tcb_status tcb_append_arrays(tcb_writer *writer, size_t column, tcb_ctype as,
                             const int32_t *offsets, size_t count, const uint8_t *presence,
                             const void *elements, const uint8_t *element_presence,
                             tcb_error *error)
{
    tcb_batch batch = {count, presence, elements, offsets, element_presence};
    return append_batch(writer, column, as, true, &batch, error);
}

static tcb_status add_cell(tcb_draft *draft, const tcb_cell *cell, tcb_error *error)
{
    static const tcb_value nothing;
    static const uint8_t absent = 0;
    int32_t offsets[] = {0, 0};
    if (!cell->values)
        return tcb_draft_add(draft, &(tcb_batch){1, &absent, &nothing, offsets, NULL}, error);
    if (draft->field.type.array) {
        TCB_TRY(check_room(0, cell->count, "elements", error));
        offsets[1] = (int32_t)cell->count;
    }
    tcb_batch batch = {1, NULL, cell->values, offsets, cell->element_presence};
    return tcb_draft_add(draft, &batch, error);
}

tcb_status tcb_append_row(tcb_writer *writer, const tcb_cell *cells, size_t count, tcb_error *error)
{
    if (count != tcb_draft_count(writer))
        return TCB_FAIL(error, TCB_ERR_ARGUMENT, "the row has %zu cells for %zu columns", count,
                        tcb_draft_count(writer));
    if (!count) {
        TCB_TRY(check_room(writer->rows_without_columns, 1, "rows", error));
        writer->rows_without_columns++;
    }
    tcb_status status = TCB_OK;
    for (size_t i = 0; i < count && status == TCB_OK; i++) {
        tcb_draft *draft = tcb_draft_at(writer, i);
        status = tcb_blame_field(&draft->field, add_cell(draft, &cells[i], error), error);
    }
    for (size_t i = 0; i < count; i++)
        tcb_draft_commit(tcb_draft_at(writer, i), status);
    return status;
}

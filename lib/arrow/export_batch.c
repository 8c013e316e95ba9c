/* Rows as Arrow arrays, and the lists around their values. */
#include "arrow/export.h"

/* Arrays of this average length are read one by one, and shorter ones in a single gather. */
enum { LONG_ARRAY_LENGTH = 16 };

static tcb_status export_scalars(tcb_export_slice *slice, const tcb_export_column *column,
                                 tcb_export_items items, bool nullable, struct ArrowArray *array,
                                 tcb_error *error)
{
    TCB_TRY(tcb_export_start_array(slice->owner, items.selection.count, 2, 0, array, error));
    if (nullable && items.selection.count)
        TCB_TRY(tcb_export_start_validity(slice, &items, array, error));
    TCB_TRY(column->type.element == TCB_STRING
                ? tcb_export_strings(slice, column, &items, array, error)
                : tcb_export_numbers(slice, column, &items, array, error));
    tcb_export_finish_validity(items.validity, array);
    return TCB_OK;
}

/* The elements of each row. A null row has none, or in a fixed list a span of misses. */
static tcb_status find_spans(tcb_export_slice *slice, const tcb_export_column *column,
                             const tcb_export_items *rows, int32_t *offsets, tcb_range **found,
                             tcb_error *error)
{
    size_t count = rows->selection.count;
    TCB_TRY(tcb_export_scratch(slice, tcb_size_mul(count, sizeof **found), (void *)found, error));
    tcb_range *spans = *found;
    TCB_TRY(tcb_export_read(rows, TCB_AS_I32, 0, count, spans, error));
    offsets[0] = 0;
    for (size_t i = 0; i < count; i++) {
        if (!tcb_bit(rows->validity, i))
            spans[i] = (tcb_range){TCB_EXPORT_MISS, column->type.fixed_length};
        if (!tcb_within((uint64_t)offsets[i], spans[i].count, INT32_MAX))
            return tcb_export_too_large(slice, error);
        offsets[i + 1] = offsets[i] + (int32_t)spans[i].count;
    }
    return TCB_OK;
}

static tcb_status list_elements(tcb_export_slice *slice, const tcb_export_column *column,
                                const tcb_export_items *rows, const tcb_range *spans, size_t total,
                                tcb_export_items *elements, tcb_error *error)
{
    uint32_t *list;
    uint32_t *parts = NULL;
    TCB_TRY(tcb_export_scratch(slice, tcb_size_mul(total, sizeof *list), &list, error));
    bool has_misses =
        column->type.fixed_length && rows->validity &&
        tcb_bitmap_count(rows->validity, rows->selection.count) < rows->selection.count;
    if (rows->parts || has_misses)
        TCB_TRY(tcb_export_scratch(slice, tcb_size_mul(total, sizeof *parts), &parts, error));
    *elements = (tcb_export_items){.column = tcb_column_elements(rows->column),
                                   .selection = {list, 0, total},
                                   .parts = parts,
                                   .in_part = rows->in_part,
                                   .are_elements = true};
    for (size_t i = 0; i < rows->selection.count; i++) {
        bool miss = spans[i].first == TCB_EXPORT_MISS;
        for (size_t j = 0; j < spans[i].count; j++)
            *list++ = miss ? TCB_EXPORT_MISS : (uint32_t)(spans[i].first + j);
        for (size_t j = 0; parts && j < spans[i].count; j++)
            *parts++ =
                rows->parts ? rows->parts[rows->selection.first + i] : (uint32_t)slice->rows.part;
    }
    return TCB_OK;
}

static tcb_status export_scattered_elements(tcb_export_slice *slice,
                                            const tcb_export_column *column,
                                            const tcb_export_items *rows, int32_t *offsets,
                                            struct ArrowArray *array, tcb_error *error)
{
    tcb_range *spans;
    TCB_TRY(find_spans(slice, column, rows, offsets, &spans, error));
    size_t count = rows->selection.count;
    size_t total = (size_t)offsets[count];
    if (total / count >= LONG_ARRAY_LENGTH && tcb_export_is_verbatim(column))
        return tcb_export_long_arrays(slice, column, rows, spans, total, array, error);

    tcb_export_items elements;
    TCB_TRY(list_elements(slice, column, rows, spans, total, &elements, error));
    return export_scalars(slice, column, elements, column->type.element_nullable, array, error);
}

/* The elements of adjacent rows are a range. The answer is TCB_ABSENT if a null row of a variable
 * list has some: Arrow allows that, but its own Parquet writer refuses it. */
static tcb_status export_adjacent_elements(tcb_export_slice *slice, const tcb_export_column *column,
                                           const tcb_export_items *rows, int32_t *offsets,
                                           struct ArrowArray *array, tcb_error *error)
{
    size_t count = rows->selection.count;
    size_t fixed_length = column->type.fixed_length;
    tcb_export_items elements = {
        .column = tcb_column_elements(rows->column),
        .selection = {.first = rows->selection.first * fixed_length, .count = count * fixed_length},
        .row_validity = rows->validity,
        .row_length = fixed_length};
    if (!fixed_length) {
        TCB_TRY(tcb_read_offsets(rows->column, rows->selection.first, count, offsets, NULL, error));
        int32_t base = offsets[0];
        for (size_t i = 0; i <= count; i++)
            offsets[i] -= base;
        for (size_t i = 0; rows->validity && i < count; i++)
            if (!tcb_bit(rows->validity, i) && offsets[i + 1] != offsets[i])
                return TCB_ABSENT;
        elements.selection =
            (tcb_selection){.first = (size_t)base, .count = (size_t)offsets[count]};
    }
    return export_scalars(slice, column, elements, column->type.element_nullable, array, error);
}

static tcb_status export_lists(tcb_export_slice *slice, const tcb_export_column *column,
                               tcb_export_items rows, bool nullable, struct ArrowArray *array,
                               tcb_error *error)
{
    size_t count = rows.selection.count;
    bool fixed = column->type.fixed_length;
    TCB_TRY(tcb_export_start_array(slice->owner, count, fixed ? 1 : 2, 1, array, error));
    if (nullable)
        TCB_TRY(tcb_export_start_validity(slice, &rows, array, error));
    int32_t *offsets = NULL;
    uint64_t size = tcb_size_mul(count + 1, column->large_list ? sizeof(int64_t) : sizeof(int32_t));
    if (!fixed)
        TCB_TRY(tcb_export_buffer(slice, array, TCB_ARROW_VALUES, size, &offsets, error));

    tcb_status status = TCB_ABSENT;
    if (!rows.selection.rows)
        status = export_adjacent_elements(slice, column, &rows, offsets, array->children[0], error);
    if (status == TCB_ABSENT) {
        if (fixed)
            TCB_TRY(tcb_export_scratch(slice, size, &offsets, error));
        status =
            export_scattered_elements(slice, column, &rows, offsets, array->children[0], error);
    }
    TCB_TRY(status);
    if (column->large_list)
        tcb_export_widen_offsets(offsets, count + 1);
    tcb_export_finish_validity(rows.validity, array);
    return TCB_OK;
}

static tcb_status export_column(tcb_export_slice *slice, const tcb_export_column *column,
                                tcb_selection rows, struct ArrowArray *array, tcb_error *error)
{
    tcb_export_items items = {.column = column->in_part[slice->rows.part],
                              .selection = rows,
                              .parts = slice->rows.parts,
                              .in_part = column->in_part};
    bool nullable = column->type.nullable || slice->owner->has_misses;
    tcb_status status = column->type.array
                            ? export_lists(slice, column, items, nullable, array, error)
                            : export_scalars(slice, column, items, nullable, array, error);
    tcb_arena_release(&slice->scratch);
    if (status < 0)
        tcb_error_blame(error, tcb_column_tag(items.column), tcb_column_name(items.column));
    return status;
}

tcb_status tcb_export_batch(tcb_export_slice *slice, tcb_selection rows, tcb_error *error)
{
    tcb_export *owner = slice->owner;
    size_t count = owner->column_count;
    TCB_TRY(tcb_export_start_array(owner, rows.count, 1, count, &slice->batch, error));
    /* A column's first use takes a lock, so threads start at different columns. */
    size_t start = (size_t)(slice - owner->slices) * count / owner->slice_count;
    for (size_t done = 0; done < count; done++) {
        size_t i = (start + done) % count;
        TCB_TRY(export_column(slice, &owner->columns[i], rows, slice->batch.children[i], error));
    }
    return TCB_OK;
}

/* Rows as Arrow arrays: validity, fixed-width values and lists. */
#include <inttypes.h>

#include "arrow/export.h"

/* What to export of a column's values. */
typedef struct value_request {
    tcb_items items;
    /* A fixed list keeps the elements of its absent rows, and they may hold anything. */
    const uint8_t *row_validity;
    size_t row_length;
} value_request;

static tcb_status list_validity(const tcb_column *column, tcb_items items, uint8_t *bitmap,
                                tcb_error *error)
{
    memset(bitmap, 0, tcb_bitmap_size(items.count));
    for (size_t i = 0; i < items.count; i++) {
        tcb_status status = tcb_is_present(column, tcb_items_at(items, i), error);
        TCB_TRY(status);
        bitmap[i / 8] |= (uint8_t)((status == TCB_OK) << i % 8);
    }
    return TCB_OK;
}

static tcb_status export_validity(const tcb_column *column, bool nullable, tcb_items items,
                                  struct ArrowArray *array, tcb_error *error)
{
    if (!nullable || !items.count)
        return TCB_OK;
    const uint8_t *bitmap = NULL;
    tcb_status borrowed = TCB_ABSENT;
    if (!items.list && items.first % 8 == 0)
        TCB_TRY(borrowed = tcb_borrow_presence(column, items.first, items.count, &bitmap, error));
    if (borrowed != TCB_OK) {
        uint8_t *decoded;
        TCB_TRY(tcb_export_buffer(array, TCB_ARROW_VALIDITY, tcb_bitmap_size(items.count), &decoded,
                                  error));
        TCB_TRY(items.list ? list_validity(column, items, decoded, error)
                           : tcb_read_presence(column, items.first, items.count, decoded, error));
        bitmap = decoded;
    }
    array->null_count = (int64_t)(items.count - tcb_bitmap_count(bitmap, items.count));
    array->buffers[TCB_ARROW_VALIDITY] = array->null_count ? bitmap : NULL;
    return TCB_OK;
}

static tcb_status export_bools(const tcb_column *column, tcb_items items, struct ArrowArray *array,
                               tcb_error *error)
{
    /* Multiplying by this moves the low bit of byte i to bit 56 + i. */
    const uint64_t gather_bits = UINT64_C(0x0102040810204080);
    uint8_t *bits;
    TCB_TRY(tcb_export_buffer(array, TCB_ARROW_VALUES, tcb_bitmap_size(items.count), &bits, error));
    bool values[TCB_EXPORT_STEP + 8];
    for (size_t done = 0; done < items.count; done += TCB_EXPORT_STEP) {
        tcb_items step = tcb_items_after(items, done, TCB_EXPORT_STEP);
        TCB_TRY(tcb_items_read(column, TCB_AS_BOOL, step, values, error));
        memset(values + step.count, 0, 8);
        for (size_t i = 0; i < step.count; i += 8)
            *bits++ = (uint8_t)(tcb_load_u64(values + i) * gather_bits >> 56);
    }
    return TCB_OK;
}

static tcb_status decode_fixed_width(const tcb_column *column, tcb_ctype as, tcb_items items,
                                     struct ArrowArray *array, void **values, tcb_error *error)
{
    TCB_TRY(tcb_export_buffer(array, TCB_ARROW_VALUES,
                              tcb_size_mul(items.count, tcb_ctype_size(as)), values, error));
    return tcb_items_read(column, as, items, *values, error);
}

static tcb_status export_numbers(const tcb_column *column, tcb_ctype as, tcb_items items,
                                 struct ArrowArray *array, tcb_error *error)
{
    if (!items.list && items.count) {
        const uint8_t *bytes;
        tcb_status borrowed = tcb_borrow_values(column, items.first, items.count, &bytes, error);
        TCB_TRY(borrowed);
        if (borrowed == TCB_OK && (uintptr_t)bytes % tcb_ctype_size(as) == 0) {
            array->buffers[TCB_ARROW_VALUES] = bytes;
            return TCB_OK;
        }
    }
    void *values;
    return decode_fixed_width(column, as, items, array, &values, error);
}

static tcb_status export_uuids(const tcb_column *column, tcb_items items, struct ArrowArray *array,
                               tcb_error *error)
{
    void *values;
    TCB_TRY(decode_fixed_width(column, TCB_AS_UUID, items, array, &values, error));
    tcb_uuid *uuids = values;
    for (size_t i = 0; i < items.count; i++)
        uuids[i] = tcb_uuid_swap(uuids[i]);
    return TCB_OK;
}

static tcb_status export_times(const tcb_export_column *column, bool truncate,
                               value_request request, struct ArrowArray *array, tcb_error *error)
{
    void *values;
    TCB_TRY(decode_fixed_width(column->values, TCB_AS_I64, request.items, array, &values, error));
    int64_t *times = values;
    tcb_logical logical = column->type.logical;
    for (size_t i = 0; i < request.items.count; i++) {
        int64_t ticks = times[i];
        if (TCB_LIKELY(tcb_ticks_to_microseconds(logical, ticks, &times[i])) || truncate ||
            !tcb_bit(request.row_validity, i / request.row_length))
            continue;
        return TCB_FAIL(error, TCB_ERR_RANGE,
                        "%s %zu (%" PRId64 " ticks) is not a whole number of microseconds; ask for "
                        "times to be truncated, or for ticks",
                        column->type.array ? "element" : "row", tcb_items_at(request.items, i),
                        ticks);
    }
    return TCB_OK;
}

static tcb_status export_fixed_width(tcb_export *owner, const tcb_export_column *column,
                                     value_request request, struct ArrowArray *array,
                                     tcb_error *error)
{
    tcb_ctype as = tcb_element_ctype(column->type.element);
    TCB_TRY(tcb_export_start_array(owner, request.items.count, 2, 0, array, error));
    if (as == TCB_AS_BOOL)
        return export_bools(column->values, request.items, array, error);
    if (as == TCB_AS_UUID)
        return export_uuids(column->values, request.items, array, error);
    if (column->type.logical != TCB_PLAIN && owner->times != TCB_ARROW_TICKS)
        return export_times(column, owner->times == TCB_ARROW_TRUNCATE, request, array, error);
    return export_numbers(column->values, as, request.items, array, error);
}

static tcb_status export_values(tcb_export *owner, tcb_export_column *column, value_request request,
                                struct ArrowArray *array, tcb_error *error)
{
    if (column->type.element == TCB_STRING)
        TCB_TRY(tcb_export_strings(owner, column, request.items, array, error));
    else
        TCB_TRY(export_fixed_width(owner, column, request, array, error));
    bool nullable = column->type.array ? column->type.element_nullable : column->type.nullable;
    return export_validity(column->values, nullable, request.items, array, error);
}

/* The elements of adjacent rows are a range. The answer is TCB_ABSENT if that range holds elements
 * of a row that `keep` leaves out. */
static tcb_status range_elements(const tcb_column *column, tcb_items rows, const uint8_t *keep,
                                 int32_t *offsets, tcb_items *elements, tcb_error *error)
{
    TCB_TRY(tcb_read_offsets(column, rows.first, rows.count, offsets, NULL, error));
    int32_t base = offsets[0];
    for (size_t i = 0; i <= rows.count; i++)
        offsets[i] -= base;
    for (size_t i = 0; keep && i < rows.count; i++)
        if (!tcb_bit(keep, i) && offsets[i + 1] != offsets[i])
            return TCB_ABSENT;
    *elements = (tcb_items){.first = (size_t)base, .count = (size_t)offsets[rows.count]};
    return TCB_OK;
}

static tcb_status list_elements(const tcb_column *column, tcb_items rows, const uint8_t *keep,
                                tcb_arena *scratch, int32_t *offsets, tcb_items *elements,
                                tcb_error *error)
{
    uint32_t *starts;
    TCB_TRY(tcb_arena_allocate(scratch, tcb_size_mul(rows.count, sizeof *starts), &starts, error));
    size_t total = 0;
    offsets[0] = 0;
    for (size_t i = 0; i < rows.count; i++) {
        tcb_items span = {0};
        if (tcb_bit(keep, i))
            TCB_TRY(tcb_export_span(column, tcb_items_at(rows, i), 1, &span, error));
        if (!tcb_within(total, span.count, INT32_MAX))
            return TCB_FAIL(error, TCB_ERR_CORRUPT, "the file changed while it was being read");
        starts[i] = (uint32_t)span.first;
        total += span.count;
        offsets[i + 1] = (int32_t)total;
    }
    uint32_t *list;
    TCB_TRY(tcb_arena_allocate(scratch, tcb_size_mul(total, sizeof *list), &list, error));
    for (size_t i = 0; i < rows.count; i++)
        for (int32_t at = offsets[i]; at < offsets[i + 1]; at++)
            list[at] = starts[i]++;
    *elements = (tcb_items){.count = total, .list = list};
    return TCB_OK;
}

static tcb_status export_lists(tcb_export *owner, tcb_export_column *column, tcb_items rows,
                               tcb_arena *scratch, struct ArrowArray *array, tcb_error *error)
{
    size_t fixed_length = column->type.fixed_length;
    TCB_TRY(tcb_export_start_array(owner, rows.count, fixed_length ? 1 : 2, 1, array, error));
    TCB_TRY(export_validity(column->column, column->type.nullable, rows, array, error));

    const uint8_t *validity = array->buffers[TCB_ARROW_VALIDITY];
    value_request request = {.row_length = 1};
    int32_t *offsets;
    uint64_t offsets_size = tcb_size_mul(rows.count + 1, sizeof *offsets);
    if (fixed_length) {
        request = (value_request){.row_validity = validity, .row_length = fixed_length};
        TCB_TRY(tcb_arena_allocate(scratch, offsets_size, &offsets, error));
    } else {
        TCB_TRY(tcb_export_buffer(array, TCB_ARROW_VALUES, offsets_size, &offsets, error));
    }
    /* Arrow allows elements under a null list, but its own Parquet writer refuses them. */
    const uint8_t *keep = fixed_length ? NULL : validity;
    tcb_status ranged = TCB_ABSENT;
    if (!rows.list)
        TCB_TRY(ranged =
                    range_elements(column->column, rows, keep, offsets, &request.items, error));
    if (ranged != TCB_OK)
        TCB_TRY(list_elements(column->column, rows, keep, scratch, offsets, &request.items, error));
    return export_values(owner, column, request, array->children[0], error);
}

static tcb_status export_column(tcb_export *owner, tcb_export_column *column, tcb_items rows,
                                struct ArrowArray *array, tcb_error *error)
{
    tcb_arena scratch = {.heap = &owner->heap};
    value_request whole_rows = {.items = rows, .row_length = 1};
    tcb_status status = column->type.array
                            ? export_lists(owner, column, rows, &scratch, array, error)
                            : export_values(owner, column, whole_rows, array, error);
    tcb_arena_release(&scratch);
    if (status < 0)
        tcb_error_blame(error, tcb_column_tag(column->column), tcb_column_name(column->column));
    return status;
}

tcb_status tcb_export_batch(tcb_export *owner, tcb_items rows, struct ArrowArray *batch,
                            tcb_error *error)
{
    TCB_TRY(tcb_export_start_array(owner, rows.count, 1, owner->column_count, batch, error));
    for (size_t i = 0; i < owner->column_count; i++)
        TCB_TRY(export_column(owner, &owner->columns[i], rows, batch->children[i], error));
    return TCB_OK;
}

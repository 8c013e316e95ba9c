/* One cell, and the typed names of ranges and gathers. */
#include "column/cell.h"

#include "codec/convert.h"

static tcb_status get_as_range(const tcb_column *column, tcb_ctype as, size_t row, void *value,
                               tcb_error *error)
{
    uint8_t present;
    TCB_TRY(tcb_read(column, as, row, 1, value, &present, error));
    return present ? TCB_OK : TCB_ABSENT;
}

/* For prefetching, which only needs the cache line. `size` is that of the C type. */
static void find_first_loads(tcb_column *column, const tcb_direct *direct, size_t size)
{
    const tcb_offsets *offsets = &direct->offsets;
    size_t bits = 0;
    if (direct->runs) {
        column->first_loads = direct->ranks;
        bits = direct->runs == TCB_SHORT_RUNS ? TCB_RANK_SIZE * 8 / TCB_RANK_ITEMS : 0;
    } else if (direct->field >= TCB_FIELD_BITS) {
        column->first_loads = direct->fields;
        bits = tcb_field_stride_bits(direct);
    } else if (direct->field == TCB_FIELD_SEQUENCE) {
        column->first_loads = (const uint8_t *)direct;
    } else if (direct->value < TCB_VALUE_TEXT) {
        column->first_loads = direct->entries;
        bits = size * 8;
    } else {
        column->first_loads = offsets->lows ? offsets->lows : offsets->bases;
        bits = offsets->lows ? 16 : 32;
    }
    column->first_load_bits = (uint32_t)bits;
}

/* A packed number is loaded as the 8 bytes that start with it. The rows whose load would pass the
 * end of the table, or of what warming built, are left to the cell reader. */
static void describe_packing(tcb_column *column, const uint8_t *fields, size_t width, size_t rows)
{
    const tcb_source *source = &column->table->source;
    uintptr_t at = (uintptr_t)fields - (uintptr_t)source->data;
    uint64_t room = at < source->size ? source->size - at : (uint64_t)rows * width / 8;
    uint64_t loadable = room < 8 ? 0 : (room - 8) * 8 / width + 1;
    column->cells.packed_rows = (uint32_t)TCB_MIN(rows, loadable);
    column->cells.fields = fields;
    column->cells.width = width;
    column->cells.mask = tcb_low_bits((unsigned)width);
}

/* Finds the numbers that need no cell reader. */
static void describe_numbers(tcb_column *column, const tcb_values *values)
{
    tcb_direct_cells *cells = &column->cells;
    const tcb_direct *direct = cells->direct;
    bool is_integer = direct->value <= TCB_VALUE_I64;
    bool is_constant = tcb_direct_is_constant(direct);
    if (direct->field == TCB_FIELD_NONE) {
        describe_packing(column, direct->entries, (size_t)values->size * 8, values->count);
    } else if (direct->field == TCB_FIELD_BITS && is_integer) {
        describe_packing(column, direct->fields, direct->width, values->count);
        cells->base = direct->base;
    } else if (is_constant || (direct->field == TCB_FIELD_SEQUENCE && is_integer)) {
        tcb_direct_cell first = cells->read(direct, 0);
        if (!first.bytes)
            return;
        cells->read = NULL;
        cells->base = first.number;
        cells->step = direct->stride;
        /* A constant integer is also packed, in no bits at all. */
        cells->fields = (const uint8_t *)&cells->mask;
        cells->packed_rows = is_constant && column->ctype <= TCB_AS_I64 ? values->count : 0;
    }
}

static void describe_strings(tcb_direct_cells *cells, size_t rows)
{
    const tcb_direct *direct = cells->direct;
    if (direct->field != TCB_FIELD_COUNTER1 || direct->stride != 1 ||
        direct->value != TCB_VALUE_STRING)
        return;
    cells->packed_rows = (uint32_t)rows;
    cells->fields = direct->fields;
    cells->entries = (const void *)direct->entries;
    /* A byte that would name a later entry is the start of a longer counter. */
    cells->entry_count = TCB_MIN(direct->entry_count, 0x80 / 2);
}

/* Whether `cells` describes the column. That takes direct values and a plain bitmap. */
static bool describe_cells(const tcb_column *column, const tcb_values *values)
{
    if (TCB_LIKELY(atomic_load_explicit(&column->cells_are_described, memory_order_acquire)))
        return true;
    /* One thread fills in the description, and the others go on without it meanwhile. */
    tcb_column *shared = tcb_column_mutable(column);
    const tcb_direct *direct = tcb_values_direct(values);
    const uint8_t *presence;
    if (!direct || !tcb_bitmap_plain(tcb_column_presence(column), &presence) ||
        atomic_exchange(&shared->cells_are_claimed, true))
        return false;
    _Static_assert(sizeof column->table->guard->state == sizeof(uint32_t) &&
                       TCB_GUARD_PROTECTED == 0 && TCB_GUARD_WATCHED == 1,
                   "tcbmap/cells.h reads the guard's state");
    shared->cells.guard_state = (const void *)&column->table->guard->state;
    shared->cells.watched = &column->table->guard->watched;
    shared->cells.presence = presence;
    shared->cells.direct = direct;
    shared->cells.read = tcb_kernels()->cell_reader(direct);
    if (column->ctype <= TCB_AS_F64 && !direct->runs && values->count)
        describe_numbers(shared, values);
    else if (!direct->runs)
        describe_strings(&shared->cells, values->count);
    find_first_loads(shared, direct, values->size);
    atomic_store_explicit(&shared->cells_are_described, true, memory_order_release);
    return true;
}

void tcb_column_try_direct_cells(const tcb_column *column, tcb_values *values)
{
    const tcb_direct_cells *cells = &column->cells;
    if (tcb_direct_rows(column, column->ctype) || !tcb_values_finish_checks(values) ||
        !describe_cells(column, values) || !tcb_bitmap_finish_checks(tcb_column_presence(column)))
        return;
    if (cells->packed_rows && !cells->presence)
        atomic_store_explicit(tcb_shared_count(&cells->plain_rows[column->ctype]),
                              cells->packed_rows, memory_order_release);
    atomic_store_explicit(tcb_shared_count(&cells->rows[column->ctype]), values->count,
                          memory_order_release);
}

/* Whether `cells` may read this row, after the checks that it needs. */
static bool check_cell(const tcb_column *column, tcb_values *values, size_t row)
{
    if (row >= values->count)
        return false;
    if (tcb_direct_rows(column, column->ctype))
        return true;
    if (!describe_cells(column, values) || !tcb_values_check_item(values, row) ||
        tcb_bitmap_test(tcb_column_presence(column), row, NULL) < 0)
        return false;
    tcb_column_try_direct_cells(column, values);
    return true;
}

tcb_status tcb_get_general_cell(const tcb_column *column, tcb_ctype as, size_t row, void *value,
                                tcb_error *error)
{
    tcb_values *values;
    tcb_value own;
    tcb_status status = tcb_column_values(column, as, &values, error);
    if (status < 0)
        return tcb_column_finish(column, status, error);
    bool promoted = as != column->ctype;
    status = check_cell(column, values, row)
                 ? tcb_load_cell(&column->cells, column->ctype, row, false, promoted ? &own : value)
                 : TCB_ERR_RANGE;
    /* A range read walks to the row, or meets the same fault and writes the message. */
    if (status < 0)
        return get_as_range(column, as, row, value, error);
    if (promoted)
        tcb_promote(&own, column->ctype, 1, as, value);
    return status;
}

static TCB_NOINLINE tcb_status get_any_cell(const tcb_column *column, tcb_ctype as, size_t row,
                                            void *value, tcb_error *error)
{
    if (!column || (unsigned)as > TCB_AS_UUID)
        return get_as_range(column, as, row, value, error);
    tcb_status status = tcb_get_cell(column, as, row, value, error);
    return status < 0 ? status : tcb_guard_check(column->table->guard, status, error);
}

/* tcb_try_cell() for the two C types that other ones are promoted to. */
TCB_INLINE tcb_status try_wide_cell(const tcb_column *column, tcb_ctype as, size_t row, void *value)
{
    tcb_value own = {0};
    tcb_status status;
    if (!column || column->ctype == as)
        return tcb_try_cell(column, as, row, value);
    if (as == TCB_AS_I64) {
        status = tcb_try_cell(column, TCB_AS_I32, row, &own);
        memcpy(value, &(int64_t){own.i32}, sizeof(int64_t));
    } else if (column->type.element == TCB_INT) {
        status = tcb_try_cell(column, TCB_AS_I32, row, &own);
        memcpy(value, &(double){own.i32}, sizeof(double));
    } else {
        status = tcb_try_cell(column, TCB_AS_F32, row, &own);
        memcpy(value, &(double){own.f32}, sizeof(double));
    }
    return status;
}

tcb_status tcb_get(const tcb_column *column, tcb_ctype as, size_t row, void *value,
                   tcb_error *error)
{
    tcb_status status = TCB_ERR_TYPE;
    switch (as) {
    case TCB_AS_BOOL: status = tcb_try_cell(column, TCB_AS_BOOL, row, value); break;
    case TCB_AS_I32: status = tcb_try_cell(column, TCB_AS_I32, row, value); break;
    case TCB_AS_I64: status = try_wide_cell(column, TCB_AS_I64, row, value); break;
    case TCB_AS_F32: status = tcb_try_cell(column, TCB_AS_F32, row, value); break;
    case TCB_AS_F64: status = try_wide_cell(column, TCB_AS_F64, row, value); break;
    case TCB_AS_STRING: status = tcb_try_cell(column, TCB_AS_STRING, row, value); break;
    case TCB_AS_UUID: break;
    }
    return TCB_LIKELY(status >= 0) ? status : get_any_cell(column, as, row, value, error);
}

/* NOLINTBEGIN(bugprone-macro-parentheses): `type` is a type. */
#define DEFINE_TYPED_READS(suffix, type, as)                                                       \
    tcb_status tcb_read_##suffix(const tcb_column *column, size_t first, size_t count,             \
                                 type *values, uint8_t *presence, tcb_error *error)                \
    {                                                                                              \
        return tcb_read(column, as, first, count, values, presence, error);                        \
    }                                                                                              \
    tcb_status tcb_gather_##suffix(const tcb_column *column, const uint32_t *rows, size_t count,   \
                                   type *values, uint8_t *presence, tcb_error *error)              \
    {                                                                                              \
        return tcb_gather(column, as, rows, count, values, presence, error);                       \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

DEFINE_TYPED_READS(bool, bool, TCB_AS_BOOL)
DEFINE_TYPED_READS(i32, int32_t, TCB_AS_I32)
DEFINE_TYPED_READS(i64, int64_t, TCB_AS_I64)
DEFINE_TYPED_READS(f32, float, TCB_AS_F32)
DEFINE_TYPED_READS(f64, double, TCB_AS_F64)
DEFINE_TYPED_READS(string, tcb_string, TCB_AS_STRING)
DEFINE_TYPED_READS(uuid, tcb_uuid, TCB_AS_UUID)

/* One cell, and the typed names of cells, ranges and gathers. */
#include "column/cell.h"

#include "codec/convert.h"

static tcb_status get_as_range(const tcb_column *column, tcb_ctype as, size_t row, void *value,
                               tcb_error *error)
{
    uint8_t present;
    TCB_TRY(tcb_read(column, as, row, 1, value, &present, error));
    return present ? TCB_OK : TCB_ABSENT;
}

static tcb_status explain_direct_cell(const tcb_direct *cells, size_t row, void *value,
                                      tcb_error *error)
{
    return get_as_range(cells->column, cells->column->ctype, row, value, error);
}

/* Whether `cells` describes the column. That takes direct values and a plain bitmap. */
static bool describe_cells(const tcb_column *column, const tcb_values *values)
{
    if (TCB_LIKELY(atomic_load_explicit(&column->cells_are_described, memory_order_acquire)))
        return true;
    /* One thread fills in the description, and the others go on without it meanwhile. */
    tcb_column *shared = tcb_column_mutable(column);
    const uint8_t *presence;
    if (!tcb_values_direct(values) || !tcb_bitmap_plain(tcb_column_presence(column), &presence) ||
        atomic_exchange(&shared->cells_are_claimed, true))
        return false;
    tcb_direct *cells = shared->cells;
    *cells = *tcb_values_direct(values);
    cells->presence = presence;
    cells->cell = tcb_kernels()->cell_reader(cells);
    cells->guard = column->table->guard;
    cells->general = explain_direct_cell;
    cells->column = column;
    tcb_find_first_loads(cells, values->size);
    atomic_store_explicit(&shared->cells_are_described, true, memory_order_release);
    return true;
}

void tcb_column_try_direct_cells(const tcb_column *column, tcb_values *values)
{
    if (!tcb_direct_rows(column, column->ctype) && tcb_values_finish_checks(values) &&
        describe_cells(column, values) && tcb_bitmap_finish_checks(tcb_column_presence(column)))
        atomic_store_explicit(&tcb_column_mutable(column)->direct_rows[column->ctype],
                              values->count, memory_order_release);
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

/* The C type comes last, so that the typed calls pass their own arguments on as they stand. */
tcb_status tcb_get_general_cell(const tcb_column *column, size_t row, void *value, tcb_error *error,
                                tcb_ctype as)
{
    tcb_values *values;
    tcb_status status = tcb_column_values(column, as, &values, error);
    if (status < 0)
        return tcb_column_finish(column, status, error);
    /* A range read walks to the row, or meets the same fault and writes the message. */
    if (!check_cell(column, values, row))
        return get_as_range(column, as, row, value, error);
    if (as == column->ctype)
        return column->cells->cell(column->cells, row, value, error);
    tcb_value own;
    status = column->cells->cell(column->cells, row, &own, error);
    if (status >= 0)
        tcb_promote(&own, column->ctype, 1, as, value);
    return status;
}

/* NOLINTBEGIN(bugprone-macro-parentheses): `type` is a type. */
#define DEFINE_TYPED_READS(suffix, type, as)                                                       \
    TCB_ON_CACHE_LINE tcb_status tcb_get_##suffix(const tcb_column *column, size_t row,            \
                                                  type *value, tcb_error *error)                   \
    {                                                                                              \
        return tcb_get_cell(column, as, row, value, error);                                        \
    }                                                                                              \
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

tcb_status tcb_get(const tcb_column *column, tcb_ctype as, size_t row, void *value,
                   tcb_error *error)
{
    if (TCB_UNLIKELY((unsigned)as > TCB_AS_UUID))
        return get_as_range(column, as, row, value, error);
    return tcb_get_cell(column, as, row, value, error);
}

/* One cell, and the typed names of cells, ranges and gathers. */
#include "reader/cell.h"
#include "tcbmap/read.h"

/* Whatever the short path leaves out: first use, promotions, walks, the last row and errors. */
static TCB_NOINLINE tcb_status get_through_range(const tcb_column *column, tcb_ctype as, size_t row,
                                                 void *value, tcb_error *error)
{
    uint8_t present;
    TCB_TRY(tcb_read(column, as, row, 1, value, &present, error));
    return present ? TCB_OK : TCB_ABSENT;
}

TCB_INLINE tcb_status get_cell(const tcb_column *column, tcb_ctype as, size_t size, size_t row,
                               void *value, tcb_error *error)
{
    const tcb_values *values = atomic_load_explicit(&column->values, memory_order_acquire);
    if (TCB_UNLIKELY(!values || column->ctype != as || !tcb_is_addressable(values, row)))
        return get_through_range(column, as, row, value, error);
    return tcb_blame(
        column,
        tcb_addressed_cell(values, tcb_column_presence(column), as, size, row, value, error),
        error);
}

/* NOLINTBEGIN(bugprone-macro-parentheses): `type` is a type. */
#define DEFINE_TYPED_READS(suffix, type, as)                                                       \
    tcb_status tcb_get_##suffix(const tcb_column *column, size_t row, type *value,                 \
                                tcb_error *error)                                                  \
    {                                                                                              \
        return get_cell(column, as, sizeof *value, row, value, error);                             \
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
    switch (as) {
    case TCB_AS_BOOL: return tcb_get_bool(column, row, value, error);
    case TCB_AS_I32: return tcb_get_i32(column, row, value, error);
    case TCB_AS_I64: return tcb_get_i64(column, row, value, error);
    case TCB_AS_F32: return tcb_get_f32(column, row, value, error);
    case TCB_AS_F64: return tcb_get_f64(column, row, value, error);
    case TCB_AS_STRING: return tcb_get_string(column, row, value, error);
    case TCB_AS_UUID: return tcb_get_uuid(column, row, value, error);
    }
    return get_through_range(column, as, row, value, error);
}

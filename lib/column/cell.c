/* One cell, and the typed names of cells, ranges and gathers. */
#include "codec/convert.h"
#include "column/settle.h"
#include "tcbmap/read.h"

/* Whatever an address does not serve: first use, walks, the last rows and errors. */
static TCB_NOINLINE tcb_status get_through_range(const tcb_column *column, tcb_ctype as, size_t row,
                                                 void *value, tcb_error *error)
{
    uint8_t present;
    TCB_TRY(tcb_read(column, as, row, 1, value, &present, error));
    return present ? TCB_OK : TCB_ABSENT;
}

/* NOLINTBEGIN(misc-no-recursion): a promotion comes back once, for the column's own type. */
static TCB_NOINLINE tcb_status get_promoted(const tcb_column *column, tcb_ctype as, size_t row,
                                            void *value, tcb_error *error)
{
    if (!tcb_reads_as(column->type.element, as))
        return get_through_range(column, as, row, value, error);
    tcb_value own;
    tcb_status status = tcb_get(column, column->ctype, row, &own, error);
    if (status >= 0)
        tcb_promote(&own, column->ctype, 1, as, value);
    return status;
}

/* From the values that a view has decoded. */
TCB_INLINE tcb_status get_kept(const tcb_column *column, const uint8_t *kept, size_t size,
                               size_t row, void *value, tcb_error *error)
{
    memcpy(value, kept + row * size, size);
    const uint8_t *bitmap = tcb_column_kept(column, TCB_KEPT_BITMAP);
    if (bitmap)
        return tcb_bit(bitmap, row) ? TCB_OK : TCB_ABSENT;
    return tcb_blame(column, tcb_bitmap_test(tcb_column_presence(column), row, error), error);
}

/* An addressed cell of a column that still has checks to make, or an encoded bitmap. */
TCB_INLINE tcb_status get_unsettled(const tcb_column *column, tcb_ctype as, size_t size, size_t row,
                                    void *value, tcb_error *error)
{
    tcb_values *values = atomic_load_explicit(&column->values, memory_order_acquire);
    if (!values || row >= values->count)
        return get_through_range(column, as, row, value, error);
    if (column->ctype != as)
        return get_promoted(column, as, row, value, error);
    const uint8_t *kept = tcb_column_kept(column, TCB_KEPT_OWN);
    if (kept)
        return get_kept(column, kept, size, row, value, error);
    if (row >= column->address.rows ||
        tcb_address_check(&column->address, values->block, row, NULL) < 0 ||
        !tcb_address_get(&column->address, values->dictionary, as, size, row, value))
        return get_through_range(column, as, row, value, error);
    tcb_settle(column, values);
    tcb_status status = tcb_bitmap_test(tcb_column_presence(column), row, error);
    if (status == TCB_ABSENT)
        memcpy(value, tcb_empty_value(as), size);
    return tcb_blame(column, status, error);
}

/* False if the cell has to go a longer way. */
TCB_INLINE bool get_settled(const tcb_column *column, tcb_ctype as, size_t size, size_t row,
                            void *value, tcb_status *status)
{
    if (TCB_UNLIKELY(row >= tcb_settled_rows(column) || column->ctype != as))
        return false;
    *status = tcb_bit(column->raw_presence, row) ? TCB_OK : TCB_ABSENT;
    if (TCB_LIKELY(*status == TCB_OK))
        return tcb_address_get(&column->address, NULL, as, size, row, value);
    memcpy(value, tcb_empty_value(as), size);
    return true;
}

/* NOLINTBEGIN(bugprone-macro-parentheses): `type` is a type. */
#define DEFINE_TYPED_READS(suffix, type, as)                                                       \
    static TCB_NOINLINE tcb_status get_unsettled_##suffix(const tcb_column *column, size_t row,    \
                                                          type *value, tcb_error *error)           \
    {                                                                                              \
        return get_unsettled(column, as, sizeof *value, row, value, error);                        \
    }                                                                                              \
    tcb_status tcb_get_##suffix(const tcb_column *column, size_t row, type *value,                 \
                                tcb_error *error)                                                  \
    {                                                                                              \
        tcb_status status;                                                                         \
        if (TCB_LIKELY(get_settled(column, as, sizeof *value, row, value, &status)))               \
            return status;                                                                         \
        return get_unsettled_##suffix(column, row, value, error);                                  \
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
/* NOLINTEND(misc-no-recursion) */

/* Reading values: one cell, a range, or a gather of any rows.
 *
 * An absent item reads as the empty value: 0, false, "" or the zero uuid. A `presence` may be
 * NULL; otherwise it gets (count + 7) / 8 bytes, with bit 0 for the first value read and zeros
 * for padding. Each family has a form that takes the C type as an argument. For an array
 * column, read its tcb_column_elements().
 */
#ifndef TCBMAP_READ_H
#define TCBMAP_READ_H

#include "cells.h"

TCB_BEGIN_DECLS

/* One cell: TCB_OK or TCB_ABSENT. Only a column's first use allocates. In a bare file the first
 * cell walks to its row; see tcb_column_warm(). The library also exports these as functions. */
TCB_API_INLINE TCB_ALWAYS_INLINE TCB_MUST_CHECK tcb_status tcb_get_bool(const tcb_column *column,
                                                                        size_t row, bool *value,
                                                                        tcb_error *error)
{
    return tcb_get_inline(column, TCB_AS_BOOL, row, value, sizeof *value, error);
}

TCB_API_INLINE TCB_ALWAYS_INLINE TCB_MUST_CHECK tcb_status tcb_get_i32(const tcb_column *column,
                                                                       size_t row, int32_t *value,
                                                                       tcb_error *error)
{
    return tcb_get_inline(column, TCB_AS_I32, row, value, sizeof *value, error);
}

TCB_API_INLINE TCB_ALWAYS_INLINE TCB_MUST_CHECK tcb_status tcb_get_i64(const tcb_column *column,
                                                                       size_t row, int64_t *value,
                                                                       tcb_error *error)
{
    return tcb_get_inline(column, TCB_AS_I64, row, value, sizeof *value, error);
}

TCB_API_INLINE TCB_ALWAYS_INLINE TCB_MUST_CHECK tcb_status tcb_get_f32(const tcb_column *column,
                                                                       size_t row, float *value,
                                                                       tcb_error *error)
{
    return tcb_get_inline(column, TCB_AS_F32, row, value, sizeof *value, error);
}

TCB_API_INLINE TCB_ALWAYS_INLINE TCB_MUST_CHECK tcb_status tcb_get_f64(const tcb_column *column,
                                                                       size_t row, double *value,
                                                                       tcb_error *error)
{
    return tcb_get_inline(column, TCB_AS_F64, row, value, sizeof *value, error);
}

TCB_API_INLINE TCB_ALWAYS_INLINE TCB_MUST_CHECK tcb_status tcb_get_string(const tcb_column *column,
                                                                          size_t row,
                                                                          tcb_string *value,
                                                                          tcb_error *error)
{
    return tcb_get_inline(column, TCB_AS_STRING, row, value, sizeof *value, error);
}

TCB_API_INLINE TCB_ALWAYS_INLINE TCB_MUST_CHECK tcb_status tcb_get_uuid(const tcb_column *column,
                                                                        size_t row, tcb_uuid *value,
                                                                        tcb_error *error)
{
    return tcb_get_inline(column, TCB_AS_UUID, row, value, sizeof *value, error);
}

/* Rows [first, first + count): TCB_OK whether or not some are absent. Batches of a few thousand
 * rows run at full speed. */
TCB_API TCB_MUST_CHECK tcb_status tcb_read_bool(const tcb_column *column, size_t first,
                                                size_t count, bool *values, uint8_t *presence,
                                                tcb_error *error);
TCB_API TCB_MUST_CHECK tcb_status tcb_read_i32(const tcb_column *column, size_t first, size_t count,
                                               int32_t *values, uint8_t *presence,
                                               tcb_error *error);
TCB_API TCB_MUST_CHECK tcb_status tcb_read_i64(const tcb_column *column, size_t first, size_t count,
                                               int64_t *values, uint8_t *presence,
                                               tcb_error *error);
TCB_API TCB_MUST_CHECK tcb_status tcb_read_f32(const tcb_column *column, size_t first, size_t count,
                                               float *values, uint8_t *presence, tcb_error *error);
TCB_API TCB_MUST_CHECK tcb_status tcb_read_f64(const tcb_column *column, size_t first, size_t count,
                                               double *values, uint8_t *presence, tcb_error *error);
TCB_API TCB_MUST_CHECK tcb_status tcb_read_string(const tcb_column *column, size_t first,
                                                  size_t count, tcb_string *values,
                                                  uint8_t *presence, tcb_error *error);
TCB_API TCB_MUST_CHECK tcb_status tcb_read_uuid(const tcb_column *column, size_t first,
                                                size_t count, tcb_uuid *values, uint8_t *presence,
                                                tcb_error *error);
TCB_API TCB_MUST_CHECK tcb_status tcb_read(const tcb_column *column, tcb_ctype as, size_t first,
                                           size_t count, void *values, uint8_t *presence,
                                           tcb_error *error);

/* The listed rows, in any order and with repeats. */
TCB_API TCB_MUST_CHECK tcb_status tcb_gather_bool(const tcb_column *column, const uint32_t *rows,
                                                  size_t count, bool *values, uint8_t *presence,
                                                  tcb_error *error);
TCB_API TCB_MUST_CHECK tcb_status tcb_gather_i32(const tcb_column *column, const uint32_t *rows,
                                                 size_t count, int32_t *values, uint8_t *presence,
                                                 tcb_error *error);
TCB_API TCB_MUST_CHECK tcb_status tcb_gather_i64(const tcb_column *column, const uint32_t *rows,
                                                 size_t count, int64_t *values, uint8_t *presence,
                                                 tcb_error *error);
TCB_API TCB_MUST_CHECK tcb_status tcb_gather_f32(const tcb_column *column, const uint32_t *rows,
                                                 size_t count, float *values, uint8_t *presence,
                                                 tcb_error *error);
TCB_API TCB_MUST_CHECK tcb_status tcb_gather_f64(const tcb_column *column, const uint32_t *rows,
                                                 size_t count, double *values, uint8_t *presence,
                                                 tcb_error *error);
TCB_API TCB_MUST_CHECK tcb_status tcb_gather_string(const tcb_column *column, const uint32_t *rows,
                                                    size_t count, tcb_string *values,
                                                    uint8_t *presence, tcb_error *error);
TCB_API TCB_MUST_CHECK tcb_status tcb_gather_uuid(const tcb_column *column, const uint32_t *rows,
                                                  size_t count, tcb_uuid *values, uint8_t *presence,
                                                  tcb_error *error);
TCB_API TCB_MUST_CHECK tcb_status tcb_gather(const tcb_column *column, tcb_ctype as,
                                             const uint32_t *rows, size_t count, void *values,
                                             uint8_t *presence, tcb_error *error);

TCB_END_DECLS

#endif

/* Whole columns and dictionaries, without a copy wherever the bytes allow. */
#ifndef TCBMAP_VIEW_H
#define TCBMAP_VIEW_H

#include <string.h>

#include "types.h"

TCB_BEGIN_DECLS

/* The accessors below are always right. With `values` or `bytes`, mind that a borrowed view shows
 * what is stored: an absent item need not be empty, and a true bool is any non-zero byte. */
typedef struct tcb_view {
    tcb_ctype ctype;
    size_t count;
    const void *values;      /* an array of `ctype`; NULL if the bytes are not aligned for it */
    const uint8_t *bytes;    /* the same address, aligned or not; never NULL */
    const uint8_t *presence; /* NULL if no item can be absent; padding bits are unspecified */
    bool borrowed;           /* the values (for strings, their text) are the file's own bytes */
    bool presence_borrowed;
    uint64_t reserved[2];
} tcb_view;

/* All of a column. What cannot be borrowed is decoded once and kept, within the memory limit.
 * An array column is viewed as TCB_AS_I32, which gives the count + 1 offsets of
 * tcb_read_offsets() in `values`. */
TCB_API TCB_MUST_CHECK tcb_status tcb_column_view(const tcb_column *column, tcb_ctype as,
                                                  tcb_view *view, tcb_error *error);

/* Item `index` of a view of that C type, or the empty value if it is absent. Neither the type nor
 * the index is checked. */
#define TCB_VIEW_ACCESSOR(suffix, type, empty)                                                     \
    TCB_API_INLINE type tcb_view_##suffix(const tcb_view *view, size_t index)                      \
    {                                                                                              \
        type value = empty;                                                                        \
        if (tcb_bit(view->presence, index))                                                        \
            memcpy(&value, view->bytes + index * sizeof value, sizeof value);                      \
        return value;                                                                              \
    }
TCB_VIEW_ACCESSOR(i32, int32_t, 0)
TCB_VIEW_ACCESSOR(i64, int64_t, 0)
TCB_VIEW_ACCESSOR(f32, float, 0)
TCB_VIEW_ACCESSOR(f64, double, 0)
TCB_VIEW_ACCESSOR(uuid, tcb_uuid, {{0}})
#undef TCB_VIEW_ACCESSOR

TCB_API_INLINE bool tcb_view_bool(const tcb_view *view, size_t index)
{
    return tcb_bit(view->presence, index) && view->bytes[index] != 0;
}

TCB_API_INLINE tcb_string tcb_view_string(const tcb_view *view, size_t index)
{
    return ((const tcb_string *)view->values)[index];
}

/* Like a view of rows [first, first + count), but nothing is ever decoded: the answer is
 * TCB_ABSENT unless the part is stored RAW at a fixed width. Values are in the element's own C
 * type, at any alignment. For a bitmap, `first` must be a multiple of 8. */
TCB_API TCB_MUST_CHECK tcb_status tcb_borrow_values(const tcb_column *column, size_t first,
                                                    size_t count, const uint8_t **bytes,
                                                    tcb_error *error);
TCB_API TCB_MUST_CHECK tcb_status tcb_borrow_presence(const tcb_column *column, size_t first,
                                                      size_t count, const uint8_t **bitmap,
                                                      tcb_error *error);

/* The entries of a dictionary column, in the element's own C type, or TCB_ABSENT if the column
 * has no dictionary. They need not be sorted, distinct or all in use. For strings, an array of
 * tcb_string is made once and kept. */
TCB_API TCB_MUST_CHECK tcb_status tcb_column_dictionary(const tcb_column *column, tcb_view *entries,
                                                        tcb_error *error);

/* A range of a dictionary column as indexes of its entries. An absent row has code 0. */
TCB_API TCB_MUST_CHECK tcb_status tcb_read_codes(const tcb_column *column, size_t first,
                                                 size_t count, int32_t *codes, uint8_t *presence,
                                                 tcb_error *error);

/* The one stretch of memory in which all non-empty strings of a string column lie, for those who
 * keep offsets instead of pointers. The bytes between the strings mean nothing. */
TCB_API TCB_MUST_CHECK tcb_status tcb_column_text(const tcb_column *column, tcb_string *text,
                                                  tcb_error *error);

TCB_END_DECLS

#endif

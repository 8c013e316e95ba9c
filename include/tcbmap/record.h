/* Filling C structs from rows. Describe a struct once, and bind it to any table:
 *
 *     typedef struct item {
 *         int32_t id;
 *         double price;
 *         bool has_price;
 *         int32_t costs[4];
 *         size_t cost_count;
 *     } item;
 *
 *     static const tcb_member members[] = {
 *         {TCB_MEMBER(item, id, TCB_AS_I32), .tag = 1},
 *         {TCB_MEMBER(item, price, TCB_AS_F64), .optional = true,
 *          .presence = TCB_PLACE(item, has_price)},
 *         {TCB_MEMBER(item, costs, TCB_AS_I32), .shape = TCB_SHAPE_ARRAY,
 *          .length = TCB_PLACE(item, cost_count)},
 *     };
 *
 * Columns that no member asks for are never read, so old code reads new data; and optional members
 * let new code read old data.
 */
#ifndef TCBMAP_RECORD_H
#define TCBMAP_RECORD_H

#include "types.h"

TCB_BEGIN_DECLS

/* Where something lies in the struct. A size of 0 means that the struct has no such thing. */
typedef struct tcb_place {
    size_t offset;
    size_t size;
} tcb_place;

typedef enum tcb_shape {
    TCB_SHAPE_SCALAR,
    /* A C array, padded with empty values. A row with more elements than fit is TCB_ERR_RANGE. */
    TCB_SHAPE_ARRAY,
    /* A tcb_range, for arrays of any length: see tcb_column_elements() and tcb_bound_column(). */
    TCB_SHAPE_RANGE
} tcb_shape;

/* What is absent is filled with the empty value, whether or not it has a flag. */
typedef struct tcb_member {
    const char *name; /* the column, if `tag` is 0 */
    tcb_ctype as;     /* the value's C type, or that of an array's elements */
    tcb_place value;
    int32_t tag;
    bool optional; /* if the table lacks the column, every row is absent */
    tcb_shape shape;
    tcb_place presence;         /* a bool */
    tcb_place length;           /* for TCB_SHAPE_ARRAY: a size_t or a 32-bit integer */
    tcb_place element_presence; /* for TCB_SHAPE_ARRAY: a bool for each element */
    uint64_t reserved[2];
} tcb_member;

/* clang-format off */
#define TCB_PLACE(type, field) {offsetof(type, field), sizeof(((type *)0)->field)}
/* clang-format on */

/* Starts the initialiser of a member that is named as its column is. */
#define TCB_MEMBER(type, field, ctype)                                                             \
    .name = #field, .as = (ctype), .value = TCB_PLACE(type, field)

typedef struct tcb_binding tcb_binding;

/* Checks the members against the struct (TCB_ERR_ARGUMENT) and the table (TCB_ERR_TYPE, or
 * TCB_ERR_NOT_FOUND), and reads no values. A table without names cannot tell whether it lacks a
 * named column, so there even an optional member needs a tag.
 *
 * A binding copies `members` and holds a reference to the table. On failure it is NULL, and
 * closing NULL does nothing. */
TCB_API TCB_MUST_CHECK tcb_status tcb_bind(const tcb_table *table, const tcb_member *members,
                                           size_t count, size_t struct_size, tcb_binding **binding,
                                           tcb_error *error);
TCB_API void tcb_binding_close(tcb_binding *binding);

/* The column behind a member, or NULL if there is none. */
TCB_API const tcb_column *tcb_bound_column(const tcb_binding *binding, size_t member);

/* Warms every bound column, so that no later fill allocates. In a table of up to 65,536 rows it
 * also decodes and keeps the scalar columns in which a row has to be sought, as tcb_column_view()
 * does. Use it before filling many single or listed rows. */
TCB_API TCB_MUST_CHECK tcb_status tcb_binding_warm(const tcb_binding *binding, tcb_error *error);

/* Fill one struct, or an array of them from rows [first, first + count) or from the listed rows.
 * Bytes that no member describes are left alone. Threads may share a binding. */
TCB_API TCB_MUST_CHECK tcb_status tcb_fill(const tcb_binding *binding, size_t row, void *record,
                                           tcb_error *error);
TCB_API TCB_MUST_CHECK tcb_status tcb_fill_range(const tcb_binding *binding, size_t first,
                                                 size_t count, void *records, tcb_error *error);
TCB_API TCB_MUST_CHECK tcb_status tcb_fill_rows(const tcb_binding *binding, const uint32_t *rows,
                                                size_t count, void *records, tcb_error *error);

TCB_END_DECLS

#endif

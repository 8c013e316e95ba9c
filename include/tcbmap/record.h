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
 * let new code read old data. C++17 has no designators: there, write {TCB_MEMBER(...)} and assign
 * the other fields afterwards.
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

/* C++ warns of each field that an initialiser leaves out, unless the field has a default. */
#if defined(__cplusplus) && __cplusplus >= 201402L
#define TCB_ZERO = {}
#else
#define TCB_ZERO
#endif

/* What is absent is filled with the empty value, whether or not it has a flag. */
typedef struct tcb_member {
    const char *name TCB_ZERO; /* the column, if `tag` is 0 */
    tcb_ctype as TCB_ZERO;     /* the value's C type, or that of an array's elements */
    tcb_place value TCB_ZERO;
    int32_t tag TCB_ZERO;
    bool optional TCB_ZERO; /* if the table lacks the column, every row is absent */
    tcb_shape shape TCB_ZERO;
    tcb_place presence TCB_ZERO;         /* a bool */
    tcb_place length TCB_ZERO;           /* for TCB_SHAPE_ARRAY: a size_t or a 32-bit integer */
    tcb_place element_presence TCB_ZERO; /* for TCB_SHAPE_ARRAY: a bool for each element */
    uint64_t reserved[2] TCB_ZERO;
} tcb_member;
#undef TCB_ZERO

/* clang-format off */
#define TCB_PLACE(type, field) {offsetof(type, field), sizeof(((type *)0)->field)}

/* Starts the initialiser of a member that is named as its column is. It compiles only if the field
 * is of that C type, an array of it or a tcb_range; any integer or enum of the size will do. */
#if defined(__cplusplus) && __cplusplus < 202002L
#define TCB_MEMBER(type, field, ctype) \
    #field, TCB_CHECKED_CTYPE(((type *)0)->field, ctype), TCB_PLACE(type, field)
#else
#define TCB_MEMBER(type, field, ctype) \
    .name = #field, .as = TCB_CHECKED_CTYPE(((type *)0)->field, ctype), \
    .value = TCB_PLACE(type, field)
#endif

/* The rest of TCB_MEMBER. */
#define TCB_IS_INTEGER_CTYPE(ctype, size) \
    ((ctype) == TCB_AS_BOOL ? (size) == 1 : (ctype) == TCB_AS_I32 ? (size) == 4 : \
     (ctype) == TCB_AS_I64 && (size) == 8)

#ifdef __cplusplus
extern "C++" {
#include <type_traits>

template <typename Field, tcb_ctype as> constexpr tcb_ctype tcb_checked_ctype()
{
    using T = typename std::remove_all_extents<Field>::type;
    static_assert(std::is_integral<T>::value || std::is_enum<T>::value
                      ? TCB_IS_INTEGER_CTYPE(as, sizeof(T))
                  : std::is_same<T, float>::value      ? as == TCB_AS_F32
                  : std::is_same<T, double>::value     ? as == TCB_AS_F64
                  : std::is_same<T, tcb_string>::value ? as == TCB_AS_STRING
                  : std::is_same<T, tcb_uuid>::value   ? as == TCB_AS_UUID
                                                       : std::is_same<Field, tcb_range>::value,
                  "TCB_MEMBER: the field is not of this C type");
    return as;
}
}
#define TCB_CHECKED_CTYPE(lvalue, ctype) (tcb_checked_ctype<decltype(lvalue), (ctype)>())
#else
/* NOLINTBEGIN(bugprone-macro-parentheses): `type` is a type. */
#define TCB_IF_FIELD(type, fits) type *: (fits), type (*)[]: (fits)
#define TCB_IF_INTEGER(type, ctype) \
    TCB_IF_FIELD(signed type, TCB_IS_INTEGER_CTYPE(ctype, sizeof(type))), \
    TCB_IF_FIELD(unsigned type, TCB_IS_INTEGER_CTYPE(ctype, sizeof(type)))
/* NOLINTEND(bugprone-macro-parentheses) */
#define TCB_FIELD_FITS(lvalue, ctype) _Generic(&(lvalue), \
    TCB_IF_FIELD(bool, (ctype) == TCB_AS_BOOL), TCB_IF_FIELD(char, (ctype) == TCB_AS_BOOL), \
    TCB_IF_INTEGER(char, ctype), TCB_IF_INTEGER(int, ctype), \
    TCB_IF_INTEGER(long, ctype), TCB_IF_INTEGER(long long, ctype), \
    TCB_IF_FIELD(float, (ctype) == TCB_AS_F32), TCB_IF_FIELD(double, (ctype) == TCB_AS_F64), \
    TCB_IF_FIELD(tcb_string, (ctype) == TCB_AS_STRING), \
    TCB_IF_FIELD(tcb_uuid, (ctype) == TCB_AS_UUID), tcb_range *: 1, default: 0)
#define TCB_CHECKED_CTYPE(lvalue, ctype) ((tcb_ctype)((ctype) + 0 * sizeof(struct { \
    int the_field_is_not_of_this_c_type : TCB_FIELD_FITS(lvalue, ctype) ? 2 : -1; })))
#endif
/* clang-format on */

typedef struct tcb_binding tcb_binding;

/* Checks the members against the struct (TCB_ERR_ARGUMENT) and the table (TCB_ERR_TYPE, or
 * TCB_ERR_NOT_FOUND), and reads no values. A table without names cannot tell whether it lacks a
 * named column, so there even an optional member needs a tag. A member with both a name and a tag
 * is TCB_ERR_SCHEMA if the table has that name under another tag.
 *
 * A binding copies `members` and holds a reference to the table. On failure it is NULL, and
 * closing NULL does nothing. */
TCB_API TCB_MUST_CHECK tcb_status tcb_bind(const tcb_table *table, const tcb_member *members,
                                           size_t count, size_t struct_size, tcb_binding **binding,
                                           tcb_error *error);
TCB_API void tcb_binding_close(tcb_binding *binding);

/* The column behind a member, or NULL if there is none. */
TCB_API const tcb_column *tcb_bound_column(const tcb_binding *binding, size_t member);

/* Warms every bound column, so that no later fill allocates or searches for a row. */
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

/* A column handle, and its first use. */
#ifndef TCB_COLUMN_COLUMN_H
#define TCB_COLUMN_COLUMN_H

#include "codec/address.h"
#include "codec/plan.h"
#include "table/table.h"

/* What a view can need decoded: the values in each C type that an element reads as, and the
 * bitmap. */
typedef enum tcb_kept {
    TCB_KEPT_OWN,
    TCB_KEPT_I64,
    TCB_KEPT_F64,
    TCB_KEPT_BITMAP,
    TCB_KEPT_COUNT
} tcb_kept;

/* An array column has a second handle for its elements, which shares the first one's plan. */
struct tcb_column {
    /* The rows of `address` once no check is left to make and the bitmap is RAW; until then 0. */
    _Atomic uint32_t settled_rows;
    tcb_ctype ctype;
    const uint8_t *raw_presence; /* this and `address` are published with `values` */
    tcb_address address;

    /* Each is published once its part of the plan is made. */
    tcb_values *_Atomic values; /* never for an array */
    tcb_bitmap *_Atomic presence;
    const struct tcb_index *_Atomic key_index; /* on this column alone, once used */
    tcb_type type;

    tcb_table *table;
    const tcb_slot *slot;
    tcb_column *owner; /* the array column of these elements, or the column itself */
    tcb_column *elements;
    const char *name; /* NULL if it has none */
    char default_name[sizeof "c2147483647"];
    tcb_root_column root;

    tcb_plan *plan;
    tcb_arena plan_arena;
    tcb_lock plan_lock;

    const uint8_t *_Atomic kept[TCB_KEPT_COUNT];
    tcb_arena kept_arena;
    tcb_lock kept_lock;
};

static inline tcb_column *tcb_column_mutable(const tcb_column *column)
{
    return (tcb_column *)column;
}

/* The handle that reads a column's values: itself, or its elements if it is an array. */
static inline tcb_column *tcb_value_holder(const tcb_column *column)
{
    return column->elements ? column->elements : tcb_column_mutable(column);
}

static inline tcb_input tcb_column_outline(const tcb_column *column)
{
    return (tcb_input){column->table->root.data,
                       column->root.outline.at + column->root.outline.size, column->root.outline.at,
                       0};
}

/* Passes a status on, with the column named in its message. */
TCB_INLINE tcb_status tcb_blame(const tcb_column *column, tcb_status status, tcb_error *error)
{
    if (TCB_UNLIKELY(status < 0))
        tcb_error_blame(error, column->slot->descriptor.tag, column->owner->name);
    return status;
}

/* The first and the last step of every public call that reads a column. */
TCB_INLINE tcb_status tcb_column_require(const tcb_column *column, tcb_error *error)
{
    return TCB_LIKELY(column) ? TCB_OK
                              : TCB_FAIL(error, TCB_ERR_NOT_FOUND, "there is no such column");
}

TCB_INLINE tcb_status tcb_column_finish(const tcb_column *column, tcb_status status,
                                        tcb_error *error)
{
    return tcb_blame(column, status, error);
}

/* The whole plan, made if need be. */
TCB_MUST_CHECK tcb_status tcb_column_plan(const tcb_column *column, tcb_plan **plan,
                                          tcb_error *error);

/* A column's bitmap, and how many items it has. */
TCB_MUST_CHECK tcb_status tcb_column_bitmap(const tcb_column *column, tcb_bitmap **bitmap,
                                            size_t *length, tcb_error *error);

/* The values of a scalar column, if they can be read as `as`. */
TCB_MUST_CHECK tcb_status tcb_column_values(const tcb_column *column, tcb_ctype as,
                                            tcb_values **values, tcb_error *error);

/* For use after any of the three has succeeded. */
TCB_INLINE tcb_bitmap *tcb_column_presence(const tcb_column *column)
{
    return atomic_load_explicit(&column->presence, memory_order_acquire);
}

/* NULL until a view has decoded it. */
TCB_INLINE const uint8_t *tcb_column_kept(const tcb_column *column, tcb_kept which)
{
    return atomic_load_explicit(&column->kept[which], memory_order_acquire);
}

TCB_MUST_CHECK tcb_status tcb_check_range(const tcb_column *column, size_t first, size_t count,
                                          size_t length, tcb_error *error);

#endif
